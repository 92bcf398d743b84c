"""Learning rules from pairs, and scoring them under any weighting of the pairs."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyp_jax.mgl.arrays import number_rows
from pyp_jax.mgl.classes import Classes, number_masks, with_ends
from pyp_jax.mgl.closure import Closure
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.contexts import Contexts
from pyp_jax.mgl.doppelgangers import Copier
from pyp_jax.mgl.impugnment import impugn
from pyp_jax.mgl.support import supported
from pyp_jax.mgl.tally import Tally
from pyp_jax.mgl.training import Training
from pyp_jax.phonology.changes import Pair
from pyp_jax.phonology.repairs import Phonology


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
        rules: Those without hits are kept, since they can impugn others.
        copied: Whether each rule is a doppelgänger, or was generalised from one.
        tally: Counts the rules.
    """

    def __init__(
        self,
        pairs: Sequence[Pair],
        classes: Classes,
        phonology: Phonology | None = None,
        doppelgangers: bool = False,
        levels: Levels = Levels(),  # noqa: B008
    ) -> None:
        """Learn.

        Args:
            pairs: Coded words. Their order makes no difference.
            classes: Made from the segments' features. Grammars may share it.
            phonology: Applied to every output.
            doppelgangers: Whether to copy rules to rival changes.
            levels: For the confidences.
        """
        phonology = phonology or Phonology()
        self.levels = levels
        self.training = training = Training(pairs, classes, phonology)
        closure = Closure(training.tries, training.classes, training.own_views[1])
        own = new = closure.generalise_words()
        borrowed = []
        if doppelgangers and (phonology.illegal or phonology.repairs):
            copier = Copier(
                training.changes, training.target_of, training.tries, training.classes, phonology
            )
            while len(new.change):
                copies = copier.copies(new)
                new = closure.generalise_rules(copies)
                borrowed += [copies, new]
        rules = own.followed_by(*borrowed)
        kept, numbers = self.in_order(rules)
        self.rules = rules.take(kept)
        self.copied = np.bincount(numbers[len(own.change) :], minlength=len(kept)) > 0
        self.tally = Tally(training, self.rules)

    def in_order(self, rules: Contexts) -> tuple[np.ndarray, np.ndarray]:
        """`number_rows` for rules. Codes are numbered as they were met, so their masks decide."""
        ranks = number_masks(with_ends(self.training.classes.masks))[1]
        return number_rows(*rules[:3], ranks[rules.left], ranks[rules.right])

    def score(self, weights: np.ndarray) -> Scores:
        """Score every rule under each column of weights, as if the rows were repeated so often.

        A rule that a column's words would not have given has no hits there. Repairs and
        doppelgängers are those of the whole lexicon.
        """
        hits, scope = self.tally.count(weights.astype(float))
        if not (weights > 0).all():
            own = np.flatnonzero(~self.copied)
            absent = np.zeros(hits.shape, bool)
            absent[own] = ~supported(self.training, self.rules.take(own), weights > 0)
            hits[absent], scope[absent] = 0, np.nan
        confidence = lower_limit(hits, scope, self.levels.confidence)
        if self.levels.impugnment is not None:
            level = self.levels.impugnment
            confidence = impugn(self.training, self.rules, hits, scope, confidence, level)
        return Scores(hits, scope, confidence)

    @cached_property
    def scores(self) -> Scores:
        """The scores with every row counted once."""
        return self.score(np.ones((len(self.training.pairs), 1)))
