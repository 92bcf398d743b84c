"""The noise ceiling: the best correlation that any model could expect with these people."""

import numpy as np
import pandas as pd

from pyp_jax.people.judgements import Judgements
from pyp_jax.people.statistics import pearson

_SPLITS = 500
_LEAST_PARTICIPANTS = 4


def item_values(
    items: np.ndarray, values: np.ndarray, queries: np.ndarray, rated: bool
) -> np.ndarray:
    """Each item's mean rating, or its share of its wug's answers; NaN without data.

    Args:
        items: The item of each trial.
        values: The rating or count of each trial.
        queries: The wug of each item.
        rated: Whether values are ratings, not counts.
    """
    sizes, sums = (np.bincount(items, weights, len(queries)) for weights in (None, values))
    with np.errstate(invalid="ignore"):
        return sums / (sizes if rated else np.bincount(queries, sums)[queries])


def human_values(trials: pd.DataFrame, queries: np.ndarray, judgements: Judgements) -> np.ndarray:
    """`item_values` for all these trials, from the data set's own pooled values if it has any."""
    values = np.array(judgements.pooled)[trials.index] if judgements.pooled else trials["value"]
    rated = judgements.task == "rating"
    return item_values(trials["item"].to_numpy(), np.asarray(values), queries, rated)


def split_halves(
    trials: pd.DataFrame, queries: np.ndarray, rated: bool, rng: np.random.Generator
) -> np.ndarray | None:
    """Item means in random halves of the participants, of shape (2, splits, items), if enough."""
    trials = trials[trials["participant"] != ""]
    people, names = pd.factorize(trials["participant"], sort=True)
    if len(names) < _LEAST_PARTICIPANTS:
        return None
    items, values = trials["item"].to_numpy(), trials["value"].to_numpy()
    sides = (rng.permutation(len(names))[people] % 2 for _ in range(_SPLITS))
    halves = [
        [item_values(items[half], values[half], queries, rated) for half in (side == 0, side == 1)]
        for side in sides
    ]
    return np.array(halves).swapaxes(0, 1)


def noise_ceiling(halves: np.ndarray) -> float:
    """The root of the mean split-half reliability, stepped up by Spearman and Brown's formula."""
    both = np.isfinite(halves).all(0).astype(float)
    correlations = pearson(*np.nan_to_num(halves), weights=both)  # type: ignore[misc]
    if not np.isfinite(correlations).any():
        return np.nan
    half = max(float(np.nanmean(correlations)), 0)
    return float(np.sqrt(2 * half / (1 + half)))
