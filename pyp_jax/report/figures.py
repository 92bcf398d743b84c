"""Figures of predictions, classes and islands. Each returns a Matplotlib figure."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from pyp_jax.learners.cues.model import GrammarModel
from pyp_jax.learners.mgl import MinimalGeneralizationModel
from pyp_jax.learners.model import Model
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.morphology.analysis import classes_of
from pyp_jax.report.style import COLOURS, WIDTH, styled

ROW = 0.19
"""Inches for each line of a dot plot."""


def panels(count: int, columns: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    """A figure with so many panels of a given height, in rows."""
    columns = max(1, min(count, columns))
    rows = max(1, -(-count // columns))
    figure = Figure(figsize=(WIDTH if columns > 1 else WIDTH / 2, rows * height + 0.45))
    grid = figure.subplots(rows, columns, squeeze=False, **shared).ravel().tolist()  # type: ignore[call-overload]
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def label_panels(grid: Sequence[Axes], across: str, up: str) -> None:
    """Label the horizontal axis of each panel, and the vertical axis of those on the left."""
    for axes in grid:
        place = axes.get_subplotspec()
        axes.set(xlabel=across, ylabel=up if place and place.is_first_col() else "")


def dots(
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
    if "spelling" in scored:
        scored = scored.assign(
            form=scored["spelling"].where(scored["spelling"] != "", scored["form"])
        )
    keys = [name for name in ("wug", "cell", "model") if name in scored]
    groups = list(scored.groupby(keys, sort=False))[:wugs]
    lines = max([1, *(min(len(forms_of), forms) for _, forms_of in groups)])
    figure, grid = panels(len(groups), 3, 0.4 + ROW * lines, sharex=True)
    for axes, (key, forms_of) in zip(grid, groups, strict=True):
        dots(axes, forms_of.head(forms), forms_of["form"].head(forms).tolist(), "score")
        axes.set(
            title=" ".join(key), xlim=(0, max(1, scored["score"].max())), ylim=(lines - 0.5, -0.5)
        )
        axes.tick_params(labelbottom=True)
    label_panels(grid, "score, with its 95% interval", "form")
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
            "pairs": len(members),
            "type_share": len(members) / len(lexicon),
            "token_share": sum(lexicon.counts[row] for row in members) / (lexicon.tokens or 1),
            "examples": ", ".join(" → ".join(lexicon.labels[row]) for row in members[:3]),
        }
        for name, members in rows.items()
    )
    if isinstance(model, PitmanYorModel):
        table = model.class_prior().merge(table[["class", "pairs", "examples"]])
    return table


@styled
def plot_classes(model: Model, classes: int = 12) -> Figure:
    """The largest classes' shares of types and tokens, and P(c) for a Pitman-Yor model."""
    table = class_table(model).head(classes)
    figure = Figure(figsize=(WIDTH, 0.9 + ROW * len(table)))
    axes, lines = figure.subplots(), np.arange(len(table))
    if "score" in table:
        dots(axes, table, table["class"].tolist(), "score", "P(class)")
    else:
        axes.set_yticks(lines, table["class"])
        axes.set_ylim(len(table) - 0.5, -0.5)
    axes.plot(table["type_share"], lines, "|", color="black", markersize=9, label="share of types")
    axes.plot(table["token_share"], lines, "x", color=COLOURS[1], label="share of tokens")
    axes.set(xscale="log", xlabel="share (log scale)", ylabel="class")
    # At least one power of ten is shown, or the axis would have no numbers.
    least = min(axes.get_xlim()[0], 0.09)
    axes.set_xlim(least, 1.05)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if least > 0.005 else (1,)))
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
    figure = Figure(figsize=(WIDTH, 0.9 + ROW * max(len(table), 1)))
    axes = figure.subplots()
    labels = [
        f"{rule}  ({hits}/{scope})"
        for rule, hits, scope in table[["rule", "hits", "scope"]].to_numpy()
    ]
    if labels:
        dots(
            axes,
            table.assign(low=table["general"], high=table["confidence"]),
            labels,
            "confidence",
            "in the island",
        )
    axes.plot(table["general"], range(len(table)), "|", color="black", label="the change at large")
    axes.set(xlabel="confidence", ylabel="rule (hits/scope)", xlim=(0, 1))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled
def plot_weights(model: GrammarModel, changes: int = 6, per_change: int = 8) -> Figure:
    """The weights of a `cues` model: any constraints, and the best cues of common changes."""
    shown = list(model.weights(per_change).groupby("change", sort=False))[:changes]
    lines = max((len(table) for _, table in shown), default=1)
    figure, grid = panels(max(len(shown), 1), 2, 0.75 + ROW * lines)
    for axes, (change, table) in zip(grid, shown, strict=False):
        dots(axes, table, table["cue"].tolist(), "weight")
        axes.axvline(0, color="0.4", linewidth=0.8)
        axes.set_title(shorten(change or "constraints", 40, placeholder="…"))
        axes.set_xlabel("added to the log odds" if change else "cost of a violation")
    return figure
