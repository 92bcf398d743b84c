"""Figures and a page for a sweep."""

import json
import os
from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.special import stdtrit

from pyp_jax.report.figures import panels
from pyp_jax.report.page import Block, write_page
from pyp_jax.report.style import styled
from pyp_jax.runtime.errors import unknown
from pyp_jax.sweeps.results import grid_of, load_sweep, scalars_of, tidy

_LINES, _PANELS, _ROWS = 8, 12, 2000
_PANEL_AND_LINE = {
    "score": ("wug", "form"),
    "class_prior": ("class", None),
    "class_probability": ("nonce", "class"),
    "fit": ("item_class", "group"),
}


def over_seeds(table: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """The `mean` for each value of the keys, with its 95% t interval as `low` and `high`."""
    summary = table.groupby(keys, sort=False)[value].agg(["mean", "sem", "count"]).reset_index()
    margin = summary["sem"] * stdtrit(summary["count"] - 1, 0.975)
    return summary.assign(low=summary["mean"] - margin, high=summary["mean"] + margin)


def draw_line(axes: Axes, summary: pd.DataFrame, x: str, levels: list, **style: object) -> None:
    """One line of `over_seeds` across evenly spaced levels, with its interval."""
    places = np.array([levels.index(level) for level in summary[x]])
    (line,) = axes.plot(places, summary["mean"], marker="o", markersize=3, linewidth=1.2, **style)  # type: ignore[arg-type]
    axes.fill_between(
        places, summary["low"], summary["high"], color=line.get_color(), alpha=0.15, linewidth=0
    )
    shown = list(enumerate(levels))[:: -(-len(levels) // 6)]
    axes.set_xticks([place for place, _ in shown], [_short(level) for _, level in shown])
    axes.xaxis.set_minor_locator(NullLocator())


def _short(level: object) -> str:
    for size, suffix in ((10**6, "M"), (10**3, "k")):
        if isinstance(level, int | float) and level >= size:
            return f"{level / size:g}{suffix}"
    return f"{level:g}" if isinstance(level, float) else str(level)


@styled
def plot_sweep(results: xr.Dataset, variable: str = "score", x: str | None = None) -> Figure:
    """A variable along one key of the grid: the mean over seeds, with its 95% interval.

    Args:
        results: From `sweep` or `load_sweep`.
        variable: `score`, `discount`, `class_prior`, `fit` (Pearson's r), `seconds`, ...
        x: By default the longest key other than `seed`. Other keys get panels or lines.
    """
    if variable not in results:
        raise unknown("variable", variable, map(str, results.data_vars))
    keys = sorted(grid_of(results), key=lambda key: (key == "seed", -results.sizes[key]))
    table = (
        tidy(results, [variable])
        .assign(run="")
        .query("metric == 'pearson'" if variable == "fit" else "run == ''")
    )
    x = x or (keys[0] if keys else "run")
    levels = table[x].unique().tolist()
    others = [key for key in keys if key not in (x, "seed")]
    panel, line = _PANEL_AND_LINE.get(variable, (None, None))
    settings = [
        ", ".join(f"{k} = {_short(row[k])}" for k in others) for row in table.to_dict("records")
    ]
    named = [table[name] for name in (panel, "context") if name in table]
    table["panel"] = [
        ", ".join(filter(None, parts))
        for parts in zip(*named, settings if line else [""] * len(table), strict=True)
    ]
    table["line"] = table[line] if line else settings
    groups = list(table.dropna(subset=variable).groupby("panel", sort=False))[:_PANELS]
    figure, grid = panels(len(groups), 3, 1.9)
    for axes, (title, rows) in zip(grid, groups, strict=True):
        lines = rows.groupby("line", sort=False)[variable].mean()
        for label in (
            lines.nlargest(4) if variable in ("score", "class_probability") else lines
        ).index[:_LINES]:
            draw_line(
                axes, over_seeds(rows[rows["line"] == label], [x], variable), x, levels, label=label
            )
        if variable in ("score", "class_probability"):
            top = max(1, table[variable].max())
            axes.set_ylim(-0.03 * top, 1.03 * top)
        axes.set_title(title, fontsize=7 if len(title) > 24 else 9)
        if any(lines.index) and (line or axes is grid[0]):
            axes.legend(fontsize=6.5)
    figure.supxlabel(x, fontsize=8)
    figure.supylabel("Pearson's r" if variable == "fit" else variable.replace("_", " "), fontsize=8)
    return figure


def _drawn(results: xr.Dataset, variable: str, remark: str) -> Iterator[Block]:
    if variable in results:
        yield Block(variable.replace("_", " "), remark, plot_sweep(results, variable))


def write_sweep_report(
    path: str | os.PathLike[str],
    results: xr.Dataset | str | os.PathLike[str],
    figure_folder: str | os.PathLike[str] | None = None,
) -> None:
    """Write one HTML page for a sweep's Dataset or folder. See `write_report`."""
    dataset = results if isinstance(results, xr.Dataset) else load_sweep(results)
    runs = tidy(dataset, scalars_of(dataset))
    runs = runs.astype({"pairs": "Int64"} if "pairs" in runs else {})
    failed = int((runs["error"] != "").sum())
    remark = (
        f"{len(runs):,} runs, of which {failed:,} failed."
        + f" The first {_ROWS:,} are listed." * (len(runs) > _ROWS)
    )
    used = [
        {"what": key, "settings": str(value)}
        for name in ("spec", "versions")
        for key, value in json.loads(dataset.attrs[name]).items()
    ]
    used += [
        {"what": "data", "settings": ", ".join(str(v) for v in read.values() if v)}
        for read in json.loads(dataset.attrs["inputs"])
    ]
    used += [
        {"what": name, "settings": dataset.attrs[name]}
        for name in ("device", "precision", "jax_settings")
        if name in dataset.attrs
    ]
    mean = f"Means over seeds with 95% intervals, in at most {_PANELS} panels."
    sections = {
        "Predictions": _drawn(dataset, "score", f"{mean} Each wug's four best forms are drawn."),
        "Model against people": _drawn(dataset, "fit", f"{mean} Panels are classes of items."),
        "Posterior": (
            b for name in ("discount", "class_prior") for b in _drawn(dataset, name, mean)
        ),
        "Runs": iter(
            [Block(remark=remark, table=runs.head(_ROWS).drop(columns=[] if failed else "error"))]
        ),
        "Inputs and versions": iter([Block(table=pd.DataFrame(used))]),
    }
    write_page(
        path, "Sweep over " + (", ".join(grid_of(dataset)) or "one run"), sections, figure_folder
    )
