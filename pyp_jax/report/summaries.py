"""Tidy results folded into tables for people to read."""

import math

import pandas as pd

from pyp_jax.people.fit import ALL, Evaluation

_NAMES = {"pearson": "r", "log_likelihood": "log-likelihood"}


def with_interval(value: float, low: float, high: float, digits: int = 2) -> str:
    """A figure as it would stand in a paper.

    >>> with_interval(0.744, 0.56, 0.861)
    '0.74 [0.56, 0.86]'
    """
    if not math.isfinite(value):
        return "undefined"
    bounds = f" [{low:z.{digits}f}, {high:z.{digits}f}]" if math.isfinite(low + high) else ""
    return f"{value:z.{digits}f}{bounds}"


def wide(summary: pd.DataFrame, differences: bool = False) -> pd.DataFrame:
    """A row for each group and model, or pair of models, and a column for each main figure."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in summary[(summary["versus"] != "") == differences].to_dict("records"):
        metric, label = row["metric"], row["class"]
        if metric == "spearman" or (metric == "log_likelihood" and label != ALL):
            continue
        column = _NAMES.get(metric, metric) + ("" if label == ALL else f", {label}")
        digits = {"log_likelihood": 1, "accuracy": 3}.get(metric, 2)
        name = row["model"] + (f" − {row['versus']}" if differences else "")
        cells = rows.setdefault((row["group"], name), {"group": row["group"], "model": name})
        cells[column] = with_interval(row["value"], row["low"], row["high"], digits)
    table = pd.DataFrame(rows.values()).fillna("")
    table = table[sorted(table.columns, key=lambda column: column == _NAMES["log_likelihood"])]
    table = table.drop(columns="group") if len(table) and summary["group"].nunique() == 1 else table
    return table.rename(columns={"model": "difference"}) if differences else table


def underived_note(evaluation: Evaluation) -> str:
    """How many answers no model derives, with the commonest."""
    missed = evaluation.underived
    total = evaluation.items.loc[evaluation.items["group"] == ALL, "answers"].sum()
    examples = ", ".join(
        f"{wug} → {form}" for wug, form in missed[["wug", "form"]].head(3).to_numpy()
    )
    return f"No model derives {missed['answers'].sum():,.0f} of the {total:,.0f} answers" + (
        f" ({len(missed):,} forms, such as {examples})." if len(missed) else "."
    )
