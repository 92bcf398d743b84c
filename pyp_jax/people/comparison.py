"""Models against people's single answers, in a mixed model with participant and item effects."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from pyp_jax.people.entrants import Entrants, by_name
from pyp_jax.people.export import exported
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.response.laplace import Laplace, find_mode, laplace
from pyp_jax.people.response.model import Observations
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
Posterior = Laplace | Sampled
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


def _slope(terms: Terms, model: str) -> np.ndarray:
    """The contrast that gives a model's slope in the units of the answers and of its scores."""
    is_model = terms.scores.columns == model
    return np.append(np.zeros(len(terms.intercepts)), is_model) * terms.scale / terms.units[model]


def _total(name: str, by_wug: np.ndarray) -> dict[str, float]:
    return {name: by_wug.sum(), f"{name}_se": np.sqrt(len(by_wug) * by_wug.var(ddof=1))}


def _without(models: Models, name: str) -> Models:
    return tuple(other for other in models if other != name)


def _summary(
    terms: Terms, posteriors: dict[Models, Posterior], elpd: dict[Models, np.ndarray]
) -> pd.DataFrame:
    models = tuple(terms.scores)
    best = max((elpd[name,] for name in models), key=np.sum)
    rows = []
    for name, used in ({name: (name,) for name in models} | {CHANCE: (), ALL: models}).items():
        row = {"model": name, **_total("elpd", elpd[used]), **_total("gain", elpd[used] - elpd[()])}
        if name in models:
            row |= _total("behind", best - elpd[used])
            row |= _total("adds", elpd[models] - elpd[_without(models, name)])
        if name in models and np.isfinite(terms.units[name]):
            for suffix, fit in (("", used), ("_in_all", models)):
                columns = (column + suffix for column in (SLOPE, "low", "high"))
                row |= dict(
                    zip(columns, posteriors[fit].estimate(_slope(terms, name)), strict=True)
                )
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def _spreads(terms: Terms, posteriors: dict[Models, Posterior], names: list[str]) -> pd.DataFrame:
    rows = []
    for used, posterior in posteriors.items():
        units = {
            f"participant × {name}": terms.units[name] if name in used else np.nan
            for name in terms.scores
        }
        rows += [
            (used[0] if len(used) == 1 else ALL, name, spread * terms.scale / units.get(name, 1))
            for name, spread in zip(names, posterior.spreads, strict=True)
        ]
    return pd.DataFrame(rows, columns=["model", "effect", "sd"]).dropna(ignore_index=True)


def _groups_of(terms: Terms) -> list[str]:
    groups = sorted(set(terms.group) - {""})
    if len(groups) > MAX_GROUPS:
        log.warning("The %d groups are not compared: the limit is %d.", len(groups), MAX_GROUPS)
    return groups if 1 < len(groups) <= MAX_GROUPS else []


def _between_groups(
    terms: Terms, groups: Sequence[str], model: str, posterior: Posterior
) -> Iterator[tuple[Any, ...]]:
    """Each group's slope, or with `chance` its level for each class; then their differences."""
    if model == CHANCE:
        size = len(terms.intercepts) + len(terms.units)
        contrasts = dict(zip(terms.intercepts, terms.scale * np.eye(size), strict=False))
    else:
        contrasts = {SLOPE: _slope(terms, model)} if np.isfinite(terms.units[model]) else {}
    # The last set of predictors is for rows without a group.
    places = dict(zip(groups, np.eye(len(groups) + 1), strict=False))
    for term, contrast in contrasts.items():
        for group, place in places.items():
            value = posterior.estimate(np.kron(place, contrast)) + terms.location * (
                model == CHANCE
            )
            yield model, term, group, "", *value
        for first, second in combinations(groups, 2):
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
    entrants, study = by_name(models), read_study(trials)
    if len(entrants) > MAX_MODELS:
        raise InputError(f"There are {len(entrants)} models, and the limit is {MAX_MODELS}.")
    scored, as_listed = scored_options(entrants, study, seed)
    terms, names = terms_of(scored), tuple(entrants)
    for name in terms.units.index[terms.units.isna()]:
        log.warning("%s has no slope: its scores do not vary within a class.", name)
    if terms.participant.max() < 1:
        log.info("%s names no participants, so only items have random effects.", study.name)

    fit: Callable[[Observations], Posterior] = (
        laplace if method == "laplace" else partial(nuts, seed=seed)
    )
    with_slopes = list(dict.fromkeys([*((name,) for name in names), names]))
    subsets = list(dict.fromkeys([(), *with_slopes, *(_without(names, name) for name in names)]))
    groups = _groups_of(terms)
    by_group = [*names, CHANCE] if groups else []
    together, effects = observations(terms, names)
    posteriors, fits = {}, {}
    differences: list[tuple[Any, ...]] = []
    with progress("Comparing", len(with_slopes) + len(subsets) + len(by_group), "fits") as bar:
        for used in with_slopes:
            posteriors[used] = fit(observations(terms, used)[0])
            bar.update()
        whole = posteriors[names]
        known = habits(together, whole.mode if isinstance(whole, Laplace) else find_mode(together))
        for used in subsets:
            fits[used] = unseen(observations(terms, used, habits=known)[0], seed)
            bar.update()
        for name in by_group:
            posterior = fit(observations(terms, [name], groups)[0])
            differences += _between_groups(terms, groups, name, posterior)
            bar.update()

    elpd = _in_rating_units(terms, fits)
    by_wug = {name: elpd[name,] for name in names} | {CHANCE: elpd[()], ALL: elpd[names]}
    return Comparison(
        _summary(terms, posteriors, elpd),
        pd.DataFrame(
            differences, columns=["model", "term", "group", "versus", "value", "low", "high"]
        ),
        _spreads(terms, posteriors, effects),
        pd.DataFrame({"wug": terms.wugs, **by_wug}),
        exported(as_listed),
        study.judgements.task,
    )
