"""Whatever can be compared with people: fitted models, learners, and tables of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.model import Model
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.people.items import Scored, scored_by
from pyp_jax.people.scores import Scores
from pyp_jax.people.scoring import Opinion, attributes_of, has_seen, opinion_of
from pyp_jax.people.statistics import ALL, CEILING, CHANCE
from pyp_jax.people.studies import Study, identity, wug_marks
from pyp_jax.people.trials import Trials, trials_of
from pyp_jax.people.tuning import Tuned, held_out_opinion
from pyp_jax.runtime.cache import stage
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import progress

Entrant = Model | Learner | Tuned | Scores
Entrants = Entrant | Sequence[Entrant] | Mapping[str, Entrant]
NOT_A_TEST = " (not a test)"
_RESERVED = (ALL, CEILING, CHANCE, "group", "wug", "form", "class", "answers", "counted", "human")


def by_name(models: Any) -> dict[str, Any]:
    """Entrants by name, from one, a list or a mapping. Names that are taken are numbered."""
    if isinstance(models, Mapping):
        pairs = list(models.items())
    else:
        listed = models if isinstance(models, Sequence) else [models]
        if any(not isinstance(model, Entrant) for model in listed):
            raise TypeError("Give models, learners, or what read_scores returns.")
        pairs = [(m.learner.name if isinstance(m, Model) else m.name, m) for m in listed]
    if not pairs:
        raise InputError("There are no models.")
    named: dict[str, Any] = {}
    for name, model in pairs:
        named[f"{name}-{len(named) + 1}" if name in (*named, *_RESERVED) else name] = model
    return named


def entered(models: Entrants, studies: Sequence[Study]) -> dict[str, Entrant]:
    """Entrants by name. The name of one whose weights were fitted to these wugs says so."""
    named = {}
    for name, entrant in by_name(models).items():
        is_spoiled = isinstance(entrant, Model) and any(
            has_seen(entrant, identity(study.judgements), wug_marks(study.judgements))
            for study in studies
        )
        named[name.removesuffix(NOT_A_TEST) + NOT_A_TEST if is_spoiled else name] = entrant
    return named


def _attributes(entrant: Entrant, study: Study) -> Sequence[str]:
    if isinstance(entrant, Model):
        return attributes_of(entrant)
    if isinstance(entrant, Scores):
        return entrant.attributes(study.name)
    return (entrant.learner if isinstance(entrant, Tuned) else entrant).condition


def _suited(learner: Learner, study: Study) -> tuple[Learner, Lexicon]:
    """The learner, told what people were told, and the lexicon that it is to learn from."""
    if (lexicon := study.lexicon) is None:
        raise InputError(f"{study.name} has no lexicon to fit {learner.name} to: give one.")
    given = tuple(name for name in study.condition if name in lexicon.columns)
    return replace(learner, condition=learner.condition or given), lexicon


def fitted_to(entrant: Entrant, study: Study, seed: int) -> Model | Scores:
    """The entrant, fitted to the study's lexicon if it is a learner."""
    if isinstance(entrant, Model | Scores):
        return entrant
    learner, lexicon = _suited(entrant.learner if isinstance(entrant, Tuned) else entrant, study)
    return learner.fit(lexicon, seed)


def _learned_opinion(learner: Learner, study: Study, trials: Trials, seed: int) -> Opinion:
    """Fit a learner to the study's lexicon. The scores are cached, so a rerun need not fit."""
    learner, lexicon = _suited(learner, study)
    asked = trials.forms(), identity(study.judgements), trials.is_open
    arrays = stage(
        "scores",
        (learner, seed, lexicon.to_json(), *asked),
        lambda: opinion_of(learner.fit(lexicon, seed), *asked)._asdict(),
    )
    return Opinion(**arrays)


def _lexicon(entrants: Mapping[str, Entrant], study: Study) -> Lexicon | None:
    """The one whose notation and classes are used."""
    models = [entrant for entrant in entrants.values() if isinstance(entrant, Model)]
    return models[0].lexicon if models else study.lexicon


def study_trials(entrants: Mapping[str, Entrant], study: Study) -> Trials:
    """A study's trials, told apart by every attribute that some entrant uses."""
    attributes = {name for entrant in entrants.values() for name in _attributes(entrant, study)}
    return trials_of(study.judgements, _lexicon(entrants, study), {*attributes, *study.condition})


def score_study(models: Entrants, study: Study, seed: int = 0) -> tuple[Scored, pd.DataFrame]:
    """Every entrant's scores for a study, and a table of any settings that were tuned."""
    entrants = by_name(models)
    trials = study_trials(entrants, study)
    opinions, tuned = {}, []
    for name, entrant in entrants.items():
        if isinstance(entrant, Model):
            seen = identity(study.judgements)
            opinions[name] = opinion_of(entrant, trials.forms(), seen, trials.is_open)
        elif isinstance(entrant, Scores):
            opinions[name] = entrant.opinion(trials.forms(), study.name)
        elif isinstance(entrant, Learner):
            opinions[name] = _learned_opinion(entrant, study, trials, seed)
        else:
            learners, tried = entrant.learners(), {}
            with progress(f"Tuning {name}", len(learners), "settings") as bar:
                for settings, learner in learners.items():
                    tried[settings] = _learned_opinion(learner, study, trials, seed)
                    bar.update()
            opinions[name], table = held_out_opinion(trials, tried, entrant.folds, seed)
            tuned += table.assign(model=name).to_dict("records")
    columns = ["model", "settings", "within_class_r", "folds"]
    return scored_by(trials, opinions), pd.DataFrame(tuned, columns=columns)
