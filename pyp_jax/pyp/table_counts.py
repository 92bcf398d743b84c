"""The default sampler: a blocked Gibbs sweep over the discount, rates and table counts.

Seats are summed out throughout, so a sweep costs nothing per token. `likelihood` defines the
rates. The discount and the rates depend strongly on the table counts, so their moves sum those
out too, and are Metropolis steps with proposals from the survey.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln, logit

from pyp_jax.pyp.likelihood import Seatings, integrate
from pyp_jax.pyp.plan import NO_RATE, Plan
from pyp_jax.pyp.survey import Ridge

if TYPE_CHECKING:
    from jaxtyping import Array, Float

_LOGISTIC_SCALE = 0.6  # The logistic distribution nearest to a standard normal.
_TINY = 2.0**-53


class State(NamedTuple):
    """A draw.

    Attributes:
        point: The logit of the discount a, and the log of the concentration b.
        log_rates: The log of zeta * theta.
        tables: The tables of each type in `Plan.types`, beyond the one that every type has.
            For crowded words this is the conditional mean rather than a draw.
        class_tables: All the tables of each class.
    """

    point: Float[Array, 2]
    log_rates: Float[Array, " classes"]
    tables: Float[Array, " members"]
    class_tables: Float[Array, " classes"]

    @property
    def discount(self) -> Array:
        """The process's a."""
        return jax.nn.sigmoid(self.point[0])

    @property
    def concentration(self) -> Array:
        """The process's b."""
        return jnp.exp(self.point[1])

    @property
    def class_weights(self) -> Array:
        """Theta."""
        return jnp.exp(self.log_rates) / self.total_rate

    @property
    def total_rate(self) -> Array:
        """Zeta."""
        return jnp.exp(self.log_rates).sum()


class _Visit(NamedTuple):
    """A point and rates, with what the later moves of a sweep need there."""

    point: Float[Array, 2]
    log_rates: Float[Array, " classes"]
    seatings: list[Seatings]
    by_class: Float[Array, " classes"]
    ridge: Ridge


def _log_prior_of_total(plan: Plan, point: Array, total: Array) -> Array:
    """The prior on log rates is this, which couples them, times a power alpha of each rate."""
    shape = jnp.exp(point[1]) / jax.nn.sigmoid(point[0])
    return (shape - plan.smoothing.sum()) * jnp.log(total) - total - gammaln(shape)


def _move_point(
    plan: Plan, log_prior: Callable[..., Array], state: State, uniforms: Float[Array, 4]
) -> tuple[_Visit, Array]:
    """Jump to a new discount and concentration, carrying the rates along the ridge."""
    old = plan.nearest(state.point)
    points = jnp.stack([old, plan.propose(uniforms[:3])])
    ridges = jax.vmap(plan.ridge_at)(points)
    (here, there), log_stretch = ridges.log_rates, jnp.diff(ridges.log_total_spread)[0]
    offset = jax.nn.logsumexp(state.log_rates) - jax.nn.logsumexp(here)
    log_total = jax.nn.logsumexp(there) + offset * jnp.exp(log_stretch)
    carried = log_total + jax.nn.log_softmax(state.log_rates + there - here)

    def visit(place: tuple[Array, Array, Ridge]) -> tuple[Array, _Visit]:
        point, log_rates, ridge = place
        seatings = plan.likelihood.seatings(point[0])
        by_class = plan.likelihood.by_class(point[0], log_rates, seatings)
        log_target = (
            by_class.sum()
            + plan.likelihood.log_scale(jnp.exp(point[1]))
            + log_prior(*point)
            + plan.smoothing @ log_rates
            + _log_prior_of_total(plan, point, jnp.exp(log_rates).sum())
        )
        return log_target - plan.log_odds(point), _Visit(
            point, log_rates, seatings, by_class, ridge
        )

    weights, visits = jax.lax.map(visit, (points, jnp.stack([state.log_rates, carried]), ridges))
    log_ratio = jnp.nan_to_num(weights[1] - weights[0] + log_stretch, nan=-np.inf)
    # A chain that was started outside the survey has next to no density there, and leaves at once.
    chance = jnp.where((old == state.point).all(), jnp.exp(jnp.minimum(log_ratio, 0)), 1)
    return jax.tree.map(lambda both: both[(uniforms[3] < chance).astype(int)], visits), chance


