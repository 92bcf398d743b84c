"""How well models fit one set of human judgements, item by item."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyp_jax.people.ceiling import Noise, noise_ceiling, sampling_noise
from pyp_jax.people.entrants import Entrants, entered, score_study
from pyp_jax.people.export import exported
from pyp_jax.people.items import Items, Scored, item_classes, items_of, with_lapses
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.statistics import (
    ALL,
    CEILING,
    CHANCE,
    COLUMNS,
    Weights,
    compare,
    estimate,
    in_batches,
    pearson,
    regression_log_likelihood,
    resample,
    spearman,
    within_class_r,
)
from pyp_jax.people.studies import Study, read_study
from pyp_jax.tables.reading import Source

HEADLINE = "within_class_r"
_LEAST_ITEMS = 3
Rows = Iterator[dict[str, Any]]


class Evaluation(NamedTuple):
    """What `evaluate` finds.

    Attributes:
        summary: A row for each `group`, `class`, `metric` and `model`, with `n` items, the `value`
            and its 95% interval. A row with a `versus` is the paired difference from that model.
        items: Each wug and form, with the `human` value and each model's prediction of it. Of two
            complementary options, only the one that is `counted` enters correlations.
        trials: The user's own rows, with each model's predictors.
        underived: The forms that no model derives, with how many `answers` each has.
        task: What people did.
        settings: For each `Tuned` model, the `settings` that were tried, their `within_class_r`
            with no wug held out, and how many `folds` chose them.
    """

    summary: pd.DataFrame
    items: pd.DataFrame
    trials: pd.DataFrame
    underived: pd.DataFrame
    task: str
    settings: pd.DataFrame

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self.items.columns[self.items.columns.get_loc("human") + 1 :])


def within_class_samples(
    table: pd.DataFrame, expected: pd.DataFrame, weights: Weights
) -> dict[str, np.ndarray]:
    """Each model's within-class r, in each resampling of items with a `class` and a `human`."""
    metric = partial(within_class_r, classes=pd.factorize(table["class"])[0])
    human = table["human"].to_numpy()
    return {
        name: in_batches(metric, column.to_numpy(float), human, weights)
        for name, column in expected.items()
    }


def _ceiling(noise: np.ndarray, table: pd.DataFrame, weights: Weights) -> dict[str, Any]:
    metric = partial(noise_ceiling, classes=pd.factorize(table["class"])[0])
    samples = in_batches(metric, noise, table["human"].to_numpy(), weights)
    return {"model": CEILING, "versus": "", **estimate(samples)}


def _correlations(items: Items, noise: Noise | None, weights: Weights) -> Rows:
    counted = items.table["counted"].to_numpy()
    table, expected, weights = items.table[counted], items.expected[counted], weights[:, counted]
    labels = {"class": ALL, "metric": HEADLINE, "n": len(table)}
    yield from compare(within_class_samples(table, expected, weights), labels)
    if noise:
        yield labels | _ceiling(noise.within, table, weights)
    subsets = {ALL: np.ones(len(table), bool)}
    if len(classes := [label for label in item_classes(table) if label]) > 1:
        subsets |= {label: (table["class"] == label).to_numpy() for label in classes}
    for label, chosen in subsets.items():
        if label != ALL and chosen.sum() < _LEAST_ITEMS:
            continue
        labels = {"class": label, "n": int(chosen.sum())}
        human, some = table["human"].to_numpy()[chosen], weights[:, chosen]
        for metric in (pearson, spearman):
            samples = {
                name: in_batches(metric, column.to_numpy(float)[chosen], human, some)
                for name, column in expected.items()
            }
            yield from compare(samples, labels | {"metric": metric.__name__})
        if noise:
            variance = (noise.pooled if label == ALL else noise.within)[chosen]
            one_class = table[chosen].assign(**{"class": label})
            yield labels | {"metric": "pearson"} | _ceiling(variance, one_class, some)


