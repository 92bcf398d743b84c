"""Attributes that a word has by its sounds alone."""

from collections.abc import Callable, Sequence

from pyp_jax.phonology.automatic import describe, sounds_like_vowel
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.stress import stress_of, unstressed


def vowels(features: Features) -> set[str]:
    """The syllabic segments: by the table's own feature if it has one, and otherwise by IPA."""
    given = {} if features.automatic else features.syllabic()
    return {s for s in features.rows if stress_of(s) or given.get(s, sounds_like_vowel(s))}


def has_diphthongs(features: Features) -> bool:
    """Whether some segments are diphthongs, so that adjacent vowels are separate syllables."""
    return any("diphthong" in (describe(vowel) or ()) for vowel in vowels(features))


def _syllables(word: Word, nuclei: set[str], hiatus: bool) -> str:
    follows = [False, *(segment in nuclei and not hiatus for segment in word)]
    return str(sum(s in nuclei and not joined for s, joined in zip(word, follows, strict=False)))


DERIVED: dict[str, Callable[[Word, set[str], bool], str]] = {
    "syllables": _syllables,
    "last_vowel": lambda word, nuclei, _: next((s for s in word[::-1] if s in nuclei), "none"),
    "first_vowel": lambda word, nuclei, _: next((s for s in word if s in nuclei), "none"),
    "last_segment": lambda word, *_: word[-1],
}


def derive(name: str, words: Sequence[Word], features: Features) -> list[str]:
    """The value of a derived attribute for each word. No word's depends on the others."""
    nuclei, hiatus = vowels(features.with_segments(set().union(*words))), has_diphthongs(features)
    return [unstressed(DERIVED[name](word, nuclei, hiatus)) for word in words]
