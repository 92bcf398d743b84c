"""Tidy results folded into tables for people to read."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from pyp_jax.people.benchmark import MEAN, Benchmark
from pyp_jax.people.fit import HEADLINE, Evaluation
from pyp_jax.people.statistics import ALL, CHANCE

if TYPE_CHECKING:
    from pyp_jax.people.comparison import Comparison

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


def _intervals(rows: pd.DataFrame, value: str, low: str, high: str) -> list[str]:
    """With enough decimals for two digits of the narrowest interval."""
    narrowest = (rows[high] - rows[low]).min()
    digits = max(2, 1 - math.floor(math.log10(narrowest))) if narrowest > 0 else 2
    figures = rows[[value, low, high]].to_numpy()
    return [with_interval(v, a, b, digits) if math.isfinite(v) else "" for v, a, b in figures]


def _errors(rows: pd.DataFrame, name: str) -> list[str]:
    figures = rows[[name, f"{name}_se"]].to_numpy()
    return [f"{value:z.1f} ± {error:.1f}" if error > 0 else "" for value, error in figures]


def _by_model(result: "Comparison") -> pd.DataFrame:
    rows = result.summary
    table = {
        "model": rows["model"],
        "slope": _intervals(rows, "slope", "low", "high"),
        "elpd": [f"{value:.1f}" for value in rows["elpd"]],
        "over chance": _errors(rows, "gain"),
    }
    if (~rows["model"].isin([CHANCE, ALL])).sum() == 1:
        return pd.DataFrame(table)[rows["model"] != ALL]
    table |= {"behind the best": _errors(rows, "behind"), "adds": _errors(rows, "adds")}
    table["slope in all"] = _intervals(rows, "slope_in_all", "low_in_all", "high_in_all")
    return pd.DataFrame(table)


def _by_group(result: "Comparison") -> pd.DataFrame:
    rows = result.groups
    labels = [" − ".join(filter(None, pair)) for pair in rows[["group", "versus"]].to_numpy()]
    estimates = _intervals(rows, "value", "low", "high")
    return rows[["model", "term"]].assign(group=labels, estimate=estimates)


def slope_unit(result: "Comparison") -> str:
    """What a slope is measured in."""
    if result.task == "rating":
        return "rating per unit of score"
    return "people's log odds per unit of the model's"


def comparison_key(result: "Comparison") -> str:
    """How to read the table of a comparison."""
    return (
        f"A slope is {slope_unit(result)}, within classes, with its 95% interval. elpd is the log "
        "predictive density of unseen wugs' answers; its differences have standard errors."
    )


def paper_tables(result: "Evaluation | Benchmark | Comparison") -> list[pd.DataFrame]:
    """The tables that the command prints, main one first, with each interval beside its figure."""
    if isinstance(result, Evaluation):
        tables = [wide(result.summary), wide(result.summary, differences=True), result.settings]
    elif isinstance(result, Benchmark):
        tables = [by_study(result), by_study(result, differences=True)]
    else:
        tables = [_by_model(result), _by_group(result)]
    return [table for table in tables if len(table)]
