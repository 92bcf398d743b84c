"""Figures 2 and 3 of the paper, and the traces of its sampler."""

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import pyp_jax as pj
from experiments.paper_measures import GROUPS, TYPES, by_type, margin, people
from experiments.paper_runs import SIZES

COLOURS, WIDTH = [f"C{number}" for number in range(8)], 7
_NAMES = {"I": "an irregular (I)", "IR": "both (IR)", "R": "a regular (R)"}
_TICKS = ["100", "1k", "10k", "100k", "1M"]


def _line(axes: Axes, values: xr.DataArray, colour: str, **style: object) -> None:
    mean, half, places = values.mean("seed"), margin(values), range(len(SIZES))
    axes.plot(places, mean, color=colour, linewidth=1.2, markersize=3, **style)
    axes.fill_between(places, mean - half, mean + half, color=colour, alpha=0.15, linewidth=0)


@pj.styled
def class_shares(results: xr.Dataset) -> Figure:
    """Figure 2: each class's share of the tokens and of the types, and the inferred P(c)."""
    figure = Figure(figsize=(WIDTH, 2.5))
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    shown = {"token_share": "Tokens", "type_share": "Types", "class_prior": "P(c)"}
    order = results["class_prior"].mean(["tokens", "seed"]).to_series().nlargest(8).index
    for axes, (variable, title) in zip(panels, shown.items(), strict=True):
        shares, below = results[variable].mean("seed"), np.zeros(len(SIZES))
        for name, colour in zip(order, COLOURS, strict=True):
            heights = shares.sel({"class": name}).to_numpy()
            axes.bar(_TICKS, heights, bottom=below, color=colour, label=name)
            below += heights
        axes.set(title=title, ylim=(0.5, 1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", reverse=True)
    figure.supxlabel("tokens heard", fontsize=8)
    panels[0].set_ylabel("cumulative share (from one half)")
    return figure


@pj.styled
def irregular_answers(panels: dict[str, xr.Dataset]) -> Figure:
    """Figure 3: P(irregular) by type of verb and sample size, beside people's rates."""
    figure = Figure(figsize=(WIDTH, 3.1))
    *models, human = figure.subplots(1, 3, sharey=True, width_ratios=[2, 2, 1])
    rates = people().groupby("type").mean()
    for kind, colour, marker in zip(TYPES, COLOURS, "os^", strict=False):
        for axes, (title, results) in zip(models, panels.items(), strict=True):
            _line(axes, by_type(results).sel(type=kind), colour, marker=marker, label=_NAMES[kind])
            axes.set(
                title=title,
                xlabel="tokens heard",
                xticks=range(len(SIZES)),
                xticklabels=_TICKS,
            )
        human.plot(
            GROUPS[::-1],
            rates.loc[kind, list(GROUPS[::-1])],
            color=colour,
            marker=marker,
            markersize=3,
            linewidth=1.2,
        )
    human.set(title="People", xlim=(-0.4, 1.4))
    models[0].set(ylabel="P(irregular)", ylim=(0, None))
    figure.legend(
        *models[0].get_legend_handles_labels(),
        title="nonce verbs near",
        loc="outside lower center",
        ncols=3,
    )
    return figure


@pj.styled
def seating_traces(traces: pd.DataFrame) -> Figure:
    """The discount in the paper's own sampler, against the posterior's 95% interval."""
    figure = Figure(figsize=(WIDTH, 1.9))
    for axes, tick, (_, chains) in zip(
        figure.subplots(1, len(SIZES)), _TICKS, traces.groupby("tokens"), strict=True
    ):
        mean, sd = chains[["mean", "sd"]].iloc[0]
        axes.axhspan(mean - 1.96 * sd, mean + 1.96 * sd, color="0.85", linewidth=0)
        axes.plot(chains.pivot(index="sweep", columns="chain", values="discount"), linewidth=0.8)
        axes.set_title(f"{tick} tokens")
    figure.supxlabel("sweep", fontsize=8)
    figure.supylabel("discount", fontsize=8)
    return figure
