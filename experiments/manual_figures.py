"""The tutorial's figures, from its own code: `python -m experiments.manual_figures`."""

import re
import tempfile
from contextlib import chdir

import pyp_jax as pj
from experiments.pages import DOCS


def main() -> None:
    """Run the tutorial, and save its figures as images."""
    names: dict = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for code in re.findall(
            r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL
        ):
            exec(code, names)
    predictions = pj.plot_predictions(names["predictions"], forms=4)
    pj.save_figure(predictions, DOCS / "figures/tutorial-predictions.png")
    pj.save_figure(names["figure"], DOCS / "figures/tutorial-fit.png")


if __name__ == "__main__":
    main()
