"""Changes with several parts: ge-...-t, umlaut plus suffix, stem change plus suffix.

Aligning from the edges would swallow the stem between the parts, so that the change could never
apply to another word. Here a pair has a *main* change (a suffix, a stem change, or both at once)
and, in a language that also adds material near the front of words, a *front* change.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pyp_jax.phonology.changes import Change, Kind, Pair, align

_FRONT_SHARE = 0.02
_FRONT_USES = 3


class Edit(NamedTuple):
    """Replace `base[start:stop]` by `new`."""

    start: int
    stop: int
    new: str


def _longest_shared(old: str, new: str, late: bool) -> tuple[int, int, int]:
    """Where the longest shared stretch starts in each, and its length; the first or the last."""
    best, length = (0, 0, 0), 1
    for start in range(len(old)):
        while start + length <= len(old) and (at := new.find(old[start : start + length])) >= 0:
            best, length = (start, at, length), length + 1
        again = old[start : start + length - 1]
        if late and again and len(again) == length - 1 and again in new:
            best = start, new.find(again), length - 1
    return best


def _edits(old: str, new: str, late: bool, offset: int = 0) -> list[Edit]:
    """Keep the longest shared stretch, and do the same on either side of it."""
    i, j, length = _longest_shared(old, new, late)
    if not length:
        return [Edit(offset, offset + len(old), new)] if old or new else []
    rest = _edits(old[i + length :], new[j + length :], late, offset + i + length)
    return _edits(old[:i], new[:j], late, offset) + rest


def _size(edits: Sequence[Edit]) -> int:
    return sum(stop - start + len(new) + 1 for start, stop, new in edits)


def _readings(pair: Pair) -> list[list[Edit]]:
    """The ways to see a pair as edits that change least."""
    base, form, change, position = pair
    whole = [Edit(position, position + len(change.old), change.new)]
    if not change.old or not set(change.old) & set(change.new):
        return [whole if change.old or change.new else []]
    options = [whole]
    for late in (False, True):
        edits = _edits(base, form, late)
        if edits not in options:
            options.append(edits)
    least = min(map(_size, options))
    return [edits for edits in options[::-1] if _size(edits) == least]


def _edited(base: str, edits: Sequence[Edit]) -> str:
    for start, stop, new in reversed(edits):
        base = base[:start] + new + base[stop:]
    return base


def _main(base: str, edits: Sequence[Edit]) -> Pair:
    """Everything before the ending counts as one stem change."""
    form = _edited(base, edits)
    if len(edits) < 2 or edits[-1].stop < len(base):
        return align(base, form)
    *inner, ending = edits
    start, stop = inner[0].start, inner[-1].stop
    new = _edited(base[:stop], inner)[start:]
    change = Change(base[start:stop], new, Kind.INFIX, base[ending.start :], ending.new)
    return Pair(base, form, change, start)


def _front_key(base: str, edits: Sequence[Edit]) -> tuple[str, str] | None:
    """The first edit, if it is a prefix or a longer insertion inside the word."""
    if not edits or edits[0].stop == len(base):
        return None
    start, stop, new = edits[0]
    return (base[start:stop], new) if not start or (start == stop and len(new) > 1) else None


def split_pairs(words: Sequence[tuple[str, str]]) -> list[list[Pair]]:
    """Each word's main change and, if the language has them, each word's front change.

    A front change that follows a particle takes the particle in (auf → aufge), so that it is a
    prefix like any other.

    >>> split_pairs([("haus", "häuser")])[0][0].change
    Change(old='a', new='ä', kind=<Kind.INFIX: 2>, old_ending='', new_ending='er')
    """
    aligned = [align(base, form) for base, form in words]
    options = [_readings(pair) for pair in aligned]
    uses = Counter(
        (pair.base[start:stop], new)
        for pair, readings in zip(aligned, options, strict=True)
        for start, stop, new in readings[0]
    )
    # Between equally short readings, the commoner ending decides.
    chosen = [readings[0] for readings in options]
    for index, ((base, _), readings) in enumerate(zip(words, options, strict=True)):
        if len(readings) > 1:
            endings = [uses[base[start:stop], new] for *_, (start, stop, new) in readings]
            chosen[index] = readings[endings.index(max(endings))]
    keys = [_front_key(pair.base, edits) for pair, edits in zip(aligned, chosen, strict=True)]
    together = Counter(k for k, edits in zip(keys, chosen, strict=True) if k and len(edits) > 1)
    least = max(_FRONT_USES, _FRONT_SHARE * len(words))
    established = {key for key, count in together.items() if count >= least}

    mains, fronts = [], []
    for pair, edits, key in zip(aligned, chosen, keys, strict=True):
        base, (start, stop, new) = pair.base, edits[0] if key in established else Edit(0, 0, "")
        if key in established:
            mains.append(_main(base, edits[1:]))
        else:
            mains.append(_main(base, edits) if len(edits) > 1 else pair)
        if established:
            change = Change(base[:stop], base[:start] + new, Kind.PREFIX)
            fronts.append(Pair(base, change.apply(base, 0), change, 0))
    return [mains, fronts] if established else [mains]
