"""Cues and rules, weighed to predict what people accept."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.resources import files
from typing import ClassVar, Literal, cast

import numpy as np
from jaxtyping import Float
from scipy.special import expit, ndtri

from pyp_jax.learners.cues.learner import Cues
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.mgl import MinimalGeneralization
from pyp_jax.learners.model import INTERVAL, Model
from pyp_jax.learners.partitions import arrays_of, joined_arrays
from pyp_jax.learners.registry import learner_class
from pyp_jax.learners.scoring import CellModel, Rows, Scores
from pyp_jax.learners.sources import SOURCES, Engines, Opinions
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates
from pyp_jax.runtime.cache import Arrays, json_array
from pyp_jax.runtime.progress import log

DataSet = Literal[
    "none",
    "albright-hayes-2003",
    "sigmorphon-2021-eng",
    "sigmorphon-2021-deu",
    "sigmorphon-2021-nld",
    "german-plurals",
    "albright-2001-spa",
    "becker-2011-tur",
    "becker-2012-eng",
    "hayes-2009-hun",
    "hofmann-2025-eng",
    "linzen-2013-rus",
    "cuskley-2015",
]
_WEIGHTS = "sources", "weights", "covariance", "decisiveness", "by_odds", "seen"
_NAMED_SOURCES = 3


@cache
def shipped() -> dict[str, Arrays]:
    """Weights by the set that they never saw. See `weights_of`."""
    stored = json.loads((files("pyp_jax") / "data/hybrid-weights.json").read_text("utf-8"))
    return {
        name: {key: np.array(value) for key, value in weights.items()}
        | {"by_odds": np.array([0])}
        | {"seen": np.array([other for other in stored if other not in (name, "none")])}
        for name, weights in stored.items()
    }


def weights_of(model: Model) -> Arrays:
    """What all parts of a hybrid share.

    That is the names of its `sources`, their `weights` and `covariance`, the `decisiveness` of
    choices and whether they go `by_odds`, and the studies that those have `seen`.
    """
    arrays = next(iter(model.named_parts().values())).arrays
    return {name: arrays[name] for name in _WEIGHTS}


def propensity(model: Model, score: float) -> float:
    """What the chance of choosing a form is proportional to, under any model.

    For a hybrid it is a power of the score or, for some saved ones, of the score's odds.
    """
    if not isinstance(model.learner, Hybrid):
        return score
    weights = weights_of(model)
    strength = score / (1 - score) if weights["by_odds"].item() else score
    return strength ** weights["decisiveness"].item()


def reweighted(model: Model, weights: Arrays, leave_out: DataSet | None = None) -> Model:
    """A hybrid with other weights in each of its parts."""
    learner = cast(Hybrid, model.learner)
    parts = [part.arrays | weights for part in model.named_parts().values()]
    learner = replace(learner, leave_out=leave_out or learner.leave_out)
    return learner.assemble(model.lexicon, model.cells, model.seed, parts)


def blinded(model: Model, study: str) -> Model:
    """Any model, without what it learned from a study of this `identity`.

    That is possible only for shipped weights. For any others that saw the study, it warns.
    """
    if not isinstance(model.learner, Hybrid) or study not in weights_of(model)["seen"].tolist():
        return model
    is_shipped = np.array_equal(
        weights_of(model)["weights"], shipped()[model.learner.leave_out]["weights"]
    )
    if not is_shipped or study not in shipped():
        log.warning("NOT A TEST: this hybrid's weights were fitted to these very wugs (%s).", study)
        return model
    log.info("For a fair test, hybrid uses weights that were fitted without %s.", study)
    return reweighted(model, shipped()[study], study)  # type: ignore[arg-type]


class HybridModel(CellModel):
    """What `Hybrid.fit` returns."""

    probabilistic = False
    meaning = "its expected acceptability, from 0 to 1"

    def __init__(self, learner: Learner, analysis: Analysis, seed: int, arrays: Arrays) -> None:
        stored = json.loads(arrays["engines"].tobytes())
        models = {
            name: learner_class(name)(**settings).build(analysis, seed, arrays_of(arrays, index))
            for index, (name, settings) in enumerate(stored.items())
        }
        learned = joined_arrays([model.arrays for model in models.values()])
        super().__init__(learner, analysis, seed, {"by_odds": np.array([1])} | arrays | learned)
        self._engines = Engines(analysis, models)

    def consult(
        self, candidates: Candidates, sources: Sequence[str] = ()
    ) -> tuple[Opinions, Float[np.ndarray, "rows sources"]]:
        """The engines' opinions, and the value of some sources: by default, this model's."""
        opinions = Opinions(self._engines, candidates)
        columns = [SOURCES[name](opinions) for name in sources or self.arrays["sources"].tolist()]
        return opinions, np.column_stack(columns)

    def score(self, candidates: Candidates) -> Scores:
        """Each form's acceptability, with an interval from the uncertainty of the weights."""
        opinions, values = self.consult(candidates)
        parts, names = values * self.arrays["weights"], self.arrays["sources"].tolist()

        def bounds(rows: Rows) -> Float[np.ndarray, "chosen 2"]:
            spread = np.sqrt((values[rows] @ self.arrays["covariance"] * values[rows]).sum(1))
            return expit(parts[rows].sum(1)[:, None] + spread[:, None] * ndtri(INTERVAL))

        def reasons(rows: Rows) -> list[str]:
            largest = 1 + np.argsort(-abs(parts[rows, 1:]), kind="stable")[:, :_NAMED_SOURCES]
            return [
                f"{why}; "
                + ", ".join(f"{names[source]} {amounts[source]:+.1f}" for source in named)
                for why, named, amounts in zip(
                    opinions.reasons(rows), largest.tolist(), parts[rows].tolist(), strict=True
                )
            ]

        return Scores(expit(parts.sum(1)), opinions.listed(), opinions.labels, bounds, reasons)


@dataclass(frozen=True, kw_only=True)
class Hybrid(Learner):
    """A form's acceptability is the logistic of a weighted sum of what the engines know of it.

    Attributes:
        leave_out: Use weights that were fitted without this set of judgements.
        separate: Whether each value of the `condition` has a model of its own, and is no cue.
    """

    name: ClassVar[str] = "hybrid"
    leave_out: DataSet = "none"
    separate: bool = False

    @property
    def split_by(self) -> tuple[str, ...]:
        """See `Settings.split_by`."""
        return self.condition if self.separate else ()

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """What each engine learns, with its settings and the weights, for a saved model to keep."""
        engines = [
            Cues(condition=() if self.separate else self.condition),
            MinimalGeneralization(replicates=0),
        ]
        learned = joined_arrays([engine.learn(analysis, seed, {}) for engine in engines])
        settings = json_array({engine.name: asdict(engine) for engine in engines})
        return learned | {"engines": settings} | shipped()[self.leave_out]

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> HybridModel:
        """See `Learner.build`."""
        return HybridModel(self, analysis, seed, arrays)
