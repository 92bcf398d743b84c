"""Features for IPA segments, from a table of letters and diacritics."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from pyp_jax.phonology.alphabets import NON_SYLLABIC
from pyp_jax.phonology.stress import unstressed

Values = dict[str, int]
"""By feature: 1, 0, or -1 for unspecified."""

_VOWEL_NAME = re.compile("VOWEL|JUNGSEONG|HEBREW POINT|ARABIC (FATHA|DAMMA|KASRA|SUKUN)|R ALEF$")
_OTHER_VOWEL_LETTERS = frozenset("аеиоуыэюяієъәөүұαεηιουωაეიოუաեէըիոօ")
_SIGNS = {"+": 1, "-": 0, "0": -1}
_ALIASES = str.maketrans(
    {"ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɪ\u0320", "ᵿ": "ʊ\u031f", "ß": "sː", "ł": "ɫ", "ı": "ɯ", "g": "ɡ"}
)
# Lacking one of these is nothing that sounds have in common: rules would otherwise be confined
# to, say, the sounds that are not lateral whenever no example happened to have an l.
_PRIVATIVE = (
    *("delrel", "lat", "nas", "strid", "sg", "cg", "cor", "lab", "velaric", "long"),
    *("dors", "central", "reduced", "tap", "epiglottal"),
)
_TONGUE_AND_LIPS = ("hi", "lo", "back", "round")
# Length, aspiration, ejection, nasality, syllabicity and devoicing: standard features say it all.
_PLAIN_DIACRITICS = "ːʰʼ\u0303\u0329\u032f\u0325"
_DIAERESIS = "\u0308"


@cache
def _table() -> dict[str, Values]:
    """The values of each letter, and those that each diacritic (after ◌) changes."""
    text = (files("pyp_jax") / "data/ipa-features.tsv").read_text("utf-8")
    (_, *names), *rows = (line.split("\t") for line in text.splitlines())
    return {
        symbol: {
            name: -1 if name in _PRIVATIVE and sign != "+" else _SIGNS[sign]
            for name, sign in zip(names, signs, strict=True)
            if sign
        }
        for symbol, *signs in rows
    }


def standard_names() -> list[str]:
    """The features that every IPA segment has or leaves unspecified."""
    return list(_table()["a"])


def _feature_named_for(mark: str) -> Values:
    name = unicodedata.name(mark, mark).removeprefix("COMBINING ").removeprefix("MODIFIER LETTER ")
    return {f"with_{mark}" if mark.isalpha() else name.lower().replace(" ", "_"): 1}


def _with_mark(values: Values, mark: str) -> Values:
    """A segment's values after one more diacritic or letter."""
    rows, is_vowel = _table(), values["syl"] == 1
    if is_vowel and mark in rows and rows[mark]["cons"] == 0:
        glide = {f"glide_{name}": rows[mark][name] for name in (*_TONGUE_AND_LIPS, "tense")}
        is_plain = rows[mark]["syl"] == 1 and rows[mark]["central"] != 1
        return values | {"diphthong": 1} | glide | ({} if is_plain else _feature_named_for(mark))
    if mark == NON_SYLLABIC and "diphthong" in values:
        return values
    changes = rows.get("◌" + mark, {})
    if is_vowel or 1 in (values["dors"], values["back"]):  # Or kʷ and qʷ would be one sound.
        changes = {name: value for name, value in changes.items() if name not in _TONGUE_AND_LIPS}
    if is_vowel and mark == _DIAERESIS:  # Spelled ä, ö and ü are front, and IPA's are central.
        changes = {"back": 0, "central": -1}
    changed = values | changes
    if mark in _PLAIN_DIACRITICS and changed != values and changed not in rows.values():
        return changed
    return changed | _feature_named_for(mark)


def describe(segment: str) -> Values | None:
    """A segment's features, without its stress; or None if it is not built on IPA.

    Its first letter or affricate gives the standard features, and diacritics alter them. Whatever
    those cannot express, such as an offglide or a tone, adds a feature, so that nothing is lost.

    >>> describe("aɪ")["lo"], describe("aɪ")["diphthong"], describe("ж")
    (1, 1, None)
    """
    rows, segment = _table(), unstressed(segment)
    extra = {"capital": 1} if segment != segment.lower() else {}
    rest = unicodedata.normalize("NFD", segment.lower().translate(_ALIASES))
    if len(rest) > 1 and rest[1] in rows and rest not in rows:
        first = rows.get(unicodedata.normalize("NFKD", rest[0]), {})
        if first.get("nas") == 1 and rows[rest[1]]["son"] == 0:
            extra["prenasalised"], rest = 1, rest[1:]
        elif unicodedata.category(rest[0]) == "Lm":
            extra[f"after_{rest[0]}"], rest = 1, rest[1:]
    head = next((rest[:end] for end in range(len(rest), 0, -1) if rest[:end] in rows), "◌")
    if head.startswith("◌"):
        return None
    values = rows[head]
    for mark in rest[len(head) :]:
        values = _with_mark(values, mark)
    return values | extra


@cache
def sounds_like_vowel(segment: str) -> bool:
    """Whether a segment is syllabic in IPA, or is a vowel letter of another alphabet.

    >>> [sounds_like_vowel(segment) for segment in ("ˈa", "n̩", "ы", "j", "й")]
    [True, True, True, False, False]
    """
    letter = unicodedata.normalize("NFD", unstressed(segment).lower())
    if letter[:1] in _OTHER_VOWEL_LETTERS:
        return "\u0306" not in letter
    if (values := describe(segment)) is not None:
        return values["syl"] == 1
    is_hamza = not {"\u0654", "\u0655"}.isdisjoint(letter)
    return not is_hamza and bool(_VOWEL_NAME.search(unicodedata.name(letter[:1] or " ", "")))
