"""`pyp-jax fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Training, trains
from pyp_jax.cli.output import show
from pyp_jax.cli.studies import JudgementColumns, Task, open_judgements
from pyp_jax.runtime.progress import log


@trains
def fit(
    training: Training,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL.nc", dir_okay=False, help="Where to save it.")
    ],
    judgements: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Fit hybrid's weights to these, and show them."),
    ] = None,
    task: Task = None,
    judgement_columns: JudgementColumns = None,
    style: Format = "table",
) -> None:
    """Train a model and save it, for wug --from and diagnose."""
    if judgements:
        judged = open_judgements(judgements, task, judgement_columns, training, None)
        training.model = training.model or ["hybrid"]
        result = pj.refit(training.fit(), judged, training.seed)
        result.model.save(output)
        show(result.summary.to_dict("records"), style)
    else:
        training.fit().save(output)
    log.info("Saved %s", output)
