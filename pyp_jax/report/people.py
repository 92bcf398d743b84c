"""Figures of models against people. Each returns a Matplotlib figure."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyp_jax.people.benchmark import MEAN, Benchmark
from pyp_jax.people.fit import HEADLINE, Evaluation
from pyp_jax.people.items import item_classes
from pyp_jax.people.statistics import ALL, CEILING, CHANCE
from pyp_jax.report.figures import ROW, dots, label_panels, panels
from pyp_jax.report.style import COLOURS, styled
from pyp_jax.report.summaries import slope_unit, with_interval
from pyp_jax.runtime.errors import unknown

if TYPE_CHECKING:
    from pyp_jax.people.comparison import Comparison

_MARKERS = "osD^v<>P"
_MOST_PANELS = 12
_METRICS = {
    "pearson": "Pearson's r",
    "spearman": "Spearman's ρ",
    "log_likelihood": "log-likelihood",
}
_CEILING_KEY = "Lines are 95% intervals. Dashed, with its interval shaded: the noise ceiling."


def _estimates(evaluation: Evaluation, group: str) -> pd.DataFrame:
    rows = evaluation.summary
    if group not in set(rows["group"]):
        raise unknown("group", group, rows["group"].unique())
    return rows[(rows["group"] == group) & (rows["versus"] == "")]


@styled
def plot_fit(evaluation: Evaluation, group: str = ALL) -> Figure:
    """People against each model, with a point for each item, marked by class."""
    fits = _estimates(evaluation, group).query("metric == @HEADLINE").set_index("model")["value"]
    everything = evaluation.items[evaluation.items["group"] == group]
    items, names = everything[everything["counted"]], evaluation.models
    figure, grid = panels(len(names), 2 if len(names) == 4 else 3, 2.3, sharey=True)
    labels = item_classes(items)
    for axes, name in zip(grid, names, strict=True):
        for index, label in enumerate(labels):
            some, marker = items[items["class"] == label], _MARKERS[index % len(_MARKERS)]
            axes.plot(some[name], some["human"], marker, ms=3, alpha=0.7, mew=0, label=label)
        axes.set_title(f"{name}\nwithin-class r = {with_interval(fits[name], np.nan, np.nan)}")
    if evaluation.task == "rating":
        label_panels(grid, "model's score", "mean rating")
    else:
        of = labels[0] if len(labels) == 1 and len(items) < len(everything) else "answers"
        label_panels(grid, f"model's share of {of}", f"people's share of {of}")
    if 1 < len(labels) <= len(_MARKERS):
        handles = grid[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper right", ncols=min(len(labels), 2 * len(grid)))
    return figure


def _against_ceiling(axes: Axes, rows: pd.DataFrame) -> None:
    models = rows[rows["model"] != CEILING]
    dots(axes, models, models["model"].tolist(), "value")
    for ceiling in rows[rows["model"] == CEILING].dropna(subset="value").itertuples():
        axes.axvspan(ceiling.low, ceiling.high, color=COLOURS[1], alpha=0.15, linewidth=0)
        axes.axvline(ceiling.value, color=COLOURS[1], linestyle="--", linewidth=1)
    axes.tick_params(labelbottom=True)


def _key(figure: Figure, rows: pd.DataFrame) -> None:
    ceiling = CEILING in set(rows["model"])
    sentences = _CEILING_KEY.split(". ")
    apart = ". " if len(figure.axes) > 1 else ".\n"
    figure.supxlabel(apart.join(sentences) if ceiling else f"{sentences[0]}.", fontsize=7)


@styled
def plot_comparison(evaluation: Evaluation, group: str = ALL, metric: str = "pearson") -> Figure:
    """Each model's fit with its interval: within classes, pooled, and in each class."""
    if metric not in _METRICS:
        raise unknown("metric", metric, _METRICS)
    rows = _estimates(evaluation, group)
    classes = dict(list(rows[rows["metric"] == metric].groupby("class", sort=False)))
    parts = {"pooled" if label == ALL else label: some for label, some in classes.items()}
    if metric == "pearson" and len(parts) > 1:
        parts = {"within classes": rows[rows["metric"] == HEADLINE]} | parts
    shown = list(parts.items())[:_MOST_PANELS]
    height = 0.75 + ROW * len(evaluation.models)
    figure, grid = panels(len(shown), 2 if len(shown) == 4 else 3, height, sharex=True)
    for axes, (label, some) in zip(grid, shown, strict=True):
        _against_ceiling(axes, some)
        axes.set_title(f"{label} ({some['n'].iloc[0]} items)")
    label_panels(grid, _METRICS[metric], "model")
    _key(figure, pd.concat(parts))
    return figure


