"""A fitted learner of weighted rules, local or not."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
from jaxtyping import Float

from pyp_jax.learners.partitions import arrays_of
from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.rules.model import RulesModel
from pyp_jax.learners.rules.weighted_book import WeightedRules
from pyp_jax.learners.rules.weighted_learning import learn_resampled
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.support import UNBACKED, Support, record
from pyp_jax.mgl.tableaux import Weighting
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.runtime.cache import Arrays

if TYPE_CHECKING:
    import pandas as pd

_TABLE = ["change", "rule", "hits", "scope", "confidence", "weight", "examples", "exceptions"]


class WeightedRulesModel(RulesModel):
    """What `NonLocalGeneralization` gives, and `MinimalGeneralization` with a weighting."""

    learner: RuleLearner

    def __init__(self, learner: RuleLearner, analysis: Analysis, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, analysis, seed, arrays)
        self.books = self._books(arrays)

    def _books(self, arrays: Arrays) -> list[WeightedRules]:
        weighting = cast(Weighting, self.learner.weighting)
        return [
            WeightedRules(self.analysis, half, arrays_of(arrays, index), weighting)
            for index, half in enumerate(self.analysis.halves)
        ]

    @cached_property
    def _resampled(self) -> list[list[WeightedRules]]:
        return list(map(self._books, learn_resampled(self.learner, self.analysis, self.seed)))

    def support(self, index: int, steps: Steps) -> Support:
        """Each step's probability, among those that some rule gives its wug."""
        probabilities, heaviest = self.books[index].apply(steps)

        def draws() -> Float[np.ndarray, "steps samples"]:
            drawn = np.hstack([books[index].apply(steps)[0] for books in self._resampled])
            # A sample that gave no rules has just one column.
            return drawn[:, np.arange(self.learner.replicates) % drawn.shape[1]]

        def reasons(chosen: Rows) -> list[str]:
            return self.books[index].reasons(steps, chosen, heaviest[chosen])

        return Support(probabilities[:, 0], UNBACKED * record(steps), draws, reasons)

    def rules(self) -> "pd.DataFrame":
        """Every rule that was found, the heaviest first. One that was pruned has no `weight`."""
        import pandas as pd

        table = pd.DataFrame([row for book in self.books for row in book.table()], columns=_TABLE)
        return table.sort_values(["weight", "confidence"], ascending=False, ignore_index=True)
