"""How words are written: text to segments, and segments back to text of the same style."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import Literal

from pyp_jax.phonology.alphabets import ARPABET, X_SAMPA
from pyp_jax.runtime.errors import InputError

Word = tuple[str, ...]
Alphabet = Literal["ipa", "arpabet", "x-sampa", "characters"]
Piece = tuple[str, str]
"""Some text as typed, and the segment that it stands for: none, for a mark that is set aside."""

STRESS = "ˈˌ"
_SYLLABLE_BREAK = "."
_TIES = "\u0361\u035c"
_NON_SYLLABIC = "\u032f"
_PRENASALS = "ⁿᵐᵑᶬᶮᶯᶰ"
# Diacritics and modifier letters, without the stress marks and tone letters among them.
_MODIFIER = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u02b0-\u02c7\u02cd-\u02e4\u1d2c-\u1d61\u1d9b-\u1dbfⁿ]"
)
_VARIANTS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ"}
)
_UNTIE = str.maketrans("", "", _TIES)
_USUAL_AFFRICATES = ("tʃ", "dʒ")
_USUAL_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ", "əʊ", "ɔʏ")
_X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(X_SAMPA, key=len)[::-1])) + "|.")
_LONGEST_SYMBOL = 4


def canonical(symbol: str) -> str:
    """The one spelling of a segment that stands for all the ways of typing it.

    >>> canonical("t͡ʃ"), canonical("ʧ"), canonical("g"), canonical("a:")
    ('tʃ', 'tʃ', 'ɡ', 'aː')
    """
    return unicodedata.normalize("NFD", symbol).translate(_VARIANTS).translate(_UNTIE)


@dataclass(frozen=True)
class Notation:
    """The conventions of one lexicon.

    Attributes:
        alphabet: "ipa" also covers plain spelling and a user's own symbols. With "characters",
            each character is a segment exactly as it stands.
        spaced: Whether spaces separate segments.
        symbols: Segments that unspaced text is matched against, longest first.
        ignored: Marks that are set aside.
        typed: How the lexicon types each segment, where that is not the canonical way.
    """

    alphabet: Alphabet = "ipa"
    spaced: bool = False
    symbols: tuple[str, ...] = ()
    ignored: str = ""
    typed: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.symbols)

    @cached_property
    def _tokens(self) -> dict[str, list[Piece]]:
        return {}

    def _atoms(self, text: str) -> Iterable[Piece]:
        if self.alphabet == "x-sampa":
            symbols, table = _X_SAMPA_SYMBOL.findall(text), X_SAMPA
            if strays := [symbol for symbol in symbols if symbol not in table]:
                raise InputError(f"{strays[0]!r} in {text!r} is not X-SAMPA.")
            return [(symbol, unicodedata.normalize("NFD", table[symbol])) for symbol in symbols]
        decomposed = unicodedata.normalize("NFD", text)
        return zip(decomposed, decomposed, strict=True)

    def _letters(self, text: str) -> list[Piece]:
        """Letters with their diacritics; tied letters count as one."""
        pieces: list[Piece] = []
        open_ended = False
        for typed, ipa in self._atoms(text):
            if ipa in self.ignored:
                pieces.append((typed, ""))
                continue
            ipa = ipa.translate(_VARIANTS)
            leads = ipa in _PRENASALS
            trails = not leads and _MODIFIER.match(ipa) and ipa not in self._known
            if pieces and pieces[-1][1] and (open_ended or trails):
                pieces[-1] = pieces[-1][0] + typed, pieces[-1][1] + ipa.translate(_UNTIE)
            else:
                pieces.append((typed, ipa.translate(_UNTIE)))
            open_ended = leads or ipa in _TIES
        return pieces

    def _unspaced(self, text: str) -> list[Piece]:
        letters, pieces, start = self._letters(text), [], 0
        while start < len(letters):
            best = letters[start], start + 1
            typed, segment = letters[start]
            for end in range(
                start + 1, min(start + _LONGEST_SYMBOL, len(letters)) if segment else 0
            ):
                more_typed, more = letters[end]
                if not more:
                    break
                typed, segment = typed + more_typed, segment + more
                if segment in self._known:
                    best = (typed, segment), end + 1
            pieces.append(best[0])
            start = best[1]
        return pieces

    def _token(self, token: str) -> list[Piece]:
        """One segment, and any stress mark or syllable break typed against it."""
        if self.alphabet == "arpabet":
            if token.upper() not in ARPABET:
                raise InputError(f"{token!r} is not ARPAbet.")
            return [(token, ARPABET[token.upper()])]
        pieces: list[Piece] = []
        for typed, segment in self._letters(token):
            if pieces and pieces[-1][1] not in STRESS and segment not in STRESS:
                pieces[-1] = pieces[-1][0] + typed, pieces[-1][1] + segment
            else:
                pieces.append((typed, segment))
        return pieces

    def pieces(self, text: str, spaced: bool | None = None) -> list[Piece]:
        """Cut text into pieces. Spaces separate segments if the lexicon is `spaced`."""
        if self.alphabet == "characters":
            return list(zip(text, text, strict=True))
        tokens = text.split()
        if self.alphabet != "arpabet" and (
            len(tokens) == 1 or not (self.spaced if spaced is None else spaced)
        ):
            return self._unspaced(" ".join(tokens))
        for token in tokens:
            if token not in self._tokens:
                self._tokens[token] = self._token(token)
        return [piece for token in tokens for piece in self._tokens[token]]

    def read(self, text: str, spaced: bool | None = None) -> Word:
        """The segments of a word.

        >>> Notation(symbols=("tʃ",), ignored="ˈ").read("ˈtʃiːz")
        ('tʃ', 'iː', 'z')
        """
        if self.alphabet == "characters":
            return tuple(text)
        return tuple(segment for _, segment in self.pieces(text, spaced) if segment)

    def write(self, word: Sequence[str], like: Sequence[Piece] = ()) -> str:
        """Write a word as the lexicon would, keeping what it shares with the pieces `like`.

        >>> notation = Notation(ignored="ˈ.")
        >>> notation.write("ɹispælŋ", like=notation.pieces("ɹi.spˈɪlŋ"))
        'ɹi.spˈælŋ'
        """
        texts = [self.typed.get(segment, segment) for segment in word]
        if any(typed != self.typed.get(segment, segment) for typed, segment in like):
            source: list[tuple[str, str, str]] = []
            marks = ""
            for typed, segment in like:
                if segment:
                    source.append((marks, typed, segment))
                marks = "" if segment else marks + typed
            matcher = SequenceMatcher(None, [segment for *_, segment in source], word)
            for action, start, end, first, last in matcher.get_opcodes():
                for (marks, typed, _), at in zip(
                    source[start:end], range(first, last), strict=False
                ):
                    texts[at] = marks + (typed if action == "equal" else texts[at])
        text = (" " if self.spaced else "").join(texts)
        return text if self.alphabet == "characters" else unicodedata.normalize("NFC", text)


def looks_spaced(text: str) -> bool:
    """Whether spaces separate the segments of this text, rather than words."""
    tokens = [canonical(token) for token in text.split()]
    letters = [sum(not _MODIFIER.match(c) and c not in STRESS for c in token) for token in tokens]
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
    marks = _SYLLABLE_BREAK + ("" if keep_stress else STRESS)
    notation = replace(notation, ignored="".join(mark for mark in marks if mark not in known))

    if spaced:
        tokens = {token for text in texts if " " in text for token in text.split()}
        known |= {segment for token in tokens for _, segment in notation._token(token)}
        known = {s for s in known if s in symbols or ((s and not _MODIFIER.match(s)) or len(s) > 1)}
    elif not known:
        whole = " ".join(texts)
        tied = any(tie in whole.translate(_VARIANTS) for tie in _TIES)
        known = {*_USUAL_DIPHTHONGS, *(() if tied else _USUAL_AFFRICATES)}
        glides = re.findall(f"\\w\\w{_NON_SYLLABIC}", unicodedata.normalize("NFD", whole))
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
