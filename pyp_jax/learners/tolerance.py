"""Yang's Tolerance Principle, applied recursively."""

from dataclasses import dataclass
from math import log
from typing import ClassVar

from pyp_jax.learners.baselines.edges import EdgeModel, Neighbourhood
from pyp_jax.learners.baselines.exemplars import Option
from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.learner import Learner
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.runtime.cache import Arrays


def is_productive(hits: int, scope: int) -> bool:
    """Whether a rule has at most N / ln N exceptions, and is a majority of two or more words.

    For very small N the threshold alone would tolerate anything.

    >>> is_productive(79, 100), is_productive(78, 100), is_productive(1, 2)
    (True, False, False)
    """
    return hits >= 2 and 2 * hits > scope and scope - hits <= scope / log(scope)


class ToleranceModel(EdgeModel):
    """What `Tolerance.fit` returns."""

    def _decide(self, part: int, wug: str) -> list[Option]:
        seen: list[Neighbourhood] = []
        for edge in self.edges[part]:
            for words in edge.neighbourhoods(wug):
                if not words.forms:
                    continue
                seen.append(words)
                (form, rows), scope = words.forms[0], words.scope
                if is_productive(len(rows), scope):
                    detail = (
                        f"productive in {words.description}: {scope - len(rows)} exceptions of "
                        f"{scope}, and {scope / log(scope):.0f} are tolerated"
                    )
                    return [Option(form, 1.0, rows, 1.0, 1.0, detail)]
        if not seen:
            return []
        nearest = min(seen, key=lambda words: words.scope)
        total = sum(len(rows) for _, rows in nearest.forms)
        detail = f"no rule is productive, so a guess from {nearest.description}"
        return [
            Option(form, len(rows) / total, rows, 0.0, 1.0, detail) for form, rows in nearest.forms
        ]

    def options(self, part: int, wugs: CodedWugs, explain: bool) -> list[list[Option]]:
        """See `ExemplarModel.options`."""
        return [self._decide(part, wug) for wug in wugs.words]


@dataclass(frozen=True, kw_only=True)
class Tolerance(Learner):
    """Uses the commonest change if it is productive; if not, divides the words and tries again.

    Words are divided by their last segment, then the one before it, and so on. A productive rule
    is categorical. Where there is none, the wug follows the words that end most like it.
    """

    name: ClassVar[str] = "tolerance"

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> ToleranceModel:
        """See `Learner.build`."""
        return ToleranceModel(self, lexicon, seed, arrays)
