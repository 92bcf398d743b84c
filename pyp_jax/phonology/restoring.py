"""Carrying over to a form the way in which its wug was typed."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from pyp_jax.phonology.prosody import SYLLABLE_BREAK, Prosody, with_stress
from pyp_jax.phonology.stress import STRESS, stress_of, unstressed


class Typed(NamedTuple):
    """A segment as typed, and the marks of stress and syllables that come before it."""

    marks: str
    text: str
    segment: str


def origins(base: Sequence[str], form: Sequence[str], prosody: Prosody) -> dict[int, int]:
    """The position in the base that each position in the form keeps or replaces, stress apart."""
    plain_base, plain_form = list(map(unstressed, base)), list(map(unstressed, form))
    if plain_form[: len(base)] == plain_base:
        return {at: at for at in range(len(base))}
    found: dict[int, int] = {}
    matcher = SequenceMatcher(None, plain_base, plain_form, autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        for vocalic in (True, False):
            old = [at for at in range(start, end) if prosody.is_vowel(plain_base[at]) == vocalic]
            new = [at for at in range(first, last) if prosody.is_vowel(plain_form[at]) == vocalic]
            found.update(zip(new, old, strict=False))
    return found


def with_stress_of(base: Sequence[str], form: Sequence[str], prosody: Prosody) -> tuple[str, ...]:
    """A form with the stresses of its base.

    >>> with_stress_of(("s", "ˈɪ", "ŋ"), "ɡəsʌŋə", Prosody())
    ('ɡ', 'ə', 's', 'ˈʌ', 'ŋ', 'ə')
    """
    word = tuple(form)
    for at, origin in origins(base, form, prosody).items():
        word = with_stress(word, at, stress_of(base[origin]))
    if any(map(stress_of, base)) and not any(map(stress_of, word)):
        return prosody.stressed_as_usual(word, prosody.usual_in_bases)
    return word


def marks_vowels(words: Sequence[Sequence[Typed]], prosody: Prosody) -> bool:
    """Whether stress is typed before the vowel (spˈɪŋ) more often than before the syllable."""
    balance = 0
    for word in words:
        vocalic = [prosody.is_vowel(typed.segment) for typed in word]
        for at, typed in enumerate(word):
            if typed.marks.endswith(tuple(STRESS)):
                has_onset = at and not vocalic[at - 1] and SYLLABLE_BREAK not in typed.marks
                balance += bool(has_onset) if vocalic[at] else -1
    return balance > 0


def _spans(word: Sequence[str], prosody: Prosody) -> dict[int, range]:
    """Each vowel's position, and the stretch in which its marks stand: from the previous vowel."""
    return {b: range(a + 1, b + 1) for a, b in pairwise([-1, *prosody.vowels(word)])}


def _stress_typed(source: Sequence[Typed], span: range) -> str:
    return "".join(mark for at in span for mark in source[at].marks if mark in STRESS)[-1:]


def restore(
    word: Sequence[str], texts: Sequence[str], source: Sequence[Typed], prosody: Prosody
) -> list[Typed]:
    """Type a word like its source wherever they agree, and elsewhere like the lexicon.

    A syllable keeps its marks if its stress and the consonants before its vowel are unchanged.

    Args:
        word: The segments to write.
        texts: How the lexicon types each of them.
        source: The wug as typed, if there is one.
        prosody: The lexicon's.
    """
    base = [typed.segment for typed in source]
    origin, old_spans = origins(base, word, prosody), _spans(base, prosody)
    texts = [
        source[origin[at]].text if at in origin and base[origin[at]] == word[at] else text
        for at, text in enumerate(texts)
    ]
    has_dots = any(SYLLABLE_BREAK in typed.marks for typed in source)
    # A wug shows no dot if it has one syllable, or if a stress mark does the dot's work.
    needs_dot = [not _stress_typed(source, span) for span in list(old_spans.values())[1:]]
    dots = has_dots or bool(source and prosody.breaks and not any(needs_dot))
    if not prosody.stress and marks_vowels([source], prosody):
        prosody = replace(prosody, stress="vowel")
    after_last = max(old_spans, default=-1)
    marks = {at: source[old].marks for at, old in origin.items() if old > after_last}
    for vowel, span in _spans(word, prosody).items():
        old = old_spans.get(origin.get(vowel, -1), range(0))
        stress = stress_of(word[vowel]) if prosody.stress in ("syllable", "vowel") else ""
        is_kept = bool(old) and stress_of(base[old[-1]]) == stress_of(word[vowel])
        if is_kept:  # As the wug has it: set aside, or even left unmarked.
            stress = _stress_typed(source, old)
        same_consonants = is_kept and list(word[span[0] : vowel]) == base[old[0] : old[-1]]
        if same_consonants and bool(span[0]) == bool(old[0]):
            marks |= {at: source[before].marks for at, before in zip(span, old, strict=True)}
        else:
            marks |= dict.fromkeys(span, "")
            marks |= prosody.marks(word[: vowel + 1], span[0], stress, dots)
    return [Typed(marks.get(at, ""), texts[at], segment) for at, segment in enumerate(word)]