def _log_likelihoods(items: Items, rated: bool, weights: Weights) -> Rows:
    table, query = items.table, items.table["query"].to_numpy()
    flat = np.zeros(len(table)) if rated else 1 / np.bincount(query)[query]
    samples = {}
    for name, column in items.expected.assign(**{CHANCE: flat}).items():
        expected, human = column.to_numpy(float), table["human"].to_numpy()
        if rated:
            samples[name] = in_batches(regression_log_likelihood, expected, human, weights)
        else:
            samples[name] = weights @ (table["answers"] * np.log(with_lapses(expected, query)))
    yield from compare(samples, {"class": ALL, "metric": "log_likelihood", "n": len(table)})


def _answers(scored: Scored, rows: pd.DataFrame) -> np.ndarray:
    """How many each option has."""
    counts = None if scored.rated else rows["value"]
    return np.bincount(rows["option"], counts, len(scored.scores))


def _zeros(scored: Scored, rows: pd.DataFrame) -> Rows:
    answers = _answers(scored, rows)
    labels = {"class": ALL, "metric": "scored_zero", "versus": "", "n": round(answers.sum())}
    for name, scores in scored.scores.items():
        yield labels | {"model": name, "value": float(answers[scores == 0].sum())}


def _underived(scored: Scored) -> pd.DataFrame:
    options = scored.trials.options.assign(answers=_answers(scored, scored.trials.rows))
    missed = options[(scored.scores == 0).all(axis=1) & (options["answers"] > 0)]
    table = missed.groupby(["wug", "form"], as_index=False)["answers"].sum()
    return table.sort_values("answers", ascending=False, kind="stable", ignore_index=True)


def _groups(scored: Scored) -> dict[str, pd.DataFrame]:
    rows = scored.trials.rows
    groups = {
        str(label): some
        for label, some in rows.groupby("group")
        if label and (scored.rated or some["value"].any())
    }
    return {ALL: rows} | (groups if len(groups) > 1 else {})


def _item_table(scored: Scored, items: Items, group: str) -> pd.DataFrame:
    table = items.table.drop(columns="query")
    context = pd.DataFrame([dict(scored.trials.queries[q].values) for q in items.table["query"]])
    context = context.drop(columns=[*table, *items.expected, "group"], errors="ignore")
    parts = [table[["wug"]], context, table.drop(columns="wug"), items.expected]
    return pd.concat([pd.DataFrame({"group": [group] * len(table)}), *parts], axis=1)


def evaluate(
    models: Entrants,
    judgements: Study | Judgements | Source,
    replicates: int = 2000,
    seed: int = 0,
) -> Evaluation:
    """Compare models with people, and with each other.

    Args:
        models: One, a list, or a mapping from names of your choice. Each is a fitted model, a
            learner to fit to the study's lexicon, a `Tuned` learner, or from `read_scores`.
        judgements: From `read_study` or `read_judgements`, or what those read.
        replicates: Bootstrap samples of the wugs, the same for every model.
        seed: For those samples, for the split halves, and for fitting learners.
    """
    study = read_study(judgements)
    scored, settings = score_study(entered(models, [study]), study, seed)
    figures, tables = [], []
    for group, rows in _groups(scored).items():
        rng = np.random.default_rng(seed)
        items = items_of(scored, rows)
        weights = resample(items.table["wug"].to_numpy(), replicates, rng)
        found = (
            *_correlations(items, sampling_noise(items, scored.rated, rng), weights),
            *_log_likelihoods(items, scored.rated, weights),
            *_zeros(scored, rows),
        )
        figures += [row | {"group": group} for row in found]
        tables.append(_item_table(scored, items, group))
    return Evaluation(
        pd.DataFrame(figures, columns=COLUMNS),
        pd.concat(tables, ignore_index=True),
        exported(scored),
        _underived(scored),
        study.judgements.task,
        settings,
    )
