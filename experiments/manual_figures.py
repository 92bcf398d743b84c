"""The tutorial's output and figures, from its own code: `python -m experiments.manual_figures`."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

import pyp_jax as pj
from experiments.pages import DOCS, publish

PAGE = DOCS / "tutorial.md"


def _run(page: str) -> str:
    """The page, with the first table that each command prints in the text block after it."""
    printed = ""

    def run(block: re.Match[str]) -> str:
        nonlocal printed
        language, code = block.groups()
        if language == "python":
            exec(code, {})
        elif language == "sh":
            command = [sys.executable, "-m", "pyp_jax", *shlex.split(code)[1:]]
            printed = subprocess.check_output(command, encoding="utf-8").split("\n\n")[0].rstrip()
        return f"```text\n{printed}\n```" if language == "text" else block[0]

    return re.sub(r"```(\w+)\n(.*?)```", run, page, flags=re.DOTALL)


def main() -> None:
    """Run the tutorial, and draw the figure of the manual's first page."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        PAGE.write_text(_run(PAGE.read_text("utf-8")), "utf-8")
        publish(PAGE.name, "items", pd.read_csv("items.csv").head(6).round(2).to_dict("records"))
        for figure in Path().glob("*.png"):
            shutil.copyfile(figure, DOCS / f"figures/tutorial-{figure.name}")
    predictions = pj.Hybrid().fit(pj.read_lexicon("english")).predict(["spling", "gleed", "blafe"])
    pj.save_figure(pj.plot_predictions(predictions, forms=4), DOCS / "figures/predictions.png")


if __name__ == "__main__":
    main()
