"""Weighting rules by maximum entropy, or ranking them by the Gradual Learning Algorithm.

Either way a rule is a constraint that its derivation satisfies, and it starts with an advantage
for its generality. A rule that is exceptionless by accident then has nothing left to explain.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pyp_jax.mgl.tableaux import NOISE, Tableaux
from pyp_jax.runtime.arrays import run_starts
from pyp_jax.runtime.devices import padded_size, serial

_STEPS, _FURTHER_STEPS = 400, 80  # For the lexicon, and from its weights to a sample's.
_LEAST_WEIGHT = 0.01
_TOP_RANK, _DOMINATED = 500.0, 10.0
_PLASTICITIES = 2.0, 0.1  # At first and at last.
_LEAST_LESSONS = 20_000


class Evidence(NamedTuple):
    """Tableaux with their winners. Like words are merged, and those without a winner left out.

    Attributes:
        counts: Shape (words, samples): how many words each stands for.
        word: Of each derivation.
        right: Whether each derivation gives the attested form.
        derivation: Of each entry.
        rule: Of each entry.
    """

    counts: Any
    word: Any
    right: Any
    derivation: Any
    rule: Any

    @classmethod
    def of(cls, table: Tableaux, right: np.ndarray, weights: np.ndarray) -> "Evidence":
        """The words of some tableaux, under each column of the words' weights."""
        rng, firsts = np.random.default_rng(0), run_starts(table.word)
        starts, word = np.flatnonzero(firsts), firsts.cumsum() - 1
        # A word's key is a sum of its derivations' keys, each a scrambled sum of its rules' keys.
        salts = rng.integers(1 << 63, size=table.rule.max() + 2, dtype=np.uint64)
        keys = np.add.reduceat(salts[table.rule], np.flatnonzero(run_starts(table.derivation)))
        keys += salts[-1] * right
        keys = np.add.reduceat((keys ^ keys >> 29) * (keys | 1), starts)
        learnable = np.flatnonzero(np.logical_or.reduceat(right, starts))
        _, kept, merged = np.unique(keys[learnable], return_index=True, return_inverse=True)
        counts = np.zeros((len(kept), weights.shape[1]), np.float32)
        np.add.at(counts, merged, weights[table.word[starts[learnable]]])
        numbers = np.full(len(starts), -1)
        numbers[np.sort(learnable[kept])] = np.arange(len(kept))
        used = numbers[word] >= 0
        entries = used[table.derivation]
        return cls(
            counts[np.argsort(kept)],
            numbers[word[used]],
            right[used],
            (used.cumsum() - 1)[table.derivation[entries]],
            table.rule[entries],
        )


def _padded(array: np.ndarray, least: int, value: float = 0) -> np.ndarray:
    """With at least one more row, up to a common size, so that lexicons share programs."""
    size = max(least, 1 << len(array).bit_length())
    widths = [(0, size - len(array))] + [(0, 0)] * (array.ndim - 1)
    return np.pad(array, widths, constant_values=value)


def log_loss(weights: Any, evidence: Evidence) -> jax.Array:
    """Minus the log probability of the attested forms, summed over samples."""
    counts, word, right, derivation, rule = evidence
    harmony = jax.ops.segment_sum(weights[rule], derivation, len(word), indices_are_sorted=True)
    peak = jax.ops.segment_max(jax.lax.stop_gradient(harmony), word, len(counts), True)
    odds = jnp.exp(harmony - peak[word])
    attested, total = (
        jnp.log(jax.ops.segment_sum(some, word, len(counts), True) + 1e-30)
        for some in (odds * right[:, None], odds)
    )
    return (counts * (total - attested)).sum()


@partial(jax.jit, static_argnames="steps")
def _descend(start: jax.Array, costs: jax.Array, evidence: Evidence, steps: int) -> jax.Array:
    optimiser = optax.adam(optax.cosine_decay_schedule(0.5, steps), b2=0.95)

    def step(_: int, carry: tuple) -> tuple:
        weights, state = carry
        updates, state = optimiser.update(jax.grad(log_loss)(weights, evidence) + costs, state)
        return optax.projections.projection_non_negative(weights + updates), state

    return jax.lax.fori_loop(0, steps, step, (start, optimiser.init(start)))[0]


