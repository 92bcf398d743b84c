"""The response model in NumPyro: a mixed model of ratings, or of choices among any options.

An option's *strength* is the sum of its predictors' effects, its participant's and its wug's.
A rating is normal around the strength, and a choice follows the softmax of the strengths.
"""

from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax.scipy.linalg import solve_triangular
from jaxtyping import Bool, Float, Int

Array: TypeAlias = Any
"""NumPy's outside a compiled function, and JAX's inside."""

COEFFICIENT_SCALE = 5.0
SPREAD_SCALE = 2.0
"""Of the priors. Ratings and models' scores are standardised, so both are wide."""
SPREAD_SHAPE = 0.5
"""A flat prior, of shape 1, would overstate small spreads and so widen the intervals."""
_NOT_OFFERED = -1e4


class Factor(NamedTuple):
    """Participants or wugs, each of which has several random effects.

    Attributes:
        level: Which one each observation belongs to.
        loadings: What one unit of each effect adds to each option's strength.
        spread: Which of the model's spreads is each effect's standard deviation.
    """

    level: Int[Array, " observations"]
    loadings: Float[Array, "observations options effects"]
    spread: Int[Array, "levels effects"]


class Observations(NamedTuple):
    """Each is one rating, or all of one participant's choices for one wug.

    Attributes:
        values: The rating, in a single column; or how often each option was chosen.
        offered: False where a wug has fewer options than others.
        offset: A known part of each strength.
        predictors: Classes and models' scores.
        participants: Their effects.
        wugs: The effects of their forms.
        spread_scales: Of each spread's prior. For ratings, the last spread is the noise.
    """

    values: Float[Array, "observations options"]
    offered: Bool[Array, "observations options"]
    offset: Float[Array, "observations options"]
    predictors: Float[Array, "observations options predictors"]
    participants: Factor
    wugs: Factor
    spread_scales: Float[Array, " spreads"]

    @property
    def rated(self) -> bool:
        """Whether the values are ratings."""
        return self.values.shape[1] == 1


class Effects(NamedTuple):
    """All that strengths are linear in, named as the model's sites are."""

    coefficients: Float[Array, " predictors"]
    participants: Float[Array, "participants effects"]
    wugs: Float[Array, "wugs effects"]


def strengths(data: Observations, effects: Effects) -> Float[Array, "observations options"]:
    """The linear predictor."""
    total = data.offset + data.predictors @ effects.coefficients
    for factor, values in ((data.participants, effects.participants), (data.wugs, effects.wugs)):
        total += (factor.loadings * values[factor.level, None]).sum(-1)
    return jnp.where(data.offered, total, _NOT_OFFERED)


def answers(data: Observations, effects: Effects, spreads: Array) -> dist.Distribution:
    """The distribution of each observation's values."""
    strength = strengths(data, effects)
    if data.rated:
        return dist.Normal(strength, spreads[-1], validate_args=False).to_event(1)
    return dist.MultinomialLogits(strength, data.values.sum(1), validate_args=False)


def response_model(data: Observations) -> None:
    """Draw how much participants and wugs vary, then every effect, then the answers."""
    rates = 1 / data.spread_scales
    spreads = numpyro.sample("spreads", dist.Gamma(SPREAD_SHAPE, rates).to_event(1))
    scales = jnp.full(data.predictors.shape[-1], COEFFICIENT_SCALE)
    effects = Effects(
        numpyro.sample("coefficients", dist.Normal(0, scales).to_event(1)),
        numpyro.sample(
            "participants", dist.Normal(0, spreads[data.participants.spread]).to_event(2)
        ),
        numpyro.sample("wugs", dist.Normal(0, spreads[data.wugs.spread]).to_event(2)),
    )
    with numpyro.plate("observations", len(data.values)):
        numpyro.sample("answers", answers(data, effects, spreads), obs=data.values)


def residuals(data: Observations, effects: Effects, spreads: Array) -> Array:
    """The gradient of the log-likelihood with respect to the strengths."""
    strength = strengths(data, effects)
    if data.rated:
        return (data.values - strength) / spreads[-1] ** 2
    return data.values - data.values.sum(1, keepdims=True) * jax.nn.softmax(strength)


def weighted(data: Observations, effects: Effects, spreads: Array, columns: Array) -> Array:
    """Loadings A, rescaled so that AᵀA is the curvature of the negative log-likelihood.

    That is A / σ for ratings, and √(n p) (A − pᵀA) for n choices with the probabilities p.
    """
    if data.rated:
        return columns / spreads[-1]
    log_shares = jax.nn.log_softmax(strengths(data, effects))[..., None]
    roots = jnp.sqrt(data.values.sum(1))[:, None, None] * jnp.exp(log_shares / 2)
    return roots * (columns - (jnp.exp(log_shares) * columns).sum(1, keepdims=True))


def products(left: Array, right: Array, level: Array, levels: int) -> Array:
    """The sum of leftᵀ right over the observations of each level: (levels, left's, right's)."""
    return jax.ops.segment_sum((left[..., :, None] * right[..., None, :]).sum(1), level, levels)


def precisions(factor: Factor, loadings: Array, spreads: Array) -> Array:
    """Of each level's effects given everything else, from the factor's `weighted` loadings."""
    levels, effects = factor.spread.shape
    prior = jnp.eye(effects) / spreads[factor.spread][..., None] ** 2
    return products(loadings, loadings, factor.level, levels) + prior


def inverse_roots(matrices: Float[Array, "levels size size"]) -> Float[Array, "levels size size"]:
    """L⁻¹ for each matrix L Lᵀ.

    They are taken in turn, because JAX's batched LAPACK calls wait on its own thread pool, and
    two at once can block it for ever on a machine with few cores.
    """
    identity = jnp.eye(matrices.shape[-1])
    return jax.lax.map(
        lambda matrix: solve_triangular(jnp.linalg.cholesky(matrix), identity, lower=True), matrices
    )
