"""The default sampler: a blocked Gibbs sweep over the discount, rates and table counts.

Seats are summed out throughout, so a sweep costs nothing per token. `likelihood` defines the
rates. The discount and the rates depend strongly on the table counts, so the first two moves
sum those out too, and are Metropolis steps with proposals from the survey.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln

from pyp_jax.pyp.likelihood import Seatings, integrate
from pyp_jax.pyp.plan import NO_RATE, Plan
from pyp_jax.pyp.survey import Ridge
from pyp_jax.pyp.uniforms import draw_uniforms

if TYPE_CHECKING:
    from jaxtyping import Array, Float

_GAMMA_TRIES = 3  # Each succeeds at least 95% of the time.
_LOGISTIC_SCALE = 0.6  # The logistic distribution nearest to a standard normal.


class State(NamedTuple):
    """A draw.

    Attributes:
        logit_discount: log(a / (1 - a)).
        log_rates: The log of zeta * theta.
        tables: The tables of each type in `Plan.types`, beyond the one that every type has.
            For crowded words this is the conditional mean rather than a draw.
        class_tables: All the tables of each class.
        seatings: Those of the likelihood's blocks at this discount.
    """

    logit_discount: Float[Array, ""]
    log_rates: Float[Array, " classes"]
    tables: Float[Array, " members"]
    class_tables: Float[Array, " classes"]
    seatings: list[Seatings]

    @property
    def discount(self) -> Array:
        """The process's a."""
        return jax.nn.sigmoid(self.logit_discount)


def _log_prior_of_total(plan: Plan, logit_discount: Array, total: Array) -> Array:
    """The prior on log rates is this, which couples them, times a power alpha of each rate."""
    concentration, smoothing = plan.prior
    shape = concentration / jax.nn.sigmoid(logit_discount)
    return (shape - plan.real.sum() * smoothing) * jnp.log(total) - total - gammaln(shape)


def _log_prior(plan: Plan, logit_discount: Array, log_rates: Array) -> Array:
    """The prior density of the sampled coordinates, up to a constant."""
    return (
        jax.nn.log_sigmoid(logit_discount)
        + jax.nn.log_sigmoid(-logit_discount)
        + plan.prior.class_smoothing * (log_rates * plan.real).sum()
        + _log_prior_of_total(plan, logit_discount, jnp.exp(log_rates).sum())
    )


def _ridge_at(plan: Plan, logit_discount: Array) -> Ridge:
    grid = plan.likelihood.grid
    return jax.tree.map(lambda values: grid.interpolate(values, logit_discount), plan.ridge)


def _propose_discount(plan: Plan, uniform: Array) -> Array:
    cell = (plan.cell_starts[1:] < uniform).sum()
    position = (cell + (uniform - plan.cell_starts[cell]) / plan.cell_odds[cell]) / len(
        plan.cell_odds
    )
    return plan.likelihood.grid.logit_at(position)


def _move_discount(plan: Plan, state: State, uniforms: Array) -> tuple:
    """Jump to a new discount, carrying the rates along the ridge."""
    old, log_rates = state.logit_discount, state.log_rates
    new = _propose_discount(plan, uniforms[0])
    here, there = _ridge_at(plan, old), _ridge_at(plan, new)
    log_stretch = there.log_total_spread - here.log_total_spread
    offset = jax.nn.logsumexp(log_rates) - jax.nn.logsumexp(here.log_rates)
    log_total = jax.nn.logsumexp(there.log_rates) + offset * jnp.exp(log_stretch)
    carried = log_total + jax.nn.log_softmax(log_rates + there.log_rates - here.log_rates)

    def visit(logit: Array, log_rates: Array, seatings: list[Seatings]) -> tuple[Array, tuple]:
        cell = (plan.likelihood.grid.share(logit) * len(plan.cell_odds)).astype(int)
        by_class = plan.likelihood.by_class(logit, log_rates, seatings)
        log_target = by_class.sum() + _log_prior(plan, logit, log_rates)
        return log_target - jnp.log(plan.cell_odds[cell]), (logit, log_rates, seatings, by_class)

    old_weight, stay = visit(old, log_rates, state.seatings)
    new_weight, go = visit(new, carried, plan.likelihood.seatings(new))
    accept = jnp.log(uniforms[1]) < new_weight - old_weight + log_stretch
    return jax.tree.map(lambda a, b: jnp.where(accept, a, b), (*go, there), (*stay, here))


