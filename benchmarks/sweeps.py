"""Sweeps on two cores: the paper's grid against a straightforward version, and their scaling."""

import json
import tempfile
from pathlib import Path

import numpy as np
import xarray as xr

import pyp_jax as pj
from benchmarks.harness import COMMAND, finish, row, run, seconds, start
from benchmarks.sampler import SEATING, baseline, english_corpus
from experiments.paper_runs import PAPER, SEEDS, SIZES


def _sweep(workers: int, **grid: list) -> tuple[float, xr.Dataset]:
    """The whole command, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "spec.toml")
        lines = (f"{key} = {json.dumps(values)}" for key, values in grid.items())
        paper = [f"{key} = {json.dumps(value)}" for key, value in PAPER.items()]
        spec.write_text("\n".join(['wugs = ["splink", "plal"]', *paper, "[grid]", *lines]))
        elapsed = seconds(
            lambda: run([*COMMAND, "sweep", spec, "-o", folder, "--workers", workers], folder)
        )
        return elapsed, pj.load_sweep(folder)


def _straightforward(program: str, results: xr.Dataset) -> tuple[float, float]:
    """Seconds in LSTMs and in sampling for one seed of each size, each on one core."""
    import torch

    from benchmarks.torch_lstm import train_learner

    torch.set_num_threads(1)
    training = sampling = 0.0
    for tokens in SIZES:
        training += seconds(lambda n=tokens: train_learner(pj.read_lexicon("english").sample(n)))
        rate, _ = baseline(program, english_corpus(tokens), int(np.clip(1e8 / tokens, 600, 20_000)))
        sampling += float(results["ess"].sel(tokens=tokens).mean()) / rate
    return training, sampling


def main() -> None:
    """Run the benchmark."""
    options, rows = start(__doc__, cores=2, seating=SEATING), []
    elapsed, results = _sweep(2, tokens=SIZES, seed=SEEDS)
    what = "the paper's grid: 5 sizes, 10 seeds"
    if options.seating:
        training, sampling = (
            part * len(SEEDS) / 2 for part in _straightforward(options.seating, results)
        )
        parts = f"{training:,.0f} s of LSTMs and {sampling:,.0f} s of sampling"
        rows.append(
            row(what, f"{elapsed:.0f} s", parts, (training + sampling) / elapsed, at_least=3)
        )
    else:
        print("The baseline is skipped: give --seating.")
        rows.append(row(what, f"{elapsed:.0f} s"))
    for tokens in (30_000, 100_000):
        one, two = (_sweep(n, tokens=[tokens], seed=list(range(10)))[0] for n in (1, 2))
        what = f"two workers, on 10 seeds of {tokens:,} tokens"
        rows.append(row(what, f"{two:.0f} s", f"{one:.0f} s with one", one / two, at_least=1.8))
    levels = np.geomspace(0.01, 10, 10).round(3).tolist()
    single, many = (
        _sweep(2, seed=[0])[0],
        _sweep(2, concentration=levels, class_smoothing=levels)[0],
    )
    rows.append(
        row(
            "100 Pitman-Yor settings, 100,000 tokens",
            f"{many:.0f} s",
            f"{single:.0f} s for one",
            many / single,
            at_most=3,
        )
    )
    finish("sweeps", rows, options)


if __name__ == "__main__":
    main()
