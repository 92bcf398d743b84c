"""A dictionary of English: which spellings and which strings of sounds are real words."""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pyp_jax.phonology.english_sounds import Segments

_COMMON, _OTHERS = "english-common-words.tsv.gz", "english-other-words.tsv.gz"
_CAUGHT = re.compile("ɔ(?![ɪɹ])")
_WITHOUT_STRESS = str.maketrans({"ʌ": "ə", "ɝ": "ɚ", " ": None})


def _rows(name: str) -> list[list[str]]:
    text = gzip.decompress((Path(__file__).parents[1] / "data" / name).read_bytes()).decode()
    return [line.split("\t") for line in text.splitlines()[1:]]


def _as_heard(sounds: str) -> str:
    """Sounds without the contrasts that many speakers, or the dictionary, do not keep."""
    return _CAUGHT.sub("ɑ", sounds.translate(_WITHOUT_STRESS))


@cache
def _common_words() -> dict[str, str]:
    return dict(_rows(_COMMON))


@cache
def _all_words() -> tuple[frozenset[str], frozenset[str]]:
    spellings, sounds = zip(*_rows(_COMMON), *_rows(_OTHERS), strict=True)
    return frozenset(spellings), frozenset(_as_heard("\n".join(sounds)).splitlines())


def look_up(spelling: str) -> Segments | None:
    """The sounds of a common word in lower case. Names and rare words give None.

    >>> look_up("pint"), look_up("splink")
    (('p', 'aɪ', 'n', 't'), None)
    """
    return tuple(_common_words().get(spelling, "").split()) or None


def is_english_word(word: str | Sequence[str]) -> bool:
    """Whether a spelling, or a sequence of segments, is a real word, an inflected form or a name.

    Sounds count as a word's if they differ from it only as cot does from caught, or in stress.

    >>> is_english_word("Thrush"), is_english_word("phrog"), is_english_word(("f", "ɹ", "ɑ", "ɡ"))
    (True, False, True)
    """
    spellings, sounds = _all_words()
    if isinstance(word, str):
        return re.sub("['’-]", "", word.lower()) in spellings
    return _as_heard("".join(word)) in sounds
