"""Every model against human data and on held-out words: `python -m experiments.human_fit`."""

import pandas as pd

import pyp_jax as pj
from experiments.pages import publish

MODELS = ("pyp", "mgl", "gcm", "tolerance", "ending")
# Pearson's r for all, regular and irregular forms.
PUBLISHED = {
    "albright-hayes-2003": {
        "their rules": ("", ".744", ".571"),
        "their analogy": ("", ".447", ".488"),
    },
    "sigmorphon-2021-eng": {"mingen": (".50", ".37", ".34")},
    "sigmorphon-2021-deu": {"mingen": (".76", ".74", ".43")},
    "sigmorphon-2021-nld": {"mingen": (".51", ".01", ".36")},
}
CLASSES = ("all", "regular", "irregular")
SUFFIXES = ("-(e)n", "-e", "-er", "-s")
HELD_OUT = [f"sigmorphon-2021-{code}" for code in ("eng", "deu", "nld")] + [
    "german-plurals",
    "polish-nouns",
]


def _figure(row: pd.Series, digits: int = 2) -> str:
    value, low, high = (
        f"{row[k]:z.{digits}f}".replace("0.", ".") for k in ("value", "low", "high")
    )
    return "undefined" if value == "nan" else value + (f" [{low}, {high}]" if low != "nan" else "")


def _fits(name: str, metric: str) -> dict[str, dict[str, str]]:
    lexicon = pj.read_lexicon(name)
    summary = pj.evaluate([pj.learner(model).fit(lexicon) for model in MODELS], name).summary
    rows = summary[(summary["metric"] == metric) & (summary["versus"] == "")]
    digits = 3 if name.startswith("albright") else 2
    return {
        model: {row["class"]: _figure(row, digits) for _, row in own.iterrows()}
        for model, own in rows.groupby("model", sort=False)
    }


def main() -> None:
    """Publish the three tables."""
    pj.configure()
    rows = []
    for name, published in PUBLISHED.items():
        theirs = {
            f"*{model}*": dict(zip(CLASSES, own, strict=True)) for model, own in published.items()
        }
        rows += [
            {"data": name, "model": model, **own}
            for model, own in (_fits(name, "pearson") | theirs).items()
        ]
    publish("results.md", "ratings", rows)

    plurals = _fits("german-plurals", "spearman") | {
        "*ATP*": dict(zip(SUFFIXES, (".43", ".01", ".46", ".64"), strict=True))
    }
    publish(
        "results.md",
        "plurals",
        ({"model": m, **{s: own[s] for s in SUFFIXES}} for m, own in plurals.items()),
    )

    rows = []
    for name in HELD_OUT:
        table = pj.held_out(
            [pj.learner(model) for model in (*MODELS, "pyp-frequency")], pj.read_lexicon(name)
        )
        own = table.query("group == 'all' and versus == ''")
        rows.append(
            {
                "lexicon": name,
                **{row["model"]: f"{row['value']:.3f}".lstrip("0") for _, row in own.iterrows()},
            }
        )
    publish("results.md", "held-out", rows)


if __name__ == "__main__":
    main()
