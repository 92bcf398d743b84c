"""What a fitted model says of each form that people judged. Nothing else here calls a model."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from pyp_jax.learners.hybrid import Hybrid, blinded, propensity, weights_of
from pyp_jax.learners.model import Model
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug, cell_columns, form_key, read_form, read_wug
from pyp_jax.morphology.analysis import analyse, classes_of
from pyp_jax.morphology.candidates import propose
from pyp_jax.people.judgements import OTHER_FORMS
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, quietly

_REGULAR_SHARE = 2 / 3
_PREDICTED = ("wug", "form", "class", "score", "low", "high", "why", "spelling")


class Opinion(NamedTuple):
    """A model's view of some forms. All three are NaN for the forms of a wug that it refuses.

    Attributes:
        score: As `predict` gives it.
        propensity: What a form's chance of being chosen or produced is proportional to.
        total: The sum of the propensities of all the wug's forms, listed or not; 0 if not asked.
    """

    score: Float[np.ndarray, " forms"]
    propensity: Float[np.ndarray, " forms"]
    total: Float[np.ndarray, " forms"]


def reading(text: str, wug: str, lexicon: Lexicon | None) -> str | None:
    """A word as models read it, if they can."""
    with suppress(InputError):
        if lexicon is not None and text != OTHER_FORMS:
            return form_key(text, wug, lexicon)
    return None


def attributes_of(model: Model) -> list[str]:
    """The columns of a table of wugs that a model's scores depend on."""
    shown = [name for name in model.columns() if name not in _PREDICTED]
    return [*shown, *(name for name in cell_columns(model.lexicon) if name not in shown)]


def regular_pairs(pairs: Sequence[tuple[str, str]], lexicon: Lexicon) -> set[tuple[str, str]]:
    """The wugs and forms that change as two thirds of the lexicon does, if that many agree."""
    labels = classes_of(lexicon)
    largest, size = Counter(labels).most_common(1)[0]
    if size < _REGULAR_SHARE * len(labels):
        return set()
    words = {}
    for wug, form in pairs:
        with suppress(InputError):
            words[wug, form] = read_wug(wug, lexicon)[0], read_form(form, wug, lexicon)
    regular = set()
    for analysis in analyse(lexicon).values():
        candidates = propose(analysis, [base for base, _ in words.values()])
        is_regular = np.array(analysis.class_of_change) == largest
        is_regular = candidates.has(is_regular[candidates.derivations.change])
        for number, (pair, (_, segments)) in enumerate(words.items()):
            if is_regular[candidates.matching(number, "".join(segments))].any():
                regular.add(pair)
    return regular


def _scores(model: Model, asked: Sequence[Wug]) -> dict[Wug, list[float]]:
    """The score of each given form; for a wug without one, those of all its forms."""
    by_context = defaultdict(list)
    for wug in dict.fromkeys(asked):
        by_context[wug.values].append(wug)
    found: dict[Wug, list[float]] = defaultdict(list)
    cells = defaultdict(set)
    for values, wugs in by_context.items():
        for row in model.records(wugs, explain=False):
            wug = Wug(row["wug"], row["form"] if wugs[0].form else None, values)
            found[wug].append(row["score"])
            cells[wug.text, values].add(row.get("cell") or None)
    if any(len(named - {None}) > 1 for named in cells.values()):
        raise InputError(
            "The lexicon has several cells. Choose one with --target-cell, or add a cell column."
        )
    return found


def completed(
    forms: Sequence[Wug],
    listed: Float[np.ndarray, "forms 2"],
    totals: dict[Wug, Float[np.ndarray, " 2"]],
) -> Opinion:
    """An opinion in which `*` has whatever a wug's listed forms leave of its total.

    Args:
        forms: Each wug with a form.
        listed: The score and propensity of each; NaN if there is none.
        totals: For wugs without a form, the sums of those two over all their forms.
    """
    wugs = [form._replace(form=None) for form in forms]
    numbers = {wug: number for number, wug in enumerate(dict.fromkeys(wugs))}
    owner = np.array([numbers[wug] for wug in wugs])
    rest = np.array([form.form == OTHER_FORMS for form in forms])
    values = np.where(rest[:, None], 0, np.nan_to_num(listed))
    sums = np.column_stack([np.bincount(owner, column) for column in values.T])[owner]
    whole = np.maximum(sums, [totals.get(wug, np.zeros(2)) for wug in wugs])
    values[rest] = (whole - sums)[rest]
    answered = np.isfinite(listed[:, 0]) | (rest & (whole[:, 0] > 0))
    blank = np.where(np.bincount(owner, answered)[owner] > 0, 0, np.nan)
    return Opinion(values[:, 0] + blank, values[:, 1] + blank, whole[:, 1] + blank)


def has_seen(model: Model, study: str, marks: Sequence[str]) -> bool:
    """Whether, even once `blinded`, a model's weights were fitted to a study or any of its wugs."""
    if not isinstance(model.learner, Hybrid):
        return False
    with quietly(logging.ERROR, log.name):
        seen = weights_of(blinded(model, study))["seen"].tolist()
    return not {study, *marks}.isdisjoint(seen)


def opinion_of(model: Model, forms: Sequence[Wug], study: str, with_totals: bool) -> Opinion:
    """A model's scores, without anything that it learned from these judgements.

    Args:
        model: Fitted.
        forms: Each wug with a form.
        study: The judgements' `identity`.
        with_totals: Whether the forms that are not listed matter too.
    """
    model = blinded(model, study)

    def both(score: float) -> tuple[float, float]:
        return score, propensity(model, score)

    given = _scores(model, [form for form in forms if form.form != OTHER_FORMS])
    listed = np.array([both(max(given.get(form, [np.nan]))) for form in forms])
    open_ended = [f._replace(form=None) for f in forms if with_totals or f.form == OTHER_FORMS]
    totals = {
        wug: np.nansum([both(score) for score in scores], axis=0)
        for wug, scores in _scores(model, open_ended).items()
    }
    return completed(forms, listed, totals)
