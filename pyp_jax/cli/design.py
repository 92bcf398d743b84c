"""`pyp-jax design`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Saved, TableFile, Training, trains
from pyp_jax.cli.output import show
from pyp_jax.cli.studies import FigureFile
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, quietly

if TYPE_CHECKING:
    from pyp_jax.learners.model import Model


def _contrasted(training: Training, contrast: str, saved: Path | None) -> "list[Model]":
    """The two models of a contrast, and then any others."""
    names = [name.strip() for name in contrast.split(",")]
    if len(names) != 2 or len(set(names)) != 2 or saved:
        raise InputError("--contrast takes two models to train, as in: --contrast mgl,gcm")
    training.model = names + (training.model or [])
    return training.models(None)


def _whole_lexicon(training: Training) -> "list[Any]":
    """The real words that --tokens or --target-cell keeps from the models."""
    if not training.lexicon or (training.tokens is None and not training.target_cell):
        return []
    with quietly(logging.ERROR, log.name):
        return [replace(training, tokens=None, target_cell=None).data]


@trains
def design(
    training: Training,
    items: Annotated[int, Option(metavar="N", min=1, help="How many wugs.")] = 40,
    contrast: Annotated[
        str | None, Option(metavar="A,B", help="Choose wugs on which two models disagree.")
    ] = None,
    islands: Annotated[
        bool, Option("--islands", help="Choose wugs inside and outside islands of reliability.")
    ] = False,
    like: Annotated[
        Path | None, Option(metavar="FILE", help="Words whose shape and stress the wugs follow.")
    ] = None,
    exclude: Annotated[
        list[Path] | None, Option(metavar="FILE", help="More words to avoid. Repeatable.")
    ] = None,
    pool: Annotated[int, Option(metavar="N", help="How many new words to choose from.")] = 50_000,
    figure: FigureFile = None,
    saved: Saved = None,
    style: Format = "table",
    output: TableFile = None,
) -> None:
    """Make the items of a wug test, spread over a model's range. The default model is mgl."""
    from pyp_jax.design.items import check_request

    check_request(items, pool, bool(contrast), islands)
    patterns = like and pj.read_wugs(like, encoding=training.encoding)
    excluded = [pj.read_wugs(path, encoding=training.encoding) for path in exclude or []]
    models = (
        _contrasted(training, contrast, saved) if contrast else training.models(saved, ("mgl",))
    )
    table = pj.design(
        items,
        models,
        None if saved or not training.lexicon else training.data,
        contrast=bool(contrast),
        islands=islands,
        like=patterns,
        exclude=excluded + _whole_lexicon(training),
        pool=pool,
        seed=training.seed,
    )
    if output:
        pj.write_table(table, output)
        log.info("Wrote %s", output)
    else:
        show(table.to_dict("records"), style)
    if figure:
        pj.save_figure(pj.plot_design(table), figure)
        log.info("Wrote %s", figure)
