"""Correlations and likelihoods under many resamplings of the wugs at once."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from pyp_jax.learners.model import INTERVAL

Values = Float[np.ndarray, "*samples items"]
Weights = Float[np.ndarray, "samples items"]
COLUMNS = ["group", "class", "metric", "model", "versus", "n", "value", "low", "high"]
ALL, CEILING, CHANCE = "all", "noise ceiling", "chance"
_MOST_WEIGHTS = 20_000_000
_AT_ONCE = 100_000


def resample(units: np.ndarray, replicates: int, rng: np.random.Generator) -> Weights:
    """Each item's weight: 1 in the first row, then its unit's draws in each replicate."""
    names, numbers = np.unique(units, return_inverse=True)
    replicates = min(replicates, max(100, _MOST_WEIGHTS // len(units)))
    drawn = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), replicates)
    return np.vstack([np.ones(len(names)), drawn])[:, numbers]


def mean(values: Values, weights: Weights) -> Float[np.ndarray, " samples"]:
    """The weighted mean."""
    with np.errstate(invalid="ignore"):
        return (weights * values).sum(1) / weights.sum(1)


def pearson(x: Values, y: Values, weights: Weights) -> Float[np.ndarray, " samples"]:
    """Pearson's r; NaN where either side is constant."""
    dx, dy = x - mean(x, weights)[:, None], y - mean(y, weights)[:, None]
    spreads = [np.sqrt(mean(d**2, weights)) for d in (dx, dy)]
    # Rounding leaves a constant with a tiny spread.
    varies = (spreads[0] > 1e-12 * np.abs(x).max()) & (spreads[1] > 1e-12 * np.abs(y).max())
    return mean(dx * dy, weights) / np.where(varies, spreads[0] * spreads[1], np.nan)


def centred(values: Values, classes: Int[np.ndarray, " items"], weights: Weights) -> Weights:
    """Each value less the weighted mean of its class."""
    members = sparse.csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))
    means = (weights * values) @ members / np.maximum(weights @ members, 1e-300)
    deviations = values - means[:, classes]
    # Rounding leaves a tiny spread in values that are constant within each class.
    return np.where(np.abs(deviations) > 1e-12 * np.abs(values).max(), deviations, 0)


def within_class_r(
    x: Values, y: Values, weights: Weights, classes: Int[np.ndarray, " items"]
) -> Float[np.ndarray, " samples"]:
    """Pearson's r after each class's mean is taken from both sides."""
    return pearson(centred(x, classes, weights), centred(y, classes, weights), weights)


def _ranks(values: Float[np.ndarray, " items"], weights: Weights) -> Weights:
    order = np.argsort(values)
    _, starts, inverse = np.unique(values[order], return_index=True, return_inverse=True)
    tied = np.add.reduceat(weights[:, order], starts, 1)
    return (tied.cumsum(1) - tied / 2)[:, inverse[np.argsort(order)]]


def spearman(x: Values, y: Values, weights: Weights) -> Float[np.ndarray, " samples"]:
    """Spearman's rho, with each replicate ranked afresh."""
    return pearson(_ranks(x, weights), _ranks(y, weights), weights)


def regression_log_likelihood(x: Values, y: Values, weights: Weights) -> np.ndarray:
    """Of y under the best straight line through x, with normal errors."""
    variance = mean((y - mean(y, weights)[:, None]) ** 2, weights)
    residual = variance * (1 - np.nan_to_num(pearson(x, y, weights)) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return -weights.sum(1) / 2 * (np.log(2 * np.pi * residual) + 1)


def in_batches(
    metric: Callable[..., np.ndarray], x: Values, y: Values, weights: Weights
) -> np.ndarray:
    """A metric of each replicate, a few at a time, since it makes many copies of the weights."""
    batches = np.array_split(weights, min(1 + weights.size // _AT_ONCE, len(weights)))
    return np.concatenate([metric(x, y, some) for some in batches])


def estimate(samples: Float[np.ndarray, " samples"]) -> dict[str, float]:
    """The `value` in the data as they are, and its 95% interval in the replicates."""
    finite = samples[1:][np.isfinite(samples[1:])]
    low, high = np.quantile(finite, INTERVAL) if len(finite) else (np.nan, np.nan)
    return {"value": float(samples[0]), "low": float(low), "high": float(high)}


def compare(
    by_model: Mapping[str, np.ndarray], labels: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """A row for each model's figure, and one for each paired difference, with their intervals."""
    for name, samples in by_model.items():
        yield {**labels, "model": name, "versus": "", **estimate(samples)}
    for first, second in combinations(by_model, 2):
        with np.errstate(invalid="ignore"):
            difference = by_model[first] - by_model[second]
        yield {**labels, "model": first, "versus": second, **estimate(difference)}
