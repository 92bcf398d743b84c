"""Repairs that apply anywhere in a word, and their discovery, as in the Java learner."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from pyp_jax.morphology.alignment import shared_edges
from pyp_jax.morphology.change import Change, Pair
from pyp_jax.morphology.places import END
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.runtime.errors import InputError

Repair = tuple[str, str]
"""A sequence, and what replaces it anywhere in a word."""


class UnsettledError(Exception):
    """The repairs go on rewriting a word for ever. The arguments are the word and a repair."""


@contextmanager
def settling(sounds: Sounds) -> Iterator[None]:
    """Report phonology that never ends in the user's own symbols."""
    try:
        yield
    except UnsettledError as error:
        word, target, result = map(sounds.write, (error.args[0], *error.args[1]))
        raise InputError(
            f"The phonological rule {target} → {result} never settles on {word}."
        ) from None


def finder(sequences: Iterable[str]) -> Callable[[str], object]:
    """A quick test of whether a word contains any of the sequences."""
    return re.compile("|".join(map(re.escape, sequences)) or "(?!)").search


class Phonology:
    """Illegal sequences, and ordered repairs."""

    def __init__(self, illegal: Sequence[str] = (), repairs: Sequence[Repair] = ()) -> None:
        self.illegal, self.repairs = tuple(illegal), tuple(repairs)
        self.is_illegal = finder(illegal)
        self.needs_repair = finder(target for target, _ in repairs)

    def prepared(self, change: Change) -> Change:
        """The change whose outputs `apply` takes."""
        return change

    def affects(self, change: Change) -> bool:
        """Whether the repairs can alter any output of a change."""
        return bool(self.repairs)

    def for_segments(self, bits: np.ndarray) -> "Phonology":
        """The phonology of an inventory, which may have more segments than the lexicon's."""
        return self

    def apply(self, word: str) -> str:
        """Pass through the repairs, each mending its leftmost target, until nothing changes.

        >>> Phonology(repairs=[("pd", "pt")]).apply("hopd")
        'hopt'
        """
        result, passes = word, 0
        while self.needs_repair(result):
            before = result
            for repair in self.repairs:
                if repair[0] in result:
                    result, last = result.replace(*repair, 1), repair
            if result == before:
                break
            passes += 1
            if passes > 100 + 10 * len(word) or len(result) > 1000 + 10 * len(word):
                raise UnsettledError(word, last)
        return result


def _candidates(predicted: str, true: str) -> Iterator[Repair]:
    """The repairs of a segment or two, with a neighbour, that would make a prediction true."""
    start, end = shared_edges(predicted, true)
    if start == min(len(predicted), len(true)):
        return
    stop = len(predicted) - end
    wrong, right = predicted[start:stop], true[start : len(true) - end]
    before, after = predicted[max(start - 1, 0) : start], predicted[stop : stop + 1]
    if not wrong and len(right) == 1:
        yield before + after, before + right + after
    elif len(wrong) == 1 and len(right) <= 2:
        if before:
            yield before + wrong, before + right
        if after:
            yield wrong + after, right + after
        if before and after and not right:
            yield before + wrong + after, before + after
    elif len(wrong) == 2 and 1 <= len(right) <= 2:
        yield wrong, right


def discover(pairs: Sequence[Pair], illegal: Sequence[str], sounds: Sounds) -> list[Repair]:
    """Try each pair with its rival changes, and let the pairs vote on how illegal results mend."""
    rivals: dict[Change, list[Change]] = defaultdict(list)
    changes = {pair.change for pair in pairs}
    for change in changes:
        rivals[change.target].append(change)
    others = {change: [c for c in rivals[change.target] if c != change] for change in changes}
    is_illegal = finder(illegal)
    # A repair sees one segment before a suffix, so pairs that share it are tried once.
    cases: Counter[tuple[Change, str, int]] = Counter()
    for base, _, change, position in pairs:
        start = max(position - 1, 0) if change.is_plain and change.focus.place == END else 0
        cases[change, base[start:], position - start] += 1
    votes: Counter[Repair] = Counter()
    for (change, base, position), count in cases.items():
        true, *forms = (c.apply(base, position, sounds) or "" for c in (change, *others[change]))
        attempts = filter(is_illegal, forms)
        for repair in {r for attempt in attempts for r in _candidates(attempt, true)}:
            if is_illegal(repair[0]):
                votes[repair] += count
    chosen: dict[str, str] = {}
    for target, replacement in sorted(votes, key=lambda repair: (-votes[repair], repair)):
        chosen.setdefault(target, replacement)
    return list(chosen.items())
