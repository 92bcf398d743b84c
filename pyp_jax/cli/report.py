"""`pyp-jax report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pyp_jax as pj
from pyp_jax.cli.options import Saved, Training, trains
from pyp_jax.cli.studies import JudgementColumns, Task, open_judgements
from pyp_jax.cli.wug import Typed, WugFile, announced, gather_wugs
from pyp_jax.runtime.progress import log

_DRAWN = (
    "Predictions",
    "Model against people",
    "Mixed model",
    "Classes",
    "Rules and islands",
    "Diagnostics",
)


@trains
def report(
    training: Training,
    output: Annotated[
        Path, Option("--output", "-o", metavar="REPORT.html", dir_okay=False, help="The page.")
    ],
    typed: Typed = None,
    file: WugFile = None,
    judgements: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Human data to compare with.")
    ] = None,
    task: Task = None,
    judgement_columns: JudgementColumns = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Also save each figure as a PDF.")
    ] = None,
    saved: Saved = None,
    sweep: Annotated[
        Path | None, Option(metavar="DIR", help="Draw a sweep's results instead.")
    ] = None,
) -> None:
    """Write one HTML page on a lexicon, wugs and judgements. The default models are pyp and mgl."""
    if sweep:
        pj.write_sweep_report(output, sweep, figures)
        log.info("Wrote %s", output)
        return
    if figures:
        from pyp_jax.report.page import claim_figures

        claim_figures(figures, _DRAWN)
    judged = (
        open_judgements(judgements, task, judgement_columns, training, saved)
        if judgements
        else None
    )
    wugs = gather_wugs(typed, file, training.encoding)
    wugs = wugs if saved else announced(wugs, training.data)
    pj.write_report(output, training.models(saved, ("pyp", "mgl")), wugs, judged, figures)
    log.info("Wrote %s", output)
