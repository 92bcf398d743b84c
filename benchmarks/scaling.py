"""Every learner through every command and its Python call, on hard languages of growing size."""

import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, product
from pathlib import Path
from queue import SimpleQueue
from statistics import median

from benchmarks import shapes
from benchmarks.harness import COMMAND, finish, run, seconds, start
from benchmarks.jobs import Job
from pyp_jax.learners.registry import MODELS
from pyp_jax.runtime.files import write_text

PAIRS, WUGS = (200, 5_000, 50_000), (10, 10_000, 100_000)
COMMANDS = "wug", "fit", "evaluate", "held-out", "report", "sweep", "diagnose", "mgl"
MOST_TIME, MOST_MEMORY = 15, 10

Figures = dict[str, float]


def _applies(command: str, model: str) -> bool:
    return {"diagnose": model.startswith("pyp"), "mgl": model == "mgl"}.get(command, True)


def plan(whole: bool) -> list[Job]:
    """The whole cross, or a part that has every learner, command, language and size."""
    crossed = [pair for pair in product(COMMANDS, MODELS) if _applies(*pair)]
    if whole:
        return [
            Job(*pair, *rest) for pair in crossed for rest in product(shapes.SHAPES, PAIRS, WUGS)
        ]
    jobs, turns = [], cycle(shapes.SHAPES)
    for command in COMMANDS[1:]:
        model = "pyp-frequency" if command == "diagnose" else "mgl"
        jobs += [Job(command, model, "agglutinative", pairs, 10) for pairs in PAIRS[1:]]
        if command in ("evaluate", "report", "sweep", "mgl"):
            jobs += [Job(command, model, "prefixes", PAIRS[0], wugs) for wugs in WUGS[1:]]
    for (command, model), shape in zip(crossed, turns, strict=False):
        jobs.append(Job(command, model, shape, PAIRS[0], 10))
        if model == "hybrid":  # So that no model keeps one language.
            next(turns)
    for model, shape in zip(reversed(MODELS), cycle(list(shapes.SHAPES)[1:])):
        jobs += [Job("wug", model, shape, PAIRS[1], wugs) for wugs in WUGS[1:]]
    for model, shape in product(reversed(MODELS), shapes.SHAPES):
        jobs += [Job("wug", model, shape, pairs, 10) for pairs in PAIRS[1:]]
    return list(dict.fromkeys(jobs))


def measure(job: Job, whole: bool) -> Figures:
    """The command with an empty cache. For a small job, also its repeat and the Python call."""
    with tempfile.TemporaryDirectory() as folder:
        shapes.write(Path(folder), *job[2:])
        job.prepare(Path(folder))
        cache, command, peaks = f"{folder}/cache", [*COMMAND, *job.arguments()], []
        found = {
            "command": seconds(lambda: peaks.append(run(command, cache, folder))),
            "MB": peaks[0],
        }
        if whole or job[3:] == (PAIRS[0], 10):
            shutil.rmtree(f"{folder}/swept", ignore_errors=True)
            found["command again"] = seconds(lambda: run(command, cache, folder))
            found |= _call(job, folder, "repeat")
    return found


def _call(job: Job, folder: str, *repeat: str) -> Figures:
    run(
        [sys.executable, "-m", "benchmarks.jobs", json.dumps(job), *repeat], f"{folder}/new", folder
    )
    return json.loads(Path(folder, "times.json").read_text())


def _first_wug(_: int) -> float:
    """The seconds that a first `pyp-jax wug splink` spends compiling."""
    with tempfile.TemporaryDirectory() as folder:
        return _call(Job("splink", "pyp", "", 0, 0), folder)["compiling"]


def _growth(results: dict[Job, Figures]) -> list[dict[str, str]]:
    """Each job beside the same with a tenth of the pairs or of the wugs, the worst first."""
    found = []
    for (job, large), axis in product(results.items(), ("pairs", "wugs")):
        if small := results.get(job._replace(**{axis: getattr(job, axis) // 10})):
            time, memory = (large[key] / small[key] for key in ("command", "MB"))
            gap = max(time / MOST_TIME, memory / MOST_MEMORY)
            row = dict(zip(("command", "model", "language"), job, strict=False))
            row["tenfold"] = f"{getattr(job, axis):,} {axis}"
            row["seconds"] = f"{small['command']:.1f} → {large['command']:.1f}"
            row["MB"] = f"{small['MB']:,.0f} → {large['MB']:,.0f}"
            row["ratios"] = f"{time:.1f}, {memory:.1f}" + " **missed**" * (gap > 1)
            found.append((-gap, row))
    return [row for _, row in sorted(found, key=lambda item: item[0])]


def _small(results: dict[Job, Figures], limit: float) -> list[dict[str, str]]:
    """The small jobs, those that compile longest first."""
    small = [(job, own) for job, own in results.items() if job[3:] == (PAIRS[0], 10)]
    rows = [{"command": "`wug splink`", "model": "pyp", "language": "english"}]
    for job, own in sorted(small, key=lambda item: -item[1]["compiling"]):
        row = dict(zip(("command", "model", "language"), job, strict=False))
        row["CLI"] = f"{own['command']:.1f}, {own['command again']:.1f}"
        row["Python"] = f"{own['python']:.1f}, {own['python again']:.1f}"
        row["MB"] = f"{own['MB']:,.0f}"
        rows.append(
            row
            | {"compiling": f"{own['compiling']:.1f}" + " **missed**" * (own["compiling"] > limit)}
        )
        if job.command == "sweep":  # Its workers compile, out of sight.
            rows[-1]["compiling"] = ""
    rows[0] |= {"CLI": "", "Python": "", "MB": "", "compiling": f"{limit:.1f}"}
    return rows


def main() -> None:
    """Run the benchmark, a job to each core at a time."""
    options = start(
        __doc__,
        cores=os.cpu_count() or 1,
        plan="'whole' for the whole cross, which takes days",
        only="run only the jobs that have all these words, as in hybrid,prefixes",
        keep="a JSON file of figures, from which to resume",
    )
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    whole, words = options.plan == "whole", set((options.only or "").split(",")) - {""}
    kept = (
        json.loads(Path(options.keep).read_text())
        if options.keep and Path(options.keep).exists()
        else []
    )
    results = {Job(*job): figures for job, figures in kept}
    cores, free = os.sched_getaffinity(0), SimpleQueue()
    for core in cores:
        free.put(core)

    with ThreadPoolExecutor(
        len(cores), initializer=lambda: os.sched_setaffinity(0, [free.get()])
    ) as pool:
        limit = median(pool.map(_first_wug, range(4)))
        todo = [
            job
            for job in plan(whole)
            if words <= set(map(str, job)) and (words or job not in results)
        ]
        for job, figures in zip(todo, pool.map(lambda job: measure(job, whole), todo), strict=True):
            results[job] = figures
            print(*job, {name: round(value, 1) for name, value in figures.items()}, flush=True)
            if options.keep:
                write_text(options.keep, json.dumps(list(results.items())))
    finish("growth", _growth(results), options)
    finish("small", _small(results, limit), options)


if __name__ == "__main__":
    main()
