"""The options that each answer was given among, which must not depend on what was answered.

A table of productions lists a rare form only if somebody gave it, so that being listed predicts
being given. Such a wug's options are instead the forms that the models propose, and one for
any other form.
"""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from pyp_jax.learners.model import Model
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.people.entrants import Entrant, fitted_to, score_study, study_trials
from pyp_jax.people.items import Scored
from pyp_jax.people.judgements import OTHER_FORMS
from pyp_jax.people.scores import Scores
from pyp_jax.people.studies import Study
from pyp_jax.people.trials import Trials
from pyp_jax.people.tuning import Tuned
from pyp_jax.people.wording import change_of, loose
from pyp_jax.runtime.progress import log

OTHER = "other"
_MOST_FORMS = 6


def proposals(entrant: Model | Scores, study: str, wugs: list[Wug]) -> list[tuple[Wug, str]]:
    """Each wug with the model's best few forms, best first."""
    if isinstance(entrant, Scores):
        table = entrant.of_study(study)
    else:
        table = entrant.predict(wugs, explain=False).query("score > 0")
        table = table.assign(form="/" + table["form"] + "/") if entrant.lexicon.spelled else table
    best = table.groupby([table["wug"].map(loose), "form"])["score"].max()
    best = best.sort_values(ascending=False, kind="stable").groupby("wug").head(_MOST_FORMS)
    forms = best.reset_index().groupby("wug")["form"].agg(list)
    return [(wug, form) for wug in wugs for form in forms.get(loose(wug.text), [])]


def _with_unanswered(study: Study, trials: Trials, extra: list[tuple[Wug, str]]) -> Study:
    """The study with a row for each of these forms, which nobody gave."""
    judgements, options = study.judgements, trials.options
    changes = list(map(change_of, options["wug"], options["form"]))
    by_change = options.groupby(changes)["class"].agg(lambda labels: labels.mode()[0])
    by_form = {(loose(w), loose(f)): c for w, f, c in options[["wug", "form", "class"]].to_numpy()}
    roles = {column: name for name, column in judgements.columns.items()}
    rows = []
    for wug, form in extra:
        label = by_change.get(change_of(wug.text, form), OTHER)
        label = by_form.get((loose(wug.text), loose(form)), label)
        cells = {"wug": wug.text, "form": form, "class": label, **dict(wug.values)}
        rows.append([cells.get(roles.get(i, ""), "") for i in range(len(judgements.header))])
    values = [*judgements.values, *[0.0] * len(rows)]
    return replace(
        study, judgements=replace(judgements, rows=judgements.rows + rows, values=values)
    )


def _keeping(scored: Scored, kept: pd.Series) -> Scored:
    """Forms that read alike as one option, and all that are not kept as one more."""
    options = scored.trials.options
    pooled = options.assign(form=options["reading"].where(kept, OTHER_FORMS))
    pooled["class"] = options["class"].where(kept, OTHER)
    answered = scored.trials.rows.query("value > 0")["option"]
    if kept[answered].all():
        pooled = pooled[kept]
    rows = scored.trials.rows[scored.trials.rows["option"].isin(pooled.index)]
    return scored._replace(trials=scored.trials._replace(options=pooled, rows=rows))


def _betraying(entrants: Mapping[str, Entrant], study: Study) -> Trials | None:
    """A study's trials, if which forms are listed may depend on the answers."""
    judgements = study.judgements
    if judgements.task == "rating" or judgements.by_class or judgements.trials:
        return None
    trials = study_trials(entrants, study)
    is_ragged = trials.options["query"].value_counts().nunique() > 1
    return trials if trials.is_open or (is_ragged and judgements.task == "production") else None


def scored_options(
    entrants: Mapping[str, Entrant], study: Study, seed: int
) -> tuple[Scored, Scored]:
    """Every entrant's scores: for options that do not betray the answers, and for those listed."""
    produced = study.judgements.task == "production"
    if (trials := _betraying(entrants, study)) is None:
        scored = score_study(entrants, study, seed)[0]
        return scored, scored

    proposers = {name: fitted_to(entrant, study, seed) for name, entrant in entrants.items()}
    # A tuned learner proposes forms with its first settings, and scores them with its best.
    entrants = {n: e if isinstance(e, Tuned) else proposers[n] for n, e in entrants.items()}
    wugs = list(dict.fromkeys(trials.queries))
    extra = [pair for each in proposers.values() for pair in proposals(each, study.name, wugs)]
    extra += [(wug, OTHER_FORMS) for wug in wugs if produced]
    longer = _with_unanswered(study, trials, list(dict.fromkeys(extra)))
    scored = score_study(entrants, longer, seed)[0]

    options, rows = scored.trials.options, scored.trials.rows
    is_added = rows.index >= len(study.judgements.rows)
    forms = [options["query"], options["reading"]]
    share = scored.expected.mean(axis=1).groupby(forms).transform("sum")

    def among(some: pd.DataFrame) -> pd.Series:
        return options.index.to_series().isin(some["option"]).groupby(forms).transform("any")

    if produced:
        merit, most = (
            share.where(among(rows[is_added]) & (options["form"] != OTHER_FORMS)),
            _MOST_FORMS,
        )
        log.info("Each wug's options are the models' %d best forms, and any other.", most)
    else:
        # A form that was offered but never chosen is the likeliest of a class that others chose.
        listed = among(rows[~is_added])
        usual = options["class"].isin(options.loc[listed, "class"])
        merit, most = share.where(usual) + listed, trials.options["query"].value_counts().max()
        log.warning("Options that nobody chose are not listed, so the models' best forms stand in.")
    first = ~options.duplicated(["query", "reading"])
    place = merit[first].groupby(options["query"]).rank(method="first", ascending=False)
    kept = (place.reindex(options.index) <= most).groupby(forms).transform("any")
    return _keeping(scored, kept), score_study(entrants, study, seed)[0]
