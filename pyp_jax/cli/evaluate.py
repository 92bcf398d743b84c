"""`pyp-jax evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Saved, Training, table_file, trains
from pyp_jax.cli.output import show
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.people.judgements import Judgements

Task = Annotated[
    Literal["rating", "production", "choice"] | None,
    Option(help="What people did. [default: by the columns]", show_default=False),
]
JudgementColumns = Annotated[
    str | None, Option(metavar="ROLE=NAME,...", help="The judgements' columns: wug=item,rating=4")
]


def open_judgements(
    source: str, task: Task, columns: str | None, training: Training, saved: Path | None
) -> "Judgements":
    """Read judgements, say how, and default to the lexicon that goes with a named set."""
    judgements = pj.read_judgements(source, task=task, columns=columns, encoding=training.encoding)
    log.info("\n  ".join([judgements.summary(), *judgements.notes]))
    if not saved:
        training.lexicon = training.lexicon or judgements.lexicon or None
    return judgements


@trains
def evaluate(
    training: Training,
    source: Annotated[
        str | None,
        Argument(
            metavar="JUDGEMENTS",
            help="A file or a data set's name. Without it: held-out accuracy.",
            show_default=False,
        ),
    ] = None,
    task: Task = None,
    judgement_columns: JudgementColumns = None,
    export: Annotated[
        Path | None,
        Option(
            "--export",
            "-o",
            metavar="FILE",
            dir_okay=False,
            callback=table_file,
            help="Write your rows with each model's score.",
        ),
    ] = None,
    folds: Annotated[int, Option(metavar="K", help="For held-out accuracy.")] = 5,
    saved: Saved = None,
    style: Format = "table",
) -> None:
    """Compare models with human judgements, or on held-out words. --model may be repeated."""
    from pyp_jax.report.summaries import underived_note, wide

    if source is None:
        if saved or export:
            raise InputError(
                "--from and --export need judgements. Held-out accuracy trains afresh."
            )
        summary = pj.held_out(training.learners(), training.data, folds, training.seed)
    else:
        judgements = open_judgements(source, task, judgement_columns, training, saved)
        result = pj.evaluate(training.models(saved), judgements, seed=training.seed)
        log.info(underived_note(result))
        summary = result.summary
        if export:
            pj.write_table(result.trials, export)
            log.info("Wrote %s", export)
    if style != "table":
        show(summary.to_dict("records"), style)
        return
    show(wide(summary).to_dict("records"))
    if len(differences := wide(summary, differences=True)):
        print()
        show(differences.to_dict("records"))
