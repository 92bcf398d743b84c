"""The words that share each literal ending or beginning with a wug, and what they do."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.support import SupportedModel
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.halves import FRONT, Half
from pyp_jax.morphology.places import ANYWHERE
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import ranges_of, run_starts, spread

_EXAMPLES = 3


class Neighbourhoods(NamedTuple):
    """Steps, each with every edge of its wug at which some word takes that step. Sorted by step.

    Attributes:
        step: Of each.
        depth: How many segments the edge has; 0 for all words.
        words: The first place in `Edges.order` of the words with that edge, and the place beyond.
        hits: The same, among the words that take the step.
    """

    step: Int[np.ndarray, " edges"]
    depth: Int[np.ndarray, " edges"]
    words: Int[np.ndarray, "edges 2"]
    hits: Int[np.ndarray, "edges 2"]

    def take(self, chosen: np.ndarray) -> "Neighbourhoods":
        """The chosen rows."""
        return Neighbourhoods(*(column[chosen] for column in self))

    def best(
        self, values: Float[np.ndarray, "edges samples"], steps: int
    ) -> Float[np.ndarray, "steps samples"]:
        """The greatest value of each step, or 0 if it has none."""
        found, starts = np.zeros((steps, values.shape[1])), np.flatnonzero(run_starts(self.step))
        found[self.step[starts]] = np.maximum.reduceat(values, starts)
        return found


def _running_sums(weights: Float[np.ndarray, "rows samples"]) -> np.ndarray:
    return np.pad(weights, ((1, 0), (0, 0))).cumsum(0)


def _from_edge(text: Text, is_initial: bool) -> np.ndarray:
    return np.array(text.words if is_initial else [word[::-1] for word in text.words], str)


class Edges:
    """A half's words in two orders, from the end and from the start, so that edges are ranges.

    A change is judged from the edge that it is found from. One that may be made anywhere counts
    only for edges that take in its site.

    Attributes:
        order: The rows sorted by their endings, and then again by their beginnings.
    """

    def __init__(self, analysis: Analysis, half: Half) -> None:
        self._analysis, self._half, size = analysis, half, len(half.bases)
        changes = half.changes
        self._is_initial = np.array([half.which == FRONT or c.is_initial for c in changes])
        self._is_free = np.array([change.focus.place == ANYWHERE for change in changes])
        self._widths = np.array([len(change.focus.old) for change in changes])
        words = [_from_edge(half.bases, is_initial) for is_initial in (False, True)]
        self.order = np.concatenate(list(map(np.argsort, words)))
        self._sorted = [np.sort(some) for some in words]
        self._places = np.argsort(self.order.reshape(2, size), 1) + np.array([[0], [size]])
        kinds = self._kinds(half.change, half.position, half.bases.lengths)[0]
        keys = kinds * 2 * size + self._places[1 * self._is_initial[half.change], np.arange(size)]
        self._by_kind, self._keys = np.argsort(keys), np.sort(keys)

    def _kinds(
        self, change: np.ndarray, position: np.ndarray, lengths: np.ndarray
    ) -> tuple[Int[np.ndarray, " sites"], Int[np.ndarray, " sites"]]:
        """A number for each change at each distance from its edge, and the least depth for it."""
        reach = np.where(
            self._is_initial[change], position + self._widths[change], lengths - position
        )
        return change << 8 | reach * self._is_free[change], reach * self._is_free[change]

    def _ranges(self, wugs: Text, is_initial: bool) -> Int[np.ndarray, "wugs depths 2"]:
        """The places of the words that share each edge with each wug."""
        known, sought = self._sorted[is_initial], _from_edge(wugs, is_initial)
        ranges = np.zeros((len(wugs), wugs.lengths.max() + 1, 2), int)
        ranges[:, 0, 1], alive = len(known), np.arange(len(wugs))
        for depth in range(1, ranges.shape[1]):
            if not len(alive := alive[wugs.lengths[alive] >= depth]):
                break
            starts, sizes = ranges_of(sought[alive].astype(f"U{depth}"), known.astype(f"U{depth}"))
            ranges[alive, depth] = np.column_stack([starts, starts + sizes])
            alive = alive[sizes > 0]
        return ranges + is_initial * len(known)

    def neighbourhoods(self, steps: Steps) -> Neighbourhoods:
        """Find the words that share each step and an edge with its wug."""
        sides = np.unique(self._is_initial)
        ranges = np.array([self._ranges(steps.wugs, bool(side)) for side in sides])
        side = np.searchsorted(sides, self._is_initial[steps.change])
        kinds, least = self._kinds(steps.change, steps.position, steps.wugs.lengths[steps.wug])
        depths = (ranges[..., 1] > ranges[..., 0]).sum(2)[side, steps.wug]
        step, depth = spread(least, (depths - least).clip(0))
        words = ranges[side[step], steps.wug[step], depth]
        hits = np.searchsorted(self._keys, kinds[step, None] * len(self.order) + words)
        return Neighbourhoods(step, depth, words, hits).take(hits[:, 1] > hits[:, 0])

    @cached_property
    def _fitting(self) -> tuple[list[Int[np.ndarray, " places"]], Int[np.ndarray, " changes"]]:
        """The places of the words that each target could apply to, and each change's target."""
        numbers, places = {}, list[np.ndarray]()
        for change, rows, side in zip(
            self._half.changes, self._half.fitting, self._is_initial.tolist(), strict=True
        ):
            if change.target not in numbers:
                numbers[change.target] = len(places)
                places.append(np.sort(self._places[int(side), rows]))
        return places, np.array([numbers[change.target] for change in self._half.changes])

    def count(
        self, steps: Steps, found: Neighbourhoods, weights: Float[np.ndarray, "rows samples"]
    ) -> tuple[Float[np.ndarray, "edges samples"], Float[np.ndarray, "edges samples"]]:
        """The weight of the words at each edge that take the step, and of those that could."""
        sums = _running_sums(weights[self._by_kind])
        hits = sums[found.hits[:, 1]] - sums[found.hits[:, 0]]
        scope, (places, target_of) = np.empty_like(hits), self._fitting
        target = target_of[steps.change[found.step]]
        order = np.argsort(target)
        for some in np.split(order, np.flatnonzero(run_starts(target[order])))[1:]:
            fitting = places[target[some[0]]]
            sums = _running_sums(weights[self.order[fitting]])
            starts, stops = np.searchsorted(fitting, found.words[some]).T
            scope[some] = sums[stops] - sums[starts]
        return hits.round(9), scope.round(9)

    @cached_property
    def _ranks(self) -> Int[np.ndarray, " rows"]:
        """How common each word is, from 0, in the order of `Neighbourhoods.hits`."""
        return np.argsort(self._analysis.commonest_first)[self._by_kind]

    def describe(
        self, steps: Steps, found: Neighbourhoods, chosen: Int[np.ndarray, " chosen"]
    ) -> list[tuple[str, str]]:
        """For some neighbourhoods: their commonest hits, and their words, as in `words in -ɪŋ`."""
        texts: dict[tuple[int, ...], tuple[str, str]] = {}
        keys = list(map(tuple, np.column_stack([found.hits, found.depth])[chosen].tolist()))
        for (start, stop, depth), step in dict(zip(keys, found.step[chosen], strict=True)).items():
            rows = self._analysis.commonest_first[np.sort(self._ranks[start:stop])[:_EXAMPLES]]
            wug, change = steps.wugs.words[steps.wug[step]], self._half.changes[steps.change[step]]
            if not depth:
                words = "all words" if change.is_plain and not change.focus.old else "words it fits"
            elif self._is_initial[steps.change[step]]:
                words = f"words in {steps.wugs.sounds.write(wug[:depth])}-"
            else:
                words = f"words in -{steps.wugs.sounds.write(wug[-depth:])}"
            needs = change.describe_condition(steps.wugs.sounds)
            texts[start, stop, depth] = self._analysis.name(rows), words + (needs and f" {needs}")
        return [texts[key] for key in keys]

    def best_reasons(
        self, steps: Steps, found: Neighbourhoods, chosen: Int[np.ndarray, " chosen"]
    ) -> dict[int, tuple[str, str]]:
        """For any of some steps that has an edge: the hits of its best, and `words in -k; 5/7`."""
        found = found.take(np.isin(found.step, chosen))
        hits, scope = self.count(steps, found, self._analysis.weights[:, None])
        order = np.lexsort((-(hits / (scope + 1))[:, 0], found.step))
        best = order[run_starts(found.step[order])]
        columns = found.step[best].tolist(), hits[best, 0].tolist(), scope[best, 0].tolist()
        return {
            step: (examples, f"{words}; {right:.0f}/{size:.0f}")
            for (examples, words), step, right, size in zip(
                self.describe(steps, found, best), *columns, strict=True
            )
        }


class EdgeModel(SupportedModel):
    """A model that judges a wug by the words that share its edges."""

    @cached_property
    def edges(self) -> list[Edges]:
        """Those of each half."""
        return [Edges(self.analysis, half) for half in self.analysis.halves]
