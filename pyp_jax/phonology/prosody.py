"""Marks of stress and syllables: which vowel each belongs to, and where a lexicon writes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pyp_jax.phonology.automatic import describe, sounds_like_vowel
from pyp_jax.phonology.stress import PRIMARY, stress_of, unstressed

SYLLABLE_BREAK = "."
WORD_BREAKS = (" ", "-")


@dataclass(frozen=True)
class Prosody:
    """How a lexicon marks stress and syllables.

    Attributes:
        stress: Where it is typed: before the "syllable", before the "vowel", as an "accent" or as
            ARPAbet's "digit". Empty if vowels are read without stress.
        accents: The stress mark that each accent on a vowel stands for.
        breaks: Which syllables follow a dot: "all", the "unstressed" ones, or none.
        onsets: The clusters that begin a syllable inside a word, with their segments spaced.
        syllabic: Whether a segment is a vowel, where the user's features differ from IPA.
        usual_in_bases: For bases of one vowel, two and so on, the one that is usually stressed,
            counted from 1; or 0 for none.
        usual_in_forms: The same for forms; empty if they mostly keep the stress of their base.
    """

    stress: Literal["", "syllable", "vowel", "accent", "digit"] = ""
    accents: dict[str, str] = field(default_factory=dict)
    breaks: Literal["", "all", "unstressed"] = ""
    onsets: tuple[str, ...] = ()
    syllabic: dict[str, bool] = field(default_factory=dict)
    usual_in_bases: tuple[int, ...] = ()
    usual_in_forms: tuple[int, ...] = ()

    def is_vowel(self, segment: str) -> bool:
        """Whether a segment is the nucleus of a syllable."""
        return bool(stress_of(segment)) or self.syllabic.get(segment, sounds_like_vowel(segment))

    def vowels(self, word: Sequence[str]) -> list[int]:
        """The positions of a word's vowels."""
        return [at for at, segment in enumerate(word) if segment and self.is_vowel(segment)]

    def bearer(self, segments: Sequence[str], mark: int) -> int | None:
        """The position of the segment that a stress mark belongs to. Marks are empty segments.

        That is the next vowel or, in a syllable without one such as ˈkrk, its last liquid or nasal.
        A mark that ends its word belongs to the vowel before it.
        """
        syllable: list[int] = []
        for at in range(mark + 1, len(segments)):
            if not segments[at] or segments[at] in WORD_BREAKS:
                if syllable:
                    break
            elif self.is_vowel(segments[at]):
                return at
            else:
                syllable.append(at)
        sonorants = [at for at in syllable if (describe(segments[at]) or {}).get("son") == 1]
        fallbacks = sonorants[-1:] or self.vowels(segments[:mark])[-1:] or syllable[:1]
        return fallbacks[0] if fallbacks else None

    def onset_length(self, cluster: Sequence[str]) -> int:
        """How many of the consonants between two vowels go with the second."""
        lengths = range(len(cluster), 1, -1)
        known = (n for n in lengths if " ".join(cluster[-n:]) in self.onsets)
        return next(known, min(len(cluster), 1))

    def stressed_as_usual(self, word: Sequence[str], usual: Sequence[int]) -> tuple[str, ...]:
        """A word that has no main stress, with the one that is usual for its number of vowels.

        >>> Prosody().stressed_as_usual("pata", usual=(1, 2))
        ('p', 'a', 't', 'ˈa')
        """
        vowels = self.vowels(word)
        if not usual or not vowels or PRIMARY in map(stress_of, word):
            return tuple(word)
        number = usual[min(len(vowels), len(usual)) - 1]
        return with_stress(word, vowels[number - 1]) if number else tuple(word)

    def marks(self, word: Sequence[str], start: int, stress: str, dots: bool) -> dict[int, str]:
        """The marks of one syllable, by the position that they precede.

        Args:
            word: Up to and including the syllable's vowel.
            start: The position after the previous vowel, or 0.
            stress: The mark to write, if any.
            dots: Whether to write a break before the syllable.
        """
        vowel = len(word) - 1
        edges = [at + 1 for at in range(start, vowel) if word[at] in WORD_BREAKS]
        if edges or not start:
            onset, dots = max(edges, default=0), False
        else:
            onset = vowel - self.onset_length(word[start:vowel])
        found = {onset: SYLLABLE_BREAK * (dots and not (stress and self.breaks == "unstressed"))}
        at = vowel if self.stress == "vowel" else onset
        return found | {at: found.get(at, "") + stress}


def with_stress(word: Sequence[str], at: int, mark: str = PRIMARY) -> tuple[str, ...]:
    """A word with this stress on the segment at a position."""
    return (*word[:at], mark + unstressed(word[at]), *word[at + 1 :])
