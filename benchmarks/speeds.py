"""The speeds that the manual and the README quote: whole commands against whole commands."""

import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpyro.diagnostics import effective_sample_size

import pyp_jax as pj
from benchmarks import shapes
from benchmarks.commands import wug_file
from benchmarks.harness import COMMAND, run, start
from benchmarks.rules import JAVA
from benchmarks.sampler import SEATING, english_corpus
from experiments.pages import DOCS, README, fill, publish
from pyp_jax.learners.registry import MODELS

PAGE = "benchmarks.md"
WUGS, PAIRS, TOKENS = 10_000, 50_000, 1_000_000
LARGE = ("mgl", "hybrid")
"""The models that are also timed on a large lexicon."""


class Peer(NamedTuple):
    """One job done by pyp-jax and by another program.

    Attributes:
        row: For the manual's table.
        sentence: For the README.
    """

    row: dict[str, str]
    sentence: str


def _clock() -> float:
    """The processor time of all the programs that this process has waited for."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _measure(command: Sequence[object], folder: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a program that runs, and caches, in a folder."""
    began = _clock()
    memory = run(command, folder, folder)
    return _clock() - began, memory


def _model_row(model: str) -> tuple[float, dict[str, str]]:
    """The seconds of a model's first command, and its row of the table."""
    with tempfile.TemporaryDirectory() as folder:
        wug = [*COMMAND, "wug", "--model", model]
        first, memory = _measure([*wug, "splink"], folder)
        again, _ = _measure([*wug, "plal"], folder)
    times = {"first run": f"{first:.1f} s", "another wug": f"{again:.1f} s"}
    return first, {"model": f"`{model}`", **times, "memory": f"{memory:,.0f} MB"}


def _large_rows() -> list[dict[str, str]]:
    """A long list of English wugs, and a large invented lexicon."""
    rows = []
    for model in LARGE:
        with tempfile.TemporaryDirectory() as folder:
            shapes.write(Path(folder), "agglutinative", PAIRS, 10)
            jobs = {
                f"{WUGS:,} English wugs": ["--wugs", wug_file(folder, WUGS)],
                f"a lexicon of {PAIRS:,} pairs": ["--lexicon", "lexicon.csv", "--wugs", "wugs.csv"],
            }
            row = {"model": f"`{model}`"}
            for job, data in jobs.items():
                command = [*COMMAND, "wug", "--model", model, "--format", "tsv", *data]
                row[job] = "{:.0f} s, {:,.0f} MB".format(*_measure(command, folder))
        rows.append(row)
    return rows


def _against_java(class_path: str) -> Peer:
    """Both programs read the CELEX verbs, learn rules and write their files."""
    with tempfile.TemporaryDirectory() as folder:
        for path in Path(os.environ["PYP_JAX_DATA"]).glob("mgl/celex4253/CELEXFull.*"):
            shutil.copyfile(path, Path(folder, path.name))
        ours, _ = _measure([*COMMAND, "mgl", "CELEXFull.in", "-o", "out"], folder)
        base = Path(folder, "CELEXFull")
        theirs, _ = _measure([*JAVA, class_path, "Headless", base, "fpdir"], folder)
    return Peer(
        {"job": "rules for 4,253 verbs", "pyp-jax": f"{ours:.1f} s"}
        | {"the other": f"{theirs:.0f} s, the Java learner", "ratio": f"{theirs / ours:.0f}"},
        f"`pyp-jax mgl` learns 4,253 verbs {theirs / ours:.0f} times as fast as the Java learner.",
    )


def _against_seating(program: str) -> Peer:
    """Effective samples of the discount, for each second of each program's whole run."""
    with tempfile.TemporaryDirectory() as folder:
        fit = ["fit", "--model", "pyp-frequency", "--tokens", TOKENS, "-o", "model.nc"]
        elapsed, _ = _measure([*COMMAND, *fit], folder)
        draws = pj.load(Path(folder, "model.nc")).posterior["discount"].to_numpy()
    ours = effective_sample_size(draws) / elapsed
    corpus = english_corpus(TOKENS)
    lines = "".join(f"{c} {n}\n" for c, n in zip(corpus.classes, corpus.counts, strict=True))
    began = _clock()
    _, *trace = subprocess.check_output([program, "200", "1500"], input=lines, text=True).split()
    theirs = effective_sample_size(np.array([trace], float)) / (_clock() - began)
    return Peer(
        {"job": "effective samples, at a million tokens", "pyp-jax": f"{ours:.0f} a second"}
        | {"the other": f"{theirs:.0f} a second, in C++", "ratio": f"{ours / theirs:.0f}"},
        f"At a million tokens, the Pitman-Yor sampler is {ours / theirs:.0f} times as fast as "
        "the paper's algorithm in C++.",
    )


def _take_a_core(free: Callable[[], int]) -> None:
    os.sched_setaffinity(0, [free()])


def main() -> None:
    """Measure, a job to each core at a time, and fill the manual's page and the README."""
    options = start(__doc__, cores=2, java="the Java learner's class path", seating=SEATING)
    os.environ["PYTHONPATH"] = str(README.parent)
    context, cores = get_context("spawn"), os.sched_getaffinity(0)
    free = context.SimpleQueue()
    for core in cores:
        free.put(core)
    given = {_against_java: options.java, _against_seating: options.seating}
    with ProcessPoolExecutor(len(cores), context, _take_a_core, (free.get,)) as pool:
        comparing = [pool.submit(compare, peer) for compare, peer in given.items() if peer]
        large = pool.submit(_large_rows)
        models = dict(zip(MODELS, pool.map(_model_row, MODELS), strict=True))
    peers = [future.result() for future in comparing]
    publish(PAGE, "models", [row for _, row in models.values()])
    publish(PAGE, "large", large.result())
    if peers:
        publish(PAGE, "peers", [peer.row for peer in peers])
    else:
        fill(DOCS / PAGE, "peers", "No other program was measured.")
    first = {model: f"{seconds:.0f} s" for model, (seconds, _) in models.items()}
    summary = (
        f"On one core, with start-up and compiling, a first answer from 5,400 English verbs takes "
        f"{first['mgl']} with `mgl`, {first['hybrid']} with `hybrid` and {first['pyp']} with `pyp`."
    )
    fill(README, "speeds", "\n".join([summary, *(peer.sentence for peer in peers)]))


if __name__ == "__main__":
    main()
