"""What every fitted rule learner has."""

from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.support import SupportedModel
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.joins import plain
from pyp_jax.runtime.cache import Arrays


class RulesModel(SupportedModel):
    """A model with a book of rules for each half of the changes."""

    def __init__(self, learner: RuleLearner, analysis: Analysis, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, analysis, seed, arrays)
        self.pooled = learner.pools(analysis)

    @property
    def repairs(self) -> list[tuple[str, str]]:
        """The phonological rules, given or discovered, in order: each target and its result."""
        write = self.analysis.sounds.write
        return [(write(plain(a)), write(plain(b))) for a, b in self.analysis.phonology.repairs]
