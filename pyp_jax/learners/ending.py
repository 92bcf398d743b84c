"""The most reliable literal word ending: a trivial baseline that is hard to beat."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from pyp_jax.learners.baselines.edges import EdgeModel
from pyp_jax.learners.baselines.exemplars import Option
from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.model import INTERVAL
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.runtime.cache import Arrays


@cache
def _jeffreys(hits: int, scope: int) -> tuple[float, ...]:
    from scipy.special import betaincinv

    return tuple(betaincinv(hits + 0.5, scope - hits + 0.5, INTERVAL).tolist())


class EndingModel(EdgeModel):
    """What `Ending.fit` returns."""

    probabilistic: ClassVar[bool] = False
    meaning: ClassVar[str] = "the reliability of its best ending"

    def _best(self, part: int, wug: str, explain: bool) -> list[Option]:
        best: dict[str, tuple[float, list[int], int, str]] = {}
        for edge in self.edges[part]:
            for description, scope, forms in edge.neighbourhoods(wug):
                for form, rows in forms:
                    if (score := len(rows) / (scope + 1)) > best.get(form, (0,))[0]:
                        best[form] = score, rows, scope, description
        if not explain:
            return [Option(form, score, rows) for form, (score, rows, *_) in best.items()]
        return [
            Option(form, score, rows, low, high, f"{description}; {len(rows)}/{scope}")
            for form, (score, rows, scope, description) in best.items()
            for low, high in [_jeffreys(len(rows), scope)]
        ]

    def options(self, part: int, wugs: CodedWugs, explain: bool) -> list[list[Option]]:
        """See `ExemplarModel.options`."""
        return [self._best(part, wug, explain) for wug in wugs.words]


@dataclass(frozen=True, kw_only=True)
class Ending(Learner):
    """Scores a change by its best hits / (scope + 1) over the wug's literal endings.

    Prefixes are scored by literal beginnings. There are no features and no phonology.
    """

    name: ClassVar[str] = "ending"

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> EndingModel:
        """See `Learner.build`."""
        return EndingModel(self, lexicon, seed, arrays)
