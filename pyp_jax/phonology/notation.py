"""How words are written: text to segments, and segments back to text of the same style."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from pyp_jax.phonology.alphabets import ARPABET, X_SAMPA
from pyp_jax.runtime.errors import InputError

Word = tuple[str, ...]
Alphabet = Literal["ipa", "arpabet", "x-sampa", "characters"]
Piece = tuple[str, str]
"""Some text as typed, and the segment that it stands for: none, for a mark that is set aside."""

STRESS = "ˈˌ"
SYLLABLE_BREAK = "."
TIES = "\u0361\u035c"
NON_SYLLABIC = "\u032f"
_PRENASALS = "ⁿᵐᵑᶬᶮᶯᶰ"
# Diacritics and modifier letters, without the stress marks and tone letters among them.
MODIFIER = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u02b0-\u02c7\u02cd-\u02e4\u1d2c-\u1d61\u1d9b-\u1dbfⁿ]"
)
VARIANTS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ"}
)
_UNTIE = str.maketrans("", "", TIES)
_X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(X_SAMPA, key=len)[::-1])) + "|.")
_LONGEST_SYMBOL = 4


def canonical(symbol: str) -> str:
    """The one spelling of a segment that stands for all the ways of typing it.

    >>> canonical("t͡ʃ"), canonical("ʧ"), canonical("g"), canonical("a:")
    ('tʃ', 'tʃ', 'ɡ', 'aː')
    """
    return unicodedata.normalize("NFD", symbol).translate(VARIANTS).translate(_UNTIE)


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
            ipa = ipa.translate(VARIANTS)
            leads = ipa in _PRENASALS
            trails = not leads and MODIFIER.match(ipa) and ipa not in self._known
            if pieces and pieces[-1][1] and (open_ended or trails):
                pieces[-1] = pieces[-1][0] + typed, pieces[-1][1] + ipa.translate(_UNTIE)
            else:
                pieces.append((typed, ipa.translate(_UNTIE)))
            open_ended = leads or ipa in TIES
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

    def cut_token(self, token: str) -> list[Piece]:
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
                self._tokens[token] = self.cut_token(token)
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
