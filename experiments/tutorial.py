"""The tables of Albright's 2012 tutorial: `python -m experiments.tutorial CELEXTop200.in`."""

import sys
from pathlib import Path

import pandas as pd

import pyp_jax as pj
from experiments.pages import publish

# Without phonology, then with it.
GENERAL = {
    "d": ("80/134, .568", "134/200, .647"),
    "t": ("31/142, .197", "79/142, .528"),
    "əd": ("24/45, .482", "24/45, .482"),
}
ISLANDS = {
    "add t after voiceless fricatives": ("∅ → t / _#", ["pˈæs", "lˈæf"], "14/14"),
    "i → ɛ in read, lead, feed": ("i → ɛ", ["rˈid", "lˈid", "fˈid"], "3/3"),
    "d → t in send, spend": ("d → t / _#", ["sˈɛnd", "spˈɛnd"], "2/3"),
    "no change in set, let": ("no change", ["sˈɛt", "lˈɛt"], "2/2"),
}
# Without impugnment, then with it.
SPLING = {"splˈɪŋd": (".729", ".700"), "splˈæŋ": (".310", ".310"), "splˈɪŋt": (".528", ".090")}


def _short(value: float) -> str:
    return f"{value:.3f}".lstrip("0")


def _counts(rule: pd.Series) -> str:
    return f"{rule['hits']}/{rule['scope']}"


def main(path: Path) -> None:
    """Publish each figure beside ours."""
    lexicon, rows = pj.read_lexicon(path), []
    plain, phonological, impugned = (
        pj.MinimalGeneralization(
            repairs="anywhere", phonology=phonology, impugnment=impugnment
        ).fit(lexicon)
        for phonology, impugnment in ((False, False), (True, False), (True, True))
    )
    for column, (label, model) in enumerate((("", plain), (", with phonology", phonological))):
        rules = model.rules()
        for suffix, figures in GENERAL.items():
            widest = rules[rules["change"] == f"∅ → {suffix} / _#"].nlargest(1, "scope").iloc[0]
            ours = f"{_counts(widest)}, {_short(widest['confidence'])}"
            rows.append((f"add {suffix}, most general{label}", figures[column], ours))
    rules = plain.rules(examples=200)
    for name, (change, words, figure) in ISLANDS.items():
        has_words = rules["examples"].map(
            lambda text, words=words: all(f"{w} →" in text for w in words)
        )
        own = rules[(rules["change"] == change) & has_words]
        # The tutorial gives the narrowest rule for named words, and the best for the fricatives.
        rule = own.iloc[0] if "fricatives" in name else own.nsmallest(1, "scope").iloc[0]
        rows.append((f"island: {name}", figure, _counts(rule)))
    for column, (label, model) in enumerate((("", phonological), (", impugned", impugned))):
        scores = model.predict("splˈɪŋ").set_index("form")["score"]
        rows += [
            (f"{form}{label}", own[column], _short(scores[form])) for form, own in SPLING.items()
        ]
    publish(
        "java.md",
        "tutorial",
        (dict(zip(("figure", "tutorial", "ours"), row, strict=True)) for row in rows),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
