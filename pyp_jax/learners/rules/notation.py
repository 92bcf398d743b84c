"""Rules as a linguist would write them, in a lexicon's own symbols and features."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from pyp_jax.learners.rules.fronts import unmarked
from pyp_jax.lexicon.classes import describe_change
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.changes import Change, Kind, shared_length
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.joins import plain
from pyp_jax.phonology.repairs import Phonology

Range = tuple[int, float, float]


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


class Support:
    """A rule's words, commonest first, from which to pick those that are most like a wug."""

    def __init__(
        self, lexicon: Lexicon, rows: Sequence[int], change: Change, description: str
    ) -> None:
        self._way, self._description = 1 if change.kind == Kind.PREFIX else -1, description
        # Read from the edge where the rule applies. Homophones keep their best-known spelling.
        self._words = {
            lexicon.code.encode(lexicon.bases[row])[:: self._way]: (rank, lexicon.labels[row])
            for rank, row in list(enumerate(rows))[::-1]
        }
        self._ordered = sorted(self._words)

    def reason(self, wug: str) -> str:
        """`like sing → sang, ring → rang (the rule)`, for a coded wug."""
        wug = wug[:: self._way]
        at = bisect(self._ordered, wug)
        near = sorted(
            (-shared_length(word, wug), self._words[word])
            for word in self._ordered[max(at - 3, 0) : at + 3]
        )
        likes = (" → ".join(label) for _, (_, label) in near[:3])
        return f"like {', '.join(likes)} ({self._description})"


class RuleNotation:
    """Writes the parts of rules."""

    def __init__(self, lexicon: Lexicon, features: Features) -> None:
        self.lexicon, self.features = lexicon, features

    def write(self, coded: str) -> str:
        """Coded segments in the lexicon's notation."""
        return self.lexicon.notation.write(self.lexicon.code.decode(coded))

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

    def repairs(self, phonology: Phonology) -> list[tuple[str, str]]:
        """Each repair's target and result."""
        return [(self.write(plain(a)), self.write(plain(b))) for a, b in phonology.repairs]

    def describe(self, change: Change) -> str:
        """A change alone: `∅ → t / _#`."""
        old, length = unmarked(change.old)
        return describe_change(change._replace(old=old), self.lexicon) + length

    def in_context(self, change: Change, left: Sequence[str], right: Sequence[str]) -> str:
        """A change with what lies to either side, each read outward: `ɪ → ʌ / [-syl] l _ ŋ #`."""
        # The context shows where the change is made, so it is described as if it were an infix.
        old, length = unmarked(change.old)
        text = describe_change(change._replace(old=old, kind=Kind.INFIX), self.lexicon)
        context = " ".join(filter(None, [*left[::-1], "_", *right]))
        return f"{text.replace(' / _#', ' at the end')} / {context}{length}"
