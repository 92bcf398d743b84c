"""The words that a regression learns from, and how much each counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.cues.columns import Attribute
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import number_rows

_SHORTEST_ROOT = 3


class Words(NamedTuple):
    """Some bases or wugs.

    Attributes:
        text: Coded.
        values: For each of a model's attributes, each word's value.
    """

    text: Text
    values: list[list[str]]


def distinct_words(
    analysis: Analysis, attributes: Sequence[Attribute]
) -> tuple[Words, Int[np.ndarray, " rows"]]:
    """A lexicon's words, told apart by their attributes too, and the word of each row."""
    codes = [np.unique(attribute.of_rows, return_inverse=True)[1] for attribute in attributes]
    rows, word = number_rows(analysis.words, *codes)
    text = Text([analysis.bases.words[row] for row in rows], analysis.sounds)
    return Words(text, [[each.of_rows[row] for row in rows] for each in attributes]), word


def _family_sizes(text: Text, from_start: bool) -> Int[np.ndarray, " words"]:
    """How many words share each one's root: the shortest base that is left by cutting syllables."""
    words = [word[::-1] for word in text.words] if from_start else text.words
    known, numbers, family = set(words), dict[str, int](), []
    for word in words:
        first_vowel = text.sounds.skeleton(word).replace("S", "V").find("V")
        tails = (word[cut:] for cut in range(len(word) - _SHORTEST_ROOT, max(first_vowel, 0), -1))
        root = next(filter(known.__contains__, tails), word)
        family.append(numbers.setdefault(root, len(numbers)))
    return np.bincount(family)[family]


def influence(text: Text, from_start: bool) -> Float[np.ndarray, " words"]:
    """How much each word counts, with a mean of 1: 1 / (length² × √(the size of its family)).

    Long words are mostly built from short ones, and inflect as those do: overtake, undertake and
    mistake say little that take has not said.
    """
    weights = 1 / (text.lengths**2 * np.sqrt(_family_sizes(text, from_start)))
    return weights / weights.mean()
