"""Tidy results folded into tables for people to read."""

import math

import pandas as pd

from pyp_jax.people.benchmark import MEAN, Benchmark
from pyp_jax.people.fit import HEADLINE, Evaluation
from pyp_jax.people.statistics import ALL

_NAMES = {
    HEADLINE: "within-class r",
    "pearson": "pooled r",
    "log_likelihood": "log-likelihood",
    "scored_zero": "answers scored 0",
}
_DIGITS = {"log_likelihood": 1, "accuracy": 3, "scored_zero": 0}
_MOST_CLASSES = 4


def with_interval(value: float, low: float, high: float, digits: int = 2) -> str:
    """A figure as it would stand in a paper.

    >>> with_interval(0.744, 0.56, 0.861)
    '0.74 [0.56, 0.86]'
    """
    if not math.isfinite(value):
        return "undefined"
    bounds = f" [{low:z.{digits}f}, {high:z.{digits}f}]" if math.isfinite(low + high) else ""
    return f"{value:z.{digits}f}{bounds}"


def _shown(summary: pd.DataFrame) -> pd.DataFrame:
    """The main figures. Pooled r is left out where there is one class, as it adds nothing."""
    rows = summary[summary["metric"] != "spearman"]
    of_all = rows["class"] == ALL
    classes = rows.loc[~of_all, "class"].nunique()
    if not classes:
        return rows[rows["metric"] != "pearson"]
    return rows[of_all] if classes > _MOST_CLASSES else rows


def wide(summary: pd.DataFrame, differences: bool = False) -> pd.DataFrame:
    """A row for each group and model, or pair of models, and a column for each main figure."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    shown, columns = _shown(summary), {"group": None, "model": None}
    for row in shown[(shown["versus"] != "") == differences].to_dict("records"):
        metric = row["metric"]
        column = _NAMES.get(metric, metric) if row["class"] == ALL else f"r, {row['class']}"
        name = row["model"] + (f" − {row['versus']}" if differences else "")
        cells = rows.setdefault((row["group"], name), {"group": row["group"], "model": name})
        cells[column] = with_interval(row["value"], row["low"], row["high"], _DIGITS.get(metric, 2))
        columns[column] = None
    table = pd.DataFrame(rows.values(), columns=list(columns)).fillna("")
    table = table.drop(columns="group") if summary["group"].nunique() == 1 else table
    return table.rename(columns={"model": "difference"}) if differences else table


def by_study(result: Benchmark, differences: bool = False) -> pd.DataFrame:
    """Within-class r with a row for each study, or the paired differences between the means."""
    rows = result.headline[(result.headline["versus"] != "") == differences]
    texts = list(map(with_interval, rows["value"], rows["low"], rows["high"]))
    if differences:
        pairs = {"difference": rows["model"] + " − " + rows["versus"], MEAN: texts}
        return pd.DataFrame(pairs)[rows["study"] == MEAN]
    table = rows.assign(text=texts).pivot(index="study", columns="model", values="text")
    table = table.reindex_like(result.table).fillna("")
    return table.rename_axis(index="study", columns=None).reset_index()


def underived_note(evaluation: Evaluation) -> str:
    """How many answers no model derives, with the commonest."""
    missed = evaluation.underived
    total = evaluation.items.loc[evaluation.items["group"] == ALL, "answers"].sum()
    examples = ", ".join(
        f"{wug} → {form}" for wug, form in missed[["wug", "form"]].head(3).to_numpy()
    )
    if missed.empty:
        return f"Each of the {total:,.0f} answers is derived by some model."
    return (
        f"No model derives {missed['answers'].sum():,.0f} of the {total:,.0f} answers "
        f"({len(missed):,} forms, such as {examples})."
    )
