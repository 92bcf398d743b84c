"""How well models fit human judgements."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyp_jax.learners.model import Model
from pyp_jax.people.ceiling import human_values, noise_ceiling, split_halves
from pyp_jax.people.judgements import Judgements, read_judgements
from pyp_jax.people.scoring import score, trials_of
from pyp_jax.people.statistics import (
    COLUMNS,
    compare,
    in_batches,
    pearson,
    regression_log_likelihood,
    resample,
    spearman,
)
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.reading import Source

LAPSE = 0.01
"""The share of answers taken to be random, so that one underived form is not impossible."""
CEILING = "noise ceiling"
ALL = "all"
_LEAST_ITEMS = 3


class Evaluation(NamedTuple):
    """What `evaluate` finds.

    Attributes:
        summary: A row for each `group`, `class`, `metric` and `model`, with `n` items, the `value`
            and its 95% interval. A row with a `versus` is the paired difference from that model.
        items: Each wug and form, with the `human` value and each model's prediction of it.
        trials: The user's own rows, with a column of scores for each model.
        underived: The forms that no model derives, with how many `answers` each has.
        task: What people did.
    """

    summary: pd.DataFrame
    items: pd.DataFrame
    trials: pd.DataFrame
    underived: pd.DataFrame
    task: str

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self.items.columns[self.items.columns.get_loc("human") + 1 :])


def by_name(models: Any) -> dict[str, Any]:
    """Models or learners by name, from one, a list or a mapping. Repeated names are numbered."""
    if isinstance(models, Mapping):
        return dict(models)
    named: dict[str, Any] = {}
    for model in models if isinstance(models, Sequence) else [models]:
        name = model.learner.name if isinstance(model, Model) else model.name
        named[f"{name}-{len(named) + 1}" if name in named else name] = model
    return named


def item_classes(items: pd.DataFrame) -> list[str]:
    """The classes of some items: regular first, then by name."""
    return sorted(set(items["class"]), key=lambda label: (label != "regular", label))


def _items(
    trials: pd.DataFrame, names: list[str], judgements: Judgements
) -> tuple[pd.DataFrame, np.ndarray]:
    """The things compared, with each model's score or probability; and the item of each trial."""
    forms = trials.sort_values("form").drop_duplicates(["query", "key"]).copy()
    for name in names:
        forms[name] = forms[f"{'score' if judgements.task == 'rating' else 'propensity'}:{name}"]
        if judgements.task != "rating":
            offered = forms.groupby("query")[name]
            total = (
                offered.transform("sum") if judgements.task == "choice" else forms[f"total:{name}"]
            )
            forms[name] = (forms[name] / total).where(total > 0, 1 / offered.transform("size"))
    identity = ["query", "class" if judgements.by_class else "key"]
    first = dict.fromkeys({"wug", "form", "class"} - set(identity), "first")
    items = forms.groupby(identity).agg(first | dict.fromkeys(names, "sum")).reset_index()
    if judgements.by_class:
        items["form"] = items["class"]
    numbers = pd.MultiIndex.from_frame(items[identity]).get_indexer(
        pd.MultiIndex.from_frame(trials[identity])
    )
    return items, numbers


