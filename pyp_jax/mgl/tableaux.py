"""Rules in competition: what each derives from some words, and how likely each derivation is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from pyp_jax.mgl.matching import surroundings, unpack
from pyp_jax.mgl.patterns import Inventory, Patterns
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import number_rows, run_starts

Weighting = Literal["maxent", "gla"]

NOISE = 2 * np.sqrt(6) / np.pi
"""The scale of the Gumbel noise on ranks, whose standard deviation is then Boersma's 2."""


class Tableaux(NamedTuple):
    """Derivations, sorted by word, and an entry for each rule behind each, sorted by derivation.

    Attributes:
        word: Of each derivation.
        change: Of each derivation.
        position: Where the change is made.
        derivation: Of each entry.
        rule: Of each entry.
    """

    word: np.ndarray
    change: np.ndarray
    position: np.ndarray
    derivation: np.ndarray
    rule: np.ndarray

    def log_odds(self, weights: np.ndarray, weighting: Weighting) -> np.ndarray:
        """Each derivation's, for each column of the rules' weights or ranks.

        Weights add up. Of ranks the highest wins after noise, which Gumbel noise makes a softmax.
        """
        starts = np.flatnonzero(run_starts(self.derivation))
        if weighting == "maxent":
            return np.add.reduceat(weights[self.rule], starts)
        return np.logaddexp.reduceat(weights[self.rule] / NOISE, starts)

    def probabilities(self, weights: np.ndarray, weighting: Weighting) -> np.ndarray:
        """Each derivation's share of its word, for each column of the rules' weights or ranks."""
        log_odds, firsts = self.log_odds(weights, weighting), run_starts(self.word)
        starts, words = np.flatnonzero(firsts), firsts.cumsum() - 1
        odds = np.exp(log_odds - np.maximum.reduceat(log_odds, starts)[words])
        return odds / np.add.reduceat(odds, starts)[words]


def tableaux(
    text: Text, changes: Sequence[Change], rules: Patterns, inventory: Inventory
) -> Tableaux:
    """Try every rule at every site."""
    targets = sorted({changes[change].target for change in set(rules.change.tolist())})
    numbers = {target: number for number, target in enumerate(targets)}
    target_of = np.array([numbers.get(change.target, -1) for change in changes], int)[rules.change]
    parts = [np.zeros((3, 0), np.int32)]
    for target, sites in surroundings(text, targets, inventory):
        rivals = np.flatnonzero(target_of == target)
        rule, site = np.nonzero(unpack(sites.fit(rules.take(rivals)), len(sites.rows)))
        parts.append(np.array([rivals[rule], sites.rows[site], sites.positions[site]], np.int32))
    rule, word, position = np.hstack(parts)
    first, derivation = number_rows(word, rules.change[rule], position)
    order = np.argsort(derivation, kind="stable")
    return Tableaux(
        word[first], rules.change[rule[first]], position[first], derivation[order], rule[order]
    )
