"""From a model's support for each half of a change to the score of a whole form.

A derivation's score is its main half's support, times its front half's as a share of the wug's best
front. Where the model has no support for a half, the half's record in the whole lexicon stands in:
that is the broad rule, and the derivation is *unbacked*. An unbacked form is listed only if it
beats every backed one or, where scores are no probabilities, has a familiar stem change.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from pyp_jax.learners.scoring import CellModel, Rows, Scores, interval
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates, Steps
from pyp_jax.morphology.halves import FRONT
from pyp_jax.runtime.arrays import among_listed, over_runs, run_starts

UNMET = 1e-3
"""What is left of a change's share where no word of the wug's length, stress or harmony has it."""
ILLEGAL = 0.05
"""What is left of a score where phonology would repair the form."""
UNBACKED = 0.01
"""What is left of a change's record, where a probabilistic model has no support for it."""
_LISTED_SHARE = 0.1  # Of the best score, that an unbacked form needs.
_EXAMPLES = 3


class Support(NamedTuple):
    """What a model makes of the steps of one half.

    Attributes:
        value: 0 where nothing in the model backs the step.
        broad: What stands in there. It is positive.
        draws: Gives `value` for each bootstrap sample of the lexicon.
        reasons: Gives the reason for each of some backed steps.
        closer: Gives reasons for those of some unbacked steps whose `broad` is not just `record`.
    """

    value: Float[np.ndarray, " steps"]
    broad: Float[np.ndarray, " steps"]
    draws: Callable[[], Float[np.ndarray, "steps samples"]]
    reasons: Callable[[Rows], list[str]]
    closer: Callable[[Rows], dict[int, str]] = lambda _: {}


def _reliability(hits: np.ndarray, scope: np.ndarray) -> np.ndarray:
    return hits.clip(1e-6) / (scope + 1)


def record(steps: Steps) -> Float[np.ndarray, " steps"]:
    """Hits / (scope + 1) of each step's change in the whole lexicon, shared among its sites."""
    return _reliability(*steps.half.counts)[steps.change] / steps.sites[0]


def record_reasons(analysis: Analysis, steps: Steps, chosen: Rows) -> list[str]:
    """The reason for each of some unbacked steps. Step -1 is one whose condition is unmet."""
    half, order, texts = steps.half, analysis.commonest_first, {}
    changes = np.append(steps.change, -1)[chosen].tolist()
    for change in set(changes) - {-1}:
        examples = analysis.name(order[half.change[order] == change][:_EXAMPLES])
        rule = half.changes[change].describe(half.sounds)
        counts = "/".join(f"{counts[change]:.0f}" for counts in half.counts)
        texts[change] = f"like {examples} (only a broad rule, {rule}; {counts})"
    unmet = "no word of its kind has just this change"
    return [texts.get(change, unmet) for change in changes]


