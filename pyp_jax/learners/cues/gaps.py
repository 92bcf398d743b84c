"""Gaps: a change that no word of some kind has, although many would have it by chance.

The regression's prior is too tight to rule anything out, so a gap costs an option a fixed amount
of harmony. That keeps exceptionless allomorphy, harmony and gender from looking like tendencies.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.cues.slots import Slots
from pyp_jax.learners.cues.views import keys_of
from pyp_jax.runtime.arrays import over_runs

_SHAPE = 2  # Of the gamma prior on how much commoner a change is in one kind of word than in all.


def gap_keys(
    names: Sequence[str],
    slots: Slots,
    word: Int[np.ndarray, " options"],
    change: Int[np.ndarray, " options"],
) -> Int[np.ndarray, "slots options"]:
    """A number for each option's change together with what its word has in each slot."""
    keys = [keys_of(name, slots[name][word], change) for name in names]
    return np.array(keys, np.int64).reshape(len(names), len(word))


class Gaps(NamedTuple):
    """The ascending `gap_keys` that no word chose, and what each costs."""

    keys: Int[np.ndarray, " gaps"]
    costs: Float[np.ndarray, " gaps"]

    def look_up(self, keys: Int[np.ndarray, "slots options"]) -> Float[np.ndarray, "slots options"]:
        """The cost of each key; 0 if it is no gap."""
        places = np.searchsorted(self.keys, keys)
        return np.append(self.costs, 0)[places] * (np.append(self.keys, 0)[places] == keys)

    def cost(self, keys: Int[np.ndarray, "slots options"]) -> Float[np.ndarray, " options"]:
        """That of each option's worst gap."""
        return self.look_up(keys).max(0, initial=0)


def find_gaps(
    keys: Int[np.ndarray, "slots options"],
    word: Int[np.ndarray, " options"],
    change: Int[np.ndarray, " options"],
    counts: Float[np.ndarray, " options"],
) -> Gaps:
    """A gap where E words were expected costs 2 log(1 + E / 2)."""
    chances = over_runs(np.add, counts, word)
    rates = np.bincount(change, counts) / np.bincount(change, chances).clip(1e-9)
    distinct, number = np.unique(keys.ravel(), return_inverse=True)
    observed, expected = (
        np.bincount(number, np.tile(some, len(keys))) for some in (counts, chances * rates[change])
    )
    is_gap = (observed == 0) & (expected > 0)
    return Gaps(distinct[is_gap], _SHAPE * np.log1p(expected[is_gap] / _SHAPE))
