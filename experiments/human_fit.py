"""Every model against human data and on held-out words: `python -m experiments.human_fit`."""

import numpy as np
import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, estimate, publish

LEARNERS = {
    name: pj.learner(name)
    for name in ("hybrid", "pyp", "mgl", "mgl-nonlocal", "gcm", "tolerance", "ending")
}
VARIANTS = {"mgl, no phonology": pj.MinimalGeneralization(phonology=False)}
# Pearson's r for all, regular and irregular forms.
PUBLISHED = {
    "albright-hayes-2003": {
        "their rules": (np.nan, 0.744, 0.571),
        "their analogy": (np.nan, 0.447, 0.488),
    },
    "sigmorphon-2021-eng": {"mingen": (0.50, 0.37, 0.34)},
    "sigmorphon-2021-deu": {"mingen": (0.76, 0.74, 0.43)},
    "sigmorphon-2021-nld": {"mingen": (0.51, 0.01, 0.36)},
}
CLASSES = ("all", "regular", "irregular")
ATP = {"-(e)n": 0.43, "-e": 0.01, "-er": 0.46, "-s": 0.64}
HELD_OUT = [*list(PUBLISHED)[1:], "german-plurals", "polish-nouns"]


def _evaluated(name: str, learners: dict) -> pj.Evaluation:
    lexicon = pj.read_lexicon(name)
    return pj.evaluate({model: learner.fit(lexicon) for model, learner in learners.items()}, name)


def _rows(summary: pd.DataFrame, metric: str) -> dict[str, dict[str, str]]:
    rows = summary[(summary["metric"] == metric) & (summary["versus"] == "")]
    return {
        model: {row["class"]: estimate(row) for _, row in own.iterrows()}
        for model, own in rows.groupby("model", sort=False)
    }


def _within(items: pd.DataFrame, models: list[str]) -> np.ndarray:
    """Each model's r, averaged over the two classes."""
    return np.mean([own[models].corrwith(own["human"]) for _, own in items.groupby("class")], 0)


def _against_the_best(name: str, items: pd.DataFrame) -> dict[str, object]:
    """The hybrid beside the best other model, with a paired interval against our best."""
    ours = dict(zip(LEARNERS, _within(items, list(LEARNERS)), strict=True))
    hybrid = ours.pop("hybrid")
    others = ours | {f"*{model}*": np.mean(own[1:]) for model, own in PUBLISHED[name].items()}
    best, rival = (max(some, key=some.__getitem__) for some in (others, ours))
    rng, wugs = np.random.default_rng(0), list(items.groupby("wug").indices.values())
    samples = (
        np.concatenate([wugs[w] for w in rng.integers(len(wugs), size=len(wugs))])
        for _ in range(1000)
    )
    low, high = np.nanquantile(
        [-np.diff(_within(items.iloc[s], ["hybrid", rival])) for s in samples], (0.025, 0.975)
    )
    paired = estimate({"value": hybrid - ours[rival], "low": low, "high": high})
    return {
        "data": name,
        "hybrid": hybrid,
        "best other": others[best],
        "which": best,
        "against our best": f"{rival}: {paired}",
    }


def _ratings() -> None:
    rows, best = [], []
    for name, published in PUBLISHED.items():
        result = _evaluated(name, LEARNERS | VARIANTS)
        theirs = {
            f"*{model}*": {c: decimal(r) for c, r in zip(CLASSES, own, strict=True) if r == r}
            for model, own in published.items()
        }
        rows += [
            {"data": name, "model": m, **own}
            for m, own in (_rows(result.summary, "pearson") | theirs).items()
        ]
        best.append(_against_the_best(name, result.items))
    publish("results.md", "ratings", rows)
    best.append({"data": "mean"} | pd.DataFrame(best)[["hybrid", "best other"]].mean().to_dict())
    publish(
        "hybrid.md",
        "targets",
        ({k: v if isinstance(v, str) else decimal(v) for k, v in row.items()} for row in best),
    )


def _plurals() -> None:
    summary = _evaluated("german-plurals", LEARNERS).summary
    means = (
        summary.query("metric == 'spearman' and versus == '' and `class` in @ATP")
        .groupby("model")["value"]
        .mean()
    )
    rows = [
        {"model": model, **{suffix: own[suffix] for suffix in ATP}, "mean": decimal(means[model])}
        for model, own in _rows(summary, "spearman").items()
    ]
    theirs = {suffix: decimal(r) for suffix, r in (ATP | {"mean": 0.39}).items()}
    publish("results.md", "plurals", [*rows, {"model": "*ATP*", **theirs}])


def _held_out() -> None:
    rows = []
    for name in HELD_OUT:
        table = pj.held_out(
            LEARNERS | {"pyp-frequency": pj.PitmanYorFrequency()}, pj.read_lexicon(name)
        )
        own = table.query("group == 'all' and versus == ''")
        rows.append(
            {"lexicon": name}
            | {row["model"]: decimal(row["value"], 3) for _, row in own.iterrows()}
        )
    publish("results.md", "held-out", rows)


def main() -> None:
    """Publish the tables."""
    pj.configure()
    _ratings()
    _plurals()
    _held_out()


if __name__ == "__main__":
    main()
