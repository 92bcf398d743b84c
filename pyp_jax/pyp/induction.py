"""Inferring classes: a collapsed Gibbs sampler over the class of each word.

A word is a bag of events, each an outcome in a context, such as a segment after another. In each
context a class has its own distribution, drawn from a Dirichlet process around that of the whole
lexicon. Those distributions and the classes' weights are summed out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import gammaln

from pyp_jax.runtime.devices import serial_device
from pyp_jax.runtime.progress import progress

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

CONCENTRATIONS = np.geomspace(0.1, 10_000, 21)
"""Equally likely values of how closely classes keep to the lexicon's distributions."""


class Events(NamedTuple):
    """Words as terms of their likelihood: a factor for each outcome, a divisor for each context.

    Attributes:
        cells: The count that each term reads. Outcomes come before contexts, and padding last.
        repeats: How many earlier terms of the word read that count too.
        signs: Of each cell: 1 for an outcome, -1 for a context and 0 for the padding.
        shares: Of each cell: an outcome's share of its context in the lexicon, and otherwise 1.
        fixed: Of each cell: its own concentration, or 0 to take the inferred one.
    """

    cells: Int[Any, "words terms"]
    repeats: Float[Any, "words terms"]
    signs: Float[Any, " cells"]
    shares: Float[Any, " cells"]
    fixed: Float[Any, " cells"]

    @classmethod
    def of(
        cls, words: np.ndarray, contexts: np.ndarray, outcomes: np.ndarray, fixed: np.ndarray
    ) -> Events:
        """From each event's word (ascending), context, outcome, and any fixed concentration."""
        _, firsts, context, totals = np.unique(contexts, True, True, True)
        _, seen, outcome, counts = np.unique(
            context * (outcomes.max() + 1) + outcomes, True, True, True
        )
        places = np.arange(len(words)) - np.searchsorted(words, words)
        cells = np.full((words[-1] + 1, places.max() + 1, 2), len(seen) + len(firsts))
        cells[words, places] = np.transpose([outcome, len(seen) + context])
        cells = np.sort(cells.reshape(len(cells), -1))
        columns = np.arange(cells.shape[1])
        starts = np.maximum.accumulate(columns * (np.diff(cells, prepend=-1) != 0), 1)
        return cls(
            cells,
            1.0 * (columns - starts),
            np.repeat([1.0, -1.0, 0.0], [len(seen), len(firsts), 1]),
            np.append(counts / totals[context[seen]], np.ones(len(firsts) + 1)),
            np.append(fixed[np.append(seen, firsts)], 1.0),
        )

    def prior_counts(self, concentration: float) -> Float[np.ndarray, " cells"]:
        """What the prior adds to each count."""
        return self.shares * np.where(self.fixed > 0, self.fixed, concentration)

    def counts(self, classes: np.ndarray, slots: int) -> Float[np.ndarray, "cells slots"]:
        """Each class's counts. Padding is counted too, to no effect."""
        keys = self.cells * slots + classes[:, None]
        return np.bincount(keys.ravel(), minlength=len(self.signs) * slots).reshape(-1, slots)


def log_joint(
    events: Events, counts: np.ndarray, sizes: np.ndarray, concentration: float, smoothing: float
) -> np.ndarray:
    """Each class's term in the log probability of the words and their classes."""
    cell, slot = np.nonzero(counts)
    prior = events.prior_counts(concentration)[cell]
    terms = events.signs[cell] * (gammaln(counts[cell, slot] + prior) - gammaln(prior))
    return np.bincount(slot, terms, len(sizes)) + gammaln(sizes + smoothing) - gammaln(smoothing)


