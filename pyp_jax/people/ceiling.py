"""The noise ceiling: the correlation that a model could expect if it knew every item's true value.

It is the root of the reliability, 1 − (the items' sampling variance) / (their observed variance).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from pyp_jax.people.items import Items
from pyp_jax.people.statistics import Weights, centred, mean

_SPLITS = 200
_MOST_VALUES = 20_000_000
_LEAST_PARTICIPANTS = 4
_LEAST_REPEATED = 0.8
"""The share of items whose noise must be measurable."""


class Noise(NamedTuple):
    """The sampling variance of each item's value.

    Attributes:
        pooled: Around the mean of all items.
        within: Around its class's mean, which takes up what a participant adds to a whole class.
    """

    pooled: Float[np.ndarray, " items"]
    within: Float[np.ndarray, " items"]


def _half(items: Items, rows: pd.DataFrame, rated: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each item's value in some of the trials, and how many answers it rests on."""
    query = items.table["query"].to_numpy()
    sums = np.bincount(rows["item"], rows["value"], len(query))
    sizes = (
        np.bincount(rows["item"], None, len(query)) if rated else np.bincount(query, sums)[query]
    )
    return sums / np.where(sizes > 0, sizes, np.nan), sizes


def _between_halves(
    items: Items, rows: pd.DataFrame, rated: bool, rng: np.random.Generator
) -> Noise:
    """From random halves of the participants, of m and n answers: (a − b)² m n / (m + n)²."""
    people, names = pd.factorize(rows["participant"], sort=True)
    counted = items.table["counted"].to_numpy()
    classes = pd.factorize(items.table["class"])[0]
    gaps, factors = [], []
    for _ in range(min(_SPLITS, max(20, _MOST_VALUES // len(rows)))):
        first = rng.permutation(len(names))[people] % 2 == 0
        (a, m), (b, n) = (_half(items, rows[half], rated) for half in (first, ~first))
        gaps.append(np.nan_to_num(a - b))
        factors.append(m * n / np.maximum(m + n, 1) ** 2 * counted)
    usable = np.array(factors) > 0

    def variance(labels: np.ndarray) -> np.ndarray:
        squares = centred(np.array(gaps), labels, usable.astype(float)) ** 2
        return (squares * factors).sum(0) / np.where(usable.any(0), usable.sum(0), np.nan)

    return Noise(variance(np.zeros_like(classes)), variance(classes))


def _from_counts(items: Items, rated: bool) -> np.ndarray:
    """Without participants, answers are taken to be independent: s² / n, or p (1 − p) / (n − 1)."""
    table = items.table
    if rated:
        return (items.rows.groupby("item")["value"].var() / table["answers"]).to_numpy()
    answers = table.groupby("query")["answers"].transform("sum")
    whole = (answers > 1) & (table["answers"] % 1 == 0).all()
    return (table["human"] * (1 - table["human"]) / (answers - 1).where(whole)).to_numpy()


def sampling_noise(items: Items, rated: bool, rng: np.random.Generator) -> Noise | None:
    """How far the items' values would move with other participants, if that can be told."""
    rows = items.rows.loc[items.rows["participant"] != "", ["participant", "item", "value"]]
    if rows["participant"].nunique() >= _LEAST_PARTICIPANTS:
        noise = _between_halves(items, rows, rated, rng)
    else:
        variance = _from_counts(items, rated)
        noise = Noise(variance, variance)
    counted = items.table["counted"].to_numpy()
    if np.isfinite(noise.pooled[counted]).mean() < _LEAST_REPEATED:
        return None
    answers = _half(items, rows if len(rows) else items.rows, rated)[1][counted]
    # An item that has only a pooled value is taken to rest on the usual number of answers.
    answers = np.where(answers > 0, answers, np.median(answers[answers > 0]))

    def filled(variance: np.ndarray) -> np.ndarray:
        """An item with one answer is as noisy as one answer to any other."""
        return np.where(np.isnan(variance), np.nanmean(variance * answers) / answers, variance)

    return Noise(filled(noise.pooled[counted]), filled(noise.within[counted]))


def noise_ceiling(
    noise: Float[np.ndarray, " items"],
    human: Float[np.ndarray, " items"],
    weights: Weights,
    classes: Int[np.ndarray, " items"],
) -> Float[np.ndarray, " samples"]:
    """The ceiling of the within-class correlation, in each resampling of the wugs."""
    observed = mean(centred(human, classes, weights) ** 2, weights)
    unexplainable = mean(noise, weights)
    return np.sqrt(np.clip(1 - unexplainable / np.where(observed > 0, observed, np.nan), 0, 1))
