"""Over-regularisation as a child hears more speech: `python -m experiments.children`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import pyp_jax as pj
from experiments.pages import DOCS, publish

SIZES = (30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
MODELS = ("pyp", "pyp-frequency")
CHILDREN = 5
VERBS = ("go", "come", "fall", "break", "throw", "draw")
BANDS = {1: "1", 2: "2-9", 10: "10-99", 100: "100+"}


def _growing(lexicon: pj.Lexicon, child: int) -> Iterator[tuple[int, pj.Lexicon]]:
    """One child's input so far, each sample containing the one before."""
    rng, shares = np.random.default_rng(child), np.array(lexicon.counts) / lexicon.tokens
    heard = np.zeros(len(lexicon))
    for size in SIZES:
        heard = heard + rng.multinomial(size - int(heard.sum()), shares)
        yield size, replace(lexicon, counts=tuple(heard.tolist()))


def _verbs(name: str, heard: pj.Lexicon, irregular: pd.DataFrame, child: int) -> pd.DataFrame:
    """Every irregular verb's chance of the regular class, whether or not its past was heard."""
    model = pj.learner(name).fit(heard, child)
    if "Regular" not in model.vocabulary.names:
        return pd.DataFrame()
    known = model.regularisation("Regular")[["base", "count", "score"]]
    unheard = irregular[~irregular["base"].isin(known["base"])]
    guesses = model.predict_classes(unheard["base"].tolist()).query("`class` == 'Regular'")
    guesses = guesses.rename(columns={"wug": "base"}).assign(count=0)[known.columns]
    return pd.concat([known, guesses]).merge(irregular)


def _rate(verbs: pd.DataFrame) -> float:
    return np.average(verbs["score"], weights=verbs["uses"])


def _per_cent(share: float) -> str:
    return (
        ""
        if np.isnan(share)
        else np.format_float_positional(100 * share, 2, fractional=False, trim="-")
    )


@pj.styled
def _figure(table: pd.DataFrame, rates: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 4.6))
    for (overall, single), name in zip(figure.subplots(2, 2, sharex=True), MODELS, strict=True):
        for kind in rates:
            curves = rates.loc[name, kind].unstack("child")
            (line,) = overall.plot(curves.mean(axis=1), marker="o", markersize=3, label=kind)
            overall.plot(curves, color=line.get_color(), linewidth=0.4, alpha=0.5)
        known = table.query("model == @name and count > 0").groupby(["base", "tokens"])["score"]
        for verb in VERBS:
            single.plot(known.median()[verb], marker="o", markersize=3, label=verb)
        overall.set(title=f"{name}: uses of irregular verbs", ylabel="share regularised")
        single.set(title=f"{name}: single heard verbs")
        for axes in (overall, single):
            axes.set(xscale="log", yscale="log")
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.yaxis.set_major_formatter("{x:g}")
    figure.axes[0].legend()
    figure.axes[3].legend(ncols=2)
    figure.supxlabel("past-tense tokens heard", fontsize=8)
    return figure


def main() -> None:
    """Publish the tables and the curves."""
    pj.configure()
    lexicon = pj.read_lexicon("childes-english")
    whole = lexicon.to_frame().assign(base=[base for base, _ in lexicon.labels])
    irregular = whole.query("`class` != 'Regular'").rename(columns={"count": "uses"})
    table = pd.concat(
        _verbs(name, heard, irregular[["base", "uses"]], child).assign(
            model=name, child=child, tokens=size
        )
        for name in MODELS
        for child in range(CHILDREN)
        for size, heard in _growing(lexicon, child)
    )
    runs = ["model", "child", "tokens"]
    rates = pd.DataFrame(
        {
            "all verbs": table.groupby(runs)[["score", "uses"]].apply(_rate),
            "heard verbs": table.query("count > 0").groupby(runs)[["score", "uses"]].apply(_rate),
        }
    )
    means = rates.groupby(["model", "tokens"]).mean()
    known = table.query("count > 0")
    medians = known.groupby(["model", "base", "tokens"])["score"].median()
    rows = []
    for name in MODELS:
        curves = dict(means.loc[name].items()) | {verb: medians[name, verb] for verb in VERBS[:3]}
        rows += [
            {
                "model": name,
                "verbs": label,
                **{f"{n:,}": _per_cent(own.get(n, np.nan)) for n in SIZES},
            }
            for label, own in curves.items()
        ]
    publish("children.md", "over-time", rows)

    bands = pd.cut(known["count"], [*BANDS, np.inf], right=False, labels=list(BANDS.values()))
    by_band = known.groupby(["model", "tokens", bands], observed=False)["score"].mean().unstack()
    publish(
        "children.md",
        "by-frequency",
        (
            {"model": name, "tokens": f"{size:,}", **by_band.loc[name, size].map(_per_cent)}
            for name in MODELS
            for size in (1_000, 10_000, 100_000)
        ),
    )
    pj.save_figure(_figure(table, rates), DOCS / "figures/children.png")


if __name__ == "__main__":
    main()
