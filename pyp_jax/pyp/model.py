"""The generative story as NumPyro models."""

from __future__ import annotations

from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from pyp_jax.pyp.corpus import Prior
from pyp_jax.pyp.likelihood import Likelihood

if TYPE_CHECKING:
    from jaxtyping import Array, Float


def class_prior(prior: Prior, classes: int) -> Float[Array, " classes"]:
    """Draw theta, the chance that a new table serves each class."""
    smoothing = jnp.full(classes, prior.class_smoothing)
    return jnp.asarray(numpyro.sample("class_weights", dist.Dirichlet(smoothing)))


def pitman_yor(prior: Prior, classes: int, likelihood: Likelihood | None = None) -> None:
    """The process over a base distribution theta_c P(f | c), with the seating summed out.

    Without a likelihood this is the prior. With one, from `pyp_jax.pyp.plan.plan`, it is a
    smooth density of `classes + 1` numbers that NUTS can sample under `float64`.
    """
    # The likelihood is tabulated only where the posterior is not negligible.
    bounds = (0.0, 1.0) if likelihood is None else jax.nn.sigmoid(jnp.stack(likelihood.grid[:2]))
    discount = numpyro.sample("discount", dist.Uniform(*bounds))
    weights = class_prior(prior, classes)
    total_rate = numpyro.sample("total_rate", dist.Gamma(prior.concentration / discount))
    if likelihood is not None:
        logit_discount = jax.scipy.special.logit(discount)
        log_rates = jnp.log(total_rate * weights)
        numpyro.factor("counts", likelihood.by_class(logit_discount, log_rates).sum())
