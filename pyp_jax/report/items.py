"""The figure of a study's items."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pyp_jax.report.style import COLOURS, WIDTH, styled

_MARKERS = "os^D"
_MEASURES = {"neighbours": "Neighbours", "wordlikeness": "Word-likeness"}


@styled
def plot_design(items: pd.DataFrame) -> Figure:
    """The result of `design`: its scores by condition, and how well the conditions are matched.

    With one model, each wug's rival form is set against its usual one. With more, the first two
    models are set against each other, for each of the two forms.
    """
    names = list(items.columns)
    a, *others = names[names.index("condition") + 1 : names.index("neighbours")]
    usual, rival = (items.groupby("wug", sort=False).nth(side).set_index("wug") for side in (0, 1))
    if others:
        b = others[0]
        panels = [
            (title, forms[a], forms[b], f"Score in {a}", f"Score in {b}")
            for title, forms in (("Usual forms", usual), ("Rival forms", rival))
        ]
    else:
        panels = [(f"Scores in {a}", usual[a], rival[a], "Usual form", "Rival form")]

    figure = Figure(figsize=(WIDTH, 2.9))
    widths = [4 / len(panels)] * len(panels) + [1, 1]
    grid = figure.subplots(1, len(widths), width_ratios=widths)
    conditions, handles = list(dict.fromkeys(usual["condition"])), []
    for number, condition in enumerate(conditions):
        chosen = usual["condition"] == condition
        look: dict[str, Any] = {
            "color": COLOURS[number],
            "marker": _MARKERS[number % 4],
            "linestyle": "none",
        }
        handles.append(Line2D([], [], markersize=4, label=condition, **look))
        for axes, (_, across, up, *_) in zip(grid, panels, strict=False):
            axes.plot(across[chosen], up[chosen], markersize=4, alpha=0.75, **look)
        places = number + np.linspace(-0.22, 0.22, chosen.sum())
        for axes, measure in zip(grid[-2:], _MEASURES, strict=True):
            values = usual.loc[chosen, measure]
            axes.plot(places, values, markersize=2.5, alpha=0.6, **look)
            axes.hlines(values.mean(), number - 0.35, number + 0.35, color="black", linewidth=1.2)
    for axes, (title, _, _, across_label, up_label) in zip(grid, panels, strict=False):
        axes.set(title=title, xlabel=across_label, ylabel=up_label)
    for axes, label in zip(grid[-2:], _MEASURES.values(), strict=True):
        axes.set(xlabel="Condition", ylabel=label, xticks=[])
    grid[-2].set_title("Matching")
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure
