"""The hybrid's shipped weights: a hierarchical NumPyro model over studies.

Each study has weights of its own, drawn around those of the population. So a large study cannot
outvote the rest, and the population's weights are the best guess for a study that is yet to be run.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.flatten_util import ravel_pytree
from jaxtyping import Bool, Int
from numpyro.infer.util import potential_energy
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit

from pyp_jax.people.acceptability import Judged, answer_log_likelihoods, item_acceptability
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.devices import float64

_REACH = 0.4
"""The part of a rating scale that a class's mean ratings usually cover. It sets the scale."""


class Pool(NamedTuple):
    """Studies of one task as one, with wugs and classes kept apart, and each item's study."""

    judged: Judged
    study: Int[np.ndarray, " items"]


def pooled(studies: Sequence[Judged], rated: bool) -> Pool:
    """The studies with ratings, or the others. There must be at least one."""
    chosen = {number: study for number, study in enumerate(studies) if study.rated == rated}
    total = sum(len(study.values) for study in chosen.values())
    parts, items, wugs, classes = [], 0, 0, 0
    for number, study in chosen.items():
        size = len(study.values)
        item = np.where(study.item < size, study.item + items, total)
        numbered = study.item_wug + wugs, study.item_class + classes, np.full(size, number)
        parts.append((study.sources, item, study.wug + wugs, study.values, *numbered))
        items += size
        wugs += max(study.wug.max(), study.item_wug.max()) + 1
        classes += study.item_class.max() + 1
    *columns, study_of_item = map(np.concatenate, zip(*parts, strict=True))
    return Pool(Judged._make([*columns, rated]), study_of_item)


def _study_of_candidates(pool: Pool) -> Int[np.ndarray, " candidates"]:
    judged = pool.judged
    study_of_wug = np.zeros(max(judged.wug.max(), judged.item_wug.max()) + 1, int)
    study_of_wug[judged.item_wug] = pool.study
    return study_of_wug[judged.wug]


def _decisiveness(answers: Pool, weights: np.ndarray, is_used: np.ndarray) -> float:
    """The power of the scores that best predicts new answers, with every study counting alike.

    A new study's leanings are unknown, so this is fitted without any.
    """
    judged, study = answers
    shares = is_used[study] / np.bincount(study, judged.values)[study]
    log_scores = log_expit(judged.sources @ weights)

    def loss(power: float) -> float:
        return -float(shares @ answer_log_likelihoods(judged, power * log_scores))

    return minimize_scalar(loss, bounds=(0.1, 10)).x


def _normal(name: str, scale: float, *shape: int) -> Any:
    return scale * numpyro.sample(name, dist.Normal().expand(shape).to_event())


def population(ratings: Pool, answers: Pool, is_used: Bool[jax.Array, " studies"]) -> None:
    """Ratings and answers in all the studies that are used."""
    studies, sources = len(is_used), ratings.judged.sources.shape[1]
    weights = numpyro.sample("weights", dist.Normal(0, 0.5).expand([sources]).to_event())
    spread = numpyro.sample("spread", dist.LogNormal(np.log(0.1), 0.3).expand([sources]).to_event())
    of_study = weights + spread * _normal("deviations", 1, studies, sources)

    def log_odds(pool: Pool) -> jax.Array:
        return (pool.judged.sources * of_study[_study_of_candidates(pool)]).sum(1)

    # Participants use only a part of a rating scale, and favour whole classes of forms.
    judged, study = ratings
    reach = _REACH * jnp.exp(_normal("reach", 0.5, studies))[study]
    levels = 0.5 + _normal("levels", 0.3, judged.item_class.max() + 1)[judged.item_class]
    expected = levels + reach * (item_acceptability(judged, log_odds(ratings)) - 0.5)
    scatter = 0.1 * jnp.exp(_normal("scatter", 1, studies))[study]
    numpyro.factor(
        "ratings", is_used[study] @ dist.Normal(expected, scatter).log_prob(judged.values)
    )

    judged, study = answers
    leanings = _normal("leanings", 1, judged.item_class.max() + 1)[judged.item_class]
    sharpness = jnp.exp(_normal("sharpness", 0.5, studies))[_study_of_candidates(answers)]
    log_propensity = (
        sharpness * jax.nn.log_sigmoid(log_odds(answers)) + jnp.append(leanings, 0)[judged.item]
    )
    numpyro.factor("answers", is_used[study] @ answer_log_likelihoods(judged, log_propensity))


def fit_population(studies: Sequence[Judged], selections: Iterable[Sequence[bool]]) -> list[Arrays]:
    """The `weights`, their `covariance` and the `decisiveness`, for each selection of the studies.

    The posterior is Laplace's approximation at the mode.
    """
    pools = pooled(studies, True), pooled(studies, False)
    with float64():
        seeded = numpyro.handlers.seed(population, 0)
        sites = numpyro.handlers.trace(seeded).get_trace(*pools, jnp.ones(len(studies)))
        latent = {
            name: 0 * site["value"] for name, site in sites.items() if not site["is_observed"]
        }
        start, unravel = ravel_pytree(latent)
        places = unravel(jnp.arange(len(start), dtype=float))["weights"].astype(int)
        places = np.asarray(places)

        def energy(point: jax.Array, is_used: jax.Array) -> jax.Array:
            return potential_energy(population, (*pools, is_used), {}, unravel(point))

        descend, curvature = jax.jit(jax.value_and_grad(energy)), jax.jit(jax.hessian(energy))
        fits = []
        for selection in selections:
            is_used = np.array(selection, float)
            mode = minimize(descend, start, (is_used,), "L-BFGS-B", True, tol=1e-12).x
            covariance = np.linalg.inv(curvature(mode, is_used))[np.ix_(places, places)]
            power = np.array([_decisiveness(pools[1], mode[places], is_used)])
            fits.append({"weights": mode[places], "covariance": covariance, "decisiveness": power})
    return fits
