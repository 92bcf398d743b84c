"""The generative story as a NumPyro model. This is the one statement of the prior.

Every kernel reads it. The discount may be given any prior within (0, 1), the concentration any
fixed value or positive prior, and the class weights any Dirichlet.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from pyp_jax.pyp.corpus import Prior

if TYPE_CHECKING:
    from jaxtyping import Array, Float


def class_prior(prior: Prior, classes: int) -> Float[Array, " classes"]:
    """Draw theta, the chance that a new table serves each class."""
    smoothing = jnp.full(classes, prior.class_smoothing)
    return jnp.asarray(numpyro.sample("class_weights", dist.Dirichlet(smoothing)))


def pitman_yor(prior: Prior, classes: int, data: Any = None) -> None:
    """The process over a base distribution theta_c P(f | c), with the seating summed out.

    Args:
        prior: The hyperparameters.
        classes: How many there are.
        data: A corpus as `GibbsKernel.prepare` lays it out. Without one, this is the prior.
    """
    discount: Any = numpyro.sample("discount", dist.Uniform(0, 1))
    if prior.concentration_spread is None:
        concentration = numpyro.deterministic("concentration", prior.concentration)
    else:
        belief = dist.LogNormal(jnp.log(prior.concentration), prior.concentration_spread)
        concentration = numpyro.sample("concentration", belief)
    weights = class_prior(prior, classes)
    # This one is no choice of prior: it is what makes the process Pitman-Yor.
    total_rate = numpyro.sample("total_rate", dist.Gamma(concentration / discount))
    if data is not None:
        fit = data.likelihood.log_probability(discount, concentration, total_rate * weights)
        numpyro.factor("counts", fit)
