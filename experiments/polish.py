"""Polish nouns, with several productive classes: `python -m experiments.polish`."""

import numpy as np
import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, estimate, publish

MODELS = ("pyp", "pyp-frequency", "mgl", "gcm", "tolerance", "ending", "hybrid")
CASES = ("GEN", "DAT", "ACC", "INS", "LOC")
SIZES = (100, 1_000, None)


def _accuracy(model: str, heard: pj.Lexicon, test: pd.DataFrame) -> float:
    """How often an unheard noun's first form is an attested one."""
    predictions = pj.learner(model).fit(heard).predict(test["base"].tolist(), explain=False)
    best = predictions.groupby("wug")["form"].first()
    return float((test["form"] == test["base"].map(best)).groupby(test["base"]).any().mean())


def _held_out() -> list[dict[str, str]]:
    nouns = pj.read_lexicon("polish-nouns").to_frame()["base"].drop_duplicates()
    held, found = set(nouns.sample(frac=0.2, random_state=0)), {}
    for case in CASES:
        # A spelling's count is repeated in each case that has it, so cases are sampled apart.
        lexicon = pj.read_lexicon("polish-nouns", target_cell=case)
        table = lexicon.to_frame()
        tested = table["base"].isin(held)
        rest = lexicon.take(np.flatnonzero(~tested))
        for size in SIZES:
            heard = rest.sample(size) if size else rest
            row = found.setdefault((size, "*nouns heard*"), {})
            row[case] = f"{len(heard):,}"
            for model in MODELS:
                row = found.setdefault((size, model), {})
                row[case] = decimal(_accuracy(model, heard, table[tested]))
    return [
        {"tokens of a case": f"{size:,}" if size else "all", "model": model, **row}
        for (size, model), row in found.items()
    ]


def _children() -> list[dict[str, str]]:
    whole = pj.read_lexicon("polish-children")
    lexicon = whole.take(np.flatnonzero(np.isin(whole.columns["cell"], CASES)))
    result = pj.evaluate([pj.learner(model).fit(lexicon) for model in MODELS], "polish-children")
    own = result.summary.query("metric == 'spearman' and versus == ''")
    rows = [
        {"model": model}
        | {
            r["class"]: estimate(r) if r["class"] == "all" else decimal(r["value"])
            for _, r in some.iterrows()
        }
        for model, some in own.groupby("model", sort=False)
    ]
    trials = result.trials.astype({"heard": float})
    by_case = [("all", trials), *trials.groupby("cell")]
    counts = {case: decimal(t["heard"].corr(t["rating"], "spearman")) for case, t in by_case}
    return [*rows, {"model": "*the form's own count*", **counts}]


def main() -> None:
    """Publish both tables."""
    pj.configure()
    publish("polish.md", "children", _children())
    publish("polish.md", "held-out", _held_out())


if __name__ == "__main__":
    main()
