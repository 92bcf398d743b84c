"""The options that commands about people share, and the studies and models that they name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import pyp_jax as pj
from pyp_jax.cli.options import Training, table_file
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.people.entrants import Entrant
    from pyp_jax.people.judgements import Judgements
    from pyp_jax.people.studies import Study

ALL_STUDIES = "benchmark"


def _figure_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise unknown("kind of figure", path.suffix, (".pdf", ".svg", ".png"))
    return path


Task = Annotated[
    Literal["rating", "production", "choice"] | None,
    Option(help="What people did. [default: by the columns]", show_default=False),
]
JudgementColumns = Annotated[
    str | None, Option(metavar="ROLE=NAME,...", help="The judgements' columns: wug=item,rating=4")
]
ScoreFiles = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Another model's scores: wug, form, score. Repeatable."),
]
Tune = Annotated[
    list[str] | None,
    Option(metavar="KEY=A,B,...", help="Fit a setting to people, with held-out wugs. Repeatable."),
]
Folds = Annotated[int, Option(metavar="K", help="For whatever is held out.")]
Export = Annotated[
    Path | None,
    Option(
        "--export",
        "-o",
        metavar="FILE",
        dir_okay=False,
        callback=table_file,
        help="Write your rows with each model's predictors.",
    ),
]
FigureFile = Annotated[
    Path | None,
    Option(metavar="FILE", dir_okay=False, callback=_figure_file, help="Draw: PDF, SVG or PNG."),
]


def _announce(judgements: "Judgements") -> None:
    log.info("\n  ".join([judgements.summary(), *judgements.notes]))


def open_judgements(
    source: str, task: Task, columns: str | None, training: Training, saved: Path | None
) -> "Study":
    """Read a study, say how, and make its lexicon and attributes the defaults for training."""
    study = pj.read_study(source, task=task, columns=columns, encoding=training.encoding)
    _announce(study.judgements)
    if not saved and not training.lexicon and study.words:
        training.lexicon = str(study.words)
        training.features = training.features or study.features
        training.condition = training.condition or list(study.condition)
    return study


def _grid(tune: Sequence[str]) -> dict[str, list[str]]:
    grid = {}
    for item in tune:
        key, _, values = item.partition("=")
        if not values.strip():
            raise InputError(f"--tune takes KEY=A,B,..., not {item!r}.")
        grid[key.strip().replace("-", "_")] = [value.strip() for value in values.split(",")]
    return grid


def open_entrants(
    training: Training,
    saved: Path | None,
    scores: Sequence[Path] | None,
    tune: Sequence[str] | None = None,
    folds: int = 5,
) -> "list[Entrant]":
    """The saved model or the learners, then any files of scores, which may also stand alone."""
    grid = _grid(tune or [])
    entrants: list[Entrant] = []
    if saved:
        entrants.append(training.load(saved))
    learners = [] if saved or (scores and not training.model) else training.learners()
    known = sorted({name for learner in learners for name in learner.setting_names()})
    for key in grid.keys() - set(known):
        if not learners:
            raise InputError("--tune needs a --model to train.")
        raise unknown("setting", key, known)
    for learner in learners:
        tried = {key: values for key, values in grid.items() if key in learner.setting_names()}
        entrants.append(pj.Tuned(learner, tried, folds) if tried else learner)
    for path in scores or []:
        entrants += pj.read_scores(path, training.encoding)
    return entrants


def open_studies(
    sources: Sequence[str],
    task: Task,
    columns: str | None,
    training: Training,
    entrants: "Sequence[Entrant]",
) -> "list[Study]":
    """Each study, with its lexicon read as the options say, if any entrant is to be trained."""
    from pyp_jax.learners.learner import Learner
    from pyp_jax.people.benchmark import STUDIES

    names = [name for given in sources for name in (STUDIES if given == ALL_STUDIES else [given])]
    trained = any(isinstance(entrant, Learner | pj.Tuned) for entrant in entrants)
    studies = []
    for name in dict.fromkeys(names):
        options = replace(training)
        study = open_judgements(name, task, columns, options, None)
        studies.append(replace(study, words=options.data) if trained or training.lexicon else study)
    return studies
