"""Figures of predictions, classes, islands and fit to people. Each returns a Matplotlib figure."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from pyp_jax.learners.model import Model
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.learners.rules.model import MinimalGeneralizationModel
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.people.fit import ALL, CEILING, Evaluation, item_classes
from pyp_jax.report.style import COLOURS, WIDTH, styled

_ROW = 0.19  # Inches for each line of a dot plot.
_MARKERS = "osD^v<>P"


def panels(count: int, columns: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    """A figure with so many panels of a given height, in rows."""
    columns = max(1, min(count, columns))
    rows = max(1, -(-count // columns))
    figure = Figure(figsize=(WIDTH if columns > 1 else WIDTH / 2, rows * height + 0.45))
    grid = figure.subplots(rows, columns, squeeze=False, **shared).ravel().tolist()  # type: ignore[call-overload]
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def _dots(
    axes: Axes, table: pd.DataFrame, labels: Sequence[str], value: str, label: str = ""
) -> None:
    """A dot and an interval on each line, from the top down."""
    lines = np.arange(len(table))
    axes.hlines(lines, table["low"], table["high"], color=COLOURS[0], linewidth=1.2)
    axes.plot(table[value], lines, "o", color=COLOURS[0], markersize=4, label=label, clip_on=False)
    axes.set_yticks(lines, [shorten(text, 60, placeholder="…") for text in labels])
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.grid(axis="x", color="0.92")


@styled
def plot_predictions(predictions: pd.DataFrame, wugs: int = 12, forms: int = 5) -> Figure:
    """The best forms of the first wugs in the result of `predict`, with their intervals."""
    scored = predictions.dropna(subset="score")
    keys = [name for name in ("wug", "cell") if name in scored]
    groups = list(scored.groupby(keys, sort=False))[:wugs]
    lines = max([1, *(min(len(own), forms) for _, own in groups)])
    figure, grid = panels(len(groups), 3, 0.4 + _ROW * lines, sharex=True)
    for axes, (key, own) in zip(grid, groups, strict=True):
        _dots(axes, own.head(forms), own["form"].head(forms).tolist(), "score")
        axes.set(
            title=" ".join(key), xlim=(0, max(1, scored["score"].max())), ylim=(lines - 0.5, -0.5)
        )
        axes.tick_params(labelbottom=True)
    figure.supxlabel("score, with its 95% interval", fontsize=8)
    return figure


def class_table(model: Model) -> pd.DataFrame:
    """Each class's share of the types and tokens, its commonest words, and P(c) if there is one."""
    lexicon = model.lexicon
    pitman_yor = isinstance(model, PitmanYorModel)
    labels = model.arrays["labels"].tolist() if pitman_yor else classes_of(lexicon)
    rows: dict[str, list[int]] = {name: [] for name, _ in Counter(sorted(labels)).most_common()}
    for row in lexicon.commonest_first().tolist():
        rows[labels[row]].append(row)
    table = pd.DataFrame(
        {
            "class": name,
            "pairs": len(own),
            "type_share": len(own) / len(lexicon),
            "token_share": sum(lexicon.counts[row] for row in own) / (lexicon.tokens or 1),
            "examples": ", ".join(" → ".join(lexicon.labels[row]) for row in own[:3]),
        }
        for name, own in rows.items()
    )
    if isinstance(model, PitmanYorModel):
        table = model.class_prior().merge(table[["class", "pairs", "examples"]])
    return table


