"""What the local and the non-local rule learner share: their settings and what they learn from."""

from dataclasses import dataclass
from typing import Literal

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.backend import Backend, BackendName
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.mgl.natural_classes import NaturalClasses
from pyp_jax.mgl.training import Training
from pyp_jax.morphology.analysis import Analysis, Options
from pyp_jax.morphology.repairs import Phonology


@dataclass(frozen=True, kw_only=True)
class RuleLearner(Learner):
    """A learner of rules.

    Attributes:
        features: Whether contexts may have natural classes.
        repairs: With "boundary", repairs apply where a change meets its stem, and only pick the
            variant: -t after p is scored by the record of -t. With "pooled", a rule is also
            credited with the words that phonology makes of it, as weighted rules always are.
            "anywhere" is the Java learner's way: pooled, throughout the word, and only for a
            given list of illegal sequences.
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
        weighting: With "none", a form's best rule alone scores it. Otherwise rules compete, under
            maximum entropy or the Gradual Learning Algorithm, and scores are probabilities.
        sparsity: Under maximum entropy, what a unit of weight costs in log likelihood.
        epochs: How often the Gradual Learning Algorithm hears each word.
        backend: What joins, matches and counts local rules. "auto" is JAX on an accelerator or for
            a large batch, and otherwise NumPy. The results are the same.
    """

    features: bool = True
    repairs: Literal["boundary", "pooled", "anywhere"] = "boundary"
    replicates: int = number(100, 0, 10_000)
    weighting: Literal["none", "maxent", "gla"] = "none"
    sparsity: float = number(0.5, 0.001, 1000)
    epochs: int = number(50, 1, 10_000)
    backend: BackendName = "auto"

    def options(self, lexicon: Lexicon) -> Options:
        """See `Learner.options`."""
        options = super().options(lexicon)._replace(features=self.features)
        if self.alignment == "auto" and lexicon.notation.alphabet == "characters":
            options = options._replace(alignment="edges")
        if self.phonology and self.repairs == "anywhere":
            options = options._replace(repairs="anywhere")
        return options

    def pools(self, analysis: Analysis) -> bool:
        """Whether rules are credited with the words that phonology makes of them."""
        is_java = analysis.options.alignment == "edges"
        return self.phonology and (
            is_java or (self.repairs, self.weighting) != ("boundary", "none")
        )

    def pooled_by(self, analysis: Analysis, index: int) -> Phonology:
        """The phonology that follows the rules of a half when they are counted."""
        return analysis.phonology if index == 0 and self.pools(analysis) else Phonology()

    def training(self, analysis: Analysis, index: int, rows: Rows | None = None) -> Training:
        """What the rules of a half are learned from: by default, every row."""
        pairs = analysis.halves[index].pairs
        return Training(
            pairs if rows is None else [pairs[row] for row in rows.tolist()],
            analysis.sounds,
            NaturalClasses(
                analysis.sounds.bits(analysis.options.features), backend=Backend(self.backend)
            ),
            self.pooled_by(analysis, index),
        )

    def effort(self) -> tuple[int, ...]:
        """The rounds, trials and beam of the search for non-local rules, if there is one."""
        return ()

    def grammar(self, training: Training) -> Grammar:
        """The local rules from which weighted ones start."""
        return Grammar(training, doppelgangers=True)
