"""Working out a lexicon's notation from its own words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from pyp_jax.phonology.notation import (
    MODIFIER,
    NON_SYLLABIC,
    STRESS,
    SYLLABLE_BREAK,
    TIES,
    VARIANTS,
    Alphabet,
    Notation,
    Word,
    canonical,
)

_USUAL_AFFRICATES = ("tʃ", "dʒ")
_USUAL_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ", "əʊ", "ɔʏ")


def looks_spaced(text: str) -> bool:
    """Whether spaces separate the segments of this text, rather than words."""
    tokens = [canonical(token) for token in text.split()]
    letters = [sum(not MODIFIER.match(c) and c not in STRESS for c in token) for token in tokens]
    return len(tokens) > 1 and sum(letters) <= 2 * len(tokens)


def _stress_moves(pairs: Sequence[tuple[str, str]], notation: Notation) -> bool:
    """Whether inflection shifts the main stress in more than a few words."""
    mark = '"' if notation.alphabet == "x-sampa" else STRESS[0]
    split = [[text.partition(mark) for text in pair] for pair in pairs if mark in pair[0]]
    moved = sum(a[0] != b[0] and a[2][:1] != b[2][:1] and bool(b[1]) for a, b in split)
    return moved > len(pairs) / 20


def infer_notation(
    pairs: Sequence[tuple[str, str]],
    alphabet: Alphabet = "ipa",
    symbols: Iterable[str] = (),
    keep_stress: bool | None = None,
) -> tuple[Notation, dict[str, Word]]:
    """Work out how a lexicon's pairs are written, and read each distinct text.

    Args:
        pairs: Bases and forms as typed.
        alphabet: See `Notation`.
        symbols: The segments of the user's feature table, if there is one.
        keep_stress: Whether stress marks are segments. By default they are if the feature table
            lists them or inflection moves them, and otherwise they are set aside.
    """
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    if alphabet == "characters":
        return Notation(alphabet), {text: tuple(text) for text in texts}
    known = set(symbols)
    sample = sorted(texts)[:: len(texts) // 500 + 1]
    spaced = alphabet == "arpabet" or 2 * sum(map(looks_spaced, sample)) >= max(
        1, sum(len(text) > 2 for text in sample)
    )
    notation = Notation(alphabet, spaced, tuple(sorted(known)))
    if keep_stress is None:
        keep_stress = _stress_moves(pairs, notation)
    marks = SYLLABLE_BREAK + ("" if keep_stress else STRESS)
    notation = replace(notation, ignored="".join(mark for mark in marks if mark not in known))

    if spaced:
        tokens = {token for text in texts if " " in text for token in text.split()}
        known |= {segment for token in tokens for _, segment in notation.cut_token(token)}
        known = {s for s in known if s in symbols or ((s and not MODIFIER.match(s)) or len(s) > 1)}
    elif not known:
        whole = " ".join(texts)
        tied = any(tie in whole.translate(VARIANTS) for tie in TIES)
        known = {*_USUAL_DIPHTHONGS, *(() if tied else _USUAL_AFFRICATES)}
        glides = re.findall(f"\\w\\w{NON_SYLLABIC}", unicodedata.normalize("NFD", whole))
        known |= set(map(canonical, glides))
    notation = replace(notation, symbols=tuple(sorted(known)))

    cut = {text: notation.pieces(text) for text in texts}
    words = {text: tuple(s for _, s in pieces if s) for text, pieces in cut.items()}
    uses = Counter(piece for pieces in cut.values() for piece in pieces if piece[1])
    # Later entries win, so each segment gets its commonest spelling.
    typed = {s: text for (text, s), _ in sorted(uses.items(), key=lambda use: use[::-1])}
    if not spaced:
        # A wug may leave out the tie bar, unless the lexicon contrasts the untied sequence.
        sequences = {a + b for word in words.values() for a, b in pairwise(word)}
        known |= {s for s in typed if len(s) > 1 and s not in sequences}
    typed = {segment: text for segment, text in sorted(typed.items()) if text != segment}
    return replace(notation, symbols=tuple(sorted(known)), typed=typed), words
