"""Albright & Hayes's (2006) learner of non-local rules."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.rules.weighted import WeightedRulesModel
from pyp_jax.learners.rules.weighted_learning import learn_weighted
from pyp_jax.learners.settings import number
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.runtime.cache import Arrays


@dataclass(frozen=True, kw_only=True)
class NonLocalGeneralization(RuleLearner):
    """Rules whose contexts may have several classes, and optional and repeated material.

    Attributes:
        weighting: Maximum entropy, or the Gradual Learning Algorithm.
        rounds: Of the search for rules.
        trials: Generalisations that are tried for a change in a round, at most.
        beam: Rules of a change that survive a round, by each of three criteria.
    """

    name: ClassVar[str] = "mgl-nonlocal"
    weighting: Literal["maxent", "gla"] = "maxent"
    rounds: int = number(8, 0, 100)
    trials: int = number(240, 3, 5000)
    beam: int = number(40, 1, 1000)

    def effort(self) -> tuple[int, ...]:
        """See `RuleLearner.effort`."""
        return self.rounds, self.trials, self.beam

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """Search on from the local rules, then prune and weigh."""
        return learn_weighted(self, analysis, seed)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> WeightedRulesModel:
        """See `Learner.build`."""
        return WeightedRulesModel(self, analysis, seed, arrays)
