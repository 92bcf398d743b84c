"""What the local and the non-local rule learner share: their settings and what they learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pyp_jax.learners.coded import used
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.learners.rules.derivation import settling
from pyp_jax.learners.rules.fronts import marked_parts
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.classes import Classes
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.phonology.changes import Pair, align
from pyp_jax.phonology.discovery import discover_at_joins
from pyp_jax.phonology.repairs import Phonology, discover


class Part(NamedTuple):
    """Every row's main change or every row's front change, with the phonology that follows it."""

    pairs: list[Pair]
    phonology: Phonology


@dataclass(frozen=True, kw_only=True)
class RuleLearner(Learner):
    """A learner of rules.

    Attributes:
        features: Whether contexts may have natural classes.
        phonology: Whether to apply the lexicon's repairs, or else discover some.
        repairs: Where discovered repairs apply. At the "boundary" of a change, they need no list
            of illegal sequences. "anywhere" is the Java learner's way, and does need one.
        alignment: "parts" lets a change have several parts; "edges" is the Java learner's single
            change. "auto" is "edges" for a .in file and otherwise "parts".
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
        weighting: With "none", a form's best rule alone scores it. Otherwise rules compete, under
            maximum entropy or the Gradual Learning Algorithm, and scores are probabilities.
        sparsity: Under maximum entropy, what a unit of weight costs in log likelihood.
        epochs: How often the Gradual Learning Algorithm hears each word.
    """

    features: bool = True
    phonology: bool = True
    repairs: Literal["boundary", "anywhere"] = "boundary"
    alignment: Literal["auto", "parts", "edges"] = "auto"
    replicates: int = number(100, 0, 10_000)
    weighting: Literal["none", "maxent", "gla"] = "none"
    sparsity: float = number(0.5, 0.001, 1000)
    epochs: int = number(50, 1, 10_000)

    def _phonology(self, lexicon: Lexicon, pairs: list[Pair]) -> Phonology:
        code = lexicon.code
        illegal = [code.encode(word) for word in lexicon.illegal if code.covers(word)]
        if lexicon.repairs:
            given = [(code.encode(a), code.encode(b)) for a, b in lexicon.repairs if code.covers(a)]
            return Phonology(illegal, given)
        if self.repairs == "anywhere":
            return Phonology(illegal, discover(pairs, illegal))
        bits = used(lexicon.features, self.features).bits()
        return discover_at_joins(pairs, illegal, bits).for_segments(bits)

    def parts(self, lexicon: Lexicon) -> list[Part]:
        """The main changes, then the front changes if the language has any."""
        java = lexicon.notation.alphabet == "characters"
        if self.alignment == "edges" or (self.alignment == "auto" and java):
            mains, fronts = [align(*pair) for pair in lexicon.coded_pairs()], []
        else:
            mains, *fronts = marked_parts(lexicon)
        phonology = self._phonology(lexicon, mains) if self.phonology else Phonology()
        return [Part(mains, phonology), *(Part(pairs, Phonology()) for pairs in fronts)]

    def grammar(self, part: Part, classes: Classes) -> Grammar:
        """The local rules of one part."""
        return Grammar(part.pairs, classes, part.phonology, doppelgangers=True)

    def books(self, lexicon: Lexicon, parts: Sequence[Part] = ()) -> list[RuleBook]:
        """The local rules of each part: by default, of the lexicon's."""
        features = used(lexicon.features, self.features)
        classes = Classes(features.bits())
        with settling(lexicon.code):
            grammars = [self.grammar(part, classes) for part in parts or self.parts(lexicon)]
        return [RuleBook(grammar, lexicon, features) for grammar in grammars]
