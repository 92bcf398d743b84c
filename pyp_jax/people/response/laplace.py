"""The response model's posterior by a nested Laplace approximation, as in lme4 or INLA.

For given spreads s, the effects u are integrated out around their mode:
−log p(s | y) ≈ −log p(y, û, s) + ½ log |H|. That is minimised over log s.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpyro.infer.util import log_density
from scipy.optimize import minimize
from scipy.special import stdtrit

from pyp_jax.people.response.curvature import curvature
from pyp_jax.people.response.model import Effects, Observations, response_model
from pyp_jax.runtime.devices import QUICK_COMPILING, float64
from pyp_jax.runtime.progress import log

_LOG_SPREADS = (-7.0, 3.0)
_FIRST_SPREAD = 0.4
_NEWTON_STEPS, _HALVINGS, _TOLERANCE = 50, 20, 3e-3
_GRADIENT_TOLERANCE = 0.01
_LEAST_PRECISION = 0.5
_PROBE = 0.05
"""The step in a log spread by which derivatives are taken."""

jit = partial(jax.jit, compiler_options=QUICK_COMPILING)


class Mode(NamedTuple):
    """The likeliest spreads, and the likeliest effects given those."""

    spreads: Float[np.ndarray, " spreads"]
    effects: Effects


class Laplace(NamedTuple):
    """An approximate posterior.

    Attributes:
        mode: Around which it is taken.
        mean: Of the coefficients.
        covariance: Of the coefficients.
        changes: The derivative of that covariance by each log spread.
        doubt: The covariance of the log spreads.
        tails: For each spread, from 1 if the data determine it, so that its square has the heavy
            tail of an inverse gamma, to 0 if they only bound it, which leaves a gamma.
    """

    mode: Mode
    mean: Float[np.ndarray, " predictors"]
    covariance: Float[np.ndarray, "predictors predictors"]
    changes: Float[np.ndarray, "spreads predictors predictors"]
    doubt: Float[np.ndarray, "spreads spreads"]
    tails: Float[np.ndarray, " spreads"]

    @property
    def spreads(self) -> Float[np.ndarray, " spreads"]:
        """The likeliest."""
        return self.mode.spreads

    def estimate(self, contrast: Float[np.ndarray, " predictors"]) -> Float[np.ndarray, " 3"]:
        """A combination of coefficients with its 95% interval, from Student's t.

        The degrees of freedom are Satterthwaite's, which allow for doubt about the spreads. His
        t also takes the variance to exceed its mode on average, which holds only for heavy tails.
        """
        variance = contrast @ self.covariance @ contrast
        changes = self.changes @ contrast @ contrast / variance
        unsure = max(changes @ self.doubt @ changes, 1e-9)
        heavy = np.average(self.tails, weights=changes**2 * np.diag(self.doubt) + 1e-12)
        variance *= (1 + heavy * unsure) / (1 + unsure)
        reach = stdtrit(max(2 / unsure, 1), 0.975) * np.sqrt(variance)
        return contrast @ self.mean + np.array([0, -reach, reach])


class _Marginal(NamedTuple):
    """−log p(log s | y) with its gradient, the effects' mean, and the coefficients' covariance."""

    energy: Float[Array, ""]
    gradient: Float[Array, " spreads"]
    mean: Effects
    covariance: Float[Array, "predictors predictors"]


def _energy(effects: Effects, log_spreads: Array, data: Observations) -> Array:
    sites = effects._asdict() | {"spreads": jnp.exp(log_spreads)}
    return -log_density(response_model, (data,), {}, sites)[0] - log_spreads.sum()


@jit
def _newton(effects: Effects, log_spreads: Array, data: Observations) -> tuple[Array, Effects]:
    energy, gradient = jax.value_and_grad(_energy)(effects, log_spreads, data)
    return energy, curvature(data, effects, jnp.exp(log_spreads)).solve(gradient)


@jit
def _marginal(mode: Effects, log_spreads: Array, data: Observations) -> _Marginal:
    def volume(effects: Effects, log_spreads: Array) -> tuple:
        found = curvature(data, effects, jnp.exp(log_spreads))
        return found.half_log_determinant(), found

    (half, hessian), (by_effects, by_spreads) = jax.value_and_grad(volume, (0, 1), has_aux=True)(
        mode, log_spreads
    )
    # The posterior is skewed, so its mean is the mode less this shift. The same vector carries
    # the mode's dependence on the spreads into the gradient, by the implicit function theorem.
    shift = hessian.solve(by_effects)
    (energy, direct), (_, through_mode) = jax.jvp(
        lambda effects: jax.value_and_grad(_energy, 1)(effects, log_spreads, data),
        (mode,),
        (shift,),
    )
    return _Marginal(
        energy + half,
        direct + by_spreads - through_mode,
        jax.tree.map(jnp.subtract, mode, shift),
        hessian.covariance(len(mode.coefficients)),
    )


def _likeliest(effects: Effects, log_spreads: np.ndarray, data: Observations) -> Effects:
    """Newton's method, with a step halved until it does no harm."""
    energy, step = jax.device_get(_newton(effects, log_spreads, data))
    for _ in range(_NEWTON_STEPS):
        # For ratings the energy is quadratic, so one step is exact.
        if data.rated or max(np.abs(part).max(initial=0) for part in step) < _TOLERANCE:
            return Effects(*map(np.subtract, effects, step))
        for halvings in range(_HALVINGS):
            moved = Effects(*(e - s / 2**halvings for e, s in zip(effects, step, strict=True)))
            lower, following = jax.device_get(_newton(moved, log_spreads, data))
            if lower <= energy + _TOLERANCE:
                break
        effects, energy, step = moved, lower, following
    return effects


