"""Hayes, Zuraw, Siptár & Londe (2009): vowel harmony in the Hungarian dative."""

import re
from collections import Counter

from pyp_jax.lexicon.datasets.becker import SUBLEXICAL
from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Record
from pyp_jax.lexicon.datasets.tidy import Answers, numbered, tidy_study, with_shares

_FOLDER = f"{SUBLEXICAL}/hungarian/original_hungarian_files"
_NOUNS = Pin(
    "hayes-2009-hun/HungarianFromGoogleRevised.txt",
    _FOLDER,
    "ec8bd20eaf00d52b1eed6b8cd8446fe174ccc161ee5f560d67495aaa24eb0cbd",
)
_SURVEY = Pin(
    "hayes-2009-hun/HayesZurawSiptarLonde_webSurveyData.xls",
    _FOLDER,
    "ec0db2a0b528cf863ae7135d42202c8618a35b2b0c8724d2811ee491f244b667",
)
# The longest graphemes come first.
_CONSONANTS = {"dzs": "dʒ", "ch": "h", "cs": "tʃ", "dz": "dz", "gy": "ɟ", "ly": "j", "ny": "ɲ"}
_CONSONANTS |= {"sz": "s", "ty": "c", "zs": "ʒ", "c": "ts", "g": "ɡ", "s": "ʃ", "w": "v"}
_VOWELS = {"a": "ɒ", "á": "aː", "e": "ɛ", "é": "eː", "y": "i", "í": "iː", "ó": "oː", "ö": "ø"}
_VOWELS |= {"ő": "øː", "ú": "uː", "ü": "y", "ű": "yː"}
_SOUNDS = _CONSONANTS | _VOWELS
_GRAPHEME = re.compile("|".join(_SOUNDS) + "|.")
_LENGTHENED = {"ɒ": "aː", "ɛ": "eː", "o": "oː", "ø": "øː"}
_SUFFIXES = {"nak": "n ɒ k", "nek": "n ɛ k"}


def _in_ipa(spelling: str) -> str:
    """Broadly, with long consonants doubled. Spelling doubles only their first letter: ssz, nny."""
    doubled = re.sub(r"([cglnstz])\1([syz])", _doubled, spelling.lower())
    return " ".join(_SOUNDS.get(letters, letters) for letters in _GRAPHEME.findall(doubled))


def _doubled(found: re.Match[str]) -> str:
    digraph = found[1] + found[2]
    return digraph * 2 if digraph in _CONSONANTS else found[0]


def _dative(stem: str, suffix: str) -> str:
    *start, last = stem.split()
    return " ".join([*start, _LENGTHENED.get(last, last), _SUFFIXES[suffix]])


def _nouns() -> list[Record]:
    """Each stem with each suffix that was found for it on the web."""
    counts: Counter[tuple[str, str]] = Counter()
    for _, _, _, _, graphemes, nak, nek, *_ in _NOUNS.rows()[1:]:
        stem = _in_ipa(graphemes.replace(" ", ""))
        counts[stem, _dative(stem, "nak")] += int(nak)
        counts[stem, _dative(stem, "nek")] += int(nek)
    return [{"base": base, "form": form, "count": n} for (base, form), n in counts.items() if n]


def _choices() -> Answers:
    """Each person had wugs of their own, so most wugs have one answer."""
    from python_calamine import CalamineWorkbook

    header, *rows = CalamineWorkbook.from_path(_SURVEY.fetch()).get_sheet_by_index(0).to_python()
    items, trials = {}, []
    for r in (dict(zip(header, map(str, row), strict=True)) for row in rows):
        wug = _in_ipa(r["stem"])
        for suffix in _SUFFIXES:
            item = {"wug": wug, "form": _dative(wug, suffix)}
            items[wug, suffix] = item | {"class": suffix}
            chosen = int(r["option_chosen"] == suffix)
            trials.append({"participant": r["subject_code"], **item, "value": chosen})
    return with_shares(list(items.values()), numbered(trials))


STUDY = tidy_study(
    name="hayes-2009-hun",
    pattern="Hungarian vowel harmony",
    credit="Hayes, Zuraw, Siptár & Londe (2009); counts from Hayes & Londe (2006)",
    task="choice",
    lexicon=_nouns,
    answers=_choices,
)
