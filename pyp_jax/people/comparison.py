"""Models against people's single answers, in a mixed model with participant and item effects."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from pyp_jax.people.entrants import Entrants, entered
from pyp_jax.people.export import exported
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.response.laplace import Laplace, find_mode, laplace
from pyp_jax.people.response.nuts import Sampled, nuts
from pyp_jax.people.response.options import scored_options
from pyp_jax.people.response.terms import Terms, observations, terms_of
from pyp_jax.people.response.unseen import Unseen, habits, unseen
from pyp_jax.people.statistics import ALL, CHANCE
from pyp_jax.people.studies import Study, read_study
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log, progress
from pyp_jax.tables.reading import Source

Method = Literal["laplace", "nuts"]
Models = tuple[str, ...]
SLOPE = "slope"
MAX_MODELS, MAX_GROUPS = 20, 12
_WORST_PARETO_K = 0.7
_COLUMNS = [
    *("model", "slope", "low", "high", "elpd", "elpd_se", "gain", "gain_se"),
    *("behind", "behind_se", "adds", "adds_se", "slope_in_all", "low_in_all", "high_in_all"),
]


class Comparison(NamedTuple):
    """What `compare` finds.

    Attributes:
        summary: A row for each `model`, for `chance` and for `all` together. `slope` has the 95%
            interval `low` to `high`; `slope_in_all` is the slope beside the other models. `elpd`
            is the fit to unseen wugs, `gain` its excess over chance's, `behind` its shortfall from
            the best model's, and `adds` what `all` loses without the model. Each has its `_se`.
        groups: For each `model` and `group`, the `value` of a `term` with its interval: the
            `slope`, or for `chance` a class's level. A row with a `versus` is a difference.
        spreads: For each `model`, the standard deviation (`sd`) of each random `effect`.
        wugs: Each wug's part of each row's `elpd`.
        trials: The user's own rows, with each model's predictors.
        task: What people did.
    """

    summary: pd.DataFrame
    groups: pd.DataFrame
    spreads: pd.DataFrame
    wugs: pd.DataFrame
    trials: pd.DataFrame
    task: str

    def to_frame(self) -> pd.DataFrame:
        """The summary and, if there are groups, their rows below it, with a `value` as `slope`."""
        if self.groups.empty:
            return self.summary
        groups = self.groups.rename(columns={"value": SLOPE})
        whole = self.summary.assign(group=ALL, versus="", term=SLOPE)
        table = pd.concat([whole, groups], ignore_index=True)
        return table[["model", "group", "versus", "term", *_COLUMNS[1:]]]


class _Fit(NamedTuple):
    """A posterior, with the terms that it is of and the names of its spreads."""

    terms: Terms
    posterior: Laplace | Sampled
    effects: list[str]

    def slope(self, model: str) -> np.ndarray:
        """The contrast that gives a model's slope in the units of the answers and its scores."""
        is_model = np.append(np.zeros(len(self.terms.intercepts)), self.terms.units.index == model)
        return is_model * self.terms.scale / self.terms.units[model]


def _fit(
    terms: Terms, models: Models, method: Method, seed: int, groups: Sequence[str] = ()
) -> _Fit:
    data, effects = observations(terms, models, groups)
    return _Fit(terms, laplace(data) if method == "laplace" else nuts(data, seed), effects)


def _total(name: str, by_wug: np.ndarray) -> dict[str, float]:
    return {name: by_wug.sum(), f"{name}_se": np.sqrt(len(by_wug) * by_wug.var(ddof=1))}


def _without(models: Models, name: str) -> Models:
    return tuple(other for other in models if other != name)


def _summary(fits: dict[Models, _Fit], elpd: dict[Models, np.ndarray]) -> pd.DataFrame:
    models = max(fits, key=len)
    best = max((elpd[name,] for name in models), key=np.sum)
    rows = []
    for name, used in ({name: (name,) for name in models} | {CHANCE: (), ALL: models}).items():
        row = {"model": name, **_total("elpd", elpd[used]), **_total("gain", elpd[used] - elpd[()])}
        if name in models:
            row |= _total("behind", best - elpd[used])
            row |= _total("adds", elpd[models] - elpd[_without(models, name)])
        if name in models and np.isfinite(fits[used].terms.units[name]):
            for suffix, fit in (("", fits[used]), ("_in_all", fits[models])):
                columns = (column + suffix for column in (SLOPE, "low", "high"))
                row |= dict(zip(columns, fit.posterior.estimate(fit.slope(name)), strict=True))
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def _spreads(fits: dict[Models, _Fit]) -> pd.DataFrame:
    rows = []
    for used, (terms, posterior, effects) in fits.items():
        units = terms.units.add_prefix("participant × ")
        rows += [
            (used[0] if len(used) == 1 else ALL, name, spread * terms.scale / units.get(name, 1))
            for name, spread in zip(effects, posterior.spreads, strict=True)
        ]
    return pd.DataFrame(rows, columns=["model", "effect", "sd"]).dropna(ignore_index=True)