def maximum_entropy(evidence: Evidence, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative weights for each sample, given each rule's cost; and which rules are in use."""
    counts, word, right, derivation, rule = evidence
    arrays = Evidence(
        _padded(counts, 512),
        _padded(word, 2048, len(counts)),
        _padded(right, 2048),
        _padded(derivation, 4096, len(word)),
        _padded(rule, 4096, len(costs)),
    )
    prices = _padded(costs[:, None].astype(np.float32), 512, 1)
    whole, samples = np.split(arrays.counts, [1], 1)
    found = np.array(_descend(0 * prices, prices, arrays._replace(counts=whole), _STEPS))
    if samples.size:
        start = found.repeat(samples.shape[1], 1)
        found = np.hstack(
            [found, _descend(start, prices, arrays._replace(counts=samples), _FURTHER_STEPS)]
        )
    weights = found[: len(costs)].astype(float)
    return weights, weights[:, 0] > _LEAST_WEIGHT


@jax.jit
@partial(jax.vmap, in_axes=(None, 0, 0, None, None, None, None))
def _learn_gradually(
    ranks: Any,
    key: Any,
    at_most: Any,
    lessons: int,
    rules: Any,
    derivations: Any,
    right: Any,
) -> jax.Array:
    # Drawing noise would take most of the time, so each lesson reads a random stretch of a pool.
    pool_key, key = jax.random.split(key)
    pool = NOISE * jax.random.gumbel(pool_key, (4096 + rules.shape[1],))
    first, last = _PLASTICITIES

    def lesson(index: jax.Array, ranks: jax.Array) -> jax.Array:
        which, where = jax.random.uniform(jax.random.fold_in(key, index), (2,))
        word = jnp.searchsorted(at_most, which, method="scan_unrolled")
        noise = jax.lax.dynamic_slice_in_dim(pool, (4096 * where).astype(int), rules.shape[1])
        winner = (ranks[rules[word]] + noise).argmax()
        chosen = derivations[word] == derivations[word, winner]
        plasticity = first * (last / first) ** (index / lessons) * ~right[word, winner]
        return ranks.at[rules[word]].add(plasticity * (1.0 * right[word] - chosen))

    return jax.lax.fori_loop(0, lessons, lesson, ranks)


def gradual_learning(
    evidence: Evidence, standing: np.ndarray, epochs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Ranks for each sample, and which rules are not always dominated (Boersma 1997).

    After each error, the rules of the attested form rise and those of the wrong one fall. Rules
    start in order of their `standing`, from 0 to 1.
    """
    counts, word, right, derivation, rule = evidence
    words = word[derivation]
    places = np.arange(len(words)) - np.searchsorted(words, words)
    shape = padded_size(len(counts), 256), padded_size(int(places.max()) + 1)
    rules, derivations, winners = (
        np.full(shape, len(standing)),
        np.full(shape, -1),
        np.zeros(shape, bool),
    )
    rules[words, places], derivations[words, places] = rule, derivation
    winners[words, places] = right[derivation]
    at_most = np.pad(
        counts.cumsum(0) / counts.sum(0), ((0, shape[0] - len(counts)), (0, 0)), "edge"
    )
    keys = np.random.default_rng(seed).integers(1 << 32, size=(counts.shape[1], 2), dtype=np.uint32)
    lessons = max(epochs * int(counts[:, 0].sum()), _LEAST_LESSONS * epochs // 50)
    start = _padded((_TOP_RANK * standing).astype(np.float32), 512, -np.inf)
    with serial():
        typed = jax.random.wrap_key_data(jnp.asarray(keys), impl="threefry2x32")
        found = _learn_gradually(start, typed, at_most.T, lessons, rules, derivations, winners)
    ranks = np.array(found, float).T
    top = ranks[rules, 0].max(1)[words]
    heard = np.bincount(rule, ranks[rule, 0] > top - _DOMINATED, len(standing))
    return ranks[: len(standing)], heard > 0