def _figures(
    items: pd.DataFrame,
    names: list[str],
    halves: np.ndarray | None,
    rated: bool,
    weights: np.ndarray,
) -> Iterator[dict[str, Any]]:
    labels = [label for label in item_classes(items) if label]
    subsets = {label: (items["class"] == label).to_numpy() for label in labels if len(labels) > 1}
    choices = items.groupby("query")["query"].transform("size").to_numpy()
    for label, chosen in ({ALL: np.ones(len(items), bool)} | subsets).items():
        if label != ALL and chosen.sum() < _LEAST_ITEMS:
            continue
        human, own = items["human"].to_numpy()[chosen], weights[:, chosen]
        scores = {name: items[name].to_numpy(float)[chosen] for name in names}
        metrics = {
            m.__name__: {n: in_batches(m, x, human, own) for n, x in scores.items()}
            for m in (pearson, spearman)
        }
        if rated:
            metrics["log_likelihood"] = {
                n: in_batches(regression_log_likelihood, x, human, own) for n, x in scores.items()
            }
        elif label == ALL:
            counts = own * items["answers"].to_numpy()
            metrics["log_likelihood"] = {
                n: counts @ np.log((1 - LAPSE) * x + LAPSE / choices) for n, x in scores.items()
            }
        shared = {"class": label, "n": int(chosen.sum())}
        for metric, by_model in metrics.items():
            yield from compare(by_model, shared | {"metric": metric})
        if halves is not None:
            value = noise_ceiling(halves[..., chosen])
            yield shared | {"metric": "pearson", "model": CEILING, "versus": "", "value": value}


def _exported(judgements: Judgements, trials: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(judgements.rows, columns=judgements.header)
    measured = "rating" if judgements.task == "rating" else "count"
    if measured in judgements.columns:  # As numbers, since R reads no decimal commas by default.
        table.isetitem(
            judgements.columns[measured],
            [int(v) if v.is_integer() else v for v in judgements.values],
        )
    for name in names:
        column = name.replace("-", "_")
        while column in table.columns:
            column += "_score"
        table[column] = trials[f"score:{name}"]
    return table


def evaluate(
    models: Model | Sequence[Model] | Mapping[str, Model],
    judgements: Judgements | Source,
    replicates: int = 2000,
    seed: int = 0,
) -> Evaluation:
    """Compare fitted models with people, and with each other.

    Args:
        models: One, a list, or a mapping from names of your choice.
        judgements: From `read_judgements`, or what it reads.
        replicates: Bootstrap samples of the wugs, the same for every model.
        seed: For those samples and for the split halves.
    """
    named, judgements = by_name(models), read_judgements(judgements)
    names, rated = list(named), judgements.task == "rating"
    trials, wugs = trials_of(judgements, named)
    for name, model in named.items():
        blinded = model.learner.blinded(model, judgements.name)
        columns = [f"{kind}:{name}" for kind in ("score", "propensity", "total")]
        trials[columns] = score(trials, wugs, blinded)
    exported = _exported(judgements, trials, names)
    scores = [f"score:{name}" for name in names]
    trials = trials.dropna(subset=scores).assign(answers=lambda t: 1 if rated else t["value"])
    if not trials["answers"].sum():
        raise InputError(f"{judgements.name} has no answers that can be scored.")
    missed = trials[(trials[scores] == 0).all(axis=1) & (trials["answers"] > 0)]
    underived = missed.groupby(["wug", "form"], as_index=False)["answers"].sum()

    groups = {label: own for label, own in trials.groupby("group") if label}
    rows, tables = [], []
    for group, own in ({ALL: trials} | (groups if len(groups) > 1 else {})).items():
        rng = np.random.default_rng(seed)
        own = own[own.groupby("query")["answers"].transform("sum") > 0]
        items, numbers = _items(own, names, judgements)
        own, queries = own.assign(item=numbers), items["query"].to_numpy()
        items["human"] = human_values(own, queries, judgements)
        items["answers"] = np.bincount(numbers, own["answers"])
        halves = split_halves(own, queries, rated, rng)
        weights = resample(items["wug"].to_numpy(), replicates, rng)
        rows += [row | {"group": group} for row in _figures(items, names, halves, rated, weights)]
        tables.append(
            items.assign(group=group)[["group", "wug", "form", "class", "answers", "human", *names]]
        )
    return Evaluation(
        pd.DataFrame(rows, columns=COLUMNS),
        pd.concat(tables, ignore_index=True),
        exported,
        underived.sort_values("answers", ascending=False, kind="stable", ignore_index=True),
        judgements.task,
    )
