"""Ensembles of LSTMs against the single network: `python -m experiments.ensembles`."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import pyp_jax as pj
from experiments.pages import DOCS, decimal, publish

DATA = {
    "english, 10,000 tokens": ("english", 10_000),
    "english, 100,000 tokens": ("english", 100_000),
    "german-plurals": ("german-plurals", None),
}
ENSEMBLES = ("none", "snapshots", "seeds")
SPLITS = 2
BINS = np.array([0, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.01])


def _split(name: str, tokens: int | None, seed: int) -> tuple[pj.Lexicon, pd.DataFrame]:
    """What a learner hears, and a fifth of the bases that it cannot hear, with their classes."""
    lexicon = pj.read_lexicon(name)
    lexicon = replace(lexicon, columns={"class": pj.classes_of(lexicon)})
    table = lexicon.to_frame()
    held = table["base"].isin(table["base"].drop_duplicates().sample(frac=0.2, random_state=seed))
    rest = lexicon.take(np.flatnonzero(~held))
    heard = rest.sample(tokens, seed) if tokens else rest
    test = table[held & table["class"].isin(heard.columns["class"])]
    return heard, test.assign(wug="/" + test["base"] + "/")[["wug", "class"]].drop_duplicates()


def _answers(name: str, tokens: int | None, ensemble: str, seed: int) -> pd.DataFrame:
    """A row for each held-out word and class, and whether the word has that class."""
    heard, test = _split(name, tokens, seed)
    began = time.perf_counter()
    model = pj.PitmanYor(ensemble=ensemble).fit(heard, seed)
    seconds = time.perf_counter() - began
    found = model.predict_classes(test["wug"].tolist()).merge(test.assign(true=1), how="left")
    rare = found["class"] != model.vocabulary.names[0]
    return found.fillna({"true": 0}).assign(seconds=seconds, rare=rare, seed=seed)


def _scores(answers: pd.DataFrame) -> dict[str, str]:
    right = answers[answers["true"] == 1]
    loss = -np.log(right["score"])
    best = answers.loc[answers.groupby(["seed", "wug"])["score"].idxmax()]
    gaps = (best["true"] - best["score"]).groupby(np.digitize(best["score"], np.arange(11) / 10))
    return {
        "log-loss": decimal(loss.mean(), 3),
        "outside the largest class": f"{loss[right['rare']].mean():.2f}",
        "calibration error": decimal(gaps.sum().abs().sum() / len(best), 3),
        "accuracy": decimal(best["true"].mean(), 3),
        "interval width": decimal((best["high"] - best["low"]).mean(), 3),
        "fit": f"{answers['seconds'].min():.0f} s",
    }


@pj.styled
def _figure(results: dict[tuple[str, str], pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(7, 2.6))
    for axes, data in zip(figure.subplots(1, len(DATA), sharey=True), DATA, strict=True):
        axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.6)
        for ensemble in ENSEMBLES:
            answers = results[data, ensemble]
            means = answers.groupby(np.digitize(answers["score"], BINS))[["score", "true"]].mean()
            axes.plot(means["score"], means["true"], marker="o", markersize=3, label=ensemble)
        axes.set(title=data, xlabel="P(c | f)")
    figure.axes[0].set_ylabel("share of words that have the class")
    figure.axes[0].legend(title="ensemble")
    return figure


def main() -> None:
    """Publish the table and the calibration curves. Nothing is cached, so that times are real."""
    results = {
        (data, ensemble): pd.concat(
            [_answers(*DATA[data], ensemble, seed) for seed in range(SPLITS)], ignore_index=True
        )
        for data in DATA
        for ensemble in ENSEMBLES
    }
    rows = [{"data": d, "ensemble": e, **_scores(own)} for (d, e), own in results.items()]
    publish("ensembles.md", "ensembles", rows)
    pj.save_figure(_figure(results), DOCS / "figures/calibration.png")


if __name__ == "__main__":
    main()
