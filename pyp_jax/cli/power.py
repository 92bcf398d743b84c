"""`pyp-jax power`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Saved, Training, trains
from pyp_jax.cli.output import show
from pyp_jax.cli.studies import FigureFile, JudgementColumns
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.design.stimuli import Tested


def _counts(text: str) -> list[int]:
    try:
        return [int(count) for count in text.split(",")]
    except ValueError:
        raise InputError(f"--participants takes numbers such as 20,40,80, not {text!r}.") from None


def _tested(items: Path, training: Training, saved: Path | None) -> "list[Tested]":
    """The file's scores for a model that has a column there; any other is trained."""
    from pyp_jax.design.stimuli import score_columns

    columns = score_columns(items, training.encoding)
    if saved:
        return [training.load(saved)]
    asked = [name for given in training.model or [] for name in given.split(",")]
    names = list(dict.fromkeys(asked or columns or ["pyp"]))
    if len(names) > 2:
        raise InputError(f"Give --model once, or twice to tell two apart, of: {', '.join(names)}.")
    tested: list[Tested] = [columns[name] for name in names if name in columns]
    if tested:
        log.info("%s has the scores of %s.", items, " and ".join(n for n in names if n in columns))
    training.model = [name for name in names if name not in columns]
    return [*tested, *(training.models(None) if training.model else [])]


@trains
def power(
    training: Training,
    items: Annotated[
        Path, Argument(metavar="ITEMS", help="Wugs, perhaps with forms and models' scores.")
    ],
    participants: Annotated[
        str, Option(metavar="N,N,...", help="The numbers to try.")
    ] = "20,40,80",
    task: Annotated[
        Literal["rating", "choice"] | None,
        Option(help="What people will do. [default: the pilot's, or rating]", show_default=False),
    ] = None,
    effect: Annotated[
        float, Option(metavar="R", help="The model's true within-class r; 0 for no effect.")
    ] = 0.5,
    pilot: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Trials to take the noise from.")
    ] = None,
    judgement_columns: JudgementColumns = None,
    replicates: Annotated[int, Option(metavar="N", help="Studies to simulate for each.")] = 1000,
    figure: FigureFile = None,
    saved: Saved = None,
    style: Format = "table",
) -> None:
    """The chance that a study detects a model's effect, or picks the true one of two models."""
    counts, wugs = _counts(participants), pj.read_wugs(items, encoding=training.encoding)
    piloted = None
    if pilot:
        piloted = pj.read_study(pilot, columns=judgement_columns, encoding=training.encoding)
        log.info("\n  ".join([piloted.judgements.summary(), *piloted.judgements.notes]))
    table = pj.power(
        wugs,
        counts,
        _tested(items, training, saved),
        task=task,
        effect=effect,
        pilot=piloted,
        replicates=replicates,
        seed=training.seed,
    )
    show(table.to_dict("records"), style)
    if figure:
        pj.save_figure(pj.plot_power(table), figure)
        log.info("Wrote %s", figure)
