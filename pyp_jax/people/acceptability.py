"""The hybrid's weights as a NumPyro model of people's ratings and answers."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

from pyp_jax.people.items import LAPSE
from pyp_jax.runtime.cache import Arrays

_CHAINS, _WARMUP, _DRAWS = 4, 300, 500
_INDEPENDENT_ANSWERS = 20


class Study(NamedTuple):
    """One set of judgements, with the candidates behind its items.

    Attributes:
        sources: Shape (candidates, sources).
        item: The item of each candidate, or the number of items for one that nobody judged.
        wug: The wug of each candidate.
        values: Each item's rating on a scale from 0 to 1, or its count.
        item_wug: The wug of each item.
        item_class: The number of each item's class.
        rated: Whether the values are ratings.
    """

    sources: np.ndarray
    item: np.ndarray
    wug: np.ndarray
    values: np.ndarray
    item_wug: np.ndarray
    item_class: np.ndarray
    rated: bool


def acceptability(studies: Sequence[Study], prior: Arrays) -> None:
    """Ratings scatter around a form's acceptability, and answers follow a power of its odds."""
    weights = numpyro.sample(
        "weights", dist.MultivariateNormal(prior["weights"], prior["covariance"])
    )
    decisiveness = numpyro.sample(
        "decisiveness", dist.LogNormal(np.log(prior["decisiveness"].item()), 0.5)
    )
    for index, study in enumerate(studies):
        log_odds, items = study.sources @ weights, len(study.values)
        if study.rated:
            if len(studies) > 1:
                # Studies use their scales in their own ways, which the weights should not learn.
                classes = study.item_class.max() + 1
                shifts = numpyro.sample(f"shifts{index}", dist.Normal(0, 0.5).expand([classes]))
                log_odds += shifts[study.item_class[study.item]]
            expected = jax.ops.segment_sum(jax.nn.sigmoid(log_odds), study.item, items)
            scatter = numpyro.sample(f"scatter{index}", dist.HalfNormal(0.3))
            numpyro.sample(f"ratings{index}", dist.Normal(expected, scatter), obs=study.values)
        else:
            wugs = study.wug.max() + 1
            peaks = jax.ops.segment_max(jax.lax.stop_gradient(log_odds), study.wug, wugs)
            propensity = jnp.exp(decisiveness * (log_odds - peaks[study.wug]))
            shares = jax.ops.segment_sum(propensity, study.item, items)
            shares /= jax.ops.segment_sum(propensity, study.wug, wugs)[study.item_wug]
            chance = LAPSE / np.bincount(study.item_wug)[study.item_wug]
            # The answers to one wug share its quirks, so they count for no more than a few.
            answers = np.bincount(study.item_wug, study.values)[study.item_wug]
            counts = study.values / (1 + answers / _INDEPENDENT_ANSWERS)
            numpyro.factor(f"answers{index}", counts @ jnp.log((1 - LAPSE) * shares + chance))


def sample_weights(studies: Sequence[Study], prior: Arrays, seed: int) -> Arrays:
    """NUTS's draws of the `weights` and the `decisiveness`, by chain."""
    kernel = NUTS(lambda: acceptability(studies, prior), dense_mass=True)
    mcmc = MCMC(
        kernel,
        num_warmup=_WARMUP,
        num_samples=_DRAWS,
        num_chains=_CHAINS,
        chain_method="vectorized",
        progress_bar=False,
    )
    mcmc.run(jax.random.key(seed))
    draws = mcmc.get_samples(group_by_chain=True)
    return {name: np.array(draws[name], float) for name in ("weights", "decisiveness")}


def summarised(draws: Arrays) -> Arrays:
    """A posterior in the shape of a prior, which is what a hybrid keeps."""
    flat = np.concatenate(draws["weights"])
    decisiveness = np.array([np.median(draws["decisiveness"])])
    return {"weights": flat.mean(0), "covariance": np.cov(flat.T), "decisiveness": decisiveness}