@styled
def plot_classes(model: Model, classes: int = 12) -> Figure:
    """The largest classes' shares of types and tokens, and P(c) for a Pitman-Yor model."""
    table = class_table(model).head(classes)
    figure = Figure(figsize=(WIDTH, 0.9 + _ROW * len(table)))
    axes, lines = figure.subplots(), np.arange(len(table))
    if "score" in table:
        _dots(axes, table, table["class"].tolist(), "score", "P(class)")
    else:
        axes.set_yticks(lines, table["class"])
        axes.set_ylim(len(table) - 0.5, -0.5)
    axes.plot(table["type_share"], lines, "|", color="black", markersize=9, label="share of types")
    axes.plot(table["token_share"], lines, "x", color=COLOURS[1], label="share of tokens")
    axes.set(xscale="log", xlabel="share (log scale)")
    axes.xaxis.set(
        major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=StrMethodFormatter("")
    )
    axes.grid(axis="y", color="0.92")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def best_islands(model: MinimalGeneralizationModel, count: int) -> pd.DataFrame:
    """The best islands, with at most three of one change so that small classes are seen too."""
    return model.islands().groupby("change").head(3).head(count)


@styled
def plot_islands(model: MinimalGeneralizationModel, islands: int = 20) -> Figure:
    """The best islands of reliability, each beside its change's confidence at large."""
    table = best_islands(model, islands)
    figure = Figure(figsize=(WIDTH, 0.9 + _ROW * max(len(table), 1)))
    axes = figure.subplots()
    labels = [
        f"{rule}  ({hits}/{scope})"
        for rule, hits, scope in table[["rule", "hits", "scope"]].to_numpy()
    ]
    if labels:
        _dots(
            axes,
            table.assign(low=table["general"], high=table["confidence"]),
            labels,
            "confidence",
            "in the island",
        )
    axes.plot(table["general"], range(len(table)), "|", color="black", label="the change at large")
    axes.set(xlabel="confidence", xlim=(0, 1))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled
def plot_fit(evaluation: Evaluation, group: str = ALL) -> Figure:
    """People against each model, with a point for each wug and form, marked by class."""
    items = evaluation.items[evaluation.items["group"] == group]
    pooled = evaluation.summary.query("group == @group and metric == 'pearson' and versus == ''")
    correlations = pooled[pooled["class"] == ALL].set_index("model")["value"]
    figure, grid = panels(
        len(evaluation.models), 2 if len(evaluation.models) == 4 else 3, 2.3, sharey=True
    )
    labels = item_classes(items)
    for axes, name in zip(grid, evaluation.models, strict=True):
        for index, label in enumerate(labels):
            own, marker = items[items["class"] == label], _MARKERS[index % len(_MARKERS)]
            axes.plot(
                own[name],
                own["human"],
                marker,
                markersize=3,
                alpha=0.7,
                markeredgewidth=0,
                label=label,
            )
        axes.set(title=f"{name}: r = {correlations[name]:.2f}", xlabel="model")
    figure.supylabel("rating" if evaluation.task == "rating" else "share of answers", fontsize=8)
    if 1 < len(labels) <= len(_MARKERS):
        figure.legend(
            *grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=len(labels)
        )
    return figure


@styled
def plot_comparison(evaluation: Evaluation, group: str = ALL, metric: str = "pearson") -> Figure:
    """Each model's fit with its interval, pooled and within each class, and the noise ceiling."""
    rows = evaluation.summary.query("group == @group and metric == @metric and versus == ''")
    classes = list(rows.groupby("class", sort=False))[:12]
    figure, grid = panels(len(classes), 3, 0.5 + _ROW * len(evaluation.models), sharex=True)
    for axes, (label, own) in zip(grid, classes, strict=True):
        models = own[own["model"] != CEILING]
        _dots(axes, models, models["model"].tolist(), "value")
        for ceiling in own.loc[own["model"] == CEILING, "value"]:
            axes.axvline(ceiling, color=COLOURS[1], linestyle="--", linewidth=1)
        axes.set(title=f"{label} ({own['n'].iloc[0]} items)")
        axes.tick_params(labelbottom=True)
    name = {"pearson": "Pearson's r", "spearman": "Spearman's ρ"}.get(metric, "log-likelihood")
    dashed = "; dashed: the noise ceiling" * (CEILING in set(rows["model"]))
    figure.supxlabel(f"{name}, with its 95% interval{dashed}", fontsize=8)
    return figure
