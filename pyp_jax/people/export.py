"""The user's own rows, with predictors that are safe to regress on."""

import re

import numpy as np
import pandas as pd
from scipy.special import logit

from pyp_jax.people.items import Scored, with_lapses
from pyp_jax.people.trials import Trials


def _lists_only_answers(trials: Trials) -> bool:
    """Whether each row is one answer, so that a score of the row's form would betray it."""
    rows = trials.rows
    by_people = rows[rows["participant"] != ""]
    return bool(((by_people if len(by_people) else rows)["value"] == 1).all())


def _log_odds(scored: Scored) -> pd.DataFrame:
    """Of each option against the other options of its query; undefined for a lone option."""
    query = scored.trials.options["query"].to_numpy()
    shares = scored.expected.apply(lambda column: with_lapses(column.to_numpy(), query))
    return logit(shares).replace(np.inf, np.nan)


def _predictors(scored: Scored) -> dict[str, pd.Series]:
    """New columns, indexed by the rows that have a value."""
    rows, options = scored.trials.rows, scored.trials.options
    names = {name: re.sub(r"\W+", "_", name).strip("_") for name in scored.scores}

    def at(values: pd.Series, option: pd.Series) -> pd.Series:
        return values.reindex(option).set_axis(rows.index)

    def ranked(rank: int) -> pd.Series:
        found = options[options["rank"] == rank]
        return rows["query"].map(pd.Series(found.index, found["query"]))

    scores = {column: at(scored.scores[name], rows["option"]) for name, column in names.items()}
    if scored.rated:
        return scores
    odds, target = _log_odds(scored), ranked(0)

    def odds_of(option: pd.Series, suffix: str = "") -> dict[str, pd.Series]:
        return {f"{c}_log_odds{suffix}": at(odds[name], option) for name, c in names.items()}

    is_target = (rows["option"] == target).astype("Int64")
    if not _lists_only_answers(scored.trials):
        return scores | odds_of(rows["option"]) | {"is_target": is_target}
    # Where nobody gave a wug's form of the usual class, its form of that class is unknown.
    first = options[options["rank"] == 0]
    if scored.trials.judgements.task == "production":
        usual = first["class"].mode().iloc[0]
        target = target.where(at(options["class"], target) == usual)
        is_target = is_target.where(target.notna(), 0)
    columns = {"target": at(options["form"], target)}
    columns |= {"chose_target": is_target.where(rows["value"] > 0), **odds_of(target)}
    if (most := options["rank"].max() + 1) > 2:
        for rank in range(most):
            columns[f"option_{rank + 1}"] = at(options["form"], ranked(rank))
            columns |= odds_of(ranked(rank), f"_{rank + 1}")
    return columns


def exported(scored: Scored) -> pd.DataFrame:
    """Every row as typed, with each model's predictors; see docs/evaluation.md for the columns."""
    judgements, options = scored.trials.judgements, scored.trials.options
    table = pd.DataFrame(judgements.rows, columns=judgements.header)
    if judgements.trials and "chosen" in judgements.columns:  # Back to a row for each trial.
        table = table.iloc[np.not_equal(judgements.values, 0), : judgements.typed_width]
        answers = scored.trials.rows.query("value > 0")
        scored = scored._replace(trials=scored.trials._replace(rows=answers))
    measured = "rating" if scored.rated else "count"
    if measured in judgements.columns:  # As numbers, since R reads no decimal commas by default.
        numbers = [int(value) if value.is_integer() else value for value in judgements.values]
        table.isetitem(judgements.columns[measured], numbers)
    added = {}
    for name, values in _predictors(scored).items():
        while name in table.columns or name in added:
            name += "_score"
        added[name] = values
    if "class" not in judgements.columns and (scored.rated or "is_target" in added):
        added["class"] = scored.trials.rows["option"].map(options["class"])
    return pd.concat([table, pd.DataFrame(added)], axis=1).sort_index()
