"""Working out from a lexicon's words where it marks stress and syllables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pyp_jax.phonology.automatic import describe
from pyp_jax.phonology.notation import Alphabet, Notation, Word
from pyp_jax.phonology.prosody import SYLLABLE_BREAK, Prosody
from pyp_jax.phonology.restoring import Typed, marks_vowels, with_stress_of
from pyp_jax.phonology.stress import PRIMARY, SECONDARY, STRESS, stress_of, unstressed

ACUTE, GRAVE = "\u0301", "\u0300"
_MOST_VOWELS = 12
_SAMPLED = 2000


def find_accents(texts: Sequence[str], prosody: Prosody, asked: bool) -> dict[str, str]:
    """The stress that each accent marks; none, if they may be tones, length or vowel quality.

    An accent is stress if words have at most one, and also the user has `asked` about stress, or
    it is on Cyrillic or Greek letters, or nearly every word of several syllables has it.
    """
    whole = unicodedata.normalize("NFD", " ".join(texts))
    present = [accent for accent in (ACUTE, GRAVE) if accent in whole]
    if not present:
        return {}
    words, main, notation = re.split("[ -]", whole), present[0], Notation()
    if all(len(notation.read(word)) <= 2 for word in words[:_SAMPLED]):  # Spaced segments.
        words = [text.replace(" ", "") for text in texts]
    sample = sorted(words)[:: len(words) // _SAMPLED + 1]
    vowels = [list(filter(prosody.is_vowel, notation.read(word))) for word in sample]
    accented = [[vowel for vowel in word if main in vowel] for word in vowels]
    numbers = Counter(map(len, accented))
    if not numbers[1] or len(sample) - numbers[0] - numbers[1] > numbers[1] / 20:
        return {}
    long = [bool(found) for found, word in zip(accented, vowels, strict=True) if len(word) > 1]
    is_everywhere = present == [ACUTE] and sum(long) > 0.9 * len(long) >= 9
    is_outside_ipa = all(describe(vowel) is None for found in accented for vowel in found)
    if asked or is_everywhere or is_outside_ipa:
        return dict(zip(present, STRESS, strict=False))
    return {}


def typed_marks(texts: Sequence[str], alphabet: Alphabet) -> dict[str, str]:
    """Each mark of a spaced lexicon, with the spaces that it most often has around it."""
    signs = {PRIMARY: '"', SECONDARY: "%"} if alphabet == "x-sampa" else {}
    whole = "".join(f" {text}\n" for text in texts)
    found = {}
    for mark in STRESS + SYLLABLE_BREAK:
        if uses := Counter(re.findall(f" ?{re.escape(signs.get(mark, mark))} ?", whole)):
            found[mark] = max(uses, key=uses.__getitem__)
    return found


def _usual(words: Sequence[Word], prosody: Prosody) -> tuple[int, ...]:
    """The vowel that is most often stressed, for each number of vowels. See `Prosody`."""
    places: Counter[tuple[int, int]] = Counter()
    for word in words:
        marks = [stress_of(word[at]) for at in prosody.vowels(word)]
        places[len(marks), marks.index(PRIMARY) + 1 if PRIMARY in marks else 0] += 1
    # Lengths that the lexicon lacks follow its commonest place, counted from either end.
    offsets: Counter[int] = Counter()
    for (length, place), count in sorted(places.items()):
        if length > 1 or max(places)[0] == 1:
            offsets.update(dict.fromkeys([place, place - length - 1] if place else [0], count))
    offset = max(offsets, key=offsets.__getitem__, default=0)
    usual = []
    for length in range(1, _MOST_VOWELS + 1):
        guess = min(offset, length) if offset >= 0 else max(length + offset + 1, 1)
        usual.append(max([guess, *range(length + 1)], key=lambda place: places[length, place]))
    return tuple(usual)


def _with_syllables(prosody: Prosody, words: Sequence[Sequence[Typed]]) -> Prosody:
    """Find which syllables follow a dot, and which clusters begin one."""
    dots: Counter[tuple[bool, bool]] = Counter()
    onsets: Counter[str] = Counter()
    boundaries = SYLLABLE_BREAK + ("" if prosody.stress == "vowel" else STRESS)
    for word in words:
        segments = [typed.segment for typed in word]
        vowels = prosody.vowels(segments)
        if vowels:  # Weak evidence, since Italian begins words with st but divides pas.ta.
            onsets.setdefault(" ".join(segments[: vowels[0]]), 0)
        for previous, vowel in pairwise(vowels):
            span = range(previous + 1, vowel + 1)
            marks = "".join(word[at].marks for at in span)
            dots[bool(set(marks) & set(STRESS)), SYLLABLE_BREAK in marks] += 1
            if starts := [at for at in span if set(word[at].marks) & set(boundaries)]:
                onsets[" ".join(segments[starts[0] : vowel])] += 1
                onsets.subtract(" ".join(segments[at:vowel]) for at in range(span[0], starts[0]))
    clusters = tuple(
        sorted(onset for onset, votes in onsets.items() if " " in onset and votes >= 0)
    )
    if dots[False, True] + dots[True, True] <= dots[False, False]:
        return replace(prosody, onsets=clusters)
    breaks_all = dots[True, True] >= dots[True, False]
    return replace(prosody, onsets=clusters, breaks="all" if breaks_all else "unstressed")


def find_habits(
    prosody: Prosody, words: Sequence[Sequence[Typed]], pairs: Sequence[tuple[Word, Word]]
) -> Prosody:
    """Complete a `Prosody` from words as typed, and from the segments of bases and forms."""
    if prosody.stress == "syllable" and marks_vowels(words, prosody):
        prosody = replace(prosody, stress="vowel")
    if any(typed.marks for word in words for typed in word):
        prosody = _with_syllables(prosody, words)
    if not prosody.stress:
        return prosody
    sample = sorted(pairs)[:: len(pairs) // _SAMPLED + 1]
    prosody = replace(prosody, usual_in_bases=_usual([base for base, _ in sample], prosody))
    usual = _usual([form for _, form in sample], prosody)
    kept = fixed = 0
    for base, form in sample:
        plain = list(map(unstressed, form))
        kept += with_stress_of(base, plain, prosody) == form
        fixed += prosody.stressed_as_usual(plain, usual) == form
    return replace(prosody, usual_in_forms=usual if fixed > kept else ())
