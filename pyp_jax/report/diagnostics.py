"""The figure of a sampler's diagnostics."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from scipy.stats import rankdata

from pyp_jax.learners.pitman_yor.diagnostics import Diagnostics
from pyp_jax.report.style import COLOURS, WIDTH, styled

_RANK_BINS = 20


def _ranks(axes: Axes, draws: np.ndarray) -> None:
    ranks = rankdata(draws).reshape(draws.shape) / draws.size
    expected = draws.shape[1] / _RANK_BINS
    for chain, chain_ranks in enumerate(ranks):
        heights, edges = np.histogram(chain_ranks, _RANK_BINS, (0, 1))
        colour = COLOURS[chain % len(COLOURS)]
        axes.stairs(
            chain + 0.55 * heights / expected, edges, baseline=chain, fill=True, color=colour
        )
        axes.axhline(chain + 0.55, color="black", linewidth=0.5, linestyle="--")
    axes.set(xlim=(0, 1), ylabel="chain", yticks=np.arange(len(draws)) + 0.3)
    axes.set_yticklabels(map(str, range(len(draws))))


@styled
def plot_diagnostics(diagnostics: Diagnostics) -> Figure:
    """Traces and rank plots of the discount and the largest class's prior, and the spectrum."""
    posterior, spectrum = diagnostics.posterior, diagnostics.spectrum
    shown = {"discount": posterior["discount"].to_numpy()}
    if posterior.sizes["class"] > 1:
        shown[f"P({posterior['class'].to_numpy()[0]})"] = posterior["class_prior"].to_numpy()[
            ..., 0
        ]
    figure = Figure(figsize=(WIDTH, 1.7 * len(shown) + 2.2))
    grid = figure.add_gridspec(len(shown) + 1, 2, height_ratios=[*[1] * len(shown), 1.3])
    for row, (name, draws) in enumerate(shown.items()):
        trace, ranks = figure.add_subplot(grid[row, 0]), figure.add_subplot(grid[row, 1])
        trace.plot(draws.T, linewidth=0.4, alpha=0.7, rasterized=True)
        trace.set(title=f"Trace of {name}", xlabel="draw", ylabel=name)
        _ranks(ranks, draws)
        ranks.set(title="Ranks: level if the chains agree", xlabel="rank among all draws")

    axes = figure.add_subplot(grid[-1, :])
    starts = spectrum["from_tokens"]
    band = "95% of simulated corpora"
    axes.fill_between(
        starts, spectrum["low"], spectrum["high"], alpha=0.25, linewidth=0, label=band
    )
    axes.plot(starts, spectrum["median"], linewidth=1, label="their median")
    axes.plot(starts, spectrum["observed"], "o", color="black", markersize=3.5, label="observed")
    axes.set_xscale("log", base=2)
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.set(
        title="Frequency spectrum", xlabel="tokens, from this number to twice it", ylabel="types"
    )
    axes.set_ylim(0, 2 * spectrum[["observed", "high"]].max().max())
    axes.legend()
    return figure
