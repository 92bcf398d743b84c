"""The README's sample output and its summary of the benchmark: `python -m experiments.readme`."""

import subprocess
import sys

from experiments.pages import DOCS, README, fill, markdown

ROWS, EXAMPLES = 3, 2


def _sample() -> str:
    """The best forms that the README's first command prints, with their first examples."""
    command = [sys.executable, "-m", "pyp_jax", "wug", "splink"]
    header, *rows = subprocess.check_output(command, encoding="utf-8").splitlines()
    short = [", ".join([*row.split(", ")[:EXAMPLES], "..."]) for row in rows[:ROWS]]
    return "\n".join(["```text", header, *short, "```"])


def _benchmark_means() -> str:
    """Each model's mean in the manual's table of the benchmark, without its interval."""
    lines = (DOCS / "benchmark.md").read_text("utf-8").splitlines()
    models, means = (
        next(line for line in lines if line.startswith(f"| {label} |")).split("|")[2:-1]
        for label in ("study", "mean")
    )
    pairs = zip(models, means, strict=True)
    return markdown(
        [{f"`{name.strip()}`": mean.split()[0] for name, mean in pairs if mean.strip()}]
    )


def main() -> None:
    """Fill both places. Run `experiments.benchmark` first if a model has changed."""
    fill(README, "sample", _sample())
    fill(README, "benchmark", _benchmark_means())


if __name__ == "__main__":
    main()
