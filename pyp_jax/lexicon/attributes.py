"""Attributes that a word has by its sounds alone."""

from collections.abc import Callable, Sequence
from functools import cache

from pyp_jax.phonology.automatic import describe
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Word

_SYLLABIC = ("syl", "syll", "syllabic", "vowel", "vocalic")
_OTHER_VOWEL_LETTERS = set("аеиоуыэюяіїєъαεηιουω")


@cache
def _sounds_like_vowel(segment: str) -> bool:
    values = describe(segment)
    return values["syl"] == 1 if values else segment[0].lower() in _OTHER_VOWEL_LETTERS


def vowels(features: Features) -> set[str]:
    """The syllabic segments: by the table's own feature if it has one, and otherwise by IPA."""
    names = [name.lower() for name in features.names]
    column = next((names.index(name) for name in _SYLLABIC if name in names), None)
    if column is None or features.automatic:
        return set(filter(_sounds_like_vowel, features.rows))
    return {segment for segment, row in features.rows.items() if row[column] == 1}


def _syllables(word: Word, nuclei: set[str]) -> str:
    """Adjacent vowels count once, since spelling writes one nucleus with several letters."""
    return str(
        sum(s in nuclei and (i == 0 or word[i - 1] not in nuclei) for i, s in enumerate(word))
    )


DERIVED: dict[str, Callable[[Word, set[str]], str]] = {
    "syllables": _syllables,
    "last_vowel": lambda word, nuclei: next((s for s in word[::-1] if s in nuclei), "none"),
    "first_vowel": lambda word, nuclei: next((s for s in word if s in nuclei), "none"),
    "last_segment": lambda word, _: word[-1],
}


def derive(name: str, words: Sequence[Word], features: Features) -> list[str]:
    """The value of a derived attribute for each word."""
    nuclei = vowels(features.with_segments(set().union(*words)))
    return [DERIVED[name](word, nuclei) for word in words]
