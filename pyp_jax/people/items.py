"""The items on which people and models are compared, and each side's value for them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from pyp_jax.people.scoring import Opinion
from pyp_jax.people.trials import Trials
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

LAPSE = 0.01
"""The share of answers taken to be random, so that one underived form is not impossible."""


class Scored(NamedTuple):
    """Judgements with every model's view of their options.

    Attributes:
        trials: Without the rows of any wug that some model refuses.
        scores: A row for each option and a column for each model.
        expected: Likewise: the score for ratings, and otherwise a share of the query's answers.
    """

    trials: Trials
    scores: pd.DataFrame
    expected: pd.DataFrame

    @property
    def rated(self) -> bool:
        """Whether people gave ratings, and not choices or productions."""
        return self.trials.judgements.task == "rating"


class Items(NamedTuple):
    """What is correlated.

    Attributes:
        table: `query`, `wug`, `form`, `class`, `answers`, `human`, and `counted`, which is false
            for the second of two complementary options.
        expected: The same rows, with a column for each model.
        rows: The trials, each with its `item`.
    """

    table: pd.DataFrame
    expected: pd.DataFrame
    rows: pd.DataFrame


def shares_of(
    propensity: Float[np.ndarray, " options"],
    query: Int[np.ndarray, " options"],
    total: Float[np.ndarray, " options"] | None = None,
) -> Float[np.ndarray, " options"]:
    """Each option's share of its query, or of a given total; equal shares if that is nothing."""
    total = np.bincount(query, propensity)[query] if total is None else total
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(total == 0, 1 / np.bincount(query)[query], propensity / total)


def with_lapses(
    shares: Float[np.ndarray, " options"], query: Int[np.ndarray, " options"]
) -> Float[np.ndarray, " options"]:
    """0.99 p + 0.01 / k, for an option with the share p among k."""
    return (1 - LAPSE) * shares + LAPSE / np.bincount(query)[query]


def scored_by(trials: Trials, opinions: Mapping[str, Opinion]) -> Scored:
    """Put models' opinions on the scale of the task."""
    options, name = trials.options, trials.judgements.name
    scores = expected = pd.DataFrame({model: view.score for model, view in opinions.items()})
    if trials.judgements.task != "rating":
        # Forms that models cannot tell apart, such as two spellings, share one propensity.
        twins = options.groupby(["query", "reading"])["form"].transform("size").to_numpy()
        query, is_open = options["query"].to_numpy(), trials.is_open
        expected = pd.DataFrame(
            {
                model: shares_of(view.propensity / twins, query, view.total if is_open else None)
                for model, view in opinions.items()
            }
        )
    refused = scores.isna().any(axis=1).to_numpy()[trials.rows["option"]]
    if refused.any():
        log.warning("%s: set aside %d rows whose wugs cannot be scored.", name, refused.sum())
    rows = trials.rows[~refused]
    answered = rows if trials.judgements.task == "rating" else rows[rows["value"] > 0]
    if answered.empty:
        raise InputError(f"{name} has no answers that can be scored.")
    if not scores.loc[answered["option"]].to_numpy().any():
        wug, form = options.loc[answered["option"].iloc[0], ["wug", "form"]]
        raise InputError(
            f"Every answer in {name}, such as {wug} → {form}, scores 0. Are they written as the "
            "lexicon or the scores are, and is it the right lexicon?"
        )
    return Scored(trials._replace(rows=rows), scores, expected)


def items_of(scored: Scored, rows: pd.DataFrame) -> Items:
    """The items that some of the trials are about, with people's mean ratings or shares."""
    judgements, options = scored.trials.judgements, scored.trials.options
    if scored.rated:
        options = options[options.index.isin(rows["option"])]
    else:
        rows = rows[rows.groupby("query")["value"].transform("sum") > 0]
        options = options[options["query"].isin(rows["query"])]
    if judgements.by_class:
        options = options.assign(form=options["class"])
    item = options.groupby(["query", "form"]).ngroup()
    table = options.groupby(item).first()
    rows = rows.assign(item=item[rows["option"]].to_numpy())
    table["answers"] = np.bincount(
        rows["item"], None if scored.rated else rows["value"], len(table)
    )
    if scored.rated:
        table["human"] = np.bincount(rows["item"], rows["value"]) / table["answers"]
    else:
        table["human"] = table["answers"] / table.groupby("query")["answers"].transform("sum")
    by_query = table.groupby("query")["rank"]
    complementary = not scored.rated and by_query.size().max() == 2
    table["counted"] = (table["rank"] == by_query.transform("min")) | (not complementary)
    columns = ["query", "wug", "form", "class", "answers", "counted", "human"]
    return Items(table[columns], scored.expected.loc[options.index].groupby(item).sum(), rows)


def item_classes(items: pd.DataFrame) -> list[str]:
    """The classes of some items: regular first, then by name."""
    return sorted(set(items["class"]), key=lambda label: (label != "regular", label))
