"""What local and weighted rules share: how they are written, and the words that they rest on."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.scoring import Rows
from pyp_jax.morphology.alignment import shared_length
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.halves import FRONT, Half
from pyp_jax.phonology.features import Features

Range = tuple[int, float, float]
"""The number of a feature, with its least and greatest value in a class."""

_EXAMPLES = 3


def shortest(
    ranges: Sequence[Range], features: Features, among: np.ndarray | bool = True
) -> list[Range]:
    """A few of a class's feature ranges that pick out the same segments, of those `among`."""
    values = features.values
    excluded = [(values[:, k] < low) | (values[:, k] > high) for k, low, high in ranges]
    left, chosen = np.any(excluded, 0) & among, []
    while left.any():
        chosen.append(int(np.argmax([(some & left).sum() for some in excluded])))
        left = left & ~excluded[chosen[-1]]
    return [ranges[index] for index in sorted(chosen)] or list(ranges[:1])


class Grounds(NamedTuple):
    """What a rule rests on: its change, its notation with its counts, and its commonest hits."""

    change: Change
    description: str
    rows: Sequence[int]


class _Likeness:
    """A rule's words, from which to pick those that are most like a wug."""

    def __init__(self, analysis: Analysis, grounds: Grounds, is_initial: bool) -> None:
        self._analysis, self._description = analysis, grounds.description
        # Read from the edge where the rule applies. Homophones keep their best-known spelling.
        self._way, bases = 1 if is_initial else -1, analysis.bases.words
        ranked = list(enumerate(grounds.rows))[::-1]
        self._words = {bases[row][:: self._way]: (rank, row) for rank, row in ranked}
        self._ordered = sorted(self._words)

    def reason(self, wug: str) -> str:
        """`like sing → sang, ring → rang (the rule)`, for a coded wug."""
        wug = wug[:: self._way]
        at = bisect(self._ordered, wug)
        beside = self._ordered[max(at - _EXAMPLES, 0) : at + _EXAMPLES]
        near = sorted((-shared_length(word, wug), *self._words[word]) for word in beside)
        likes = self._analysis.name([row for _, _, row in near[:_EXAMPLES]])
        return f"like {likes} ({self._description})"


class RuleBook(ABC):
    """The rules for one half of an analysis's changes.

    Attributes:
        features: Those that the rules may refer to.
    """

    def __init__(self, analysis: Analysis, half: Half) -> None:
        self.analysis, self.half, self.write = analysis, half, analysis.sounds.write
        features = analysis.sounds.features
        self.features = features if analysis.options.features else features.without_values()
        self._likenesses: dict[int, _Likeness] = {}

    @abstractmethod
    def grounds(self, rules: Rows) -> list[Grounds]:
        """What each of some numbered rules rests on."""

    def reasons(self, steps: Steps, chosen: Rows, rules: Rows) -> list[str]:
        """For each of some steps and its rule: the likest words, the rule and its counts."""
        if new := sorted(set(rules.tolist()) - self._likenesses.keys()):
            for rule, grounds in zip(new, self.grounds(np.array(new)), strict=True):
                is_initial = self.half.which == FRONT or grounds.change.is_initial
                self._likenesses[rule] = _Likeness(self.analysis, grounds, is_initial)
        uses = zip(steps.wug[chosen].tolist(), rules.tolist(), strict=True)
        return [self._likenesses[rule].reason(steps.wugs.words[wug]) for wug, rule in uses]

    def feature_values(self, ranges: Sequence[Range], scale: str = "{name} {span}") -> str:
        """Ranges as `[+voice, sonority 0-2]`."""
        parts = []
        for feature, low, high in ranges:
            name = self.features.names[feature]
            if set(self.features.levels[feature]) <= {0, 1}:
                parts.append("-+"[int(low)] + name)
            else:
                span = f"{low:g}" if low == high else f"{low:g}-{high:g}"
                parts.append(scale.format(name=name, span=span, low=f"{low:g}", high=f"{high:g}"))
        return f"[{', '.join(parts)}]"

    def in_context(self, change: Change, left: Sequence[str], right: Sequence[str]) -> str:
        """A change with what lies to either side, each read outward: `ɪ → ʌ / [-syl] l _ ŋ #`."""
        context = " ".join(filter(None, [*left[::-1], "_", *right]))
        return change.describe(self.analysis.sounds, context)