class SupportedModel(CellModel):
    """A subclass defines `support`."""

    pooled: bool = False
    """Whether support is for a change together with all that phonology makes of it."""

    @abstractmethod
    def support(self, index: int, steps: Steps) -> Support:
        """The support for the steps of the analysis's half with this index."""

    @cached_property
    def resamplings(self) -> Float[np.ndarray, "rows samples"]:
        """The weights of the rows in the bootstrap samples behind the intervals."""
        return self.analysis.resamplings(getattr(self.learner, "replicates", 0), self.seed)

    @cached_property
    def _resampled_records(self) -> list[Float[np.ndarray, "changes samples"]]:
        """For each half: each change's record in each sample, as a multiple of its true one."""
        return [
            _reliability(*half.count(self.resamplings)) / _reliability(*half.counts)[:, None]
            for half in self.analysis.halves
        ]

    def derivation_scores(
        self, candidates: Candidates, values: Sequence[np.ndarray], broads: Sequence[np.ndarray]
    ) -> tuple[Float[np.ndarray, "derivations samples"], Bool[np.ndarray, "derivations samples"]]:
        """The score of each derivation and whether it is backed, from those of the steps.

        Args:
            candidates: The table.
            values: For each half, `Support.value` in each sample.
            broads: Likewise `Support.broad`.
        """
        derivations = candidates.derivations
        unmet = UNMET * self.analysis.shares[derivations.change]
        score, backed = np.ones((1, 1)), np.ones((1, 1), bool)
        for steps, value, broad in zip(candidates.steps, values, broads, strict=True):
            step = steps.of_derivation
            is_backed = np.pad(value > 0, ((0, 1), (0, 0)))[step]
            found = np.pad(np.where(value > 0, value, broad), ((0, 1), (0, 0)))[step]
            found[step < 0] = unmet[step < 0, None]
            if steps.half.which == FRONT:
                # Every form needs some front, so the best one costs nothing.
                found /= over_runs(np.maximum, found, candidates.wug[derivations.candidate])
                is_backed |= found == 1
            score, backed = score * found, backed & is_backed
        is_repaired, is_illegal = derivations.is_repaired, derivations.is_illegal
        if not self.learner.phonology:
            score[is_repaired], backed[is_repaired] = 0, False
            return score, backed
        score *= candidates.plausibility[derivations.candidate, None]
        score[is_illegal] *= ILLEGAL
        backed[is_illegal] = False
        if not self.pooled:
            # Phonology picks the variant, and the variant's own record scores it.
            score[is_repaired & candidates.has(~is_repaired)[derivations.candidate]] = 0
            backed[is_repaired] = False
        return score, backed

    def form_scores(
        self, candidates: Candidates, score: np.ndarray, backed: np.ndarray
    ) -> tuple[Float[np.ndarray, "candidates samples"], Bool[np.ndarray, "candidates samples"]]:
        """The score of each candidate and whether it is listed, from `derivation_scores`."""
        starts, wug = np.flatnonzero(run_starts(candidates.derivations.candidate)), candidates.wug
        value = (np.add if self.probabilistic else np.maximum).reduceat(score * backed, starts)
        listed, best_backed = value > 0, over_runs(np.maximum, value, wug)
        value = np.where(listed, value, np.maximum.reduceat(score, starts))
        listed |= value > np.maximum(best_backed, _LISTED_SHARE * over_runs(np.maximum, value, wug))
        if self.probabilistic:
            value = among_listed(value, listed, wug)
        else:
            listed |= candidates.are_familiar()[:, None]
        return value, listed

    def score(self, candidates: Candidates) -> Scores:
        """See `CellModel.score`."""
        supports = [self.support(*numbered) for numbered in enumerate(candidates.steps)]
        values = [support.value[:, None] for support in supports]
        broads = [support.broad[:, None] for support in supports]
        score, backed = self.derivation_scores(candidates, values, broads)
        value, listed = self.form_scores(candidates, score, backed)
        leading = candidates.best((score + backed * score.max())[:, 0])

        def labels(rows: Rows) -> list[str]:
            changes = candidates.derivations.change[leading[rows]].tolist()
            return list(map(self.analysis.class_of_change.__getitem__, changes))

        def bounds(rows: Rows) -> Float[np.ndarray, "chosen 2"]:
            if not self.resamplings.size:
                return interval(np.zeros((len(rows), 0)))
            draws = [support.draws() for support in supports]
            records = zip(broads, self._resampled_records, candidates.steps, strict=True)
            varied = [(broad * times[steps.change]).clip(max=1) for broad, times, steps in records]
            drawn = self.derivation_scores(candidates, draws, varied)
            return interval(self.form_scores(candidates, *drawn)[0][rows])

        def reasons(rows: Rows) -> list[str]:
            halves = [
                self._reasons(steps, support, steps.of_derivation[leading[rows]])
                for steps, support in zip(candidates.steps, supports, strict=True)
            ]
            return joined_reasons(candidates, leading[rows], halves)

        return Scores(value[:, 0], listed[:, 0], labels, bounds, reasons)

    def _reasons(self, steps: Steps, support: Support, chosen: Rows) -> list[str]:
        is_backed = np.append(support.value, 0)[chosen] > 0
        texts = np.empty(len(chosen), object)
        texts[is_backed] = support.reasons(chosen[is_backed])
        texts[~is_backed] = record_reasons(self.analysis, steps, chosen[~is_backed])
        closer = support.closer(chosen[~is_backed & (chosen >= 0)])
        return list(map(closer.get, chosen.tolist(), texts.tolist()))


def joined_reasons(
    candidates: Candidates, derivations: Rows, halves: Sequence[Sequence[str]]
) -> list[str]:
    """The reason for each of some derivations, from the reason for each of its halves."""
    illegal = candidates.derivations.is_illegal[derivations].tolist()
    return [
        ", and at the front ".join(texts) + ", but phonology would repair this form" * is_illegal
        for is_illegal, *texts in zip(illegal, *halves, strict=True)
    ]
