"""Repairs that happen only where an affix meets its stem.

New material is bracketed by two marks, as in hop⟨d⟩, and every repair's target has one of them
inside it. So p⟨d becomes p⟨t, while the pd of update is left alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.repairs import Phonology, Repair

OPEN, CLOSE = "\uf8fe", "\uf8ff"  # Beyond the code of any segment.
_SLACK = 1  # The features that a class may lose to take in an untried segment.


@lru_cache(maxsize=1 << 12)
def bracketed(change: Change) -> Change:
    """The change with marks around the segments that it adds."""
    edits = (
        edit._replace(new=OPEN + edit.new + CLOSE)
        if isinstance(edit, Replace) and edit.new
        else edit
        for edit in change.edits
    )
    return replace(change, edits=tuple(edits))


def plain(text: str) -> str:
    """Text without its marks."""
    return text.replace(OPEN, "").replace(CLOSE, "")


def across_joins(sequence: str) -> list[str]:
    """The ways in which a sequence can straddle a join."""
    gaps = range(1, len(sequence))
    single = [sequence[:at] + mark + sequence[at:] for at in gaps for mark in (OPEN, CLOSE)]
    double = [
        sequence[:start] + OPEN + sequence[start:stop] + CLOSE + sequence[stop:]
        for start in gaps
        for stop in gaps[start:]
    ]
    return single + double


def in_turn(repairs: Sequence[Repair], word: str) -> str:
    """A bracketed word after each repair has had one turn, without its marks."""
    for target, replacement in repairs:
        word = word.replace(target, replacement)
    return plain(word)


def stem_side(text: str) -> tuple[str, str]:
    """A stretch across one join, as its outermost stem segment and the rest."""
    return (text[0], text[1:]) if OPEN in text else (text[-1], text[:-1])


def _rejoined(segment: str, rest: str) -> str:
    return segment + rest if OPEN in rest else rest + segment


class JoinPhonology(Phonology):
    """Ordered repairs at joins.

    Args:
        illegal: Marked sequences.
        repairs: Marked, in order.
        heard: The joins that words have as they stand, if the repairs may spread by features
            to segments that no word has at such a join.
    """

    def __init__(
        self, illegal: Sequence[str], repairs: Sequence[Repair], heard: frozenset[str] = frozenset()
    ) -> None:
        super().__init__(illegal, repairs)
        self.heard = heard
        self._affix_edges = {
            "".join(pair)
            for target, _ in repairs
            for pair in pairwise(target)
            if pair[0] == OPEN or pair[1] == CLOSE
        }

    def prepared(self, change: Change) -> Change:
        """See `Phonology.prepared`."""
        return bracketed(change)

    def affects(self, change: Change) -> bool:
        """See `Phonology.affects`."""
        added = (edit.new for edit in bracketed(change).edits if isinstance(edit, Replace))
        return any(new[:2] in self._affix_edges or new[-2:] in self._affix_edges for new in added)

    def apply(self, word: str) -> str:
        """See `in_turn`."""
        return in_turn(self.repairs, word) if self.needs_repair(word) else plain(word)

    def _spread(self, bits: np.ndarray) -> Iterator[Repair]:
        edits: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for target, replacement in self.repairs:
            (segment, affix), (kept, result) = stem_side(target), stem_side(replacement)
            if len(target) == 3 and kept == segment:
                edits[affix][result].append(ord(segment) - 1)
        settled = self.heard.union(self.illegal)
        for affix, results in edits.items():
            legal = bits[[ord(s) - 1 for s, rest in map(stem_side, self.heard) if rest == affix]]
            shared = {result: bits[rows].all(0) for result, rows in results.items() if rows[1:]}
            for segment, features in zip(map(chr, range(1, len(bits) + 1)), bits, strict=True):
                fitting = [
                    (lacking, result)
                    for result, hull in shared.items()
                    if (lacking := (hull & ~features).sum()) <= _SLACK
                    and not legal[:, hull & features].all(1).any()
                ]
                if fitting and _rejoined(segment, affix) not in settled:
                    yield _rejoined(segment, affix), _rejoined(segment, min(fitting)[1])

    def for_segments(self, bits: np.ndarray) -> Phonology:
        """Spread each repair to the untried segments that form a natural class with its own.

        The class must have no segment that is heard unrepaired, so Bach takes t, as hop does.
        """
        if not self.heard:
            return self
        more = list(self._spread(bits))
        return JoinPhonology([*self.illegal, *dict(more)], [*self.repairs, *more], self.heard)
