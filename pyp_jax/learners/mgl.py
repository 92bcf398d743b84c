"""Albright & Hayes's Minimal Generalization Learner."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pyp_jax.learners.partitions import arrays_of, joined_arrays
from pyp_jax.learners.rules.best_rule import BestRule
from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.rules.local import LocalRules
from pyp_jax.learners.rules.model import RulesModel
from pyp_jax.learners.rules.weighted import WeightedRulesModel
from pyp_jax.learners.rules.weighted_learning import learn_weighted
from pyp_jax.learners.settings import number
from pyp_jax.learners.support import Support
from pyp_jax.lexicon.wugs import Wugs, as_wugs, read_wug
from pyp_jax.mgl.grammar import Grammar, Levels
from pyp_jax.mgl.strengths import Score
from pyp_jax.mgl.training import Training
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps, propose
from pyp_jax.morphology.repairs import settling
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class MinimalGeneralization(RuleLearner):
    """Rules that are as specific as the words allow, each scored by how well it does.

    Attributes:
        doppelgangers: Where repairs are pooled: whether to copy rules to rival changes, if
            phonology hides the difference.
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wug_time and self.score != "confidence":
            raise InputError("Wug-time learning needs score=confidence.")

    def grammar(
        self, training: Training, weights: np.ndarray | None = None, stored: Arrays | None = None
    ) -> Grammar:
        """The rules of some pairs. See `Grammar`."""
        levels = Levels(self.confidence, self.impugnment_confidence if self.impugnment else None)
        return Grammar(training, self.doppelgangers, levels, weights, stored)

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """The weights, if there are any. Unweighted rules are learned as the model is built."""
        return {} if self.weighting == "none" else learn_weighted(self, analysis, seed)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> RulesModel:
        """See `Learner.build`."""
        kind = MinimalGeneralizationModel if self.weighting == "none" else WeightedRulesModel
        return kind(self, analysis, seed, arrays)


class MinimalGeneralizationModel(RulesModel):
    """What `MinimalGeneralization.fit` returns.

    Attributes:
        books: The rules of each half of the changes.
    """

    probabilistic = False
    meaning = "the strength of its best rule"
    learner: MinimalGeneralization

    def __init__(
        self, learner: MinimalGeneralization, analysis: Analysis, seed: int, arrays: Arrays
    ) -> None:
        self.books = []
        with settling(analysis.sounds):
            for index, half in enumerate(analysis.halves):
                training = learner.training(analysis, index)
                grammar = learner.grammar(training, analysis.weights, arrays_of(arrays, index))
                self.books.append(LocalRules(analysis, half, grammar))
            self._judges = [BestRule(book, learner.score, learner.wug_time) for book in self.books]
        rules = joined_arrays([book.grammar.arrays() for book in self.books])
        super().__init__(learner, analysis, seed, rules)

    def support(self, index: int, steps: Steps) -> Support:
        """The strength of each step's best rule."""
        return self._judges[index].support(steps, lambda: self.resamplings)

    def bootstrap_weights(self, replicates: int) -> np.ndarray:
        """The weight of each row in each of some resamplings of the words."""
        return self.analysis.resamplings(replicates, self.seed)

    def predict_weighted(self, wugs: Wugs, weights: np.ndarray) -> "pd.DataFrame":
        """Score wugs under many weightings of the lexicon at once.

        Each column is what training on that sample gives, with the whole lexicon's analysis.

        Args:
            wugs: As for `predict`.
            weights: Shape (rows, weightings): how often each row is in each sample.

        Returns:
            A row for each wug and form, and a column for each weighting; 0 without a rule.
        """
        import pandas as pd

        weights = np.asarray(weights, float)
        if weights.ndim != 2 or len(weights) != len(self.lexicon) or not (weights >= 0).all():
            raise InputError(
                f"Weights must be non-negative, of shape ({len(self.lexicon)}, weightings)."
            )
        texts = list(dict.fromkeys(wug.text for wug in as_wugs(wugs)))
        words, pieces = zip(*(read_wug(text, self.lexicon) for text in texts), strict=True)
        candidates = propose(self.analysis, words)
        values = [
            np.hstack([judge.best(steps, some)[0] for some in judge.weighted(weights)])
            for judge, steps in zip(self._judges, candidates.steps, strict=True)
        ]
        score, backed = self.derivation_scores(candidates, values, [1e-12 + 0 * v for v in values])
        table = self.form_scores(candidates, score * backed, backed)[0]
        decode, write = candidates.wugs.sounds.code.decode, self.lexicon.notation.write
        rows = np.flatnonzero(table.any(1))
        names = [
            (texts[wug], write(decode(candidates.forms[row]), pieces[wug]))
            for row, wug in zip(rows, candidates.wug[rows], strict=True)
        ]
        return pd.DataFrame(table[rows], pd.MultiIndex.from_tuples(names, names=["wug", "form"]))

    def learning_curve(self, wugs: Wugs, every: int = 500) -> "pd.DataFrame":
        """`predict` after the first `every` rows, twice as many, and so on, and after them all."""
        import pandas as pd

        sizes = [*range(every, len(self.lexicon), every), len(self.lexicon)]
        fits = (self.learner.fit(self.lexicon.take(range(size)), self.seed) for size in sizes)
        frames = [
            fit.predict(wugs, explain=False).assign(pairs=n)
            for n, fit in zip(sizes, fits, strict=True)
        ]
        return pd.concat(frames, ignore_index=True)[["pairs", "wug", "form", "class", "score"]]

    def rules(self, examples: int = 5) -> "pd.DataFrame":
        """Every rule with its counts, all its scores, examples and exceptions, the best first."""
        from pyp_jax.learners.rules.tables import rule_table

        return rule_table(self.books, examples)

    def islands(self) -> "pd.DataFrame":
        """The islands of reliability, ranked: where a change does better than it does at large.

        `general` is the confidence of the change's widest rule, and `gain` the difference. An
        island is listed only if most of its words are in no better one.
        """
        from pyp_jax.learners.rules.tables import island_table

        return island_table(self.books)
