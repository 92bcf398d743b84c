"""The paper's sampler: Gibbs on each token's table, and a slice step on the discount.

It is the readable reference. A sweep costs a step per token, and the class prior is collapsed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln

from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

MAX_TOKENS = 10_000_000


class Plan(NamedTuple):
    """A corpus with a slot for each token's possible table.

    Attributes:
        corpus: The types.
        prior: The hyperparameters.
        types: Every position in the corpus, in the order of `State.tables`.
        first_slots: Where each type's slots begin.
        tokens: The type of each token.
        class_sizes: Types in each class.
    """

    corpus: Corpus
    prior: Prior
    types: Int[Any, " types"]
    first_slots: Int[Any, " types"]
    tokens: Int[Any, " tokens"]
    class_sizes: Int[Any, " classes"]


class State(NamedTuple):
    """A seating.

    Attributes:
        discount: The process's a.
        sizes: Tokens at each table. A type's tables fill its first slots; the rest are 0.
        tables: Each type's tables beyond the first.
        class_tables: All the tables of each class.
    """

    discount: Float[Array, ""]
    sizes: Int[Array, " tokens"]
    tables: Int[Array, " types"]
    class_tables: Int[Array, " classes"]


def plan(corpus: Corpus, prior: Prior) -> Plan:
    """Lay the corpus out token by token."""
    if corpus.counts.sum() > MAX_TOKENS:
        raise InputError(f"The seating kernel takes at most {MAX_TOKENS:,} tokens. Use 'tables'.")
    types = np.arange(len(corpus.counts))
    first_slots = np.cumsum(corpus.counts) - corpus.counts
    tokens = np.repeat(types, corpus.counts)
    prior = Prior(*map(np.float64, prior))
    return Plan(corpus, prior, types, first_slots, tokens, corpus.class_sizes)


def init(rng_key: Array, plan: Plan) -> State:
    """One table for each type, and a discount from the prior."""
    sizes = jnp.zeros_like(plan.tokens).at[plan.first_slots].set(plan.corpus.counts)
    return State(jax.random.uniform(rng_key), sizes, jnp.zeros_like(plan.types), plan.class_sizes)


def _find_table(sizes: Array, first: Array, last: Array, discount: Any, point: Array) -> tuple:
    """The slot at which the running sum of size less discount passes `point`, and its size."""

    def short(search: tuple) -> Array:
        slot, size, rest = search
        return (slot < last) & (rest >= size - discount)

    def advance(search: tuple) -> tuple:
        slot, size, rest = search
        return slot + 1, sizes[slot + 1], rest - (size - discount)

    return jax.lax.while_loop(short, advance, (first, sizes[first], point))[:2]


def _reseat(plan: Plan, state: State, word: Array, uniforms: Float[Array, 2]) -> State:
    """Take a random token of one type from its table, and seat it again."""
    discount, sizes, tables, class_tables = state
    count, label, log_base = (column[word] for column in plan.corpus)
    first = plan.first_slots[word]
    last = first + tables[word]

    slot, size = _find_table(sizes, first, last, 0.0, uniforms[0] * count)
    closes = size == 1
    # The last table moves into a slot that falls empty. Two updates would make XLA copy the array.
    moved = jnp.where(closes, sizes[last], 0)
    sizes = sizes.at[jnp.stack([slot, last])].add(jnp.stack([moved - 1, -moved]))
    last -= closes
    class_tables = class_tables.at[label].add(-1 * closes)

    concentration, smoothing = plan.prior
    total = class_tables.sum()
    class_prior = (class_tables[label] + smoothing) / (total + len(class_tables) * smoothing)
    fresh = (concentration + discount * total) * class_prior * jnp.exp(log_base)
    reuse = count - 1 - discount * (last - first + 1)
    point = uniforms[1] * (reuse + fresh)
    opens = point >= reuse
    slot = jnp.where(opens, last + 1, _find_table(sizes, first, last, discount, point)[0])
    return State(
        discount,
        sizes.at[slot].add(1),
        tables.at[word].set(last + opens - first),
        class_tables.at[label].add(1 * opens),
    )


def _slice_discount(rng_key: Array, state: State, prior: Prior) -> Array:
    """Slice sampling, shrinking from the whole of (0, 1)."""
    total = state.class_tables.sum()

    def log_density(discount: Array) -> Array:
        shape = prior.concentration / discount
        openings = total * jnp.log(discount) + gammaln(shape + total) - gammaln(shape)
        joinings = gammaln(jnp.maximum(state.sizes, 1) - discount) - gammaln(1 - discount)
        return openings + joinings.sum()

    def shrink(search: tuple) -> tuple:
        rng_key, low, high, _, _ = search
        rng_key, point_key = jax.random.split(rng_key)
        point = jax.random.uniform(point_key, (), float, low, high)
        below = point < state.discount
        bounds = jnp.where(below, point, low), jnp.where(below, high, point)
        return rng_key, *bounds, point, log_density(point) < level

    level_key, rng_key = jax.random.split(rng_key)
    level = log_density(state.discount) - jax.random.exponential(level_key)
    start = rng_key, 0.0, 1.0, state.discount, True
    return jax.lax.while_loop(lambda search: search[-1], shrink, start)[3]


def step(rng_key: Array, state: State, plan: Plan) -> State:
    """Two sweeps over the tokens, then the discount."""
    seat_key, discount_key = jax.random.split(rng_key)
    words = jnp.tile(plan.tokens, 2)
    turns = words, jax.random.uniform(seat_key, (len(words), 2))
    state = jax.lax.scan(lambda state, turn: (_reseat(plan, state, *turn), None), state, turns)[0]
    return state._replace(discount=_slice_discount(discount_key, state, plan.prior))
