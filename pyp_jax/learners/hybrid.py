"""Rules, analogy, class sizes and phonotactics, weighed to predict what people accept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit, ndtri

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.model import INTERVAL, Candidate, Model, Query
from pyp_jax.learners.partitions import arrays_of, joined_arrays
from pyp_jax.learners.sources import NON_LOCAL, SOURCES, Sources
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.progress import log

DataSet = Literal[
    "none",
    "albright-hayes-2003",
    "sigmorphon-2021-eng",
    "sigmorphon-2021-deu",
    "sigmorphon-2021-nld",
    "cuskley-2015",
]
_NAMED_SOURCES = 3


@cache
def shipped() -> dict[str, Arrays]:
    """The weights, their covariance and the decisiveness, by the set that they never saw."""
    stored = json.loads((files("pyp_jax") / "data/hybrid-weights.json").read_text("utf-8"))
    return {
        name: {key: np.array(value) for key, value in own.items()} for name, own in stored.items()
    }


def weights_of(model: Model) -> Arrays:
    """A hybrid's weights, covariance and decisiveness, which all its parts share."""
    arrays = next(iter(model.named_parts().values())).arrays
    return {name: arrays[name] for name in ("weights", "covariance", "decisiveness")}


class HybridModel(Model):
    """What `Hybrid.fit` returns."""

    probabilistic: ClassVar[bool] = False
    meaning: ClassVar[str] = "its expected acceptability, from 0 to 1"
    takes_offers: ClassVar[bool] = True

    def propensity(self, score: float) -> float:
        """People say their best form far more often than its rating would suggest."""
        return (score / (1 - score)) ** self.arrays["decisiveness"].item()

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self.lexicon, self.seed, arrays_of(self.arrays, 0))

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Each form's acceptability, with an interval from the uncertainty of the weights."""
        owners, candidates, values = self._sources.consult(queries, explain)
        parts = values * self.arrays["weights"]
        spread = np.sqrt((values @ self.arrays["covariance"] * values).sum(1))
        scores = expit(parts.sum(1) + spread * ndtri([0.5, *INTERVAL])[:, None]).T.tolist()
        whys = [""] * len(owners)
        if explain:
            largest = 1 + np.argsort(-abs(parts[:, 1:]), kind="stable")[:, :_NAMED_SOURCES]
            template = "{}; " + ", ".join(["{} {:+.1f}"] * _NAMED_SOURCES)
            whys = [
                template.format(candidate.why, *(x for k in named for x in (SOURCES[k], own[k])))
                for candidate, named, own in zip(
                    candidates, largest.tolist(), parts.tolist(), strict=True
                )
            ]
        results: list[list[Candidate]] = [[] for _ in queries]
        for owner, candidate, score, why, own in zip(
            owners, candidates, scores, whys, values, strict=True
        ):
            results[owner].append(Candidate(*candidate[:2], *score, why=why, sources=own))  # type: ignore[misc]
        return results


@dataclass(frozen=True, kw_only=True)
class Hybrid(Learner):
    """A form's acceptability is the logistic of a weighted sum of what the engines know of it.

    Attributes:
        leave_out: Use weights that were fitted without this set of judgements.
    """

    name: ClassVar[str] = "hybrid"
    leave_out: DataSet = "none"

    def learn(self, lexicon: Lexicon, seed: int) -> Arrays:
        """The non-local rules, and the shipped weights so that a saved model keeps its own."""
        return joined_arrays([NON_LOCAL.learn(lexicon, seed)]) | shipped()[self.leave_out]

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> HybridModel:
        """See `Learner.build`."""
        return HybridModel(self, lexicon, seed, arrays)

    def reweighted(self, model: Model, weights: Arrays) -> Model:
        """A hybrid with other weights in each of its parts."""
        parts = [part.arrays | weights for part in model.named_parts().values()]
        return self.assemble(
            model.lexicon, model.seed, joined_arrays(parts) if parts[1:] else parts[0]
        )

    def blinded(self, model: Model, data: str) -> Model:
        """Swap the shipped weights for those that never saw the data."""
        weights = weights_of(model)["weights"]
        if data not in shipped() or not np.array_equal(weights, shipped()["none"]["weights"]):
            return model
        log.info("For a fair test, hybrid uses weights that were fitted without %s.", data)
        return replace(self, leave_out=data).reweighted(model, shipped()[data])  # type: ignore[arg-type]
