"""Yang's Tolerance Principle, applied recursively."""

from dataclasses import dataclass
from math import log
from typing import ClassVar

import numpy as np
from jaxtyping import Bool, Float

from pyp_jax.learners.baselines.edges import EdgeModel, Neighbourhoods
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.settings import number
from pyp_jax.learners.support import UNBACKED, Support, record
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.runtime.arrays import over_runs, run_starts
from pyp_jax.runtime.cache import Arrays

_NEVER = 1 << 10  # Deeper than any edge.


def is_productive(hits: np.ndarray, scope: np.ndarray) -> np.ndarray:
    """Whether a rule has at most N / ln N exceptions, and is a majority of two or more words.

    For very small N the threshold alone would tolerate anything.

    >>> is_productive(np.array([79, 78, 1]), np.array([100, 100, 2])).tolist()
    [True, False, False]
    """
    return (hits >= 2) & (2 * hits > scope) & (scope - hits <= scope / np.log(scope.clip(2)))


def _decide(
    steps: Steps, found: Neighbourhoods, hits: np.ndarray, scope: np.ndarray
) -> tuple[Float[np.ndarray, "edges samples"], Bool[np.ndarray, "edges samples"]]:
    """Each neighbourhood's share of its wug, and whether that is by a productive rule.

    The neighbourhoods are sorted by wug and then by depth.
    """
    wug, depth = steps.wug[found.step], found.depth[:, None].astype(np.int16)
    is_commonest = hits == over_runs(np.maximum, hits, wug * _NEVER + found.depth)
    productive = is_commonest & is_productive(hits, scope)
    first = over_runs(np.minimum, np.where(productive, depth, _NEVER), wug)
    productive &= depth == first
    is_nearest = depth == over_runs(np.maximum, depth * (hits > 0), wug)
    votes = hits * np.where(first < _NEVER, productive, is_nearest)
    return votes / over_runs(np.add, votes, wug).clip(1e-9), productive


class ToleranceModel(EdgeModel):
    """What `Tolerance.fit` returns."""

    def support(self, index: int, steps: Steps) -> Support:
        """All for the first productive rule; or else the shares at the wug's longest edge."""
        edges = self.edges[index]
        found = edges.neighbourhoods(steps)
        order = np.lexsort((found.depth, steps.wug[found.step]))
        found, by_step = found.take(order), np.argsort(order)
        starts = np.flatnonzero(run_starts(found.step[by_step]))

        def of_steps(shares: np.ndarray) -> Float[np.ndarray, "steps samples"]:
            values = np.zeros((len(steps), shares.shape[1]))
            values[found.step[by_step[starts]]] = np.add.reduceat(shares[by_step], starts)
            return values

        hits, scope = edges.count(steps, found, self.analysis.weights[:, None])
        shares, productive = _decide(steps, found, hits, scope)

        def verdict(row: int, words: str) -> str:
            if not productive[row, 0]:
                return f"no rule is productive, so a guess from {words}"
            right, size = hits[row, 0], scope[row, 0]
            return (
                f"productive in {words}: {size - right:.0f} exceptions of {size:.0f}, and "
                f"{size / log(size):.0f} are tolerated"
            )

        def reasons(chosen: Rows) -> list[str]:
            deciding = np.zeros(len(steps), int)
            deciding[found.step[shares[:, 0] > 0]] = np.flatnonzero(shares[:, 0])
            rows = deciding[chosen]
            described = zip(rows.tolist(), edges.describe(steps, found, rows), strict=True)
            return [f"like {likes} ({verdict(row, words)})" for row, (likes, words) in described]

        def draws() -> Float[np.ndarray, "steps samples"]:
            return of_steps(_decide(steps, found, *edges.count(steps, found, self.resamplings))[0])

        return Support(of_steps(shares)[:, 0], UNBACKED * record(steps), draws, reasons)


@dataclass(frozen=True, kw_only=True)
class Tolerance(Learner):
    """Uses the commonest change if it is productive; if not, divides the words and tries again.

    Words are divided by their last segment, then the one before it, and so on. A productive rule
    is categorical. Where there is none, the wug follows the words that end most like it.

    Attributes:
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
    """

    name: ClassVar[str] = "tolerance"
    replicates: int = number(100, 0, 10_000)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> ToleranceModel:
        """See `Learner.build`."""
        return ToleranceModel(self, analysis, seed, arrays)
