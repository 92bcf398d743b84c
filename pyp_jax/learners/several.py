"""The predictions of several models in one table."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from pyp_jax.learners.model import Model, Record, as_frame, batches
from pyp_jax.lexicon.wugs import Wugs
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def columns(models: Mapping[str, Model], classes: bool = False) -> list[str]:
    """`model`, and every column that any of the models has."""
    each = sorted((model.columns(classes) for model in models.values()), key=len, reverse=True)
    return ["model", *dict.fromkeys(chain.from_iterable(each))]


def records(
    models: Mapping[str, Model], wugs: Wugs, classes: bool = False, explain: bool = True
) -> Iterator[Record]:
    """The rows of `predict` as they are computed. The wugs are read only once."""
    learners = [model.learner for model in models.values()]
    lexicon, reported = next(iter(models.values())).lexicon, set[str]()
    for number, some in enumerate(batches(wugs, lexicon, learners, classes)):
        reported.clear()
        each = [
            model.rows(some, explain, classes, not number, reported) for model in models.values()
        ]
        for of_one_wug in zip(*each, strict=True):
            for name, rows in zip(models, of_one_wug, strict=True):
                yield from ({"model": name} | row for row in rows)


def predict(
    models: Sequence[Model] | Mapping[str, Model], wugs: Wugs, explain: bool = True
) -> "pd.DataFrame":
    """`Model.predict` for several models: one table with a `model` column, in order of wug.

    Args:
        models: A list, or a mapping from names of your choice.
        wugs: As for `Model.predict`.
        explain: False leaves out the intervals and the reasons.
    """
    named = models if isinstance(models, Mapping) else {m.learner.name: m for m in models}
    if not named:
        raise InputError("There are no models.")
    if len(named) < len(models):
        raise InputError(
            "Two models are of one kind. Name them in a dictionary: {'a': ..., 'b': ...}."
        )
    return as_frame(records(named, wugs, explain=explain), columns(named))
