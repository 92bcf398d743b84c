"""Every run behind `experiments.paper`. Each is kept in a folder, and is not run again."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import pyp_jax as pj

SIZES = [100, 1_000, 10_000, 100_000, 1_000_000]
SEEDS = list(range(10))
PAPER = {"ensemble": "none", "likelihood": "per-symbol"}
"""One network for each class, which is then by default of 128 units and tuned for 50 epochs."""
_GRID = {"tokens": SIZES, "seed": SEEDS}
SWEEPS = {
    "paper": {"ensemble": "none", "grid": {"likelihood": ["per-symbol", "whole"], **_GRID}},
    "default": {"grid": _GRID},
    "fixed-power": {"power": 0.8, "grid": _GRID},
    "frequency": {"model": "pyp-frequency", "grid": _GRID},
    "priors": {
        "ensemble": "none",
        "likelihood": "whole",
        "grid": {
            "tokens": [100, 10_000],
            "concentration": [0.1, 1, 10, 100],
            "class_smoothing": [0.01, 0.1, 1, 10],
            "seed": SEEDS[:3],
        },
    },
}


def sweep(name: str, folder: Path) -> xr.Dataset:
    """One of the sweeps, on Cuskley's 15 verbs."""
    if not (folder / name / "results.nc").exists():
        pj.sweep({"judgements": "cuskley-2015", **SWEEPS[name]}, folder / name)
    return pj.load_sweep(folder / name)


def kept(path: Path, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """A table, computed once."""
    if not path.exists():
        pj.write_table(compute(), path)
    return pd.read_csv(path)


def seating_traces() -> pd.DataFrame:
    """The paper's own sampler for its 100 sweeps, beside the posterior from the default kernel."""
    tables = []
    for tokens in SIZES:
        lexicon = pj.read_lexicon("english").sample(tokens)
        exact = pj.PitmanYorFrequency().fit(lexicon).posterior["discount"]
        learner = pj.PitmanYorFrequency(kernel="seating", chains=2, warmup=0, draws=50)
        table = learner.fit(lexicon).posterior["discount"].to_dataframe().reset_index()
        labels = {"tokens": tokens, "mean": float(exact.mean()), "sd": float(exact.std())}
        tables.append(table.assign(sweep=2 * table["draw"] + 2, **labels))
    return pd.concat(tables)


def class_discrimination() -> pd.DataFrame:
    """The log probability of 30 unseen forms of each of two classes, under each one's LSTM."""
    rows, whole = [], pj.read_lexicon("english")
    labels = np.array(whole.columns["class"])
    members = {c: whole.take(np.flatnonzero(labels == c)) for c in ("Regular", "Vowel Change")}
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        heard = {label: words.sample(200, seed) for label, words in members.items()}
        seen = {base for words in heard.values() for base in words.bases}
        unseen = {label: sorted(set(words.bases) - seen) for label, words in members.items()}
        tests = {
            label: [bases[i] for i in rng.permutation(len(bases))[:30]]
            for label, bases in unseen.items()
        }
        for trained, lexicon in heard.items():
            model = pj.learner("pyp", PAPER).fit(lexicon, seed)
            for tested, bases in tests.items():
                scores = model.predictive([f"/{' '.join(base)}/" for base in bases])["log_base"]
                run = {"seed": seed, "trained": trained, "types": len(lexicon)}
                rows += [
                    run | {"tested": tested, "length": len(base), "log_base": score}
                    for base, score in zip(bases, scores, strict=True)
                ]
    return pd.DataFrame(rows)
