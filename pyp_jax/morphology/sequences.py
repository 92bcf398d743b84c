"""The short sequences of segments that a paradigm's words have, which all its cells share.

A cell of fifty words cannot tell that Finnish has no -llnut, but two hundred cells together can.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Float

from pyp_jax.morphology.harmony import VowelHarmony
from pyp_jax.morphology.sounds import Sounds

_LENGTHS = 3, 4, 5
_MOST_NOVELTY = 0.15  # The share of true forms with an unheard sequence, for that to be evidence.
_UNHEARD = 0.3  # What is left of a score for each length at which the form has one.
_EDGE = "\0"


def _sequences(word: str, length: int) -> Iterator[str]:
    word = _EDGE + word + _EDGE
    return (word[at : at + length] for at in range(len(word) - length + 1))


def _added(base: str, form: str, length: int) -> list[str]:
    """The sequences of a form that its base lacks."""
    base = _EDGE + base + _EDGE
    return [sequence for sequence in _sequences(form, length) if sequence not in base]


class HeardSequences:
    """The sequences in some coded bases and forms, and their vowel harmony."""

    def __init__(self, pairs: Iterable[tuple[str, str]], sounds: Sounds) -> None:
        self._pairs = sorted(set(pairs))
        self._harmony = VowelHarmony(self._pairs, sounds)

    @cached_property
    def _telling(self) -> dict[int, set[str]]:
        """Those of each length at which a new true form seldom adds an unheard one."""
        words, found = {word for pair in self._pairs for word in pair}, {}
        sample = self._pairs[:: 1 + len(self._pairs) // 2000]
        for length in _LENGTHS:
            counts = Counter(sequence for word in words for sequence in _sequences(word, length))
            novel = sum(1 in map(counts.get, _added(*pair, length)) for pair in sample)
            if novel > _MOST_NOVELTY * len(sample):
                break
            found[length] = set(counts)
        return found

    def plausibility(
        self, bases: Sequence[str], forms: Sequence[str]
    ) -> Float[np.ndarray, " forms"]:
        """1 for a form in harmony that adds only heard sequences to its base; less for others."""
        found = np.ones(len(forms))
        for row, (base, form) in enumerate(zip(bases, forms, strict=True)):
            if self._harmony.is_broken(base, form):
                found[row] *= _UNHEARD
            # A sequence that is unheard makes every longer one around it unheard too.
            for length, heard in reversed(self._telling.items()):
                if heard.issuperset(_added(base, form, length)):
                    break
                found[row] *= _UNHEARD
        return found