@jax.jit
def sweep(
    rng_key: Array,
    classes: Array,
    counts: Array,
    sizes: Array,
    events: Events,
    prior: Array,
    smoothing: float,
) -> Int[Array, " words"]:
    """Draw each word's class in turn, given all the others."""

    def move(carry: tuple, word: tuple) -> tuple:
        (counts, sizes), (old, cells, repeats, uniform) = carry, word
        counts, sizes = counts.at[cells, old].add(-1), sizes.at[old].add(-1)
        terms = jnp.log(counts[cells] + (prior[cells] + repeats)[:, None])
        log_odds = events.signs[cells] @ terms + jnp.log(sizes + smoothing)
        at_most = jnp.exp(log_odds - log_odds.max()).cumsum()
        new = (at_most < uniform * at_most[-1]).sum()
        return (counts.at[cells, new].add(1), sizes.at[new].add(1)), new

    uniforms = 1 - jax.random.uniform(rng_key, classes.shape)
    return jax.lax.scan(move, (counts, sizes), (classes, events.cells, events.repeats, uniforms))[1]


def _merged(events: Events, classes: np.ndarray, slots: int, *hyperparameters: float) -> np.ndarray:
    """Join classes wherever that raises the probability, which moving single words seldom does."""
    counts, sizes = events.counts(classes, slots), np.bincount(classes, minlength=slots)
    alone = log_joint(events, counts, sizes, *hyperparameters)
    fixed = counts[(events.fixed > 0) & (events.signs > 0)] > 0
    for slot in np.argsort(sizes)[np.sort(sizes) > 0]:
        partners = (sizes > 0) & (np.arange(slots) != slot)
        # Under a small fixed concentration, classes with no such outcome in common are best apart.
        others = np.flatnonzero(partners & (fixed[fixed[:, slot]].any(0) | (not len(fixed))))
        joined = counts[:, others] + counts[:, [slot]], sizes[others] + sizes[slot]
        together = log_joint(events, *joined, *hyperparameters)
        if len(others) and (gains := together - alone[others] - alone[slot]).max() > 0:
            best = gains.argmax()
            other = others[best]
            counts[:, other], sizes[other], alone[other] = (
                joined[0][:, best],
                joined[1][best],
                together[best],
            )
            classes, sizes[slot] = np.where(classes == slot, other, classes), 0
    return classes


class Draws(NamedTuple):
    """Every sweep after warm-up. `log_joint` is at the best of the concentrations."""

    classes: Int[np.ndarray, "draws words"]
    concentration: Float[np.ndarray, " draws"]
    log_joint: Float[np.ndarray, " draws"]


def sample_classes(
    events: Events,
    start: np.ndarray,
    slots: int,
    weight: float,
    num_warmup: int,
    num_samples: int,
    seed: int,
) -> Draws:
    """Run one chain. Only warm-up merges classes, so the draws are exact.

    Args:
        events: The words.
        start: The first class of each.
        slots: The most classes.
        weight: The total of the symmetric Dirichlet prior on them; more favours more classes.
        num_warmup: Sweeps that are discarded.
        num_samples: Sweeps that are kept.
        seed: For every random choice.
    """
    rng, smoothing, classes = np.random.default_rng(seed), weight / slots, start
    on_device, concentration, draws = jax.device_put(events, serial_device()), 10.0, []
    with progress("Inducing classes", num_warmup + num_samples, "sweeps") as bar:
        for index in range(num_warmup + num_samples):
            # Classes need some time at a low concentration to tell themselves apart.
            settling = index < num_warmup // 3
            if not settling and index < num_warmup and index % 5 == 0:
                classes = _merged(events, classes, slots, concentration, smoothing)
            counts, sizes = events.counts(classes, slots), np.bincount(classes, minlength=slots)
            odds = [-np.inf]
            if not settling:
                odds = [
                    log_joint(events, counts, sizes, c, smoothing).sum() for c in CONCENTRATIONS
                ]
                concentration = CONCENTRATIONS[(odds + rng.gumbel(size=len(odds))).argmax()]
            words: Any = rng.integers(1 << 32, size=2, dtype=np.uint32)
            key = jax.random.wrap_key_data(words, impl="threefry2x32")
            prior = events.prior_counts(concentration)
            classes = np.array(
                sweep(key, classes, 1.0 * counts, 1.0 * sizes, on_device, prior, smoothing), int
            )
            draws.append((classes.astype(np.int16), concentration, max(odds)))
            bar.update()
    return Draws(*map(np.array, zip(*draws[num_warmup:], strict=True)))
