"""Learning rules from pairs, and scoring them under any weighting of the pairs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from pyp_jax.mgl.closure import Closure
from pyp_jax.mgl.confidence import lower_limit_from, student_table
from pyp_jax.mgl.contexts import Contexts
from pyp_jax.mgl.doppelgangers import Copier
from pyp_jax.mgl.impugnment import impugn
from pyp_jax.mgl.natural_classes import number_masks, with_ends
from pyp_jax.mgl.support import supported
from pyp_jax.mgl.tally import Tally
from pyp_jax.mgl.training import Training
from pyp_jax.runtime.arrays import number_rows
from pyp_jax.runtime.cache import Arrays


class Levels(NamedTuple):
    """Confidence levels in per cent: of lower limits, and of impugnment if there is any."""

    confidence: float = 75
    impugnment: float | None = 75


class Scores(NamedTuple):
    """Arrays of shape (rules, weightings). A rule is in force where it has hits."""

    hits: np.ndarray
    scope: np.ndarray
    confidence: np.ndarray


class Grammar:
    """Every rule of a lexicon, in an order that depends only on their content.

    Attributes:
        training: The indexed pairs.
        levels: For the confidences.
        weights: How much each pair counts.
        rules: Those without hits are kept, since they can impugn others.
        copied: Whether each rule is a doppelgänger, or was generalised from one.
    """

    def __init__(
        self,
        training: Training,
        doppelgangers: bool = False,
        levels: Levels = Levels(),  # noqa: B008
        weights: Float[np.ndarray, " rows"] | None = None,
        stored: Arrays | None = None,
    ) -> None:
        """Learn the rules, or take them from what `arrays` once gave for these pairs."""
        self.training, self.levels = training, levels
        self.weights = np.ones(len(training.pairs)) if weights is None else weights
        if stored:
            training.classes.adopt(stored["natural_classes"])
            self.rules = Contexts(*(stored[name].astype(np.int64) for name in Contexts._fields))
            self.copied = stored["copied"].astype(bool)
        else:
            self.rules, self.copied = self._learn(doppelgangers)

    def _learn(self, doppelgangers: bool) -> tuple[Contexts, np.ndarray]:
        training, phonology = self.training, self.training.phonology
        closure = Closure(training.tries, training.classes, training.attested_views[1])
        original = new = closure.generalise_words()
        borrowed = []
        if doppelgangers and (phonology.illegal or phonology.repairs):
            copier = Copier(
                training.changes, training.target_of, training.tries, training.classes, phonology
            )
            while len(new.change):
                copies = copier.copies(new)
                new = closure.generalise_rules(copies)
                borrowed += [copies, new]
        rules = original.followed_by(*borrowed)
        kept, numbers = self.in_order(rules)
        copied = np.bincount(numbers[len(original.change) :], minlength=len(kept)) > 0
        return rules.take(kept), copied

    def arrays(self) -> Arrays:
        """The rules, for a saved model."""
        masks = self.training.classes.masks
        return self.rules._asdict() | {"copied": self.copied, "natural_classes": masks}

    @cached_property
    def tally(self) -> Tally:
        """Counts the rules."""
        return Tally(self.training, self.rules)

    def in_order(self, rules: Contexts) -> tuple[np.ndarray, np.ndarray]:
        """`number_rows` for rules. Codes are numbered as they were met, so their masks decide."""
        ranks = number_masks(with_ends(self.training.classes.masks))[1]
        return number_rows(*rules[:3], ranks[rules.left], ranks[rules.right])

    def score(self, weights: np.ndarray) -> Scores:
        """Score every rule under each column of weights, as if the rows were repeated so often.

        A rule that a column's words would not have given has no hits there. Repairs and
        doppelgängers are those of the whole lexicon.
        """
        hits, scope = self.tally.count(weights)
        if (weights != weights.round()).any():
            # Shares of words must add up to whole numbers, which choose a row of Student's table.
            hits, scope = hits.round(9, out=hits), scope.round(9, out=scope)
        if not (weights > 0).all():
            original = np.flatnonzero(~self.copied)
            absent = np.zeros(hits.shape, bool)
            absent[original] = ~supported(self.training, self.rules.take(original), weights > 0)
            hits[absent], scope[absent] = 0, np.nan
        table = student_table(self.levels.confidence)
        confidence = self.training.backend.bind(lower_limit_from, table)(hits, scope)
        if self.levels.impugnment is not None:
            level = self.levels.impugnment
            confidence = impugn(self.training, self.rules, hits, scope, confidence, level)
        return Scores(hits, scope, confidence)

    @cached_property
    def scores(self) -> Scores:
        """The scores under the pairs' own weights."""
        return self.score(self.weights[:, None])
