"""Fitting a learner's settings to people, with every wug scored by settings that never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from pyp_jax.learners.learner import Learner
from pyp_jax.people.items import items_of, scored_by
from pyp_jax.people.scoring import Opinion
from pyp_jax.people.statistics import within_class_r
from pyp_jax.people.trials import Trials
from pyp_jax.runtime.errors import InputError, unknown

MAX_SETTINGS = 1000
_LEAST_WUGS = 6


@dataclass(frozen=True)
class Tuned:
    """A learner whose settings are fitted to the judgements, for `evaluate` and `compare`.

    The wugs are cut into folds. Each fold is scored with the settings that give the best
    within-class r on the other folds.

    Attributes:
        learner: With its other settings.
        grid: The values to try for each setting, in every combination.
        folds: How many.
    """

    learner: Learner
    grid: Mapping[str, Sequence[Any]]
    folds: int = 5

    def __post_init__(self) -> None:
        for key in self.grid.keys() - set(self.learner.setting_names()):
            raise unknown(f"setting of {self.learner.name}:", key, self.learner.setting_names())
        if not 1 <= prod(map(len, self.grid.values())) <= MAX_SETTINGS:
            raise InputError(f"Tuning takes from 1 to {MAX_SETTINGS:,} combinations of settings.")
        if self.folds < 2:
            raise InputError("Tuning needs at least 2 folds.")
        self.learners()

    @property
    def name(self) -> str:
        """The learner's."""
        return self.learner.name

    def learners(self) -> dict[str, Learner]:
        """A learner for each combination, by its settings as `--set` takes them."""
        combinations = (dict(zip(self.grid, v, strict=True)) for v in product(*self.grid.values()))
        return {
            ", ".join(f"{key}={value}" for key, value in values.items()): replace(
                self.learner, **values
            )
            for values in combinations
        }


def _on_one_scale(scores: pd.DataFrame, classes: pd.Series) -> pd.DataFrame:
    """Each column with the columns' average class means and spread, so that they can be mixed."""
    means = scores.groupby(classes).transform("mean")
    spreads = (scores - means).std()
    standard = (scores - means) / spreads.where(spreads > 1e-12, np.inf)
    return (standard * spreads.mean()).add(means.mean(axis=1), axis=0)


def held_out_opinion(
    trials: Trials, opinions: Mapping[str, Opinion], folds: int, seed: int
) -> tuple[Opinion, pd.DataFrame]:
    """Each option's score under the settings that fit the other folds best.

    Returns:
        Those scores; and for each of the `settings`, its `within_class_r` on all the wugs and the
        number of `folds` that chose it.
    """
    scored = scored_by(trials, opinions)
    items = items_of(scored, scored.trials.rows)
    counted = items.table["counted"]
    table, expected = items.table[counted], items.expected[counted]
    wugs = sorted(set(trials.options["wug"]))
    if len(wugs) < max(folds, _LEAST_WUGS):
        raise InputError(f"{len(wugs)} wugs are too few to fit settings in {folds} folds.")
    order = np.random.default_rng(seed).permutation(len(wugs))
    fold_of = dict(zip(wugs, order % folds, strict=True))
    # The first row of weights holds nothing out.
    weights = (table["wug"].map(fold_of).to_numpy() != np.arange(-1, folds)[:, None]).astype(float)
    classes, human = pd.factorize(table["class"])[0], table["human"].to_numpy()
    fits = np.array(
        [within_class_r(expected[name].to_numpy(), human, weights, classes) for name in opinions]
    )
    best = np.nan_to_num(fits[:, 1:]).argmax(0)
    chosen = best[trials.options["wug"].map(fold_of)], np.arange(len(trials.options))
    scores = scored.scores
    if scored.rated and len(set(best)) > 1:
        scores = _on_one_scale(scores, trials.options["class"]).where(scores != 0, 0)
    opinion = Opinion(
        scores.to_numpy().T[chosen],
        np.array([view.propensity for view in opinions.values()])[chosen],
        np.array([view.total for view in opinions.values()])[chosen],
    )
    summary = pd.DataFrame({"settings": list(opinions), "within_class_r": fits[:, 0]})
    summary["folds"] = np.bincount(best, minlength=len(opinions))
    return opinion, summary.sort_values("within_class_r", ascending=False, kind="stable")
