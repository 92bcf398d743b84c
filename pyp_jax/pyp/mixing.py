"""From P(c) and an ensemble's P(f | c) to the chance of each outcome, with its interval.

A new word takes class c with a probability proportional to P(c) P(f | c)^power. A word that was
heard may instead reuse one of its tables. An outcome, such as a form, has a share of some classes.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pyp_jax.runtime.arrays import among_listed

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

Likelihood = Literal["tempered", "whole", "per-symbol"]

POWERS = (np.arange(100) + 0.5) / 100
"""The values that a tempering power may take, all equally likely at first."""

_DRAWS = 500
_WORDS_AT_ONCE = 64
_LARGEST_EXPONENT = 300
_ROUNDING = 1e-9


class Evidence(NamedTuple):
    """What is known of some words.

    Attributes:
        log_base: Each member's log P(f | c). Only classes that the word has shares of are read.
        log_known: The log odds of reusing the word's tables against opening one; -inf if unheard.
        symbols: The word's segments, and one for its end.
    """

    log_base: Float[np.ndarray, "members words classes"]
    log_known: Float[np.ndarray, "words classes"]
    symbols: Int[np.ndarray, " words"]


class Shares(NamedTuple):
    """A sparse table of P(outcome | class, word). An outcome belongs to one word."""

    words: Int[np.ndarray, " entries"]
    outcomes: Int[np.ndarray, " entries"]
    classes: Int[np.ndarray, " entries"]
    shares: Float[np.ndarray, " entries"]


class Mixture(NamedTuple):
    """Each entry's part of its outcome's score, and the scores with their intervals."""

    parts: Float[np.ndarray, " entries"]
    scores: Float[np.ndarray, " outcomes"]
    bounds: Float[np.ndarray, "outcomes 2"]


def log_mean(log_base: np.ndarray) -> np.ndarray:
    """The log of P(f | c) averaged over an ensemble, whose members are the first axis."""
    return np.logaddexp.reduce(log_base) - np.log(len(log_base))


def power_posterior(
    log_base: Float[np.ndarray, "words classes"],
    classes: Int[np.ndarray, " words"],
    class_prior: Float[np.ndarray, " classes"],
) -> Float[np.ndarray, " powers"]:
    """The probability of each of `POWERS`, given the true classes of held-out words."""
    relative = log_base - log_base.max(1, keepdims=True)
    true = relative[np.arange(len(classes)), classes].sum()
    fits = np.array([p * true - np.log(np.exp(p * relative) @ class_prior).sum() for p in POWERS])
    odds = np.exp(fits - fits.max())
    return odds / odds.sum()


def retraining_weights(members: int, draws: int) -> Float[np.ndarray, "members draws"]:
    """Weights that turn members' values into draws of the mean of a fresh ensemble.

    If M independent members have mean m and standard deviation s, that mean is
    m + s sqrt(2 / M) t, where t is Student's with M - 1 degrees of freedom.
    """
    if members == 1:
        return np.ones((1, draws))
    rng, freedom = np.random.default_rng(0), members - 1
    half = rng.normal(size=(members, -(-draws // 2)))
    half = (half - half.mean(0)) / np.sqrt(rng.chisquare(freedom, half.shape[1]))
    return 1 / members + np.sqrt(2 / members) * np.hstack([half, -half])[:, :draws]


class _Pairs(NamedTuple):
    """Pairs of a word and a class, in order of word. `owners` numbers their words from 0."""

    owners: Int[np.ndarray, " pairs"]
    log_known: Float[np.ndarray, "pairs 1"]

    def _normalised(self, priors: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's share of its word's sum of priors * exp(logs), and each word's log sum."""
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        peaks = np.maximum.reduceat(logs.mean(1), starts)[:, None]
        weights = (logs - peaks[self.owners]).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
        np.exp(weights, out=weights)
        weights *= priors
        size = len(weights)
        totals = csr_array((np.ones(size), np.arange(size), np.append(starts, size))) @ weights
        weights /= totals[self.owners]
        return weights, peaks + np.log(totals)

    def chances(
        self, priors: np.ndarray, log_base: np.ndarray, power: np.ndarray
    ) -> Float[np.ndarray, "pairs draws"]:
        """P(class | word). The power divides a word's chance of a new table among its classes."""
        fresh = self._normalised(priors, power * log_base)[0]
        if np.isneginf(self.log_known).all():
            return fresh
        log_fresh = self._normalised(priors, log_base)[1][self.owners]
        log_reused = np.full((self.owners[-1] + 1, 1), -np.inf)
        np.logaddexp.at(log_reused, self.owners, self.log_known)
        log_total = np.logaddexp(log_fresh, log_reused[self.owners])
        return fresh * np.exp(log_fresh - log_total) + np.exp(self.log_known - log_total)


