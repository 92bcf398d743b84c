"""Class induction on planted classes and on English: `python -m experiments.induction`."""

import numpy as np
import pandas as pd
from scipy.special import comb

import pyp_jax as pj
from experiments.pages import decimal, publish

CONSONANTS, VOWELS = list("ptkbdɡmnlsrv"), list("aeiouy")
SUFFIXES = ("ta", "mi", "lus", "en", "ok", "vyr")
SEEDS = range(3)


def adjusted_rand(first: pd.Series, second: pd.Series) -> float:
    """Hubert and Arabie's agreement between two partitions: 1 if they are the same, 0 by chance."""
    table = pd.crosstab(first, second).to_numpy()
    both, rows, columns = (comb(x, 2).sum() for x in (table, table.sum(1), table.sum(0)))
    chance = rows * columns / comb(len(first), 2)
    return float((both - chance) / ((rows + columns) / 2 - chance))


def planted(
    classes: int, size: int, seed: int, sounds: bool = True, suffixes: int = 0
) -> pd.DataFrame:
    """Words in classes of unequal size, each with its own favourite sounds and its suffix.

    With fewer `suffixes` than classes, classes share them. `likeliest` is the best guess from the
    base for one who knows every class's true tastes.
    """
    rng, rows = np.random.default_rng(seed), []
    tastes = [
        [rng.dirichlet(np.full(len(some), 0.3 if sounds else 1e6)) for some in (CONSONANTS, VOWELS)]
        for _ in range(classes)
    ]
    shares = 1 / np.arange(1, classes + 1)
    for label in rng.choice(classes, size, p=shares / shares.sum()):
        draws = [
            rng.choice(s, 4, p=p) for s, p in zip((CONSONANTS, VOWELS), tastes[label], strict=True)
        ]
        base = "".join(np.transpose(draws)[: rng.integers(3, 5)].ravel())
        odds = [
            share
            * np.prod(
                [
                    p[some.index(s)]
                    for p, some in zip(own, (CONSONANTS, VOWELS), strict=True)
                    for s in base
                    if s in some
                ]
            )
            for share, own in zip(shares, tastes, strict=True)
        ]
        rows.append(
            (
                base,
                base + SUFFIXES[label % (suffixes or classes)],
                f"class {label}",
                np.argmax(odds),
            )
        )
    return pd.DataFrame(rows, columns=["base", "form", "class", "likeliest"]).drop_duplicates(
        "base"
    )


def _agreement(table: pd.DataFrame, forms: bool, seed: int) -> tuple[float, int]:
    found = pj.induce_classes(pj.read_lexicon(table), forms, seed=seed)
    return adjusted_rand(found["class"], found["induced"]), found["induced"].nunique()


def _range(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(decimal(f(values), digits) for f in (min, max)))


def main() -> None:
    """Publish the three tables."""
    pj.configure()
    cases = {
        "sounds and suffix": ({}, True),
        "suffix only": ({"sounds": False}, True),
        "sounds, with three classes to a suffix": ({"suffixes": 2}, True),
        "sounds, forms unseen": ({}, False),
    }
    rows = []
    for name, (options, forms) in cases.items():
        rands, counts = zip(
            *(_agreement(planted(6, 1000, s, **options), forms, s) for s in SEEDS), strict=True
        )
        rows.append(
            {
                "classes differ in": name,
                "adjusted Rand": _range(rands, 2),
                "found": _range(counts, 0),
            }
        )
    ideal = [
        adjusted_rand(t["class"], t["likeliest"]) for t in (planted(6, 1000, s) for s in SEEDS)
    ]
    rows.append(
        {
            "classes differ in": "*the same, knowing the true model*",
            "adjusted Rand": _range(ideal, 2),
        }
    )
    publish("induction.md", "planted", rows)

    english, rows = pj.read_lexicon("english"), []
    for forms in (False, True):
        found = pj.induce_classes(english, forms)
        odd = found[found["class"] != "Regular"]
        rows.append(
            {
                "seen": "bases and forms" if forms else "bases",
                "classes": found["induced"].nunique(),
                "adjusted Rand": decimal(adjusted_rand(found["class"], found["induced"])),
                "among irregulars": decimal(adjusted_rand(odd["class"], odd["induced"])),
                "irregulars in mostly irregular classes": decimal(
                    odd["induced"]
                    .map((found["class"] != "Regular").groupby(found["induced"]).mean() > 0.5)
                    .mean()
                ),
            }
        )
    publish("induction.md", "english", rows)

    found["word"] = [base for base, _ in english.labels]
    largest = sorted(found.groupby("induced"), key=lambda group: -len(group[1]))[:12]
    publish(
        "induction.md",
        "largest",
        (
            {
                "verbs": len(own),
                "commonest": ", ".join(own.query("certainty > 0.7")["word"].head(5)),
                "given classes": ", ".join(
                    f"{c} {n}" for c, n in own["class"].value_counts().head(3).items()
                ),
            }
            for _, own in largest
        ),
    )


if __name__ == "__main__":
    main()
