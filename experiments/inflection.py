"""Held-out accuracy on real paradigms: `python -m experiments.inflection`.

It needs the folder `inflection` in PYP_JAX_DATA.
"""

import os
from pathlib import Path

import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, publish

MODELS = ("mgl", "ending")
SPLITS = {
    "Finnish": ("finnish-train-high.gz", "finnish-dev.gz", ".784"),
    "Turkish": ("turkish-train-high.gz", "turkish-dev.gz", ".731"),
    "Spanish": ("spanish-train-high.gz", "spanish-dev.gz", ".906"),
    "Arabic": ("arabic-train-high.gz", "arabic-dev.gz", ".477"),
    "Arabic plurals": ("ara_1000.train", "ara.dev", ""),
}
"""The training rows, the development rows, and the accuracy of the 2017 task's baseline."""
TAGALOG = {
    "agent focus, from the root": (None, "V;IPFV;AGFOC"),
    "patient focus, from the root": (None, "V;IPFV;PFOC"),
    "agent focus, from the perfective": ("V;PFV;AGFOC", "V;IPFV;AGFOC"),
    "patient focus, from the perfective": ("V;PFV;PFOC", "V;IPFV;PFOC"),
}


def _development(folder: Path, name: str) -> dict[str, str]:
    train, development, baseline = SPLITS[name]
    lexicon, row = pj.read_lexicon(folder / train), {"data": name}
    test = pd.read_csv(folder / development, sep="\t", names=["wug", "form", "cell"], dtype=str)
    test["form"] = test["form"].str.normalize("NFC")
    for model in MODELS:
        found = pj.learner(model).fit(lexicon).predict(test[["wug", "cell"]], explain=False)
        best = test.merge(found.drop_duplicates(["wug", "cell"]), "left", ["wug", "cell"])
        row[f"`{model}`"] = decimal((best["form_x"] == best["form_y"]).mean(), 3)
    return row | {"no answer": f"{best['score'].isna().mean():.1%}", "2017 baseline": baseline}


def _tagalog(folder: Path, name: str) -> dict[str, str]:
    source, target = TAGALOG[name]
    lexicon = pj.read_lexicon(folder / "tgl", source_cell=source, target_cell=target)
    table = pj.held_out([pj.learner(model) for model in MODELS], lexicon).query("versus == ''")
    accuracies = zip(table["model"], table["value"], strict=True)
    return {"data": f"Tagalog imperfective, {name}"} | {
        f"`{model}`": decimal(value, 3) for model, value in accuracies
    }


def main() -> None:
    """Write the table."""
    folder = Path(os.environ["PYP_JAX_DATA"]) / "inflection"
    rows = [_development(folder, name) for name in SPLITS]
    publish("word-formation.md", "accuracy", rows + [_tagalog(folder, name) for name in TAGALOG])


if __name__ == "__main__":
    main()
