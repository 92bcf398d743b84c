"""Albright, Andrade & Hayes (2001): whether a Spanish mid vowel is a diphthong under stress."""

import re

from pyp_jax.lexicon.datasets.becker import SUBLEXICAL
from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Record
from pyp_jax.lexicon.datasets.tidy import Answers, tidy_study

_STEMS = Pin(
    "albright-2001-spa/spanish_train.txt",
    f"{SUBLEXICAL}/spanish/old",
    "067ed76eb4e4562373a7eac0592f89c25571856b5cbab38949868c361a8f23c9",
)
_WUGS = Pin(
    "albright-2001-spa/spanish_test.txt",
    f"{SUBLEXICAL}/spanish/old",
    "1c813f3c74a68a04aa0820594fa7cc2439a540a3f6776b2feb860f8cbb920270",
)
_SYMBOLS = str.maketrans({"y": "j e", "q": "w e", "C": "tʃ", "N": "ŋ", "g": "ɡ"})
_DIPHTHONGS = {"e": "j e", "o": "w e"}


def _in_ipa(stem: str) -> str:
    """The trill is written r r, or r at the start and after n, l and s. Any other r is a tap."""
    tapped = stem.replace("r", "ɾ")
    return re.sub("ɾ ɾ|^ɾ|(?<=[nls] )ɾ", "r", tapped).translate(_SYMBOLS)


def _class(base: str, form: str) -> str:
    if base == form:
        return "no-change"
    return "glide-to-vowel" if len(_in_ipa(base)) == len(_in_ipa(form)) else "diphthong"


def _stems() -> list[Record]:
    return [
        {"base": _in_ipa(base), "form": _in_ipa(form), "class": _class(base, form)}
        for base, form in _STEMS.rows()
    ]


def _productions() -> Answers:
    """The source gives the share of answers with a diphthong, but not how many there were."""
    items: list[Record] = []
    for stem, share in _WUGS.rows():
        wug = _in_ipa(stem)
        at = max(map(wug.rfind, _DIPHTHONGS))
        broken = wug[:at] + _DIPHTHONGS[wug[at]] + wug[at + 1 :]
        items += [
            {"wug": wug, "form": form, "class": label, "value": value, "vowel": wug[at]}
            for form, label, value in (
                (broken, "diphthong", float(share)),
                (wug, "no-change", 1 - float(share)),
            )
        ]
    return Answers(items)


STUDY = tidy_study(
    name="albright-2001-spa",
    pattern="Spanish diphthongs",
    credit="Albright, Andrade & Hayes (2001)",
    task="production",
    lexicon=_stems,
    answers=_productions,
)
