"""Features for IPA segments, from panphon's table."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pyp_jax.phonology.alphabets import NON_SYLLABIC
from pyp_jax.phonology.stress import unstressed

_OTHER_VOWEL_LETTERS = frozenset("аеиоуыэюяієъәөүұαεηιουωაეიოუաեէըիոօ")
_SIGNS = {"+": 1, "-": 0, "0": -1}
_ALIASES = {"ɚ": "ə˞", "ɝ": "ʌ˞", "ᵻ": "ɨ", "ᵿ": "ʉ", "ß": "sː", "ł": "ɫ", "ı": "ɯ"}
# Lacking one of these is nothing that sounds have in common: rules would otherwise be confined
# to, say, the sounds that are not lateral whenever no example happened to have an l.
_PRIVATIVE = ("delrel", "lat", "nas", "strid", "sg", "cg", "cor", "lab", "velaric", "long")


@cache
def _table() -> tuple[list[str], dict[str, str]]:
    # Importing panphon takes a second and fails in an ASCII locale, so only its table is read.
    spec = find_spec("panphon")
    assert spec is not None and spec.origin is not None
    header, *lines = (Path(spec.origin).parent / "data/ipa_all.csv").read_text("utf-8").splitlines()
    rows = (line.partition(",") for line in lines)
    return header.split(",")[1:], {symbol.replace("\u0361", ""): row for symbol, _, row in rows}


def standard_names() -> list[str]:
    """The features that every IPA segment has or leaves unspecified."""
    return [*_table()[0], "dors"]


def _listed(symbol: str) -> dict[str, int]:
    names, rows = _table()
    return dict(zip(names, (_SIGNS[sign] for sign in rows[symbol].split(",")), strict=True))


def describe(segment: str) -> dict[str, int] | None:
    """A segment's features (1, 0, or -1 for unspecified), or None if it is not built on IPA.

    The longest part that the table lists gives the standard features. Whatever is left, such as
    an offglide or a tone mark, adds a feature of its own, so that nothing is lost.

    >>> describe("aɪ")["lo"], describe("aɪ")["diphthong"], describe("ж")
    (1, 1, None)
    """
    rows, segment = _table()[1], unstressed(segment)
    extra = {"capital": 1} if segment != segment.lower() else {}
    rest = "".join(_ALIASES.get(c, c) for c in segment.lower().replace("g", "ɡ"))
    if len(rest) > 1 and rest not in rows:
        first = unicodedata.normalize("NFKD", rest[0])
        if first in rows and _listed(first)["nas"] == 1 and rest[1] in rows:
            extra["prenasalised"], rest = 1, rest[1:]
    head = next((rest[:end] for end in range(len(rest), 0, -1) if rest[:end] in rows), None)
    if head is None:
        return None
    while unicodedata.category(head[-1]) in ("Mn", "Lm") and rows.get(head[:-1]) == rows[head]:
        head = head[:-1]  # The table knows the mark, but gives it no effect.
    values = _listed(head)
    if values["syl"] == 1 and "\u0308" in rest:
        values["back"] = 0  # Spelled ä, ö and ü are front, and IPA's are central.
    for character in rest[len(head) :]:
        if character in rows and values["syl"] == 1 and _listed(character)["cons"] == 0:
            glide = _listed(character)
            extra |= {"diphthong": 1, "glide_back": glide["back"], "glide_hi": glide["hi"]}
        elif character == "ː":
            values["long"] = 1
        elif character != NON_SYLLABIC or "diphthong" not in extra:
            name = unicodedata.name(character, character).removeprefix("COMBINING ")
            extra[
                f"with_{character}" if character.isalpha() else name.lower().replace(" ", "_")
            ] = 1
    body = values["syl"] != 1 and values["cor"] != 1 and 1 in (values["hi"], values["back"])
    absent = {name: -1 for name in _PRIVATIVE if values[name] != 1}
    return values | absent | {"dors": 1 if body else -1} | extra


@cache
def sounds_like_vowel(segment: str) -> bool:
    """Whether a segment is syllabic in IPA, or is a vowel letter of another alphabet.

    >>> [sounds_like_vowel(segment) for segment in ("ˈa", "n̩", "ы", "j", "й")]
    [True, True, True, False, False]
    """
    letter = unicodedata.normalize("NFD", unstressed(segment).lower())
    if letter[:1] in _OTHER_VOWEL_LETTERS:
        return "\u0306" not in letter
    return (describe(segment) or {}).get("syl") == 1
