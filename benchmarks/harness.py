"""What every benchmark shares: one core, clocks, and a row for each target."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from experiments.pages import markdown

RESULTS = Path(__file__).parent / "results"
COMMAND = [sys.executable, "-m", "pyp_jax"]
# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def start(description: str | None, cores: int = 1, **options: str) -> argparse.Namespace:
    """Read the options, and confine this process and its children. Call it before JAX starts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--write", action="store_true", help="keep the results in benchmarks/results/"
    )
    for name, meaning in options.items():
        parser.add_argument(f"--{name}", help=meaning)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    return parser.parse_args()


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The median time of a job."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def run(command: Sequence[object], cache: str = "", cwd: str | None = None) -> float:
    """Run a program to its end, with its own cache folder, and give its peak memory in MB."""
    environment = os.environ | {"XDG_CACHE_HOME": cache}
    launched = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    return int(subprocess.check_output(launched, env=environment, cwd=cwd)) / 1000


def row(
    what: str, ours: str, baseline: str = "", ratio: float | None = None, **target: float
) -> dict[str, str]:
    """A measurement. The target is `at_least` or `at_most` a ratio."""
    found = {"measure": what, "ours": ours, "baseline": baseline}
    found["ratio"] = (
        "" if ratio is None else f"{ratio:,.{0 if ratio >= 100 else 2 if ratio < 10 else 1}f}"
    )
    for kind, bound in target.items():
        met = ratio is not None and (ratio >= bound if kind == "at_least" else ratio <= bound)
        found["target"] = f"{kind.replace('_', ' ')} {bound:g}: {'met' if met else '**missed**'}"
    return found


def finish(name: str, rows: Sequence[dict[str, str]], options: argparse.Namespace) -> None:
    """Print the rows as a table, and keep it in benchmarks/results/ if asked."""
    table = markdown(rows)
    print(f"\n{name}\n{table}", flush=True)
    if options.write:
        (RESULTS / f"{name}.md").write_text(f"{table}\n", "utf-8")
