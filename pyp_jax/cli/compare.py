"""`pyp-jax compare`."""

from typing import Annotated, Literal

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Saved, Training, trains
from pyp_jax.cli.output import FOR_PEOPLE, show, show_all
from pyp_jax.cli.studies import (
    Export,
    FigureFile,
    Folds,
    JudgementColumns,
    ScoreFiles,
    Task,
    Tune,
    open_entrants,
    open_studies,
)
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log


@trains
def compare(
    training: Training,
    source: Annotated[str, Argument(metavar="TRIALS", help="A file, a folder or a study's name.")],
    task: Task = None,
    judgement_columns: JudgementColumns = None,
    scores: ScoreFiles = None,
    method: Annotated[
        Literal["laplace", "nuts"], Option(help="For the slopes. nuts takes minutes.")
    ] = "laplace",
    tune: Tune = None,
    folds: Folds = 5,
    export: Export = None,
    figure: FigureFile = None,
    saved: Saved = None,
    style: Format = "table",
) -> None:
    """Fit a mixed model of people's single answers from each model. --model may be repeated."""
    from pyp_jax.report.summaries import comparison_key

    entrants = open_entrants(training, saved, scores, tune, folds)
    study, *others = open_studies([source], task, judgement_columns, training, entrants)
    if others:
        raise InputError("compare takes one study at a time.")
    result = pj.compare(entrants, study, method, training.seed)
    if style in FOR_PEOPLE:
        log.info(comparison_key(result))
        show_all(pj.paper_tables(result), style)
    else:
        show(result.to_frame().to_dict("records"), style)
    if export:
        pj.write_table(result.trials, export)
        log.info("Wrote %s", export)
    if figure:
        pj.save_figure(pj.plot_slopes(result), figure)
        log.info("Wrote %s", figure)
