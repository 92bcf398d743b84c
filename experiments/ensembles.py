"""The default ensemble's steadiness and fit: `python -m experiments.ensembles`."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import pyp_jax as pj
from experiments.pages import DOCS, decimal, publish
from experiments.paper_measures import people

DATA = {
    "english, 100,000 tokens": ("english", 100_000),
    "german-plurals": ("german-plurals", None),
}
ENSEMBLES = {
    "folds, tempered": pj.PitmanYor(),
    "snapshots, whole": pj.PitmanYor(ensemble="snapshots", likelihood="whole"),
    "none, whole": pj.PitmanYor(ensemble="none", likelihood="whole"),
}
ONSETS = "spl skɹ ɡl bl fl pl kl sn sm θɹ dɹ fɹ ʃɹ tw kw z v tʃ n"
RHYMES = "ɪŋ ɪŋk id ip aɪd aɪv oʊ ɛnd ɪt ik eɪk ɛl aɪnd ɪn ɛɹ ɪɡ il aɪt"
SPLITS = 2
BINS = np.array([0, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.01])


def _steadiness() -> dict[str, str]:
    """Three seeds of the default, on 100 wugs that rhyme with irregular verbs and on Cuskley's."""
    english, rng = pj.read_lexicon("english"), np.random.default_rng(0)
    words = set(map("".join, product(ONSETS.split(), RHYMES.split())))
    words -= set(map("".join, english.bases))
    wugs = [f"/{word}/" for word in rng.permutation(sorted(words))[:100]]
    models = [pj.PitmanYor().fit(english, seed) for seed in range(3)]
    tables = [model.predict(wugs).set_index(["wug", "form"]) for model in models]
    scores = pd.concat([table["score"] for table in tables], axis=1).fillna(0)
    moves = (scores.max(axis=1) - scores.min(axis=1)).groupby("wug").max()
    inside = [
        other["score"].reindex(one.index).between(one["low"], one["high"]).mean()
        for one, other in permutations(tables, 2)
    ]
    widths = pd.concat([table.eval("high - low").groupby("wug").max() for table in tables])
    native = people()["native"]
    classes = [model.predict_classes(list(native.index)) for model in models]
    rates = [1 - table.set_index(["class", "wug"])["score"]["Regular"] for table in classes]

    def span(values: list[float]) -> str:
        return f"{decimal(min(values))} to {decimal(max(values))}"

    return {
        "a wug's largest move: median, and nine in ten": " and ".join(
            map(decimal, moves.quantile([0.5, 0.9]))
        ),
        "share of one seed's scores in another's intervals": span(inside),
        "median width of a wug's widest interval": decimal(widths.median()),
        "power": span([model.power for model in models]),
        "error against native speakers": span([((r - native) ** 2).mean() ** 0.5 for r in rates]),
        "r with native speakers": span([r.corr(native) for r in rates]),
    }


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
    model = ENSEMBLES[ensemble].fit(heard, seed)
    found = model.predict_classes(test["wug"].tolist()).merge(test.assign(true=1), how="left")
    rare = found["class"] != model.vocabulary.names[0]
    return found.fillna({"true": 0}).assign(rare=rare, seed=seed)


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
    """Publish the tables and the calibration curves."""
    pj.configure()
    measures = [{"measure": name, "value": value} for name, value in _steadiness().items()]
    publish("ensembles.md", "steadiness", measures)
    results = {
        (data, ensemble): pd.concat(
            [_answers(*DATA[data], ensemble, seed) for seed in range(SPLITS)], ignore_index=True
        )
        for data in DATA
        for ensemble in ENSEMBLES
    }
    rows = [{"data": d, "ensemble": e, **_scores(table)} for (d, e), table in results.items()]
    publish("ensembles.md", "ensembles", rows)
    pj.save_figure(_figure(results), DOCS / "figures/calibration.png")


if __name__ == "__main__":
    main()
