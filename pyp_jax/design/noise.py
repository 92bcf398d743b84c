"""How much items and participants vary: in the benchmark's studies, or in a pilot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyp_jax.people.items import scored_by
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.response.laplace import find_mode
from pyp_jax.people.response.terms import observations, terms_of
from pyp_jax.people.scoring import Opinion
from pyp_jax.people.studies import Study, read_study
from pyp_jax.people.trials import trials_of
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.reading import Source


class Noise(NamedTuple):
    """The response model's standard deviations: in standard scores of ratings, or in log odds.

    Attributes:
        item: Of the items of one class, before any model explains part of it.
        wug: Of what is added to the ratings of all of a wug's forms.
        participant: Of what a participant adds to every rating.
        preference: Of a participant's liking for one class over another.
        slope: Of a participant's slope on a standardised predictor, as a share of `item`.
        rating: Of a single rating; 0 for choices.
        lead: Not a deviation, but how far the favourite class stands above the others.
    """

    item: float
    wug: float
    participant: float
    preference: float
    slope: float
    rating: float
    lead: float


RATINGS = Noise(
    item=0.32, wug=0.07, participant=0.41, preference=0.46, slope=0.27, rating=0.76, lead=0.46
)
CHOICES = Noise(item=1.16, wug=0, participant=0, preference=1.16, slope=0.24, rating=0, lead=0.45)
"""The medians that `python -m experiments.power` finds in the benchmark's studies."""


def noise_of(pilot: Study | Judgements | Source) -> Noise:
    """Fit the response model to a pilot, without any model's scores.

    The spread of slopes cannot be told without them, so it stays the benchmark's.
    """
    study = read_study(pilot)
    judgements = study.judgements
    if judgements.task == "production":
        judgements = replace(judgements, by_class=True)
    trials = trials_of(judgements, study.lexicon, study.condition)
    ones = np.ones(len(trials.options))
    flat = Opinion(score=ones, propensity=ones, total=0 * ones)
    terms = terms_of(scored_by(trials, {"flat": flat}))
    if terms.participant.max() < 1:
        raise InputError(f"As a pilot, {study.name} needs each participant's answers.")
    data, names = observations(terms, [])
    mode = find_mode(data)
    spreads = dict(zip(names, mode.spreads.tolist(), strict=True))
    levels = mode.effects.coefficients[: len(terms.intercepts)]
    levels = levels if terms.rated else np.append(0, levels)
    return Noise(
        item=spreads["item"],
        wug=spreads.get("wug", 0.0),
        participant=spreads.get("participant", 0.0),
        preference=spreads.get("participant × class", 0.0),
        slope=(RATINGS if terms.rated else CHOICES).slope,
        rating=spreads.get("noise", 0.0),
        lead=float(np.ptp(np.sort(levels)[-2:])),
    )
