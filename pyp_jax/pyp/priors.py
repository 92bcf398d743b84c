"""Reading a NumPyro model's prior, in the forms that the kernels and their survey need."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import handlers
from scipy.special import logit

from pyp_jax.pyp.corpus import Prior
from pyp_jax.runtime.devices import float64
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from jaxtyping import Array, Float

NumPyroModel = Callable[..., None]
"""A function with the arguments and sites of `pyp_jax.pyp.model.pitman_yor`."""

_LOGITS = -18.0, 28.0
_CONCENTRATIONS = 1e-6, 1e7
_POINTS_AT_ONCE = 256


def _sites(
    model: NumPyroModel, prior: Prior, classes: int, discount: Any, concentration: Any
) -> dict[str, Any]:
    """The model's trace at one discount and, unless the model fixes it, one concentration."""
    values = {
        "discount": discount,
        "concentration": concentration,
        "class_weights": np.full(classes, 1 / classes),
        "total_rate": 1.0,
    }

    def value(site: dict[str, Any]) -> Any:
        if site["type"] != "sample":
            return None
        if site["name"] not in values:
            raise InputError(f"The kernels sample {', '.join(values)}, but not {site['name']}.")
        return values[site["name"]]

    return handlers.trace(handlers.substitute(model, substitute_fn=value)).get_trace(prior, classes)


def log_density(
    model: NumPyroModel, prior: Prior, classes: int, logit_discount: Any, log_concentration: Any
) -> Float[Array, ""]:
    """The model's prior density of the logit of a and, unless it is fixed, the log of b."""
    values = jax.nn.sigmoid(logit_discount), jnp.exp(log_concentration)
    sites = _sites(model, prior, classes, *values)
    total = sites["discount"]["fn"].log_prob(values[0])
    total += jax.nn.log_sigmoid(logit_discount) + jax.nn.log_sigmoid(-logit_discount)
    if sites["concentration"]["type"] == "sample":
        total += sites["concentration"]["fn"].log_prob(values[1]) + log_concentration
    return total


@partial(jax.jit, static_argnums=(0, 2))
def _log_densities(model: NumPyroModel, prior: Prior, classes: int, points: Array) -> Array:
    return jax.vmap(partial(log_density, model, prior, classes))(*points)


@partial(jax.jit, static_argnums=(0, 2))
def _outline(model: NumPyroModel, prior: Prior, classes: int) -> tuple:
    """The ranges of a and b, the Dirichlet's parameters, and whether the total rate is right."""
    sites = _sites(model, prior, classes, 0.5, 1.0)
    weights, total_rate = sites["class_weights"]["fn"], sites["total_rate"]["fn"]
    if not isinstance(weights, dist.Dirichlet):
        raise InputError("The kernels need class_weights to have a Dirichlet prior.")

    def ends(site: dict[str, Any]) -> tuple:
        if site["type"] != "sample":
            return site["value"], site["value"]
        support = site["fn"].support
        return getattr(support, "lower_bound", 0.0), getattr(support, "upper_bound", np.inf)

    shape = sites["concentration"]["value"] / sites["discount"]["value"]
    is_process = isinstance(total_rate, dist.Gamma) and (
        jnp.isclose(total_rate.concentration, shape) & (total_rate.rate == 1)
    )
    return ends(sites["discount"]), ends(sites["concentration"]), weights.concentration, is_process


class Reading(NamedTuple):
    """What a model says, for one setting of its hyperparameters.

    Attributes:
        logits: The least and greatest logit of the discount that it allows.
        log_concentrations: The same for the log of the concentration; equal if that is fixed.
        smoothing: The parameters of the Dirichlet over classes.
        log_density: `log_density` on NumPy arrays, which are broadcast.
    """

    logits: tuple[float, float]
    log_concentrations: tuple[float, float]
    smoothing: Float[np.ndarray, " classes"]
    log_density: Callable[[Any, Any], np.ndarray]

    @property
    def infers_concentration(self) -> bool:
        """Whether the concentration has a prior."""
        return self.log_concentrations[0] < self.log_concentrations[1]


def read(model: NumPyroModel, prior: Prior, classes: int) -> Reading:
    """Read a model, and refuse one that the kernels cannot sample. Call this under `float64`."""
    discounts, concentrations, smoothing, is_process = jax.device_get(
        _outline(model, prior, classes)
    )
    if not is_process:
        raise InputError("The kernels need total_rate to be Gamma(concentration / discount).")
    if concentrations[0] < concentrations[1]:
        concentrations = np.clip(concentrations, *_CONCENTRATIONS) * [1 + 1e-9, 1 - 1e-9]
    low, high = np.clip(logit(np.clip(discounts, 0, 1)), *_LOGITS)

    def on_host(logits: Any, log_concentrations: Any) -> np.ndarray:
        points = np.array(np.broadcast_arrays(logits, log_concentrations), float)
        flat = points.reshape(2, -1)
        padded = np.pad(flat, ((0, 0), (0, -flat.shape[1] % _POINTS_AT_ONCE)), "edge")
        parts = np.split(padded, padded.shape[1] // _POINTS_AT_ONCE, 1)
        found = np.concatenate([_log_densities(model, prior, classes, part) for part in parts])
        return found[: flat.shape[1]].reshape(points.shape[1:])

    return Reading((low + 1e-9, high - 1e-9), tuple(np.log(concentrations)), smoothing, on_host)


def draw(model: NumPyroModel, prior: Prior, classes: int, seed: int) -> tuple[Any, Any, Any]:
    """A discount, a concentration and class weights from the prior."""
    with float64():
        sites = handlers.trace(handlers.seed(model, jax.random.key(seed))).get_trace(prior, classes)
    names = "discount", "concentration", "class_weights"
    return jax.device_get(tuple(sites[name]["value"] for name in names))
