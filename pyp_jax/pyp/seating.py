"""The paper's sampler: Gibbs on each token's table, and a slice step on the discount.

It is the readable reference. A sweep costs a step per token, and the class prior is collapsed.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln, logit
from scipy.special import expit

from pyp_jax.pyp import plan as table_plan
from pyp_jax.pyp.corpus import Corpus
from pyp_jax.pyp.likelihood import Likelihood
from pyp_jax.pyp.priors import Reading
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

MAX_TOKENS = 10_000_000


class Plan(NamedTuple):
    """A corpus with a slot for each token's possible table.

    Attributes:
        corpus: The types.
        smoothing: The parameters of the Dirichlet over classes.
        discounts: The least and greatest that the prior allows.
        log_concentrations: The same for the log of b; just one if that is fixed.
        types: Every position in the corpus, in the order of `State.tables`.
        first_slots: Where each type's slots begin.
        tokens: The type of each token.
        class_sizes: Types in each class.
        likelihood: For the NumPyro model, when ArviZ runs it. This sampler never reads it.
    """

    corpus: Corpus
    smoothing: Float[Any, " classes"]
    discounts: Float[Any, 2]
    log_concentrations: Float[Any, " ends"]
    types: Int[Any, " types"]
    first_slots: Int[Any, " types"]
    tokens: Int[Any, " tokens"]
    class_sizes: Int[Any, " classes"]
    likelihood: Likelihood


class State(NamedTuple):
    """A seating.

    Attributes:
        discount: The process's a.
        concentration: Its b.
        sizes: Tokens at each table. A type's tables fill its first slots; the rest are 0.
        tables: Each type's tables beyond the first.
        class_tables: All the tables of each class.
        class_weights: Theta, drawn given the tables. No move reads it.
        total_rate: Zeta, likewise.
    """

    discount: Float[Array, ""]
    concentration: Float[Array, ""]
    sizes: Int[Array, " tokens"]
    tables: Int[Array, " types"]
    class_tables: Int[Array, " classes"]
    class_weights: Float[Array, " classes"]
    total_rate: Float[Array, ""]


def plan(corpus: Corpus, prior: Reading) -> Plan:
    """Lay the corpus out token by token."""
    if corpus.counts.sum() > MAX_TOKENS:
        raise InputError(f"The seating kernel takes at most {MAX_TOKENS:,} tokens. Use 'tables'.")
    types = np.arange(len(corpus.counts))
    first_slots = np.cumsum(corpus.counts) - corpus.counts
    tokens = np.repeat(types, corpus.counts)
    ranges = expit(prior.logits), np.unique(prior.log_concentrations)
    layout = types, first_slots, tokens, corpus.class_sizes
    return Plan(
        corpus, prior.smoothing, *ranges, *layout, table_plan.plan(corpus, prior).likelihood
    )


def init(rng_key: Array, plan: Plan, given: dict[str, Array]) -> State:
    """One table for each type. Unless they are given, a is anywhere in its range and b midway."""
    discount = given.get("discount", jax.random.uniform(rng_key, (), float, *plan.discounts))
    concentration = jnp.exp(plan.log_concentrations.mean())
    if len(plan.log_concentrations) > 1:
        concentration = given.get("concentration", concentration)
    sizes = jnp.zeros_like(plan.tokens).at[plan.first_slots].set(plan.corpus.counts)
    seats = sizes, jnp.zeros_like(plan.types), plan.class_sizes
    weights = given.get("class_weights", plan.class_sizes / len(plan.types))
    return State(discount, concentration, *seats, weights, given.get("total_rate", jnp.ones(())))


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
    discount, concentration, sizes, tables, class_tables, _, _ = state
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

    total = class_tables.sum()
    class_prior = (class_tables[label] + plan.smoothing[label]) / (total + plan.smoothing.sum())
    fresh = (concentration + discount * total) * class_prior * jnp.exp(log_base)
    reuse = count - 1 - discount * (last - first + 1)
    point = uniforms[1] * (reuse + fresh)
    opens = point >= reuse
    slot = jnp.where(opens, last + 1, _find_table(sizes, first, last, discount, point)[0])
    return state._replace(
        sizes=sizes.at[slot].add(1),
        tables=tables.at[word].set(last + opens - first),
        class_tables=class_tables.at[label].add(1 * opens),
    )


def _slice(
    rng_key: Array, log_density: Callable[[Array], Array], start: Array, ends: Array
) -> Array:
    """Slice sampling, shrinking from the whole of a range."""
    start = jnp.clip(start, *ends)

    def shrink(search: tuple) -> tuple:
        rng_key, low, high, _, _ = search
        rng_key, point_key = jax.random.split(rng_key)
        point = jax.random.uniform(point_key, (), float, low, high)
        below = point < start
        bounds = jnp.where(below, point, low), jnp.where(below, high, point)
        return rng_key, *bounds, point, log_density(point) < level

    level_key, rng_key = jax.random.split(rng_key)
    level = log_density(start) - jax.random.exponential(level_key)
    first: tuple = rng_key, *ends, start, True
    return jax.lax.while_loop(lambda search: search[-1], shrink, first)[3]


def step(
    rng_key: Array, state: State, plan: Plan, log_prior: Callable[..., Array]
) -> tuple[State, Array]:
    """Two sweeps over the tokens, then slices on a and b, which are always accepted."""
    seat_key, discount_key, concentration_key, rates_key = jax.random.split(rng_key, 4)
    words = jnp.tile(plan.tokens, 2)
    turns = words, jax.random.uniform(seat_key, (len(words), 2))
    state = jax.lax.scan(lambda state, turn: (_reseat(plan, state, *turn), None), state, turns)[0]
    total = state.class_tables.sum()

    def log_density(discount: Array, log_b: Array) -> Array:
        b = jnp.exp(log_b)
        openings = total * jnp.log(discount) + gammaln(b / discount + total) - gammaln(b / discount)
        joinings = gammaln(jnp.maximum(state.sizes, 1) - discount) - gammaln(1 - discount)
        belief = log_prior(logit(discount), log_b) - jnp.log(discount) - jnp.log1p(-discount)
        return openings + joinings.sum() + gammaln(b) - gammaln(b + len(plan.tokens)) + belief

    log_b = jnp.log(state.concentration)
    a = _slice(discount_key, lambda a: log_density(a, log_b), state.discount, plan.discounts)
    b, ends = state.concentration, plan.log_concentrations
    if len(ends) > 1:
        b = jnp.exp(_slice(concentration_key, lambda x: log_density(a, x), log_b, ends))
    gammas = jax.random.gamma(
        rates_key, jnp.append(state.class_tables + plan.smoothing, b / a + total)
    )
    drawn = {"class_weights": gammas[:-1] / gammas[:-1].sum(), "total_rate": gammas[-1]}
    return state._replace(discount=a, concentration=b, **drawn), jnp.ones(())