def _groups_of(terms: Terms) -> list[str]:
    """The groups to compare. Rows that have none are one more, which is not reported."""
    groups = sorted(set(terms.group) - {""})
    if len(groups) > MAX_GROUPS:
        log.warning("The %d groups are not compared: the limit is %d.", len(groups), MAX_GROUPS)
    return sorted(set(terms.group)) if 1 < len(groups) <= MAX_GROUPS else []


def _between_groups(fit: _Fit, groups: Sequence[str], model: str) -> Iterator[tuple[Any, ...]]:
    """Each group's slope, or with `chance` its level for each class; then their differences."""
    terms, posterior, _ = fit
    if model == CHANCE:
        levels = terms.scale * np.eye(len(terms.intercepts) + 1)
        contrasts = dict(zip(terms.intercepts, levels, strict=False))
    else:
        contrasts = {SLOPE: fit.slope(model)} if np.isfinite(terms.units[model]) else {}
    places = {g: place for g, place in zip(groups, np.eye(len(groups)), strict=True) if g}
    for term, contrast in contrasts.items():
        for group, place in places.items():
            value = posterior.estimate(np.kron(place, contrast)) + terms.location * (
                model == CHANCE
            )
            yield model, term, group, "", *value
        for first, second in combinations(places, 2):
            difference = np.kron(places[first] - places[second], contrast)
            yield model, term, first, second, *posterior.estimate(difference)


def _in_rating_units(terms: Terms, fits: dict[Models, Unseen]) -> dict[Models, np.ndarray]:
    """Each fit's elpd by wug, as a density of the ratings and not of their standard scores."""
    doubtful = np.any([fit.pareto_k > _WORST_PARETO_K for fit in fits.values()], axis=0)
    if doubtful.any():
        log.warning(
            "The elpd of %d of the %d wugs is rough: they sway the fit (Pareto's k is over %s).",
            doubtful.sum(),
            len(doubtful),
            _WORST_PARETO_K,
        )
    jacobian = np.bincount(terms.wug) * np.log(terms.scale)
    return {used: fit.elpd - jacobian for used, fit in fits.items()}


def compare(
    models: Entrants,
    trials: Study | Judgements | Source,
    method: Method = "laplace",
    seed: int = 0,
) -> Comparison:
    """Fit a mixed model of ratings, choices or productions from each model's scores.

    Args:
        models: As for `evaluate`.
        trials: From `read_study` or `read_judgements`, or what those read.
        method: How slopes are estimated. "nuts" takes minutes where "laplace" takes seconds.
        seed: For fitting learners, and for sampling.
    """
    if method not in get_args(Method):
        raise unknown("method", method, get_args(Method))
    study = read_study(trials)
    entrants = entered(models, [study])
    if len(entrants) > MAX_MODELS:
        raise InputError(f"There are {len(entrants)} models, and the limit is {MAX_MODELS}.")
    scored, as_listed = scored_options(entrants, study, seed)
    terms, names = terms_of(scored), tuple(entrants)
    for name in terms.units.index[terms.units.isna()]:
        log.warning("%s has no slope: its scores do not vary within a class.", name)
    if terms.participant.max() < 1:
        log.info("%s names no participants, so only items have random effects.", study.name)

    with_slopes = list(dict.fromkeys([*((name,) for name in names), names]))
    subsets = list(dict.fromkeys([(), *with_slopes, *(_without(names, name) for name in names)]))
    groups = _groups_of(terms)
    by_group = [*names, CHANCE] if groups else []
    fits, predicted = {}, {}
    differences: list[tuple[Any, ...]] = []
    with progress("Comparing", len(with_slopes) + len(subsets) + len(by_group), "fits") as bar:
        for used in with_slopes:
            fits[used] = _fit(terms if used == names else terms.only(*used), used, method, seed)
            bar.update()
        together, whole = observations(terms, names)[0], fits[names].posterior
        known = habits(together, whole.mode if isinstance(whole, Laplace) else find_mode(together))
        for used in subsets:
            predicted[used] = unseen(observations(terms, used, habits=known)[0], seed)
            bar.update()
        for name in by_group:
            narrow = terms.only(name if name in names else names[0])
            differences += _between_groups(
                _fit(narrow, (name,), method, seed, groups), groups, name
            )
            bar.update()

    elpd = _in_rating_units(terms, predicted)
    by_wug = {name: elpd[name,] for name in names} | {CHANCE: elpd[()], ALL: elpd[names]}
    return Comparison(
        _summary(fits, elpd),
        pd.DataFrame(
            differences, columns=["model", "term", "group", "versus", "value", "low", "high"]
        ),
        _spreads(fits),
        pd.DataFrame({"wug": terms.wugs, **by_wug}),
        exported(as_listed),
        study.judgements.task,
    )
