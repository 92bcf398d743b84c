"""Places and stretches in a word, found from its edges, its vowels or its consonants."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

NOWHERE = -1
"""The position of a place that a word lacks."""

_ORDINALS = {0: "first", 1: "second", 2: "third", -1: "last", -2: "penultimate"}


class Landmark(IntEnum):
    """What a place is counted from. The first three are numbered as in the Java learner's files."""

    END = 0
    START = 1
    ANYWHERE = 2
    VOWEL = 3
    CONSONANT = 4
    STRESS = 5


class Place(NamedTuple):
    """A position between two segments.

    Attributes:
        landmark: An edge, a kind of segment, or anywhere that a rule's context allows.
        number: Which segment of that kind: 0 for the first, -1 for the last.
        offset: How many segments on: 0 is just before the landmark, 1 just after it.
    """

    landmark: Landmark
    number: int = 0
    offset: int = 0

    def describe(self, width: int = 0) -> str:
        """The place of so many segments, in words.

        >>> Place(Landmark.VOWEL, -1).describe(1), Place(Landmark.CONSONANT, 0, 1).describe()
        ('at the last vowel', 'after the first consonant')
        """
        if self.landmark in (Landmark.START, Landmark.END):
            edge = f"the {self.landmark.name.lower()}"
            return f"{abs(self.offset)} from {edge}" if self.offset else f"at {edge}"
        name = f"the {ordinal(self.number)} {self.landmark.name.lower()}"
        if self.landmark == Landmark.STRESS:
            name = "the stressed vowel"
        if self.offset > 0:
            return f"{self.offset - 1} after {name}".removeprefix("0 ")
        gap = -self.offset - width
        return f"at {name}" if gap < 0 else f"{gap} before {name}".removeprefix("0 ")


START, END, ANYWHERE = Place(Landmark.START), Place(Landmark.END), Place(Landmark.ANYWHERE)


def ordinal(number: int) -> str:
    """A place in a row, counted from 0 or back from -1."""
    if number in _ORDINALS:
        return _ORDINALS[number]
    return f"{number + 1}th" if number > 0 else f"{-number}th last".replace("3th", "3rd")


@lru_cache(maxsize=1 << 15)
def landmarks(skeleton: str) -> dict[Landmark, list[int]]:
    """The positions of each kind of landmark in a word, given as C, V and S."""
    return {
        Landmark.START: [0],
        Landmark.END: [len(skeleton)],
        Landmark.VOWEL: [at for at, kind in enumerate(skeleton) if kind != "C"],
        Landmark.CONSONANT: [at for at, kind in enumerate(skeleton) if kind == "C"],
        Landmark.STRESS: [at for at, kind in enumerate(skeleton) if kind == "S"],
    }


def locate(place: Place, skeleton: str) -> int:
    """The position of a place, kept inside the word; `NOWHERE` if its landmark is lacking.

    >>> locate(Place(Landmark.VOWEL, 0, 1), "CCVCV"), locate(Place(Landmark.STRESS), "CV")
    (3, -1)
    """
    positions = landmarks(skeleton)[place.landmark]
    if not -len(positions) <= place.number < len(positions):
        return NOWHERE
    return min(max(positions[place.number] + place.offset, 0), len(skeleton))


class Span(NamedTuple):
    """A stretch of a word."""

    start: Place
    stop: Place

    def of(self, word: str, skeleton: str) -> str | None:
        """That stretch of a coded word, if it has one."""
        start, stop = locate(self.start, skeleton), locate(self.stop, skeleton)
        return None if NOWHERE in (start, stop) else word[start:stop]


def _vowel(number: int, offset: int) -> Place:
    return Place(Landmark.VOWEL, number, offset)


def _segment(landmark: Landmark, number: int) -> Span:
    return Span(Place(landmark, number), Place(landmark, number, 1))


SPANS = {
    Span(START, END): "base",
    Span(START, _vowel(0, 1)): "first CV",
    Span(START, _vowel(0, 2)): "first CVC",
    Span(START, _vowel(1, -1)): "first syllable",
    Span(START, _vowel(1, 0)): "up to the second V",
    Span(START, _vowel(1, 1)): "first CVCV",
    Span(START, _vowel(1, 2)): "first CVCVC",
    Span(START, _vowel(0, 0)): "onset",
    Span(START, Place(Landmark.START, 0, 2)): "first two segments",
    Span(_vowel(0, 0), _vowel(0, 2)): "first VC",
    Span(_vowel(0, 0), END): "base less its onset",
    Span(_vowel(-1, 0), END): "last rime",
    Span(_vowel(-1, -1), END): "last syllable",
    Span(_vowel(-2, 1), END): "all after the penultimate V",
    Span(_vowel(-2, -1), END): "last two syllables",
    Span(_vowel(-2, 0), END): "from the penultimate V",
    Span(_vowel(-1, -1), _vowel(-1, 1)): "last CV",
    Span(_vowel(-2, -1), _vowel(-2, 1)): "penultimate CV",
    Span(_vowel(1, -1), _vowel(1, 1)): "second CV",
    Span(Place(Landmark.STRESS, 0, -1), Place(Landmark.STRESS, 0, 1)): "stressed CV",
    _segment(Landmark.CONSONANT, 0): "first C",
    _segment(Landmark.VOWEL, 0): "first V",
    _segment(Landmark.CONSONANT, 1): "second C",
    _segment(Landmark.VOWEL, 1): "second V",
    _segment(Landmark.VOWEL, -1): "last V",
    _segment(Landmark.CONSONANT, -1): "last C",
}
"""The stretches that a change may copy, with their names."""
