"""The most reliable literal word ending: a trivial baseline that is hard to beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from jaxtyping import Float

from pyp_jax.learners.baselines.edges import EdgeModel
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.settings import number
from pyp_jax.learners.support import Support, record
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.runtime.cache import Arrays

_UNSEEN_SITE = 0.1  # What is left of a change's record at a site that no ending vouches for.


class EndingModel(EdgeModel):
    """What `Ending.fit` returns."""

    probabilistic = False
    meaning = "the reliability of its best ending"

    def support(self, index: int, steps: Steps) -> Support:
        """Each step's best hits / (scope + 1) over its wug's edges."""
        edges = self.edges[index]
        found = edges.neighbourhoods(steps)
        hits, scope = edges.count(steps, found, self.analysis.weights[:, None])
        value = found.best(hits / (scope + 1), len(steps))[:, 0]

        def reasons(chosen: Rows) -> list[str]:
            best = edges.best_reasons(steps, found, chosen)
            return ["like {} ({})".format(*best[step]) for step in chosen.tolist()]

        def draws() -> Float[np.ndarray, "steps samples"]:
            # The one unseen exception varies too, or words that all agree would leave no doubt.
            unseen = np.random.default_rng(self.seed).exponential(size=self.resamplings.shape[1])
            right, size = edges.count(steps, found, self.resamplings)
            return found.best(right / (size + unseen), len(steps))

        return Support(value, record(steps) * _UNSEEN_SITE, draws, reasons)


@dataclass(frozen=True, kw_only=True)
class Ending(Learner):
    """Scores a change by its best hits / (scope + 1) over the wug's literal endings.

    Prefixes are scored by literal beginnings. There are no features.

    Attributes:
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
    """

    name: ClassVar[str] = "ending"
    replicates: int = number(100, 0, 10_000)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> EndingModel:
        """See `Learner.build`."""
        return EndingModel(self, analysis, seed, arrays)