def _move_rates(
    plan: Plan,
    logit: Array,
    log_rates: Array,
    seatings: list[Seatings],
    by_class: Array,
    ridge: Ridge,
    uniforms: Float[Array, "2 classes"],
) -> Array:
    """Propose each class's rate afresh, from a logistic that leans left like a log gamma."""
    spread = jnp.exp(ridge.log_spread)
    lean = jnp.minimum(spread, 1) / 4
    # Below the mode the scale is wider by `lean`, and above it narrower; each half has mass 1/2.
    standard = jax.scipy.special.logit(uniforms[0])
    proposed = ridge.log_rates + _LOGISTIC_SCALE * spread * (standard - lean * jnp.abs(standard))

    def log_weight(log_rates: Array, by_class: Array) -> Array:
        offset = log_rates - ridge.log_rates
        scale = _LOGISTIC_SCALE * spread * (1 - lean * jnp.sign(offset))
        log_proposal = jax.scipy.stats.logistic.logpdf(offset, scale=scale)
        return by_class + plan.prior.class_smoothing * log_rates - log_proposal

    margins = log_weight(proposed, plan.likelihood.by_class(logit, proposed, seatings))
    margins -= log_weight(log_rates, by_class) + jnp.log(uniforms[1])

    def decide(total: Array, move: tuple[Array, Array]) -> tuple[Array, Array]:
        margin, growth = move
        before, after = (
            _log_prior_of_total(plan, logit, value) for value in (total, total + growth)
        )
        accept = margin + after - before > 0
        return total + jnp.where(accept, growth, 0), accept

    rates = jnp.exp(log_rates)
    accepted = jax.lax.scan(decide, rates.sum(), (margins, jnp.exp(proposed) - rates))[1]
    return jnp.where(plan.real, jnp.where(accepted, proposed, log_rates), NO_RATE)


def _draw_tables(
    plan: Plan, logit: Array, log_rates: Array, seatings: list[Seatings], uniforms: list[Array]
) -> State:
    """Draw every type's number of tables at once."""
    tables = []
    for block, rows, uniform in zip(plan.likelihood.blocks, seatings, uniforms, strict=True):
        at_most = block.at_most(rows, log_rates)
        # Halving the range finds the count in a few look-ups. Widths are powers of two.
        extra = jnp.zeros(len(uniform), int)
        for half in 2 ** np.arange((at_most.shape[1] - 1).bit_length())[::-1]:
            extra += half * (at_most[block.members, extra + half - 1] < uniform)
        tables.append(extra.astype(float))
    if (crowded := plan.likelihood.crowded) is not None:
        along = (log_rates,), (jnp.ones_like(log_rates),)
        mean = jax.jvp(lambda rates: integrate(crowded.groups, logit, rates), *along)[1]
        tables.append(mean[crowded.members] - 1)
    extra = jnp.concatenate(tables)
    class_tables = (
        plan.likelihood.class_sizes.astype(float).at[plan.classes].add(extra, mode="drop")
    )
    return State(logit, log_rates, extra, class_tables, seatings)


def _draw_rates(plan: Plan, state: State, uniforms: Float[Array, "2 tries classes+1"]) -> Array:
    """Given the tables, theta is Dirichlet and zeta is gamma.

    The gammas are Marsaglia and Tsang's, with all tries made at once: the nested loops of
    `jax.random.gamma` take longer to compile and to run than all the rest of a sweep.
    """
    shape = plan.prior.concentration / state.discount + state.class_tables.sum()
    centre = (
        jnp.append(jnp.maximum(state.class_tables, 1) + plan.prior.class_smoothing, shape) - 1 / 3
    )
    normal = np.sqrt(2) * jax.scipy.special.erfinv(2 * uniforms[0] - 1)
    log_ratio = 3 * jnp.log1p(normal / jnp.sqrt(9 * centre))
    accept = jnp.log(uniforms[1]) < normal**2 / 2 + centre * (log_ratio - jnp.expm1(log_ratio))
    log_gammas = jnp.log(centre) + jnp.take_along_axis(log_ratio, accept.argmax(0)[None], 0)[0]
    # Failure does not depend on the current rates, so keeping them then is still exact.
    drawn = log_gammas[-1] + jax.nn.log_softmax(jnp.where(plan.real, log_gammas[:-1], NO_RATE))
    return jnp.where((accept.any(0) | ~jnp.append(plan.real, True)).all(), drawn, state.log_rates)


def init(rng_key: Array, plan: Plan) -> State:
    """Start on the ridge, anywhere in the grid, which is far wider than the posterior."""
    likelihood = plan.likelihood
    logit = likelihood.grid.logit_at(draw_uniforms(rng_key, [1])[0][0])
    tables, class_tables = jnp.zeros(len(plan.types)), likelihood.class_sizes.astype(float)
    log_rates = _ridge_at(plan, logit).log_rates
    return State(logit, log_rates, tables, class_tables, likelihood.seatings(logit))


def step(rng_key: Array, state: State, plan: Plan) -> State:
    """One sweep."""
    classes = len(state.log_rates)
    sizes = [2, 2 * classes, 2 * _GAMMA_TRIES * (classes + 1)]
    sizes += [len(block.members) for block in plan.likelihood.blocks]
    for_discount, for_rates, for_gammas, *for_tables = draw_uniforms(rng_key, sizes)
    logit, log_rates, seatings, by_class, ridge = _move_discount(plan, state, for_discount)
    log_rates = _move_rates(
        plan, logit, log_rates, seatings, by_class, ridge, for_rates.reshape(2, -1)
    )
    state = _draw_tables(plan, logit, log_rates, seatings, for_tables)
    if plan.likelihood.crowded is not None:
        return state  # Mean table counts must not feed back into the chain.
    log_rates = _draw_rates(plan, state, for_gammas.reshape(2, _GAMMA_TRIES, -1))
    return state._replace(log_rates=log_rates)
