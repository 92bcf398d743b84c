"""Lining a base up with its form, to see which stretches differ. Words are coded."""

from typing import NamedTuple

from pyp_jax.morphology.change import Pair, replacement
from pyp_jax.morphology.places import ANYWHERE, END, START


class Difference(NamedTuple):
    """`base[start:stop]` is where the form has `form[first:last]`."""

    start: int
    stop: int
    first: int
    last: int


def shared_length(first: str, second: str) -> int:
    """The length of the common start."""
    length = 0
    for a, b in zip(first, second, strict=False):
        if a != b:
            break
        length += 1
    return length


def shared_edges(first: str, second: str) -> tuple[int, int]:
    """The length of the common start, and of the common end of what remains."""
    start = shared_length(first, second)
    return start, shared_length(first[start:][::-1], second[start:][::-1])


def _between_edges(base: str, form: str) -> Difference:
    if form.startswith(base):
        return Difference(len(base), len(base), len(base), len(form))
    start, end = shared_edges(base, form)
    if start < len(form) and (form.endswith(base) or base.endswith(form)):
        start, end = 0, min(len(base), len(form))
    return Difference(start, len(base) - end, start, len(form) - end)


def align_edges(base: str, form: str) -> Pair:
    """Align from both edges inward, which leaves one replacement (Albright & Hayes 2002).

    >>> pair = align_edges("sing", "sang")
    >>> pair.change.focus.old, pair.change.focus.new, pair.position
    ('i', 'a', 1)
    """
    start, stop, first, last = _between_edges(base, form)
    place = END if stop == len(base) else ANYWHERE if start else START
    return Pair(base, form, replacement(base[start:stop], form[first:last], place), start)


def _longest_shared(old: str, new: str, late: bool) -> tuple[int, int, int]:
    """Where the longest shared stretch starts in each, and its length; the first or the last."""
    best, length = (0, 0, 0), 1
    for start in range(len(old)):
        while start + length <= len(old) and (at := new.find(old[start : start + length])) >= 0:
            best, length = (start, at, length), length + 1
        again = old[start : start + length - 1]
        if late and again and len(again) == length - 1 and again in new:
            best = start, new.rfind(again), length - 1
    return best


def _around_shared(base: str, form: str, within: Difference, late: bool) -> list[Difference]:
    """Keep the longest shared stretch, and do the same on either side of it."""
    start, stop, first, last = within
    in_base, in_form, length = _longest_shared(base[start:stop], form[first:last], late)
    if not length:
        return [within] if start < stop or first < last else []
    before = Difference(start, start + in_base, first, first + in_form)
    after = Difference(before.stop + length, stop, before.last + length, last)
    return _around_shared(base, form, before, late) + _around_shared(base, form, after, late)


def _size(differences: list[Difference]) -> int:
    return sum(stop - start + last - first + 1 for start, stop, first, last in differences)


def alignments(base: str, form: str) -> list[list[Difference]]:
    """A few ways to line up a pair, the one that changes least first.

    >>> alignments("machen", "gemacht")[0]
    [Difference(start=0, stop=0, first=0, last=2), Difference(start=4, stop=6, first=6, last=7)]
    """
    single = _between_edges(base, form)
    found = [[single]]
    if set(base[single.start : single.stop]).isdisjoint(form[single.first : single.last]):
        return found
    for late in (False, True):
        differences = _around_shared(base, form, Difference(0, len(base), 0, len(form)), late)
        if differences not in found:
            found.append(differences)
    return sorted(found, key=_size)
