"""The response model's posterior by NUTS: slower than `laplace`, and without its approximation."""

from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Float
from numpyro.handlers import reparam
from numpyro.infer import MCMC, NUTS
from numpyro.infer.reparam import LocScaleReparam

from pyp_jax.people.response.model import Observations, response_model
from pyp_jax.pyp.convergence import MAX_R_HAT, MIN_ESS, r_hat_and_ess
from pyp_jax.runtime.devices import float64
from pyp_jax.runtime.progress import log

_CHAINS, _WARMUP, _DRAWS = 4, 400, 1500


class Sampled(NamedTuple):
    """Draws of the coefficients, and the median of each spread."""

    draws: Float[np.ndarray, "draws predictors"]
    spreads: Float[np.ndarray, " spreads"]

    def estimate(self, contrast: Float[np.ndarray, " predictors"]) -> Float[np.ndarray, " 3"]:
        """A combination of coefficients with its 95% interval."""
        values = self.draws @ contrast
        return np.append(values.mean(), np.quantile(values, (0.025, 0.975)))


def nuts(data: Observations, seed: int) -> Sampled:
    """Sample, with random effects as multiples of their spreads, which may be near 0."""
    factors = [name for name in ("participants", "wugs") if getattr(data, name).spread.size]
    model = reparam(response_model, config={name: LocScaleReparam(0) for name in factors})
    mcmc = MCMC(
        NUTS(model, target_accept_prob=0.9),
        num_warmup=_WARMUP,
        num_samples=_DRAWS,
        num_chains=_CHAINS,
        chain_method="vectorized",
        progress_bar=False,
    )
    with float64():
        mcmc.run(jax.random.key(seed), jax.device_put(data))
        draws = jax.device_get(mcmc.get_samples(group_by_chain=True))
    r_hat, ess = r_hat_and_ess(draws["coefficients"])
    if r_hat > MAX_R_HAT or ess < MIN_ESS:
        log.warning("NUTS has NOT converged: R-hat is %.3f and the ESS %.0f.", r_hat, ess)
    return Sampled(np.concatenate(draws["coefficients"]), np.median(draws["spreads"], (0, 1)))
