"""Classes for a lexicon that has none: its changes, with phonological variants merged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.changes import Change, Kind, Pair, shared_edges
from pyp_jax.phonology.parts import split_pairs

_LEAST_USES = 3
_MOST_OVERLAP = 0.15
_MOST_FEATURES = 4


def describe_change(change: Change, lexicon: Lexicon) -> str:
    """A change in the lexicon's notation: `ɪ → ʌ`, `∅ → t / _#`, `a → ä, ∅ → er / _#`."""
    old, new, old_ending, new_ending = (
        lexicon.notation.write(lexicon.code.decode(part)) or "∅"
        for part in (*change[:2], *change[3:])
    )
    if change.old_ending or change.new_ending:
        return f"{old} → {new}, {old_ending} → {new_ending} / _#"
    if old == new:
        return "no change"
    return f"{old} → {new}" + {Kind.SUFFIX: " / _#", Kind.PREFIX: " / #_"}.get(change.kind, "")


class _Variant(NamedTuple):
    """A change, seen as fixed material and an affix, with what stands next to the affix."""

    frame: tuple
    affix: str
    neighbours: Counter[str]
    vowels: Counter[str]


def _variant(
    change: Change, pairs: Sequence[Pair], vowel_codes: set[str], olds: set[str]
) -> _Variant:
    if change.old_ending or change.new_ending:
        frame, affix = change._replace(new_ending=""), change.new_ending
        stems = [pair.base[: len(pair.base) - len(change.old_ending)] for pair in pairs]
    elif change.kind == Kind.PREFIX:
        frame, affix = change.target, change.new
        stems = [pair.base[len(change.old) :][::-1] for pair in pairs]
    else:
        frame, affix = change.target, change.new
        stems = [pair.base[: pair.position] for pair in pairs]
        last = max(sorted({stem[-1:] for stem in stems}), key=[s[-1:] for s in stems].count)
        # Alignment shortens ən → ət to n → t, which hides that it is a variant of ən → t.
        if change.kind == Kind.SUFFIX and change.old and last and last + change.old in olds:
            frame, affix = frame._replace(old=last + change.old), last + affix
            stems = [stem[:-1] for stem in stems if stem.endswith(last)]
        elif change.kind == Kind.INFIX and change.old:
            frame = change  # Sing → sang and cling → clung are rivals, not variants.
    nearest = (next((s for s in reversed(stem) if s in vowel_codes), "") for stem in stems)
    return _Variant(frame, affix, Counter(stem[-1:] for stem in stems), Counter(nearest))


def _alike(first: str, second: str, values: np.ndarray) -> bool:
    """Whether two affixes differ by one inserted segment, or by a few features per segment."""
    if len(first) == len(second):
        rows = [values[[ord(segment) - 1 for segment in affix]] for affix in (first, second)]
        unknown = any(
            a != b and (values[ord(a) - 1] < 0).all() for a, b in zip(first, second, strict=True)
        )
        differing = sum(a != b for a, b in zip(first, second, strict=True))
        if unknown:
            return differing == 1 < len(first)
        return bool(((rows[0] != rows[1]).sum(1) <= _MOST_FEATURES).all())
    shorter = min(len(first), len(second))
    return 0 < shorter == sum(shared_edges(first, second)) and abs(len(first) - len(second)) == 1


def _complementary(first: Counter[str], second: Counter[str]) -> bool:
    return (first & second).total() <= _MOST_OVERLAP * min(first.total(), second.total())


def classes_of(lexicon: Lexicon) -> tuple[str, ...]:
    """Each row's class: the lexicon's own, or else one found from its change.

    Changes are variants of one class if they sound alike and the segment beside them, or the
    nearest vowel, all but decides between them: English -d, -t and -əd, or Turkish -lar and -ler.
    """
    if "class" in lexicon.columns:
        return lexicon.columns["class"]
    pairs = split_pairs(lexicon.coded_pairs())[0]
    by_change = defaultdict(list)
    for pair in pairs:
        by_change[pair.change].append(pair)
    vowel_codes = set(lexicon.code.encode(sorted(vowels(lexicon.features))))
    olds = {
        c.old for c, some in by_change.items() if c.kind == Kind.SUFFIX and len(some) >= _LEAST_USES
    }
    families: list[tuple[list[Change], list[_Variant]]] = []
    for change in sorted(by_change, key=lambda change: (-len(by_change[change]), change)):
        variant = _variant(change, by_change[change], vowel_codes, olds)
        for changes, variants in families if len(by_change[change]) >= _LEAST_USES else ():
            if (
                variants[0].frame == variant.frame
                and any(_alike(v.affix, variant.affix, lexicon.features.values) for v in variants)
                and all(
                    _complementary(v.neighbours, variant.neighbours)
                    or (
                        vowel_codes.intersection(set(v.affix) ^ set(variant.affix))
                        and len(v.affix) == len(variant.affix)
                        and _complementary(v.vowels, variant.vowels)
                    )
                    for v in variants
                )
            ):
                changes.append(change)
                variants.append(variant)
                break
        else:
            families.append(([change], [variant]))
    names: dict[Change, str] = {}
    for changes, _ in families:
        descriptions = [describe_change(change, lexicon) for change in changes]
        head = descriptions[0].rpartition("→ ")[0] + "→ "
        edge = next((e for e in (" / _#", " / #_") if descriptions[0].endswith(e)), "")
        rest = [d.removeprefix(head).removesuffix(edge) for d in descriptions[1:]]
        name = " ~ ".join([descriptions[0].removesuffix(edge), *rest]) + edge
        names |= dict.fromkeys(changes, name)
    return tuple(names[pair.change] for pair in pairs)
