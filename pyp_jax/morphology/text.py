"""Many coded words as one array, so that a change can be tried on all of them at once."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Int

from pyp_jax.morphology.places import END, NOWHERE, START, Place, locate
from pyp_jax.morphology.sounds import Sounds


class Text:
    """Coded words end to end, with zeros between and around them.

    Attributes:
        words: The coded words.
        sounds: Their code.
        segments: The number of each segment.
        lengths: Of each word.
        starts: Where each word starts in `segments`.
        stops: Where each ends.
    """

    def __init__(self, words: Sequence[str], sounds: Sounds) -> None:
        self.words, self.sounds = words, sounds
        joined = "\0\0" + "\0".join(words) + "\0\0"
        self.segments = np.frombuffer(joined.encode("utf-32-le"), "<i4").astype(np.int64)
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self.stops = (self.lengths + 1).cumsum() + 1
        self.starts = self.stops - self.lengths
        self._located = {START: np.zeros_like(self.lengths), END: self.lengths}

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _skeletons(self) -> tuple[list[str], Int[np.ndarray, " words"]]:
        """The distinct skeletons, which are few, and the number of each word's."""
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(s, len(numbers)) for s in map(self.sounds.skeleton, self.words)]
        return list(numbers), np.array(found, int)

    def measure(self, function: Callable[[str], int]) -> Int[np.ndarray, " words"]:
        """A function of each word's skeleton."""
        skeletons, numbers = self._skeletons
        return np.fromiter(map(function, skeletons), int, len(skeletons))[numbers]

    def locate(self, place: Place) -> Int[np.ndarray, " words"]:
        """The position of a place in each word, or `NOWHERE`."""
        if place not in self._located:
            self._located[place] = self.measure(lambda skeleton: locate(place, skeleton))
        return self._located[place]

    def has_at(
        self, rows: Int[np.ndarray, " tries"], positions: Int[np.ndarray, " tries"], sequence: str
    ) -> Bool[np.ndarray, " tries"]:
        """Whether each of some words goes on with a coded sequence at a position."""
        found = positions > NOWHERE
        first = self.starts[rows] + positions
        for offset, character in enumerate(sequence):
            found &= self.segments.take(first + offset, mode="clip") == ord(character)
        return found

    @cached_property
    def vowel_tier(self) -> tuple[Int[np.ndarray, " vowels"], Int[np.ndarray, " vowels"]]:
        """Every vowel without its stress, in order, and the word that it is in."""
        sounds = self.sounds
        plain = np.zeros(len(sounds.code.segments) + 1, int)
        plain[list(map(ord, sounds.vowels))] = list(map(ord, sounds.without_stress(sounds.vowels)))
        at = np.flatnonzero(plain[self.segments])
        return plain[self.segments[at]], np.searchsorted(self.stops, at)
