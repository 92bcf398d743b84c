"""Questions about a word as a whole, whose answers can choose between its affixes."""

from functools import partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from pyp_jax.morphology.places import Landmark, Place, ordinal
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text


def _syllables(skeleton: str, hiatus: bool) -> int:
    """The vowels of a word; without `hiatus`, adjacent ones count as one."""
    nuclei = skeleton.replace("S", "V")
    return nuclei.count("V") if hiatus else ("C" + nuclei).count("CV")


class Length(NamedTuple):
    """Has the word at most so many syllables or, if `most` is 0, an even number?"""

    most: int
    hiatus: bool

    def ask(self, text: Text) -> Bool[np.ndarray, " words"]:
        """The answer for each word."""
        counts = text.measure(partial(_syllables, hiatus=self.hiatus))
        return counts <= self.most if self.most else counts % 2 == 0

    def describe(self, answer: bool, sounds: Sounds) -> str:
        """The words that give an answer."""
        if not self.most:
            return f"an {'even' if answer else 'odd'} number of syllables"
        if not answer:
            return f"{self.most + 1} or more syllables"
        return f"{self.most} syllables or fewer" if self.most > 1 else "1 syllable"


class StressOn(NamedTuple):
    """Is the main stress on this vowel, counted from 0 or back from -1?"""

    number: int

    def ask(self, text: Text) -> Bool[np.ndarray, " words"]:
        """The answer for each word."""
        stressed = text.locate(Place(Landmark.STRESS))
        return (stressed >= 0) & (stressed == text.locate(Place(Landmark.VOWEL, self.number)))

    def describe(self, answer: bool, sounds: Sounds) -> str:
        """The words that give an answer."""
        return f"{'' if answer else 'no '}stress on the {ordinal(self.number)} vowel"


class Harmony(NamedTuple):
    """Is the nearest vowel that counts one of `yes`, and not one of `no`? The rest are neutral.

    Attributes:
        yes: Coded vowels.
        no: Coded vowels. A word with only neutral ones is like these.
        first: Where to start looking: back from -1 or -2, or on from 0.
    """

    yes: str
    no: str
    first: int

    def ask(self, text: Text) -> Bool[np.ndarray, " words"]:
        """The answer for each word."""
        vowels, words = text.vowel_tier
        signs = np.zeros(len(text.sounds.code.segments) + 1, np.int8)
        signs[list(map(ord, self.yes))], signs[list(map(ord, self.no))] = 1, -1
        counted = signs[vowels] != 0
        if self.first == -2:
            counted &= np.append(words[1:] == words[:-1], False)[: len(words)]
        # Where a word is assigned to several times, the last value stays.
        chosen = np.flatnonzero(counted)[:: 1 if self.first < 0 else -1]
        answers = np.zeros(len(text), bool)
        answers[words[chosen]] = signs[vowels[chosen]] > 0
        return answers

    def describe(self, answer: bool, sounds: Sounds) -> str:
        """The words that give an answer."""
        listed = ", ".join(map(sounds.write, self.yes))
        neutral = set(sounds.without_stress(sounds.vowels)) - set(self.yes + self.no)
        which = f"{ordinal(self.first)} {'non-neutral ' if neutral else ''}vowel"
        return f"{which} {'in' if answer else 'not in'} {{{listed}}}"


Question = Length | StressOn | Harmony
Condition = tuple[tuple[Question, bool], ...]
"""Some questions, and the answer that a word must give to each."""
