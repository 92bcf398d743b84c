"""Laplace's approximation to the posterior of a grammar's weights.

The posterior precision is I + Σ n p g gᵀ, over every option of every word, where n is the word's
count, p the option's probability and g the gradient of log p. There are far more weights than a
matrix could hold, so the sum is cut to a weighted sample of its terms, the rows of G. The variance
of any linear function f of the weights is then f·f - (Gf)ᵀ (I + GGᵀ)⁻¹ (Gf).
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from scipy.special import expit, logit, ndtri

from pyp_jax.learners.cues.grammar import Grammar, Lesson
from pyp_jax.learners.cues.options import Options, probabilities
from pyp_jax.learners.model import INTERVAL
from pyp_jax.runtime.arrays import over_runs, ranges_of, spread

_TERMS = 500


class Functions(NamedTuple):
    """Linear functions of the weights: (word cues) W (traits) + (option cues) v, row by row."""

    words: csr_array
    traits: Float[np.ndarray, "rows traits"]
    options: csr_array


def functions(
    grammar: Grammar, options: Options, mixtures: csr_array, word: Int[np.ndarray, " rows"]
) -> Functions:
    """Weighted sums of the harmonies of a word's options, as functions of the weights."""
    words, cues = options.words.take(word), options.cues
    return Functions(
        words.contexts @ words.cues,
        mixtures @ grammar.traits[options.change],
        mixtures[:, options.described] @ cues.contexts @ cues.cues,
    )


def contrasts(
    group: Int[np.ndarray, " options"],
    word: Int[np.ndarray, " options"],
    odds: Float[np.ndarray, " options"],
    rivals: Float[np.ndarray, " options"],
    chosen: Int[np.ndarray, " rows"],
) -> tuple[csr_array, Int[np.ndarray, " rows"]]:
    """The gradient, in the options' harmonies, of the log odds of some groups of options.

    Args:
        group: Of each option, ascending.
        word: Likewise.
        odds: Of each option, within its word.
        rivals: The odds with which each stands against the other groups.
        chosen: The groups.

    Returns:
        A row for each group, and its word.
    """
    words = word[np.searchsorted(group, chosen)]
    row, option = spread(*ranges_of(words, word))
    is_inside = group[option] == chosen[row]
    inside, outside = odds[option] * is_inside, rivals[option] * ~is_inside
    shares = [side / np.bincount(row, side)[row].clip(1e-300) for side in (inside, outside)]
    return csr_array((shares[0] - shares[1], (row, option)), (len(chosen), len(group))), words


def _sampled(sizes: Float[np.ndarray, " terms"], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample: some terms, and multiples of them that add up to all, on average."""
    priority = sizes / (1 - np.random.default_rng(seed).random(len(sizes)))
    order = np.argsort(-priority, kind="stable")
    kept = order[: min(_TERMS, np.count_nonzero(sizes))]
    threshold = priority[order[_TERMS]] if len(order) > _TERMS else 0
    return kept, np.maximum(1, threshold / sizes[kept])


class Posterior:
    """The spread of a grammar's weights."""

    def __init__(self, grammar: Grammar, lesson: Lesson, seed: int) -> None:
        options, self._tempering = grammar.options(lesson.choices), lesson.tempering
        word, chance = (
            options.word,
            probabilities(grammar.harmonies(lesson.choices, options), options.word),
        )
        # The gradient of log p is 1 - p times that of the log odds.
        sizes = (
            over_runs(np.add, lesson.counts, word) * self._tempering * chance * (1 - chance) ** 2
        )
        kept, multiples = _sampled(sizes, seed)
        mixtures, words = contrasts(np.arange(len(word)), word, chance, chance, kept)
        terms = functions(grammar, options, mixtures, words)
        self._terms = Functions(terms.words.T.tocsr(), terms.traits.T, terms.options.T.tocsr())
        roots = np.sqrt(sizes[kept] * multiples)
        spectrum, basis = np.linalg.eigh(self._products(terms) * roots * roots[:, None])
        self._whitening = roots[:, None] * basis / np.sqrt(1 + spectrum.clip(0))

    def _products(self, some: Functions) -> Float[np.ndarray, "rows terms"]:
        words, traits, options = self._terms
        by_words = (some.words.astype(float) @ words).toarray()
        return by_words * (some.traits @ traits) + (some.options @ options).toarray()

    def variances(self, some: Functions) -> Float[np.ndarray, " rows"]:
        """Of some functions of the weights."""
        prior = some.words.astype(float).power(2).sum(1) * (some.traits**2).sum(1)
        prior += some.options.power(2).sum(1)
        explained = ((self._products(some) @ self._whitening) ** 2).sum(1)
        return self._tempering * (prior - explained).clip(0)


def chance_bounds(
    chance: Float[np.ndarray, " rows"], variance: Float[np.ndarray, " rows"]
) -> Float[np.ndarray, "rows 2"]:
    """The 95% intervals of some probabilities, given the variances of their log odds."""
    return expit(logit(chance)[:, None] + np.sqrt(variance)[:, None] * ndtri(INTERVAL))
