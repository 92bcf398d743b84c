"""Albright & Hayes's Minimal Generalization Learner."""

from dataclasses import dataclass
from typing import ClassVar

from pyp_jax.learners.model import Model
from pyp_jax.learners.rules.learner import Part, RuleLearner
from pyp_jax.learners.rules.model import MinimalGeneralizationModel
from pyp_jax.learners.rules.weighted_learning import learn_weighted
from pyp_jax.learners.rules.weighted_model import WeightedRulesModel
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.classes import Classes
from pyp_jax.mgl.grammar import Grammar, Levels
from pyp_jax.mgl.strengths import Score
from pyp_jax.runtime.cache import Arrays


@dataclass(frozen=True, kw_only=True)
class MinimalGeneralization(RuleLearner):
    """Rules that are as specific as the words allow, each scored by how well it does.

    Attributes:
        doppelgangers: Whether to copy rules to rival changes, where phonology hides the difference.
        impugnment: Whether a rule is cut to what it does outside narrower ones.
        confidence: The level of lower confidence limits, in per cent.
        impugnment_confidence: That of the upper limits in impugnment.
        score: What a rule's strength is.
        wug_time: Whether a wug is itself generalised with the rules, for a better one.
    """

    name: ClassVar[str] = "mgl"
    doppelgangers: bool = True
    impugnment: bool = True
    confidence: float = number(75, 50, 99.99)
    impugnment_confidence: float = number(75, 50, 99.99)
    score: Score = "confidence"
    wug_time: bool = False

    def grammar(self, part: Part, classes: Classes) -> Grammar:
        """See `RuleLearner.grammar`."""
        levels = Levels(self.confidence, self.impugnment_confidence if self.impugnment else None)
        return Grammar(part.pairs, classes, part.phonology, self.doppelgangers, levels)

    def learn(self, lexicon: Lexicon, seed: int) -> Arrays:
        """The weights, if there are any. Rules are as quick to learn as to read from a file."""
        if self.weighting == "none":
            return {}
        return learn_weighted(self, lexicon, seed)

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> Model:
        """See `Learner.build`."""
        if self.weighting == "none":
            return MinimalGeneralizationModel(self, lexicon, seed)
        return WeightedRulesModel(self, lexicon, seed, arrays)
