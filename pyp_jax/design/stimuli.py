"""The items of a planned study, with the scores of the models that it is to test."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyp_jax.learners.model import Model
from pyp_jax.lexicon.datasets.records import Task
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, read_wugs
from pyp_jax.people.entrants import by_name, score_study
from pyp_jax.people.items import items_of
from pyp_jax.people.response.options import proposals
from pyp_jax.people.response.terms import LEAST_WUGS, fitted_classes, standardised
from pyp_jax.people.scores import Scores, read_scores
from pyp_jax.people.studies import read_study
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log

Tested = str | Model | Scores
"""A fitted model, or the name of a column of scores in the table of items."""

MAX_ITEMS = 3000
_FORMS = 2


class Stimuli(NamedTuple):
    """What participants will be asked.

    Attributes:
        table: A row for each item: `wug`, attributes, `form` and `class`.
        query: The number of each item's wug.
        classes: As `compare` would pool them.
        scores: Each model's predictor, as `compare` standardises it.
        leading: Whether each item is of the class that the models score highest.
        rated: Whether each form is rated, or one of a wug's forms is chosen.
    """

    table: pd.DataFrame
    query: pd.Series
    classes: pd.Categorical
    scores: pd.DataFrame
    leading: np.ndarray
    rated: bool


def score_columns(items: Wugs, encoding: str | None = None) -> dict[str, Scores]:
    """The models whose scores stand in a table of items, if any do."""
    with suppress(InputError):
        if not isinstance(items, list | tuple):
            return {scores.name: scores for scores in read_scores(items, encoding)}
    return {}


def _entrants(
    items: Wugs, models: Tested | Sequence[Tested] | Mapping[str, Tested] | None
) -> dict[str, Model | Scores]:
    columns = score_columns(items)

    def found(model: Tested) -> Model | Scores:
        if isinstance(model, str) and model not in columns:
            raise unknown("column of scores", model, columns)
        return columns[model] if isinstance(model, str) else model

    if isinstance(models, Mapping):
        return by_name({name: found(model) for name, model in models.items()})
    listed = [models] if isinstance(models, Tested) else models or list(columns)
    return by_name([found(model) for model in listed])


def _with_forms(wugs: list[Wug], entrants: Mapping[str, Model | Scores]) -> list[Wug]:
    """A wug that has no forms gets the two that the models rank highest."""
    bare = [wug for wug in dict.fromkeys(wugs) if wug.form is None]
    if not bare:
        return wugs
    log.info("The forms of %d wugs are not given, so each has the models' best two.", len(bare))
    votes: dict[Wug, dict[str, float]] = {wug: defaultdict(float) for wug in bare}
    for entrant in entrants.values():
        for wug, pairs in groupby(proposals(entrant, "", bare), key=itemgetter(0)):
            for place, (_, form) in enumerate(pairs, 1):
                votes[wug][form] += 1 / place
    if lacking := [wug.text for wug, forms in votes.items() if not forms]:
        raise InputError(f"No model has a form for {', '.join(lacking[:5])}.")
    return [wug for wug in wugs if wug.form is not None] + [
        wug._replace(form=form)
        for wug, forms in votes.items()
        for form in sorted(forms, key=forms.__getitem__, reverse=True)[:_FORMS]
    ]


def read_stimuli(
    items: Wugs, models: Tested | Sequence[Tested] | Mapping[str, Tested] | None, task: Task
) -> Stimuli:
    """Read items and score them; `power` describes the arguments."""
    entrants, rated = _entrants(items, models), task == "rating"
    wugs = read_wugs(items) if isinstance(items, str) else list(as_wugs(items))
    if len(wugs) > MAX_ITEMS:
        raise InputError(f"There are {len(wugs):,} items, and the limit is {MAX_ITEMS:,}.")
    wugs = _with_forms(wugs, entrants)
    used = {"cell"}.union(
        *(
            e.attributes("") if isinstance(e, Scores) else e.learner.condition
            for e in entrants.values()
        )
    )
    rows = pd.DataFrame([{"wug": wug.text, "form": wug.form} | dict(wug.values) for wug in wugs])
    # The items are scored as the study will be, so each is given one answer.
    rows = rows.filter(["wug", "form", "class", *sorted(used)])
    answered = rows.assign(**{"rating" if rated else "count": 1})
    scored = score_study(entrants, read_study(answered, task="rating" if rated else "choice"))[0]
    table, expected, _ = items_of(scored, scored.trials.rows)
    query = table["query"]
    if not rated and (lone := table.loc[~query.duplicated(keep=False), "wug"]).any():
        raise InputError(f"A choice needs two or more forms, and {lone.iloc[0]} has one.")
    if query.nunique() < LEAST_WUGS:
        raise InputError(f"There are {query.nunique()} wugs. This needs at least {LEAST_WUGS}.")
    classes = fitted_classes(table, rated)
    scores, units = standardised(expected, classes, None if rated else query.to_numpy())
    for name in units.index[units.isna()]:
        raise InputError(f"No study of these items can test {name}: it scores a class all alike.")
    context = pd.DataFrame([dict(scored.trials.queries[q].values) for q in query], table.index)
    shown = pd.concat([table["wug"], context, table[["form", "class"]]], axis=1)
    favourite = expected.rank().mean(axis=1).groupby(classes, observed=True).mean().idxmax()
    return Stimuli(
        shown,
        pd.Series(pd.factorize(query)[0]),
        classes,
        scores,
        np.asarray(classes == favourite),
        rated,
    )
