"""Fitting the hybrid's weights to people's judgements, and what each source then contributes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import xarray as xr

from pyp_jax.learners.hybrid import Hybrid, HybridModel, blinded, reweighted, weights_of
from pyp_jax.learners.model import INTERVAL, Model, Query
from pyp_jax.learners.partitions import Partitioned
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.people.acceptability import Judged, sample_weights, summarised
from pyp_jax.people.judgements import OTHER_FORMS, Judgements
from pyp_jax.people.studies import identity, read_study, wug_marks
from pyp_jax.people.trials import trials_of
from pyp_jax.pyp.convergence import complaint, r_hat_and_ess
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.reading import Source

_BETWEEN_STUDIES = 0.15
"""How far a new study's weights are expected to lie from the model's."""


class Refit(NamedTuple):
    """What `refit` finds.

    Attributes:
        model: The hybrid with its new weights.
        summary: For each `source`: its weight `before`, its `weight` now with a 95% interval, and
            its `share` of the variance in the judged forms' log odds. Shares sum to 1.
        posterior: Draws of the `weights` and the `decisiveness`, as ArviZ takes them.
    """

    model: Model
    summary: pd.DataFrame
    posterior: xr.Dataset


def _routes(model: Model, queries: list[Query]) -> list[tuple[HybridModel, list[int]]]:
    """The parts of a hybrid, each with the positions of the queries that it answers."""
    if not isinstance(model, Partitioned):
        return [(cast(HybridModel, model), list(range(len(queries))))]
    jobs = model.route(queries)
    if max(Counter(at for some in jobs.values() for at in some).values(), default=0) > 1:
        raise InputError(
            "The lexicon has several cells. Choose one with --target-cell, or add a cell column."
        )
    return [(cast(HybridModel, model.parts[key]), some) for key, some in jobs.items()]


def sources_of(
    model: Model, trials: pd.DataFrame, wugs: list[Wug], sources: Sequence[str]
) -> dict[int, dict[str, np.ndarray]]:
    """By the number of a wug and the key of a form, listed or judged: the values of the sources."""
    owners, queries = [], []
    for number, keys in trials.groupby("query")["key"].unique().items():
        with suppress(InputError):
            query = model.read(wugs[number]._replace(form=None))[0]
            given = [key for key in keys if isinstance(key, str)]
            queries += [query._replace(given=key) for key in [*given, None]]
            owners += [number] * (len(given) + 1)
    result: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for part, positions in _routes(model, queries):
        for candidates, wanted in part.tables([queries[at] for at in positions]):
            if not len(candidates):
                continue
            opinions, values = part.consult(candidates, sources)
            listed, run_together = opinions.listed(), candidates.wugs.sounds.run_together
            for at, rows in wanted.items():
                found, key = result[owners[positions[at]]], queries[positions[at]].given
                for row in (row for row in rows if key or listed[row]):
                    found[key or run_together(candidates.forms[row])] = values[row]
    return result


def judged_by(model: Model, judgements: Judgements, sources: Sequence[str] = ()) -> Judged:
    """The judged forms that a hybrid derives, and any that they compete with.

    The sources are the model's own, unless others are named.
    """
    _, trials, options, wugs = trials_of(judgements, model.lexicon, model.learner.condition)
    trials = trials.join(options[["form", "class"]].assign(key=options["reading"]), on="option")
    by_item, rated = trials.groupby(["query", "key"]), judgements.task == "rating"
    trials["item"], items = by_item.ngroup(), by_item["class"].first()
    numbers = {key: number for number, key in enumerate(items.index)}
    queries = items.index.get_level_values("query").to_numpy()
    if rated:
        low, high = np.floor(trials["value"].min()), np.ceil(trials["value"].max())
        values = (trials.groupby("item")["value"].mean().to_numpy() - low) / max(high - low, 1)
    else:
        values = np.bincount(trials["item"], trials["value"])

    rows = [
        (row, number, query)
        for query, found in sources_of(model, trials, wugs, sources).items()
        for key, row in found.items()
        for number in [numbers.get((query, key), numbers.get((query, OTHER_FORMS), len(items)))]
        if number < len(items) or judgements.task == "production"
    ]
    derived = np.isin(np.arange(len(items)), [number for _, number, _ in rows])
    if not derived.any():
        raise InputError(f"The model derives none of the forms in {judgements.name}.")
    if lacking := int((~derived).sum()):
        log.info(
            "%s: %d of %d forms are not derived, so are not used.",
            judgements.name,
            lacking,
            len(items),
        )
    table, item, wug = map(np.array, zip(*rows, strict=True))
    renumbered = np.append(derived.cumsum() - 1, derived.sum())[item]
    classes = pd.factorize(items)[0][derived]
    return Judged(table, renumbered, wug, values[derived], queries[derived], classes, rated)


def refit(model: Model, judgements: Judgements | Source, seed: int = 0) -> Refit:
    """Fit a hybrid's weights to ratings, productions or choices, starting from its present ones.

    Args:
        model: From `Hybrid.fit`.
        judgements: From `read_judgements`, or what it reads.
        seed: For the sampler.
    """
    if not isinstance(model.learner, Hybrid):
        raise InputError(f"Only hybrid has weights to fit to judgements, not {model.learner.name}.")
    judgements = read_study(judgements).judgements
    model = blinded(model, identity(judgements))
    study, before = judged_by(model, judgements), weights_of(model)
    names = before["sources"].tolist()
    spreads = np.append(1.0, np.full(len(names) - 1, _BETWEEN_STUDIES))
    log.info("Fitting the weights to %s ...", judgements.name)
    prior = {name: before[name] for name in ("weights", "decisiveness", "by_odds")}
    prior["covariance"] = before["covariance"] + np.diag(spreads**2)
    posterior = sample_weights(study, prior, seed)
    draws, fitted = posterior["weights"], summarised(posterior)
    if complaint(*(figures := r_hat_and_ess(draws))):
        log.warning("The weights have NOT converged: R-hat is %.3f and the ESS %.0f.", *figures)

    parts = study.sources[study.item < len(study.values)] * fitted["weights"]
    shares = ((parts - parts.mean(0)).T @ parts.sum(1)).round(9) + 0.0
    low, high = np.quantile(draws, INTERVAL, (0, 1))
    summary = {"source": names, "before": before["weights"], "weight": fitted["weights"]}
    summary |= {"low": low, "high": high, "share": shares / (shares.sum() or np.nan)}
    coordinates = {
        "chain": range(len(draws)),
        "draw": range(draws.shape[1]),
        "source": names,
    }
    seen = [identity(judgements), *wug_marks(judgements)]
    return Refit(
        reweighted(model, fitted | {"seen": np.append(before["seen"], seen)}),
        pd.DataFrame(summary),
        xr.Dataset(
            {
                "weights": (list(coordinates), draws),
                "decisiveness": (["chain", "draw"], posterior["decisiveness"]),
            },
            coordinates,
        ),
    )
