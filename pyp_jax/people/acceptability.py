"""The hybrid's weights as a NumPyro model of one study's ratings or answers."""

from typing import Any, NamedTuple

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


class Judged(NamedTuple):
    """Some judgements, with the candidates behind their items.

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


def item_acceptability(judged: Judged, log_odds: Any) -> jax.Array:
    """Each item's score, from the log odds of the candidates."""
    return jax.ops.segment_sum(jax.nn.sigmoid(log_odds), judged.item, len(judged.values))


def answer_log_likelihoods(judged: Judged, log_propensity: Any) -> jax.Array:
    """That of each item's answers, if a candidate's chance is proportional to its propensity."""
    wugs = judged.wug.max() + 1
    peaks = jax.ops.segment_max(jax.lax.stop_gradient(log_propensity), judged.wug, wugs)
    propensity = jnp.exp(log_propensity - peaks[judged.wug])
    shares = jax.ops.segment_sum(propensity, judged.item, len(judged.values))
    shares /= jax.ops.segment_sum(propensity, judged.wug, wugs)[judged.item_wug]
    chance = LAPSE / np.bincount(judged.item_wug)[judged.item_wug]
    # The answers to one wug share its quirks, so they count for no more than a few.
    answers = np.bincount(judged.item_wug, judged.values)[judged.item_wug]
    counts = judged.values / (1 + answers / _INDEPENDENT_ANSWERS)
    return counts * jnp.log((1 - LAPSE) * shares + chance)


def acceptability(judged: Judged, prior: Arrays) -> None:
    """Ratings scatter around a form's acceptability, and answers follow a power of it."""
    weights = numpyro.sample(
        "weights", dist.MultivariateNormal(prior["weights"], prior["covariance"])
    )
    decisiveness = numpyro.sample(
        "decisiveness", dist.LogNormal(np.log(prior["decisiveness"].item()), 0.5)
    )
    log_odds = judged.sources @ weights
    if judged.rated:
        scatter = numpyro.sample("scatter", dist.HalfNormal(0.3))
        expected = item_acceptability(judged, log_odds)
        numpyro.sample("ratings", dist.Normal(expected, scatter), obs=judged.values)
    else:
        strength = log_odds if prior["by_odds"].item() else jax.nn.log_sigmoid(log_odds)
        numpyro.factor("answers", answer_log_likelihoods(judged, decisiveness * strength).sum())


def sample_weights(judged: Judged, prior: Arrays, seed: int) -> Arrays:
    """NUTS's draws of the `weights` and the `decisiveness`, by chain."""
    kernel = NUTS(lambda: acceptability(judged, prior), dense_mass=True)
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
