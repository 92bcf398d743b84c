"""Whole commands: how long they take beside importing JAX, and how much memory they need."""

import sys
import tempfile
from itertools import islice, product
from pathlib import Path

from benchmarks.harness import COMMAND, finish, row, run, seconds, start


def wug_file(folder: str, count: int) -> Path:
    """A file of so many two-syllable English wugs."""
    syllables = ["".join(s) for s in product("ptkbdmnlsf", "iɪɛæɑʊuʌ", "ptkbdmnlsfzvŋ")]
    path = Path(folder, "wugs.txt")
    path.write_text(
        "".join(f"/{a}{b}/\n" for a, b in islice(product(syllables, repeat=2), count)), "utf-8"
    )
    return path


def main() -> None:
    """Run the benchmark."""
    options = start(__doc__, wugs="how many wugs to stream (default 1,000,000)")
    with tempfile.TemporaryDirectory() as cache:

        def timed(*arguments: object, repeats: int = 5) -> float:
            return seconds(lambda: run([*COMMAND, *arguments], cache), repeats)

        jax = seconds(lambda: run([sys.executable, "-c", "import jax"]), 7)
        first, baseline = timed("wug", "splink", repeats=1), f"{jax:.2f} s"
        again, other, usage = (
            timed("wug", "splink"),
            timed("wug", "plal", repeats=1),
            timed("--help"),
        )
        memory = run([*COMMAND, "wug", "splink", "--tokens", 10**6], str(Path(cache, "empty")))
        rows = [
            row("first `wug splink`", f"{first:.1f} s", baseline, first / jax, at_most=11),
            row("the same again", f"{again:.2f} s", baseline, again / jax, at_most=3),
            row("a different wug", f"{other:.2f} s", baseline, other / jax, at_most=3),
            row("`--help`", f"{usage:.2f} s", baseline, usage / jax, at_most=1),
            row(
                "peak memory of a first fit, 1,000,000 tokens",
                f"{memory:,.0f} MB",
                "1,500 MB",
                memory / 1500,
                at_most=1,
            ),
        ]
        for count in (10_000, int(options.wugs or 10**6)):
            peaks: list[float] = []
            streaming = [*COMMAND, "wug", "--format", "tsv", "--wugs", wug_file(cache, count)]
            elapsed = seconds(lambda c=streaming, peaks=peaks: peaks.append(run(c, cache)))
            rows.append(
                row(
                    f"{count:,} wugs, with intervals and reasons",
                    f"{elapsed:.0f} s, {peaks[0]:,.0f} MB",
                )
            )
    finish("commands", rows, options)


if __name__ == "__main__":
    main()
