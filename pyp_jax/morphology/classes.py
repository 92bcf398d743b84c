"""Classes for a lexicon that has none: its changes, with phonological variants merged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyp_jax.morphology.alignment import shared_edges
from pyp_jax.morphology.change import Change, Pair
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.halves import FRONT, WHOLE, Half, half_of
from pyp_jax.morphology.places import END, START
from pyp_jax.morphology.sounds import Sounds

_LEAST_USES = 3
_MOST_OVERLAP = 0.15
_MOST_FEATURES = 4
_USUAL = 0.9  # The share of a class that must have a front half, for its name to have it too.


class _Variant(NamedTuple):
    """A change, seen as a frame and an affix, with what stands next to the affix in its words."""

    change: Change
    frame: Change
    affix: str
    neighbours: Counter[str]
    vowels: Counter[str]


def _variant(change: Change, pairs: Sequence[Pair], sounds: Sounds, olds: set[str]) -> _Variant:
    *others, edit = change.edits
    # Sing → sang and cling → clung are rivals, not variants.
    if not isinstance(edit, Replace) or (edit.old and edit.place not in (START, END)):
        return _Variant(change, change, "", Counter(), Counter())
    if edit.place == START:
        stems = [pair.base[len(edit.old) :][::-1] for pair in pairs]
    elif edit.place == END:
        stems = [pair.base[: len(pair.base) - len(edit.old)] for pair in pairs]
        ends = Counter(stem[-1:] for stem in stems)
        last = max(sorted(ends), key=ends.__getitem__)
        # Alignment shortens ən → ət to n → t, which hides that it is a variant of ən → t.
        if edit.old and last and not others and last + edit.old in olds:
            edit = Replace(last + edit.old, last + edit.new, END)
            stems = [stem[:-1] for stem in stems if stem.endswith(last)]
    else:
        stems = [pair.base[: pair.position] for pair in pairs]
    frame = replace(change, edits=(*others, edit._replace(new="")))
    nearest = (next((s for s in reversed(stem) if s in sounds.vowels), "") for stem in stems)
    return _Variant(change, frame, edit.new, Counter(s[-1:] for s in stems), Counter(nearest))


def _alike(first: str, second: str, values: np.ndarray) -> bool:
    """Whether two affixes differ by one inserted segment, or by a few features per segment."""
    if len(first) == len(second):
        differing = [(ord(a) - 1, ord(b) - 1) for a, b in zip(first, second, strict=True) if a != b]
        if any((values[a] < 0).all() for a, _ in differing):
            return len(differing) == 1 < len(first)
        return all((values[a] != values[b]).sum() <= _MOST_FEATURES for a, b in differing)
    shorter = min(len(first), len(second))
    return 0 < shorter == sum(shared_edges(first, second)) and abs(len(first) - len(second)) == 1


def _complementary(first: Counter[str], second: Counter[str]) -> bool:
    return (first & second).total() <= _MOST_OVERLAP * min(first.total(), second.total())


def _kept_apart(first: _Variant, second: _Variant, sounds: Sounds) -> bool:
    """Whether the adjacent segment, or for harmony the nearest vowel, decides between them."""
    differ_in_vowel = bool(set(sounds.vowels) & (set(first.affix) ^ set(second.affix)))
    is_harmony = differ_in_vowel and len(first.affix) == len(second.affix)
    return _complementary(first.neighbours, second.neighbours) or (
        is_harmony and _complementary(first.vowels, second.vowels)
    )


def _families(by_change: dict[Change, list[Pair]], sounds: Sounds) -> list[list[Change]]:
    """The changes that are variants of each other, the commonest first."""
    common = [change for change, pairs in by_change.items() if len(pairs) >= _LEAST_USES]
    olds = {change.focus.old for change in common if change.is_plain and change.focus.place == END}
    families: list[list[_Variant]] = []
    for change in sorted(common, key=lambda change: (-len(by_change[change]), change)):
        variant = _variant(change, by_change[change], sounds, olds)
        for family in families:
            if (
                family[0].frame == variant.frame
                and any(_alike(v.affix, variant.affix, sounds.features.values) for v in family)
                and all(_kept_apart(v, variant, sounds) for v in family)
            ):
                family.append(variant)
                break
        else:
            families.append([variant])
    rare = [[change] for change, pairs in by_change.items() if len(pairs) < _LEAST_USES]
    return [[variant.change for variant in family] for family in families] + rare


def _name(family: Sequence[Change], sounds: Sounds) -> str:
    """`∅ → d ~ əd ~ t / _#`."""
    first, *others = (change.describe(sounds) for change in family)
    head = first.rpartition("→ ")[0] + "→ "
    edge = next((edge for edge in (" / _#", " / #_") if first.endswith(edge)), "")
    rest = [text.removeprefix(head).removesuffix(edge) for text in others]
    return " ~ ".join([first.removesuffix(edge), *rest]) + edge


def find_classes(pairs: Sequence[Pair], main: Half) -> list[str]:
    """Each row's class: the main half of its change, with the variants of that.

    Changes are variants of one class if they sound alike and the segment beside them, or the
    nearest vowel, all but decides between them: English -d, -t and -əd, or Turkish -lar and -ler.
    """
    plain = [replace(change, condition=()) for change in main.changes]
    changes = [plain[number] for number in main.change.tolist()]
    by_change, wholes = defaultdict(list), defaultdict(list)
    for change, pair, whole, weight in zip(changes, main.pairs, pairs, main.weights, strict=True):
        wholes[change].append(whole.change)
        if weight >= _MOST_OVERLAP or change not in by_change:
            by_change[change].append(pair)
    names: dict[Change, str] = {}
    for family in _families(by_change, main.sounds):
        name = _name(family, main.sounds)
        if main.which != WHOLE:
            fronts = Counter(half_of(whole, FRONT) for c in family for whole in wholes[c])
            ((front, count),) = fronts.most_common(1)
            if count >= _USUAL * fronts.total() and front.edits != (Replace("", "", START),):
                name = f"{front.describe(main.sounds)}, {name}".removesuffix(", no change")
        names |= dict.fromkeys(family, name)
    return [names[change] for change in changes]
