"""How often an interval holds the score of a refit: `python -m experiments.intervals`."""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, publish
from pyp_jax.learners.learner import Learner

MODELS = ("mgl", "mgl-nonlocal", "gcm", "tolerance", "ending")
REFITS = 20
ONSETS = ("spl", "bɹ", "z", "kw", "ɡl", "ʃ")
RIMES = ("ɪŋ", "ɪŋk", "it", "id", "aɪnd", "aɪz", "oʊ", "ɛt", "ɛnd", "ip")


def coverage(
    learner: Learner, lexicon: pj.Lexicon, wugs: list[str], refits: int
) -> tuple[float, float]:
    """The share of refits on resampled words inside the intervals, and their median width."""
    found = learner.fit(lexicon).predict(wugs).query("score > 0.01")
    rng, inside = np.random.default_rng(1), []
    for seed in range(1, refits + 1):
        sample = lexicon.take(rng.integers(len(lexicon), size=len(lexicon)))
        model = replace(learner, replicates=0).fit(sample, seed)
        given = pd.DataFrame({"wug": found["wug"], "form": "/" + found["form"] + "/"})
        scores = model.predict(given, explain=False)["score"].to_numpy()
        inside.append((found["low"] - 5e-4 <= scores) & (scores <= found["high"] + 5e-4))
    return float(np.mean(inside)), float((found["high"] - found["low"]).median())


def main() -> None:
    """Publish the table; or, for the models that are named, print it."""
    english = pj.read_lexicon("english")
    wugs = [f"/{onset}{rime}/" for onset, rime in product(ONSETS, RIMES)]
    lexicons = [english.sample(tokens) for tokens in (2_000, 100_000)]
    rows = [
        {"model": f"`{name}`"}
        | {
            f"{len(lexicon):,} verbs": f"{share:.0%} (width {decimal(width)})"
            for lexicon in lexicons
            for share, width in [coverage(pj.learner(name), lexicon, wugs, REFITS)]
        }
        for name in sys.argv[1:] or MODELS
    ]
    publish("models.md", "coverage", rows, write=not sys.argv[1:])


if __name__ == "__main__":
    main()
