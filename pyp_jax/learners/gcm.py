"""The Generalized Context Model (Nosofsky 1990), as Albright & Hayes (2003) apply it to words."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.baselines.similarity import EditDistance, natural_class_similarity
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.settings import number
from pyp_jax.learners.support import UNBACKED, Support, SupportedModel, record
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.change import Pair
from pyp_jax.morphology.halves import Half
from pyp_jax.morphology.places import ANYWHERE
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import over_runs, run_starts
from pyp_jax.runtime.cache import Arrays

_EXAMPLES = 3


def _later_sites(pair: Pair, half: Half) -> int:
    """How many places where a pair's change could apply lie beyond the one where it does."""
    base, _, change, position = pair
    if change.focus.place != ANYWHERE:
        return 0
    later = (
        at for at in range(position + 1, len(base) + 1) if base.startswith(change.focus.old, at)
    )
    return sum(change.apply(base, at, half.sounds) is not None for at in later)


class _Exemplars:
    """A half's words, in runs that have one change at one site, counted from the right.

    Attributes:
        rows: The words, run by run, and the commonest first in each.
        starts: Where each run starts among them.
    """

    def __init__(self, analysis: Analysis, half: Half) -> None:
        keys = half.change << 8 | np.array([_later_sites(pair, half) for pair in half.pairs])
        order = analysis.commonest_first
        self.rows = order[np.argsort(keys[order], kind="stable")]
        self.starts = np.flatnonzero(run_starts(keys[self.rows]))
        self._keys = keys[self.rows[self.starts]]

    def runs(self, steps: Steps) -> Int[np.ndarray, " steps"]:
        """The run that takes each step, or -1."""
        keys = steps.change << 8 | steps.sites[1]
        runs = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[runs] == keys, runs, -1)


class GeneralizedContextModel(SupportedModel):
    """What `GeneralizedContext.fit` returns."""

    learner: "GeneralizedContext"

    def __init__(self, learner: Learner, analysis: Analysis, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, analysis, seed, arrays)
        self._costs_of_new = cache(self._costs_of)

    @cached_property
    def _exemplars(self) -> list[tuple[_Exemplars, EditDistance]]:
        found = [_Exemplars(self.analysis, half) for half in self.analysis.halves]
        bases, gap = self.analysis.bases.words, self.learner.gap_cost
        return [(some, EditDistance([bases[row] for row in some.rows], gap)) for some in found]

    @cached_property
    def _costs(self) -> Float[np.ndarray, "segments segments"]:
        return 1 - natural_class_similarity(self.lexicon.features.bits())

    def _costs_of(self, segment: str) -> Float[np.ndarray, " segments"]:
        """A new segment joins the inventory alone, so that wugs do not affect each other."""
        bits = self.lexicon.features.with_segments([segment]).bits()
        return 1 - natural_class_similarity(bits)[-1, :-1]

    @cached_property
    def _strengths(self) -> Float[np.ndarray, " rows"]:
        """What each row's vote is multiplied by, for how often its word is heard."""
        counts = np.bincount(self.analysis.words, self.lexicon.counts)[self.analysis.words]
        return (counts / (counts.max() or 1)).clip(1e-12) ** self.learner.token_weight

    def _distances(self, index: int, wugs: Text) -> Float[np.ndarray, "wugs rows"]:
        new = wugs.sounds.code.segments[len(self._costs) :]
        costs = np.vstack([self._costs, *map(self._costs_of_new, new)])
        return self._exemplars[index][1](wugs.words, costs)

    def support(self, index: int, steps: Steps) -> Support:
        """Each step's share of its wug's similarity to the words whose changes can apply."""
        exemplars, distances = self._exemplars[index][0], self._distances(index, steps.wugs)
        run, strengths = exemplars.runs(steps), self._strengths[exemplars.rows, None]
        taken = np.flatnonzero(run >= 0)
        by_run = taken[np.argsort(run[taken], kind="stable")]
        groups = np.split(by_run, np.searchsorted(run[by_run], np.arange(1, len(exemplars.starts))))
        spans = [slice(*ends) for ends in pairwise([*exemplars.starts, len(exemplars.rows)])]
        nearest = np.minimum.reduceat(distances, exemplars.starts, 1)[steps.wug, run]
        # Similarities are taken relative to the nearest word that votes, so none underflows.
        closest = over_runs(np.minimum, np.where(run >= 0, nearest, np.inf), steps.wug)
        exponent, sensitivity = self.learner.exponent, self.learner.sensitivity

        def shares(weights: np.ndarray) -> Float[np.ndarray, "steps samples"]:
            weights = weights[exemplars.rows] * strengths
            votes = np.zeros((len(steps), weights.shape[1]))
            for some, span in zip(groups, spans, strict=True):
                far = (distances[steps.wug[some], span] / sensitivity) ** exponent
                near = (closest[some, None] / sensitivity) ** exponent
                votes[some] = np.exp((near - far).clip(-300)) @ weights[span]
            return votes / over_runs(np.add, votes, steps.wug).clip(1e-300)

        def reason(step: int) -> str:
            span = spans[run[step]]
            rows = exemplars.rows[span][_least(distances[steps.wug[step], span])]
            return f"like {self.analysis.name(rows.tolist())} (distance {nearest[step]:.2f})"

        def reasons(chosen: Rows) -> list[str]:
            return list(map(reason, chosen.tolist()))

        value = shares(self.analysis.weights[:, None])[:, 0]
        return Support(value, UNBACKED * record(steps), lambda: shares(self.resamplings), reasons)

    def words_at_once(self, explain: bool) -> int:
        """There is a distance from each wug to every word."""
        return min(super().words_at_once(explain), max(32, 4_000_000 // len(self.lexicon)))


def _least(values: Float[np.ndarray, " rows"]) -> Int[np.ndarray, " few"]:
    """Where the least few values are, in order, with ties going to the earlier."""
    if len(values) < 200:
        return values.argsort(kind="stable")[:_EXAMPLES]
    near = np.flatnonzero(values <= np.partition(values, _EXAMPLES)[_EXAMPLES])
    return near[values[near].argsort(kind="stable")[:_EXAMPLES]]


@dataclass(frozen=True, kw_only=True)
class GeneralizedContext(Learner):
    """Analogy: each word votes for its change, with weight exp(-(distance / sensitivity)^exponent).

    Substituting a segment costs one less its natural-class similarity to the other.

    Attributes:
        sensitivity: Smaller values leave more to the very nearest words.
        gap_cost: Of inserting or deleting a segment.
        exponent: 1 for similarity that decays exponentially, and 2 for a Gaussian.
        token_weight: A word's vote is multiplied by its count to this power: 0 counts types, and
            1 tokens.
        phonology: As for every learner, but off by default.
        replicates: Bootstrap samples of the lexicon, for the intervals; 0 for none.
    """

    name: ClassVar[str] = "gcm"
    sensitivity: float = number(0.4, 0.01, 100)
    gap_cost: float = number(0.6, 0.01, 100)
    exponent: float = number(1, 0.1, 4)
    token_weight: float = number(0, 0, 2)
    phonology: bool = False
    replicates: int = number(100, 0, 10_000)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> GeneralizedContextModel:
        """See `Learner.build`."""
        return GeneralizedContextModel(self, analysis, seed, arrays)
