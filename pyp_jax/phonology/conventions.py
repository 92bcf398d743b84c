"""Working out a lexicon's notation from its own words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from pyp_jax.phonology.alphabets import NON_SYLLABIC, TIES
from pyp_jax.phonology.automatic import sounds_like_vowel
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.habits import find_accents, find_habits, typed_marks
from pyp_jax.phonology.notation import (
    MODIFIER,
    PRENASALS,
    VARIANTS,
    Alphabet,
    Notation,
    Piece,
    Word,
    canonical,
)
from pyp_jax.phonology.prosody import SYLLABLE_BREAK, Prosody
from pyp_jax.phonology.stress import PRIMARY, SECONDARY, STRESS, stress_of, unstressed

_USUAL_AFFRICATES = ("tʃ", "dʒ")
_USUAL_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ", "əʊ", "ɔʏ")


def _letters(token: str, alphabet: Alphabet) -> list[str]:
    """The letters of a token, without diacritics and marks."""
    text = "".join(Notation(alphabet).read(token)) if alphabet == "x-sampa" else canonical(token)
    return [c for c in text if not MODIFIER.match(c) and c not in STRESS + SYLLABLE_BREAK]


def _separates(separator: str, texts: Sequence[str], alphabet: Alphabet) -> bool:
    """Whether this stands between the segments of most texts, and not their words or syllables.

    A segment has a letter or two, and seldom both a vowel and a consonant, as in "bo up".
    """
    split = [text.split(separator) for text in texts if separator in text]
    if 2 * len(split) < max(1, sum(len(_letters(text, alphabet)) > 2 for text in texts)):
        return False
    tokens = [found for parts in split for part in parts if (found := _letters(part, alphabet))]
    if separator == SYLLABLE_BREAK:
        return sum(len(token) == 1 for token in tokens) > 0.7 * len(tokens)
    mixed = sum(len(set(map(sounds_like_vowel, token))) > 1 for token in tokens)
    return sum(map(len, tokens)) <= 2 * len(tokens) and 2 * mixed < len(tokens)


def _leading(whole: str) -> str:
    """The raised nasals that are always before a consonant, and so are prenasalisation."""
    return "".join(
        nasal
        for nasal in PRENASALS
        if all(
            after.isalpha() and not sounds_like_vowel(after)
            for after in re.findall(f"{nasal}(.?)", whole)
        )
    )


def _with_stress(notation: Notation, texts: Sequence[str], keep: bool | None) -> Notation:
    """Choose how stress is read. Marks that the lexicon lacks are set aside in wugs."""
    whole, prosody = "\n".join(texts), notation.prosody
    if notation.alphabet == "arpabet":
        signs, prosody = {PRIMARY: "1", SECONDARY: "2"}, replace(prosody, stress="digit")
    elif notation.alphabet == "x-sampa":
        signs, prosody = {PRIMARY: '(?<!_)"', SECONDARY: "%"}, replace(prosody, stress="syllable")
    elif PRIMARY not in whole and (accents := find_accents(texts, prosody, asked=keep is not None)):
        signs = {mark: accent for accent, mark in accents.items()}
        whole = unicodedata.normalize("NFD", whole)
        prosody = replace(prosody, stress="accent", accents=accents)
    else:
        signs, prosody = {mark: mark for mark in STRESS}, replace(prosody, stress="syllable")
    kept = [mark for mark, sign in signs.items() if keep is not False and re.search(sign, whole)]
    return replace(
        notation,
        ignored=notation.ignored + "".join(mark for mark in STRESS if mark not in kept),
        prosody=prosody if kept else replace(prosody, stress=""),
    )


def _symbols(notation: Notation, texts: Sequence[str], listed: set[str]) -> set[str]:
    """The segments to look for in unspaced text."""
    if notation.spaced:
        split = [notation.tokens(text) for text in texts]
        tokens = {token for parts in split if len(parts) > 1 for token in parts}
        found = {segment for token in tokens for _, segment in notation.cut_token(token)}
        letters = {s for s in found if len(s) > 1 or not MODIFIER.match(s)}
        return listed | (letters - {"", *STRESS, SYLLABLE_BREAK})
    if listed:
        return listed
    whole = " ".join(texts)
    tied = any(tie in whole.translate(VARIANTS) for tie in TIES)
    glides = re.findall(f"\\w\\w{NON_SYLLABIC}", unicodedata.normalize("NFD", whole))
    return {*_USUAL_DIPHTHONGS, *(() if tied else _USUAL_AFFRICATES), *map(canonical, glides)}


def _commonest_spellings(cut: Iterable[list[Piece]], prosody: Prosody) -> dict[str, str]:
    uses: Counter[Piece] = Counter()
    no_accents = str.maketrans("", "", "".join(prosody.accents))
    for (text, segment), count in Counter(piece for pieces in cut for piece in pieces).items():
        if segment and prosody.stress == "digit":
            uses[text, segment] += count
        elif segment:
            plain = text.translate(no_accents) if prosody.is_vowel(segment) else text
            uses[plain, unstressed(segment)] += count
    # Later entries win.
    return {s: text for (text, s), _ in sorted(uses.items(), key=lambda use: use[::-1])}


def infer_notation(
    pairs: Sequence[tuple[str, str]],
    alphabet: Alphabet = "ipa",
    features: Features | None = None,
    keep_stress: bool | None = None,
    segmented: bool = False,
) -> tuple[Notation, dict[str, Word]]:
    """Work out how a lexicon's pairs are written, and read each distinct text.

    Args:
        pairs: Bases and forms as typed.
        alphabet: See `Notation`.
        features: The user's feature table, if there is one.
        keep_stress: False sets stress aside. Either value says that an accent marks stress, unless
            the words have stress marks or several accents each.
        segmented: Whether spaces are known to stand between segments.
    """
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    if alphabet == "characters":
        return Notation(alphabet), {text: tuple(text) for text in texts}
    listed = set(map(unstressed, features.rows if features else ())) - set(STRESS)
    syllabic = features.syllabic() if features else {}
    sample = sorted(texts)[:: len(texts) // 500 + 1]
    spaced = segmented or alphabet == "arpabet" or _separates(" ", sample, alphabet)
    has_dots = SYLLABLE_BREAK not in listed
    dotted = has_dots and not spaced and _separates(SYLLABLE_BREAK, sample, alphabet)
    notation = Notation(
        alphabet,
        spaced or dotted,
        tuple(sorted(listed)),
        ignored=SYLLABLE_BREAK * has_dots,
        separator=SYLLABLE_BREAK if dotted else " ",
        leading="" if alphabet == "x-sampa" else _leading("\n".join(texts)),
        prosody=Prosody(syllabic={s: v for s, v in syllabic.items() if v != sounds_like_vowel(s)}),
    )
    notation = _with_stress(notation, texts, keep_stress)
    known = _symbols(notation, texts, listed)
    notation = replace(notation, symbols=tuple(sorted(known)))

    cut = {text: notation.pieces(text) for text in texts}
    words = {text: tuple(s for _, s in pieces if s) for text, pieces in cut.items()}
    typed = _commonest_spellings(cut.values(), notation.prosody)
    if not notation.spaced:
        # A wug may leave out the tie bar, unless the lexicon contrasts the untied sequence.
        neighbours = {pair for word in words.values() for pair in pairwise(word)}
        sequences = {unstressed(a) + b for a, b in neighbours}
        known |= {s for s in typed if len(s) > 1 and s not in sequences and not stress_of(s)}
    typed = {segment: text for segment, text in sorted(typed.items()) if text != segment}
    marked = [notation.by_segment(cut[text]) for text in sorted(texts)[:: len(texts) // 5000 + 1]]
    prosody = find_habits(notation.prosody, marked, [(words[a], words[b]) for a, b in pairs])
    typed |= typed_marks(sample, alphabet) if spaced else {}
    return replace(notation, symbols=tuple(sorted(known)), typed=typed, prosody=prosody), words
