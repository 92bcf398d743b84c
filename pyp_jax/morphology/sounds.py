"""A lexicon's segments as changes see them: coded, and sorted into consonants and vowels."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool

from pyp_jax.lexicon.attributes import vowels
from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation, Word
from pyp_jax.phonology.stress import PRIMARY, SECONDARY, stress_of, unstressed

_ACCENTS_AND_LENGTH = str.maketrans("", "", "\u0300\u0301\u0302\u0304\u030cː")


class Sounds:
    """The segments of a feature table. A coded word has one character for each segment.

    Attributes:
        features: The table, whose rows are in the order of the code.
        notation: How the lexicon writes words.
        code: Numbers the segments from 1.
        vowels: The coded vowels, under every stress.
    """

    def __init__(self, features: Features, notation: Notation) -> None:
        self.features, self.notation, self.code = features, notation, Code(features.rows)
        self._coded = {segment: chr(number) for number, segment in enumerate(features.rows, 1)}
        self._segments = dict(enumerate(features.rows, 1))
        nuclei = vowels(features)
        self.vowels = self.code.encode([s for s in features.rows if s in nuclei])
        self._skeleton = {
            ord(coded): "S" if stress_of(segment) == PRIMARY else "CV"[segment in nuclei]
            for segment, coded in self._coded.items()
        }

    def with_words(self, words: Iterable[Word]) -> "Sounds":
        """These sounds, followed by any others that the words have, under every stress."""
        new = set().union(*words) - self._coded.keys()
        if not new:
            return self
        if "S" in self._skeleton.values():
            nuclei = new & vowels(self.features.with_segments(new))
            new |= {mark + unstressed(v) for v in nuclei for mark in ("", PRIMARY, SECONDARY)}
        return Sounds(self.features.with_segments(new), self.notation)

    def bits(self, use_features: bool = True) -> Bool[np.ndarray, "segments bits"]:
        """The feature bits of each segment; none if rules are not to use features."""
        return (self.features if use_features else self.features.without_values()).bits()

    def skeleton(self, word: str) -> str:
        """A coded word as C for a consonant, S for the vowel with main stress and V for others."""
        return word.translate(self._skeleton)

    @cached_property
    def _restressed(self) -> dict[str, dict[int, str]]:
        """For each stress mark, the table that turns main stress into it."""
        return {
            mark: {
                ord(coded): self._coded.get(mark + unstressed(segment), coded)
                for segment, coded in self._coded.items()
                if stress_of(segment) == PRIMARY
            }
            for mark in ("", SECONDARY, PRIMARY)
        }

    @cached_property
    def _unstressed(self) -> dict[int, str]:
        stressed = filter(stress_of, self._coded)
        return {
            ord(self._coded[s]): self._coded.get(unstressed(s), self._coded[s]) for s in stressed
        }

    def without_stress(self, word: str) -> str:
        """A coded word with no stress on any vowel."""
        return word.translate(self._unstressed) if self._unstressed else word

    @cached_property
    def _plain(self) -> dict[int, str]:
        bare = {s: s.translate(_ACCENTS_AND_LENGTH) for s in self.code.decode(self.vowels)}
        changed = [s for s, result in bare.items() if result != s and result in self._coded]
        return {ord(self._coded[s]): self._coded[bare[s]] for s in changed}

    @property
    def has_marked_vowels(self) -> bool:
        """Whether `plain` changes any vowel."""
        return bool(self._plain)

    def plain(self, word: str) -> str:
        """A coded word with short, unaccented vowels, as far as the lexicon has those."""
        return word.translate(self._plain) if self._plain else word

    def demoted(self, word: str, mark: str) -> str:
        """A coded word whose main stress has become the given mark, which may be empty."""
        return word.translate(self._restressed[mark])

    def stressed(self, vowel: str) -> str:
        """A coded vowel under main stress."""
        return self._coded.get(PRIMARY + unstressed(self.code.segments[ord(vowel) - 1]), vowel)

    @cached_property
    def _segment_notation(self) -> Notation:
        """For pieces of words, which have no syllables to put marks before."""
        prosody = self.notation.prosody
        stress = "vowel" if prosody.stress == "syllable" else prosody.stress
        return replace(self.notation, prosody=replace(prosody, stress=stress, breaks=""))

    def run_together(self, coded: str) -> str:
        """A coded word's segments with nothing between them."""
        return coded.translate(self._segments)

    def write(self, coded: str) -> str:
        """Some coded segments in the lexicon's notation."""
        return self._segment_notation.write(self.code.decode(coded))
