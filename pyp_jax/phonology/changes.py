"""The change that turns a base into its form. Words are strings, a character a segment."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """Where a change happens, numbered as in the Java learner's files."""

    SUFFIX = 0
    PREFIX = 1
    INFIX = 2


class Change(NamedTuple):
    """Replace `old` by `new`, and for an infix perhaps the ending too (umlaut plus suffix)."""

    old: str
    new: str
    kind: Kind
    old_ending: str = ""
    new_ending: str = ""

    @property
    def target(self) -> "Change":
        """What rival changes share: all but `new`."""
        return self._replace(new="")

    def apply(self, base: str, position: int) -> str:
        """The base with the change made at a position where `old` occurs."""
        rest = base[position + len(self.old) : len(base) - len(self.old_ending)]
        return base[:position] + self.new + rest + self.new_ending


class Pair(NamedTuple):
    """A base and its form, with the change between them and its position in the base."""

    base: str
    form: str
    change: Change
    position: int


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


def align(base: str, form: str) -> Pair:
    """Align from both edges inward, which leaves one change (Albright & Hayes 2002).

    >>> align("sing", "sang")[2:]
    (Change(old='i', new='a', kind=<Kind.INFIX: 2>, old_ending='', new_ending=''), 1)
    """
    if form.startswith(base):
        return Pair(base, form, Change("", form[len(base) :], Kind.SUFFIX), len(base))
    start, end = shared_edges(base, form)
    if start < len(form) and (form.endswith(base) or base.endswith(form)):
        start, end = 0, min(len(base), len(form))
    kind = Kind.SUFFIX if not end else Kind.INFIX if start else Kind.PREFIX
    change = Change(base[start : len(base) - end], form[start : len(form) - end], kind)
    return Pair(base, form, change, start)
