"""Attributes that a word has by its sounds alone."""

from collections.abc import Callable, Sequence
from functools import cache

from pyp_jax.phonology.automatic import describe, sounds_like_vowel
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.stress import stress_of, unstressed


def vowels(features: Features) -> set[str]:
    """The syllabic segments: by the table's own feature if it has one, and otherwise by IPA."""
    given = {} if features.automatic else features.syllabic()
    return {s for s in features.rows if stress_of(s) or given.get(s, sounds_like_vowel(s))}


def _syllables(word: Word, nuclei: frozenset[str]) -> str:
    """Adjacent vowels are one nucleus, unless the notation has segments for diphthongs."""
    apart = _has_diphthongs(nuclei)
    follows = [False, *(segment in nuclei and not apart for segment in word)]
    return str(sum(s in nuclei and not joined for s, joined in zip(word, follows, strict=False)))


@cache
def _has_diphthongs(nuclei: frozenset[str]) -> bool:
    return any("diphthong" in (describe(vowel) or ()) for vowel in nuclei)


DERIVED: dict[str, Callable[[Word, frozenset[str]], str]] = {
    "syllables": _syllables,
    "last_vowel": lambda word, nuclei: next((s for s in word[::-1] if s in nuclei), "none"),
    "first_vowel": lambda word, nuclei: next((s for s in word if s in nuclei), "none"),
    "last_segment": lambda word, _: word[-1],
}


def derive(name: str, words: Sequence[Word], features: Features) -> list[str]:
    """The value of a derived attribute for each word."""
    nuclei = frozenset(vowels(features.with_segments(set().union(*words))))
    return [unstressed(DERIVED[name](word, nuclei)) for word in words]