def _step_sizes(data: Observations) -> np.ndarray:
    """Roughly the posterior deviation of each log spread, which makes the search round."""
    uses = np.append(data.participants.spread, data.wugs.spread)
    counts = np.bincount(uses, minlength=len(data.spread_scales)) / 4
    counts[-1] += 2 * len(data.values) * data.rated
    return 1 / np.sqrt(2 + counts)


def find_mode(data: Observations) -> Mode:
    """The mode of the log spreads, with the effects integrated out."""
    shapes = data.predictors.shape[-1], data.participants.spread.shape, data.wugs.spread.shape
    effects, sizes = Effects(*map(np.zeros, shapes)), _step_sizes(data)
    with float64():
        data = jax.device_put(data)

        def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal effects
            effects = _likeliest(effects, scaled * sizes, data)
            found = jax.device_get(_marginal(effects, scaled * sizes, data))
            return float(found.energy), found.gradient * sizes

        result = minimize(
            objective,
            np.log(_FIRST_SPREAD) / sizes,
            jac=True,
            method="L-BFGS-B",
            bounds=np.outer(1 / sizes, _LOG_SPREADS),
            options={"gtol": _GRADIENT_TOLERANCE, "ftol": 1e-12, "maxiter": 200},
        )
        if not result.success and np.abs(result.jac).max() > 20 * _GRADIENT_TOLERANCE:
            log.warning("A fit has NOT converged. Check it with the method nuts.")
        return Mode(np.exp(result.x * sizes), _likeliest(effects, result.x * sizes, data))


def laplace(data: Observations) -> Laplace:
    """Fit the model, and see how the posterior moves with each spread."""
    mode = find_mode(data)
    centre, steps = np.log(mode.spreads), _PROBE * np.eye(len(mode.spreads))
    with float64():
        data = jax.device_put(data)

        def at(point: np.ndarray) -> _Marginal:
            return jax.device_get(_marginal(_likeliest(mode.effects, point, data), point, data))

        middle = at(centre)
        above, below = (
            jax.tree.map(lambda *parts: np.stack(parts), *map(at, points))
            for points in (centre + steps, centre - steps)
        )
        # Where an option is nearly always chosen, the curvature at the mode is too great.
        covariance = np.array(_marginal(middle.mean, centre, data).covariance)
    slopes = jax.tree.map(lambda high, low: (high - low) / (2 * _PROBE), above, below)
    precisions, directions = np.linalg.eigh((slopes.gradient + slopes.gradient.T) / 2)
    doubt = directions / np.maximum(precisions, _LEAST_PRECISION) @ directions.T
    covariance += slopes.mean.coefficients.T @ doubt @ slopes.mean.coefficients
    # The energy's third derivative is −2 times its second for an inverse gamma, +2 for a gamma.
    third = np.diag(above.gradient + below.gradient - 2 * middle.gradient) / _PROBE**2
    tails = np.clip((2 - third / np.maximum(np.diag(slopes.gradient), _LEAST_PRECISION)) / 4, 0, 1)
    return Laplace(mode, middle.mean.coefficients, covariance, slopes.covariance, doubt, tails)
