"""How words are written: text to segments, and segments back to text of the same style."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Literal

from pyp_jax.phonology.alphabets import ARPABET, ARPABET_STRESS, TIES, X_SAMPA
from pyp_jax.phonology.prosody import SYLLABLE_BREAK, Prosody
from pyp_jax.phonology.restoring import Typed, restore
from pyp_jax.phonology.stress import PRIMARY, SECONDARY, STRESS, stress_of, unstressed
from pyp_jax.runtime.errors import InputError

Word = tuple[str, ...]
Alphabet = Literal["ipa", "arpabet", "x-sampa", "characters"]
Piece = tuple[str, str]
"""Some text as typed, and the segment that it stands for: none, for a mark."""

PRENASALS = "ⁿᵐᵑᶬᶮᶯᶰ"
# Diacritics and modifier letters, without the stress marks and tone letters among them.
MODIFIER = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u02b0-\u02c7\u02cd-\u02e4\u1d2c-\u1d61\u1d9b-\u1dbfⁿ"
    "\u0653-\u0655\u093c\u3099\u309a]"
)
# Unicode sorts an Arabic letter's vowel before its hamza and its mark of doubling.
_VOWEL_BEFORE_LETTER_MARK = re.compile("([\u064b-\u0650\u0652]+)([\u0651\u0653-\u0655]+)")
VARIANTS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ"}
)
_JOINS_OR_EXPANDS = re.compile(f"{MODIFIER.pattern}|[:ʧʤʦʣʨʥ]")
_UNTIE = str.maketrans("", "", TIES)
_X_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(X_SAMPA, key=len)[::-1])) + "|.")
_LONGEST_SYMBOL = 4
_MARKS = (PRIMARY, SECONDARY, SYLLABLE_BREAK, "")
_ARPABET_NAMES = {ipa: name.rstrip("012") for name, ipa in ARPABET.items()}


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
        spaced: Whether the `separator` stands between segments.
        symbols: Segments that unspaced text is matched against, longest first.
        ignored: Marks that are set aside.
        typed: How the lexicon types each segment and mark, where that is not the canonical way.
        separator: A space or, as in k.ɪ.k, a dot.
        leading: The raised nasals that belong to the next letter (ⁿd) and not to the last (dⁿ).
        prosody: How stress and syllables are marked.
    """

    alphabet: Alphabet = "ipa"
    spaced: bool = False
    symbols: tuple[str, ...] = ()
    ignored: str = ""
    typed: dict[str, str] = field(default_factory=dict)
    separator: str = " "
    leading: str = PRENASALS
    prosody: Prosody = field(default_factory=Prosody)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.symbols)

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        """What a longer symbol can start with."""
        return frozenset(symbol[:end] for symbol in self.symbols for end in range(1, len(symbol)))

    @cached_property
    def _tokens(self) -> dict[str, list[Piece]]:
        return {}

    def _atoms(self, text: str) -> Iterable[Piece]:
        if self.alphabet == "x-sampa":
            symbols, table = _X_SAMPA_SYMBOL.findall(text), X_SAMPA
            if strays := [symbol for symbol in symbols if symbol not in table and symbol != " "]:
                raise InputError(f"{strays[0]!r} in {text!r} is not X-SAMPA.")
            return [(s, unicodedata.normalize("NFD", table.get(s, s))) for s in symbols]
        return zip(text, text, strict=True)

    def _letters(self, text: str) -> list[Piece]:
        """Letters with their diacritics, and marks as themselves. Tied letters count as one."""
        if self.alphabet == "ipa":
            text = unicodedata.normalize("NFD", text)
            if self._known.isdisjoint("\u0654\u0655"):
                text = _VOWEL_BEFORE_LETTER_MARK.sub(r"\2\1", text)
            if not _JOINS_OR_EXPANDS.search(text):
                return list(zip(text, text.translate(VARIANTS), strict=True))
        pieces: list[Piece] = []
        open_ended = False
        for typed, ipa in self._atoms(text):
            if ipa in _MARKS:
                pieces.append((typed, ipa))
                continue
            ipa = ipa.translate(VARIANTS)
            last_typed, last = pieces[-1] if pieces else ("", "")
            follows = last not in _MARKS and last != " "
            leads = ipa in self.leading or (ipa in PRENASALS and not follows)
            trails = not leads and MODIFIER.match(ipa) and ipa not in self._known
            if ipa in self.prosody.accents and follows and self.prosody.is_vowel(last):
                pieces[-1:] = [("", self.prosody.accents[ipa]), (last_typed + typed, last)]
            elif follows and (open_ended or trails):
                pieces[-1] = last_typed + typed, last + ipa.translate(_UNTIE)
            else:
                pieces.append((typed, ipa.translate(_UNTIE)))
            open_ended = leads or ipa in TIES
        return pieces

    def _unspaced(self, text: str) -> list[Piece]:
        """Letters joined into the longest symbols that they make."""
        letters, pieces, start = self._letters(text), [], 0
        if self._beginnings.isdisjoint(segment for _, segment in letters):
            return letters
        while start < len(letters):
            best = letters[start], start + 1
            typed, segment = letters[start]
            for end in range(start + 1, min(start + _LONGEST_SYMBOL, len(letters))):
                more_typed, more = letters[end]
                if not more or segment not in self._beginnings:
                    break
                typed, segment = typed + more_typed, segment + more
                if segment in self._known:
                    best = (typed, segment), end + 1
            pieces.append(best[0])
            start = best[1]
        return pieces

    def cut_token(self, token: str) -> list[Piece]:
        """One segment, and any marks typed against it, as themselves."""
        if self.alphabet == "arpabet" and token != SYLLABLE_BREAK:
            if token.upper() not in ARPABET:
                raise InputError(f"{token!r} is not ARPAbet.")
            stress = ARPABET_STRESS.get(token[-1]) if self.prosody.stress else None
            sound = token, ARPABET[token.upper()]
            return [("", stress), sound] if stress else [sound]
        pieces: list[Piece] = []
        for typed, segment in self._letters(token):
            if pieces and pieces[-1][1] not in _MARKS and segment not in _MARKS:
                pieces[-1] = pieces[-1][0] + typed, pieces[-1][1] + segment
            else:
                pieces.append((typed, segment))
        return pieces

    def tokens(self, text: str) -> list[str]:
        """What stands between separators."""
        return text.replace(self.separator, " ").split()

    def _with_marks_placed(self, pieces: list[Piece]) -> list[Piece]:
        """Give each stress to its vowel, and leave the marks without a segment."""
        marks = self.ignored + (STRESS if self.prosody.stress else "")
        segments = ["" if segment in marks else segment for _, segment in pieces]
        for at, (_, mark) in enumerate(pieces if self.prosody.stress else ()):
            if mark in (PRIMARY, SECONDARY) and mark not in self.ignored:
                bearer = self.prosody.bearer(segments, at)
                if bearer is not None and stress_of(segments[bearer]) != PRIMARY:
                    segments[bearer] = mark + unstressed(segments[bearer])
        return [(typed, s) for (typed, _), s in zip(pieces, segments, strict=True) if typed]

    def pieces(self, text: str, spaced: bool | None = None) -> list[Piece]:
        """Cut text into pieces. Spaces separate segments if the lexicon is `spaced`."""
        if self.alphabet == "characters":
            return list(zip(text, text, strict=True))
        tokens = self.tokens(text)
        spaced = self.spaced if spaced is None else spaced
        if self.alphabet != "arpabet" and (len(tokens) == 1 or not spaced):
            return self._with_marks_placed(self._unspaced(" ".join(tokens)))
        for token in tokens:
            if token not in self._tokens:
                self._tokens[token] = self.cut_token(token)
        return self._with_marks_placed([piece for token in tokens for piece in self._tokens[token]])

    def read(self, text: str, spaced: bool | None = None) -> Word:
        """The segments of a word.

        >>> Notation(symbols=("tʃ",), prosody=Prosody("syllable")).read("ˈtʃiːz")
        ('tʃ', 'ˈiː', 'z')
        """
        if self.alphabet == "characters":
            return tuple(text)
        return tuple(segment for _, segment in self.pieces(text, spaced) if segment)

    def by_segment(self, pieces: Sequence[Piece]) -> list[Typed]:
        """Each segment of some pieces, with the marks before it."""
        found, marks = [], ""
        for typed, segment in pieces:
            if segment:
                found.append(Typed(marks, typed, segment))
                marks = ""
            else:
                marks += (X_SAMPA[typed] or typed) if self.alphabet == "x-sampa" else typed
        return found

    @cached_property
    def _typed_segment(self) -> Callable[[str], str]:
        return cache(self._type)

    def __getstate__(self) -> dict[str, object]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def _type(self, segment: str) -> str:
        """With its stress, if that is typed on the vowel and not as a mark."""
        if segment in self.typed or not self.prosody.stress:
            return self.typed.get(segment, segment)
        stress, plain = stress_of(segment), unstressed(segment)
        if self.prosody.stress == "digit":
            digit = next(digit for digit, mark in ARPABET_STRESS.items() if mark == stress)
            name = _ARPABET_NAMES.get(plain, plain)
            return name + digit if name + digit in ARPABET else name
        text = self.typed.get(plain, plain)
        accents = [accent for accent, mark in self.prosody.accents.items() if mark == stress]
        return re.sub("^.[\u0300-\u035b]*", rf"\g<0>{accents[0]}", text) if accents else text

    def _typed_mark(self, mark: str) -> str:
        """With the spaces that the lexicon puts around it."""
        if mark in self.typed:
            return self.typed[mark]
        text = (
            {PRIMARY: '"', SECONDARY: "%"}.get(mark, mark) if self.alphabet == "x-sampa" else mark
        )
        if not self.spaced:
            return text
        return f" {text} " if mark == SYLLABLE_BREAK else self.separator + text

    def write(self, word: Sequence[str], like: Sequence[Piece] = ()) -> str:
        """Write a word as the lexicon would, keeping what it shares with the pieces `like`.

        >>> notation = Notation(ignored=".", prosody=Prosody("syllable", breaks="all"))
        >>> notation.write(("k", "a", "n", "t", "ˈo", "m", "a"), like=notation.pieces("ˈkan.to"))
        'kan.ˈto.ma'
        """
        if self.alphabet == "characters":
            return "".join(word)
        separator = self.separator if self.spaced else ""
        texts = list(map(self._typed_segment, word))
        is_marked = self.prosody.stress or self.prosody.breaks
        if not is_marked and all(typed == self._typed_segment(s) for typed, s in like):
            return unicodedata.normalize("NFC", separator.join(texts))
        text = "".join(
            ("".join(map(self._typed_mark, marks)) or separator) + typed
            for marks, typed, _ in restore(word, texts, self.by_segment(like), self.prosody)
        )
        return unicodedata.normalize("NFC", re.sub("  +", " ", text).removeprefix(separator))