def _move_rates(plan: Plan, visit: _Visit, uniforms: Float[Array, "2 classes"]) -> Array:
    """Propose each class's rate afresh, from a logistic that leans left like a log gamma."""
    point, log_rates, seatings, by_class, ridge = visit
    spread = jnp.exp(ridge.log_spread)
    lean = jnp.minimum(spread, 1) / 4
    # Below the mode the scale is wider by `lean`, and above it narrower; each half has mass 1/2.
    standard = logit(uniforms[0])
    proposed = ridge.log_rates + _LOGISTIC_SCALE * spread * (standard - lean * jnp.abs(standard))

    def log_weight(log_rates: Array, by_class: Array) -> Array:
        offset = log_rates - ridge.log_rates
        scale = _LOGISTIC_SCALE * spread * (1 - lean * jnp.sign(offset))
        log_proposal = jax.scipy.stats.logistic.logpdf(offset, scale=scale)
        return by_class + plan.smoothing * log_rates - log_proposal

    margins = log_weight(proposed, plan.likelihood.by_class(point[0], proposed, seatings))
    margins -= log_weight(log_rates, by_class) + jnp.log(uniforms[1])

    def decide(total: Array, move: tuple[Array, Array]) -> tuple[Array, Array]:
        margin, growth = move
        before, after = (_log_prior_of_total(plan, point, x) for x in (total, total + growth))
        accept = margin + after - before > 0
        return total + jnp.where(accept, growth, 0), accept

    rates = jnp.exp(log_rates)
    accepted = jax.lax.scan(decide, rates.sum(), (margins, jnp.exp(proposed) - rates))[1]
    return jnp.where(plan.real, jnp.where(accepted, proposed, log_rates), NO_RATE)


def _draw_tables(
    plan: Plan, point: Array, log_rates: Array, seatings: list[Seatings], uniforms: Array
) -> State:
    """Draw every type's number of tables at once."""
    tables = []
    for block, rows in zip(plan.likelihood.blocks, seatings, strict=True):
        uniform, uniforms = jnp.split(uniforms, [len(block.members)])
        at_most = block.at_most(rows, log_rates)
        # Halving the range finds the count in a few look-ups. Widths are powers of two.
        extra = jnp.zeros(len(uniform), int)
        for half in 2 ** np.arange((at_most.shape[1] - 1).bit_length())[::-1]:
            extra += half * (at_most[block.members, extra + half - 1] < uniform)
        tables.append(extra.astype(float))
    if (crowded := plan.likelihood.crowded) is not None:
        along = (log_rates,), (jnp.ones_like(log_rates),)
        mean = jax.jvp(lambda rates: integrate(crowded.groups, point[0], rates), *along)[1]
        tables.append(mean[crowded.members] - 1)
    extra = jnp.concatenate(tables)
    class_tables = (
        plan.likelihood.class_sizes.astype(float).at[plan.classes].add(extra, mode="drop")
    )
    return State(point, log_rates, extra, class_tables)


def with_tables(rng_key: Array, state: State, plan: Plan) -> State:
    """The state with its table counts drawn, given all else."""
    seatings = plan.likelihood.seatings(state.point[0])
    uniforms = jax.random.uniform(rng_key, plan.types.shape)
    return _draw_tables(plan, state.point, state.log_rates, seatings, uniforms)


def init(rng_key: Array, plan: Plan, given: dict[str, Array]) -> State:
    """Start at the given sites, or anywhere in the survey, which is wider than the posterior."""
    point = plan.point_at(jax.random.uniform(rng_key, (2,)))
    if "discount" in given:
        point = point.at[0].set(logit(given["discount"]))
    if "concentration" in given and plan.infers_concentration:
        point = point.at[1].set(jnp.log(given["concentration"]))
    log_rates = plan.ridge_at(plan.nearest(point)).log_rates
    if "class_weights" in given:
        log_weights = jnp.log(given["class_weights"]) + jax.nn.logsumexp(log_rates)
        log_rates = log_rates.at[: len(log_weights)].set(log_weights)
    if "total_rate" in given:
        log_rates = jax.nn.log_softmax(log_rates) + jnp.log(given["total_rate"])
    class_tables = plan.likelihood.class_sizes.astype(float)
    return State(point, log_rates, jnp.zeros(len(plan.types)), class_tables)


def step(
    rng_key: Array, state: State, plan: Plan, log_prior: Callable[..., Array]
) -> tuple[State, Array]:
    """One sweep, and its chance of moving the discount. `log_prior` is `priors.log_density`."""
    ends = [4, 4 + 2 * len(state.log_rates)]
    uniforms = jax.random.uniform(rng_key, (ends[-1] + len(plan.types),), minval=_TINY)
    for_point, for_rates, for_tables = jnp.split(uniforms, ends)
    visit, chance = _move_point(plan, log_prior, state, for_point)
    log_rates = _move_rates(plan, visit, for_rates.reshape(2, -1))
    return _draw_tables(plan, visit.point, log_rates, visit.seatings, for_tables), chance