class Mixer:
    """Weighs classes by a fitted model's prior and power.

    A tempered likelihood averages the members' logarithms, and its intervals cover a fresh
    ensemble. The others average probabilities, and their intervals span the members.
    """

    def __init__(
        self,
        class_prior: Float[np.ndarray, "draws classes"],
        likelihood: Likelihood = "whole",
        power_odds: Float[np.ndarray, " powers"] | None = None,
        power: float = 1.0,
    ) -> None:
        """A tempered likelihood has `power_odds`, from `power_posterior`, or a fixed `power`."""
        self._likelihood, self._mean_prior = likelihood, class_prior.mean(0)
        kept = np.linspace(0, len(class_prior) - 1, _DRAWS).round().astype(int)
        self._priors = np.ascontiguousarray(class_prior[kept].T)
        self.power, self._powers = power, np.full(_DRAWS, power)
        if power_odds is not None:
            self.power = float(power_odds @ POWERS)
            self._powers = np.random.default_rng(1).choice(POWERS, _DRAWS, p=power_odds)

    def _per_word(self, symbols: np.ndarray) -> np.ndarray:
        return 1 / symbols[:, None] if self._likelihood == "per-symbol" else np.ones((1, 1))

    def mix(
        self,
        evidence: Evidence,
        table: Shares,
        outcomes: int,
        ends: tuple[float, ...] | None,
        listed: Bool[np.ndarray, " outcomes"] | None = None,
    ) -> Mixture:
        """Score outcomes, among the classes that each word has shares of.

        Args:
            evidence: For the words that the table numbers.
            table: An outcome with no entry scores 0.
            outcomes: How many there are.
            ends: The quantiles that end an interval. Without them the bounds are NaN.
            listed: If given, the bounds are those of `among_listed`. Outcomes go word by word.
        """
        bounds = np.full((outcomes, 2), 0.0 if ends else np.nan)
        if not len(table.words):
            return Mixture(np.zeros(0), np.zeros(outcomes), bounds)
        width = len(self._mean_prior)
        keys, pair_of = np.unique(table.words * width + table.classes, return_inverse=True)
        words, classes = np.divmod(keys, width)
        owners = np.unique(words, return_inverse=True)[1]
        log_base, symbols = evidence.log_base[:, words, classes], evidence.symbols[words]
        log_known, members = evidence.log_known[words, classes, None], len(log_base)
        if self._likelihood == "tempered":
            average, weights = log_base.mean(0), retraining_weights(members, _DRAWS)
        else:
            average, weights = log_mean(log_base), np.eye(members)[:, np.arange(_DRAWS) % members]
        # The paper averages P(c) over draws first; intervals come of normalising each draw.
        chances = _Pairs(owners, log_known).chances(
            self._mean_prior[classes, None], average[:, None], self.power * self._per_word(symbols)
        )
        parts = table.shares * chances[pair_of, 0]
        scores = np.bincount(table.outcomes, parts, outcomes).clip(max=1)
        if not ends:
            return Mixture(parts, scores, bounds)

        word_of = np.zeros(outcomes, int)
        word_of[table.outcomes] = table.words
        by_pair = csr_array((table.shares, (pair_of, table.outcomes)), (len(keys), outcomes))
        firsts = np.searchsorted(owners, np.arange(0, owners[-1] + 1, _WORDS_AT_ONCE))
        ranks = (np.array(ends) * (_DRAWS - 1)).round().astype(int)
        for first, last in pairwise([*firsts, len(keys)]):
            some = slice(first, last)
            drawn = _Pairs(owners[some] - owners[first], log_known[some]).chances(
                self._priors[classes[some]],
                log_base[:, some].T @ weights,
                self._powers * self._per_word(symbols[some]),
            )
            block = by_pair[some]
            present, columns = np.unique(block.indices, return_inverse=True)
            drawn = csr_array((block.data, columns, block.indptr)).T @ drawn
            if listed is not None:
                drawn = among_listed(drawn, listed[present, None], word_of[present])
            bounds[present] = np.sort(drawn)[:, ranks]
        # Rounded outward, since a score that no draw changes is computed by another route.
        return Mixture(parts, scores, (bounds * [1 - _ROUNDING, 1 + _ROUNDING]).clip(max=1))
