"""How well the response model predicts the answers to a wug that it has not seen, by ArviZ.

A wug's effects are unknown until it is seen, so they are integrated out of its likelihood.
Participants are known, from their answers to the other wugs.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from arviz_stats.base import array_stats
from jaxtyping import Array, Float
from scipy.stats import qmc

from pyp_jax.people.response.laplace import Mode, find_mode, jit
from pyp_jax.people.response.model import (
    COEFFICIENT_SCALE,
    Observations,
    answers,
    inverse_roots,
    precisions,
    products,
    residuals,
    weighted,
)
from pyp_jax.runtime.devices import float64

_NODES, _DRAWS = 128, 2048


class Unseen(NamedTuple):
    """For each wug, its answers' log predictive density, and Pareto's k for that estimate."""

    elpd: Float[np.ndarray, " wugs"]
    pareto_k: Float[np.ndarray, " wugs"]


@jit
def _habits(data: Observations, mode: Mode, visit: Array) -> Array:
    people, visits = data.participants, len(visit)
    loadings = weighted(data, mode.effects, mode.spreads, people.loadings)
    pulls = (people.loadings * residuals(data, mode.effects, mode.spreads)[..., None]).sum(1)
    without = precisions(people, loadings, mode.spreads)[people.level]
    without -= products(loadings, loadings, visit, visits)[visit]
    roots = inverse_roots(without)
    change = roots.mT @ (roots @ jax.ops.segment_sum(pulls, visit, visits)[visit, :, None])
    return (people.loadings @ (mode.effects.participants[people.level, :, None] - change))[..., 0]


def habits(data: Observations, mode: Mode) -> Float[np.ndarray, "observations options"]:
    """What its participant adds to each strength, judging by the other wugs alone.

    One Newton step takes a participant's answers to the wug out of their effects.
    """
    pairs = np.column_stack([data.participants.level, data.wugs.level])
    with float64():
        return np.array(_habits(data, mode, np.unique(pairs, axis=0, return_inverse=True)[1]))


@jit
def _expansions(data: Observations, mode: Mode, nodes: Array) -> tuple[Array, Array, Array]:
    """Each wug's log p(answers | coefficients) at the mode, its gradient, and its curvature.

    The wug's effects are integrated by importance sampling from their Laplace approximation,
    which for ratings is exact.
    """
    (spreads, effects), wugs = mode, data.wugs
    count, scales = len(wugs.spread), spreads[wugs.spread]
    loadings, fixed = (
        weighted(data, effects, spreads, c) for c in (wugs.loadings, data.predictors)
    )
    inverses = inverse_roots(precisions(wugs, loadings, spreads))
    log_volume = jnp.log(scales / jnp.diagonal(inverses, axis1=1, axis2=2)).sum(1)

    def at(node: Array) -> tuple[Array, Array]:
        drawn = effects._replace(wugs=effects.wugs + node @ inverses)
        fits = answers(data, drawn, spreads).log_prob(data.values)
        pulls = (data.predictors * residuals(data, drawn, spreads)[..., None]).sum(1)
        log_ratio = (node @ node - ((drawn.wugs / scales) ** 2).sum(1)) / 2 - log_volume
        fit, pull = (jax.ops.segment_sum(x, wugs.level, count) for x in (fits, pulls))
        return fit + log_ratio, pull

    log_weights, gradients = jax.lax.map(at, nodes)
    absorbed = inverses @ products(loadings, fixed, wugs.level, count)
    return (
        jax.nn.logsumexp(log_weights, 0) - jnp.log(len(nodes)),
        (jax.nn.softmax(log_weights, 0)[..., None] * gradients).sum(0),
        products(fixed, fixed, wugs.level, count) - absorbed.mT @ absorbed,
    )


def _normal_points(dimensions: int, count: int, seed: int) -> np.ndarray:
    """Evenly spread standard normal points, in opposite pairs."""
    half = qmc.MultivariateNormalQMC(np.zeros(dimensions), seed=seed).random(count // 2)
    return np.concatenate([half, -half])


def _leave_one_out(log_likelihood: Float[np.ndarray, "draws wugs"]) -> Unseen:
    """PSIS-LOO. It needs a tail to smooth, which a wug that no coefficient bears on lacks."""
    elpd, pareto_k = log_likelihood.mean(0), np.zeros(log_likelihood.shape[1])
    if (varies := np.ptp(log_likelihood, axis=0) > 1e-6).any():
        elpd[varies], pareto_k[varies], _ = array_stats.loo(log_likelihood.T[varies, None])
    return Unseen(elpd, pareto_k)


def unseen(data: Observations, seed: int) -> Unseen:
    """Fit observations whose participants' `habits` are their offset, and leave out each wug.

    The coefficients are drawn from their normal approximation, at the likeliest spreads.
    """
    mode = find_mode(data)
    nodes = _normal_points(data.wugs.spread.shape[1], _NODES, seed)
    with float64():
        heights, gradients, curvatures = jax.device_get(_expansions(data, mode, nodes))
    centre = mode.effects.coefficients
    covariance = np.linalg.inv(curvatures.sum(0) + np.eye(len(centre)) / COEFFICIENT_SCALE**2)
    shifts = _normal_points(len(centre), _DRAWS, seed) @ np.linalg.cholesky(covariance).T
    shifts += covariance @ (gradients.sum(0) - centre / COEFFICIENT_SCALE**2)
    squares = (shifts[:, :, None] * shifts[:, None, :]).reshape(_DRAWS, -1)
    log_likelihood = (
        heights + shifts @ gradients.T - squares @ curvatures.reshape(len(heights), -1).T / 2
    )
    return _leave_one_out(log_likelihood)
