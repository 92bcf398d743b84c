"""Albright & Hayes's Minimal Generalization Learner."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.mgl_model import MinimalGeneralizationModel
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.strengths import Score
from pyp_jax.runtime.cache import Arrays


@dataclass(frozen=True, kw_only=True)
class MinimalGeneralization(Learner):
    """Rules that are as specific as the words allow, each scored by how well it does.

    Attributes:
        features: Whether contexts may have natural classes.
        phonology: Whether to apply the lexicon's repairs, or discover some from its illegal
            sequences.
        doppelgangers: Whether to copy rules to rival changes, where phonology hides the difference.
        impugnment: Whether a rule is cut to what it does outside narrower ones.
        confidence: The level of lower confidence limits, in per cent.
        impugnment_confidence: That of the upper limits in impugnment.
        score: What a rule's strength is.
        alignment: "parts" lets a change have several parts; "edges" is the Java learner's single
            change. "auto" is "edges" for a .in file and otherwise "parts".
        wug_time: Whether a wug is itself generalised with the rules, for a better one.
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
    """

    name: ClassVar[str] = "mgl"
    features: bool = True
    phonology: bool = True
    doppelgangers: bool = True
    impugnment: bool = True
    confidence: float = number(75, 50, 99.99)
    impugnment_confidence: float = number(75, 50, 99.99)
    score: Score = "confidence"
    alignment: Literal["auto", "parts", "edges"] = "auto"
    wug_time: bool = False
    replicates: int = number(100, 0, 10_000)

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> MinimalGeneralizationModel:
        """Learn the rules, which is as quick as reading them from a file would be."""
        return MinimalGeneralizationModel(self, lexicon, seed)
