"""`pyp-jax evaluate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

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

if TYPE_CHECKING:
    from pyp_jax.people.benchmark import Benchmark
    from pyp_jax.people.fit import Evaluation


def _show(result: "Evaluation | Benchmark", style: str) -> None:
    if style in FOR_PEOPLE:
        show_all(pj.paper_tables(result), style)
    else:
        show(result.summary.to_dict("records"), style)


def _held_out(training: Training, folds: int, style: str) -> None:
    from pyp_jax.report.summaries import wide

    summary = pj.held_out(training.learners(), training.data, folds, training.seed)
    if style in FOR_PEOPLE:
        show_all([wide(summary), wide(summary, differences=True)], style)
    else:
        show(summary.to_dict("records"), style)


@trains
def evaluate(
    training: Training,
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[JUDGEMENTS]...",
            help="Files, folders or studies' names; benchmark names twelve. With none: held-out "
            "accuracy.",
            show_default=False,
        ),
    ] = None,
    task: Task = None,
    judgement_columns: JudgementColumns = None,
    scores: ScoreFiles = None,
    tune: Tune = None,
    folds: Folds = 5,
    export: Export = None,
    figure: FigureFile = None,
    saved: Saved = None,
    style: Format = "table",
) -> None:
    """Compare models with human judgements, or on held-out words. --model may be repeated."""
    from pyp_jax.report.summaries import underived_note

    if not sources:
        if saved or export or scores or tune or figure:
            raise InputError(
                "--from, --scores, --tune, --export and --figure need judgements. Held-out "
                "accuracy trains afresh."
            )
        _held_out(training, folds, style)
        return
    entrants = open_entrants(training, saved, scores, tune, folds)
    studies = open_studies(sources, task, judgement_columns, training, entrants)
    if len(studies) > 1:
        if export:
            raise InputError("--export takes one study at a time.")
        several = pj.benchmark(entrants, studies, seed=training.seed)
        log.info("Within-class r, with 95% intervals over wugs:")
        _show(several, style)
        drawn = figure and pj.plot_benchmark(several)
    else:
        result = pj.evaluate(entrants, studies[0], seed=training.seed)
        log.info(underived_note(result))
        _show(result, style)
        drawn = figure and pj.plot_fit(result)
        if export:
            pj.write_table(result.trials, export)
            log.info("Wrote %s", export)
    if figure and drawn:
        pj.save_figure(drawn, figure)
        log.info("Wrote %s", figure)