@styled
def plot_benchmark(result: Benchmark) -> Figure:
    """Each model's within-class r in each study, beside the noise ceiling, and its mean."""
    rows = result.headline[result.headline["versus"] == ""]
    names = [MEAN, *result.evaluations]
    height = 0.6 + 0.7 * ROW * (rows["study"] == MEAN).sum()
    figure, grid = panels(len(names), 4 if len(names) > 9 else 3, height, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        _against_ceiling(axes, rows[rows["study"] == name])
        title = f"mean of {len(names) - 1} studies" if name == MEAN else name
        axes.set_title(title, fontsize=7.5, fontweight="bold" if name == MEAN else "normal")
    grid[0].set_xlim(min(0, rows["low"].min()), 1)
    label_panels(grid, "within-class r", "model")
    _key(figure, rows)
    return figure


def _with_errors(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    reach = 2 * rows[f"{name}_se"]
    return rows.assign(value=rows[name], low=rows[name] - reach, high=rows[name] + reach)


@styled
def plot_slopes(result: "Comparison") -> Figure:
    """Each model's slope, its fit to unseen wugs, what it adds, and any groups' slopes."""
    rows = result.summary[result.summary["model"] != CHANCE]
    models, slope = rows[rows["model"] != ALL], slope_unit(result).replace(" per", "\nper")
    gains = _with_errors(rows if len(models) > 1 else models, "gain")
    parts = [
        ("Slope", slope, models.assign(value=models["slope"])),
        ("Fit to unseen wugs", "elpd over chance", gains),
    ]
    if len(models) > 1:
        parts.append(("Added to the others", "elpd lost without it", _with_errors(models, "adds")))
    groups = result.groups.query("model != @CHANCE and versus == ''")
    if len(groups):
        labels = groups["model"] + ", " + groups["group"]
        parts.append(("Slope in each group", slope, groups.assign(model=labels)))
    height = 0.9 + ROW * max(len(table) for *_, table in parts)
    figure, grid = panels(len(parts), 2 if len(parts) == 4 else 3, height)
    for axes, (title, unit, table) in zip(grid, parts, strict=True):
        dots(axes, table, table["model"].tolist(), "value")
        axes.axvline(0, color="0.4", linewidth=0.8)
        axes.set(title=title, xlabel=unit, ylabel="model")
    figure.supxlabel(
        "Lines are 95% intervals of slopes, and two standard errors of elpd.", fontsize=7
    )
    return figure


@styled
def plot_power(table: pd.DataFrame) -> Figure:
    """The result of `power`, with its interval shaded and the customary .8 dashed."""
    figure, (axes,) = panels(1, 1, 2.0)
    rows = table.sort_values("participants")
    axes.fill_between(rows["participants"], rows["low"], rows["high"], alpha=0.2, linewidth=0)
    axes.plot(rows["participants"], rows["power"], "o-", markersize=4, clip_on=False)
    axes.axhline(0.8, color="0.4", linestyle="--", linewidth=0.8)
    axes.set(xlabel="participants", ylabel="power", ylim=(0, 1), xlim=(0, None))
    return figure
