"""The time that `compare` and `power` take from the command line, beside lme4 if R has it."""

import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pyp_jax as pj
from benchmarks.harness import COMMAND, finish, run, start

PARTICIPANTS, TRIALS_EACH = 100, 100
# The fits behind the slopes alone: each model by itself, then all three.
LME4 = """library(lme4)
data <- read.csv("export.csv", fileEncoding = "UTF-8-BOM")
for (x in c("a", "b", "c", "a + b + c")) {
  if ("rating" %in% names(data)) {
    terms <- "rating ~ class + X + (X || participant) + (1 | participant:class) + (1 | wug/form)"
    lmer(gsub("X", x, terms), data)
  } else {
    terms <- "chosen ~ X + (1 + X || participant) + (1 | wug)"
    odds <- gsub("([abc])", "\\\\1_log_odds", x)
    glmer(gsub("X", odds, terms), data[data$is_target == 1, ], binomial)
  }
}"""


def _processor_seconds(job: Callable[[], object]) -> str:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    job()
    return f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.0f}"


def _write_study(folder: Path, task: str, forms: int) -> None:
    wugs = TRIALS_EACH // forms if task == "rating" else TRIALS_EACH
    items = pd.DataFrame({"wug": np.repeat([f"w{i}" for i in range(wugs)], forms)})
    items["class"] = list("aeou"[:forms]) * wugs
    items["form"] = items["wug"] + items["class"]
    items[["a", "b", "c"]] = np.random.default_rng(0).uniform(0.1, 1, (len(items), 3))
    pj.write_table(items, folder / "items.csv")
    pj.write_table(pj.simulate_trials(items, PARTICIPANTS, "a", task=task), folder / "trials.csv")


def main() -> None:
    """Time three kinds of study, with an empty cache and again."""
    options, rows = start(__doc__, cores=2), []
    for task, forms in (("rating", 2), ("choice", 2), ("choice", 4)):
        with tempfile.TemporaryDirectory() as folder:
            _write_study(Path(folder), task, forms)
            compare = [
                *COMMAND,
                "compare",
                "trials.csv",
                "--scores",
                "items.csv",
                "-o",
                "export.csv",
            ]
            power = [*COMMAND, "power", "items.csv", "--model", "a,b", "--task", task]
            jobs = {"`compare`": compare, "again": compare, "`power`": power}
            row = {"answers": f"{task}s, {forms} forms a wug"}
            for name, command in jobs.items():
                row[name] = _processor_seconds(partial(run, command, folder, folder))
            if forms == 2 and shutil.which("Rscript"):
                script = Path(folder, "fits.R")
                script.write_text(LME4)
                fits = partial(subprocess.run, ["Rscript", script], cwd=folder, check=True)
                row["lme4, slopes only"] = _processor_seconds(fits)
            rows.append(row)
    finish("comparison", rows, options)


if __name__ == "__main__":
    main()
