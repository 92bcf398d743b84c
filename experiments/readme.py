"""The sample output in the README: `python -m experiments.readme`."""

import subprocess
import sys

from experiments.pages import README, fill

ROWS, EXAMPLES = 3, 2


def main() -> None:
    """Run the README's first command, and keep its best forms with their first examples."""
    command = [sys.executable, "-m", "pyp_jax", "wug", "splink"]
    header, *rows = subprocess.check_output(command, encoding="utf-8").splitlines()
    short = [", ".join([*row.split(", ")[:EXAMPLES], "..."]) for row in rows[:ROWS]]
    fill(README, "sample", "\n".join(["```text", header, *short, "```"]))


if __name__ == "__main__":
    main()
