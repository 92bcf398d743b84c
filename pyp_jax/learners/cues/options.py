"""Conditional logistic regression with a standard normal prior.

Each word chooses among its options. An option's *harmony* is

    offset + (the word's cues) W (its change's traits) + (the option's own cues) v,

and its probability is proportional to exp(harmony).
"""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from pyp_jax.learners.cues.views import Design
from pyp_jax.runtime.arrays import over_runs


class Options(NamedTuple):
    """What some words choose among.

    Attributes:
        words: Their cues.
        word: Of each option, ascending.
        change: Of each option.
        cues: Those of the options themselves; only some have any.
        described: The option that each row of `cues` is about.
    """

    words: Design
    word: Int[np.ndarray, " options"]
    change: Int[np.ndarray, " options"]
    cues: Design
    described: Int[np.ndarray, " described"]


class Weights(NamedTuple):
    """W, of shape (word cues, traits), and v, with a weight for each cue of options."""

    of_words: Any
    of_options: Any


def probabilities(
    harmony: Float[np.ndarray, " options"], word: Int[np.ndarray, " options"]
) -> Float[np.ndarray, " options"]:
    """Each option's share of its word."""
    odds = np.exp(harmony - over_runs(np.maximum, harmony, word))
    return odds / over_runs(np.add, odds, word)


def one_hot(numbers: Int[np.ndarray, " rows"], size: int) -> csr_array:
    """A table with a 1 in the given column of each row, or nowhere if that is -1."""
    rows = np.flatnonzero(numbers >= 0)
    return csr_array((np.ones(len(rows)), (rows, numbers[rows])), (len(numbers), size))
