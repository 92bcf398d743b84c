"""The built-in English lexicon, and wugs spelled in English."""

from functools import cache, lru_cache
from importlib.resources import files

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation, Word
from pyp_jax.phonology.spelling import transcribe
from pyp_jax.phonology.stress import STRESS
from pyp_jax.runtime.errors import InputError

# Other common ways of writing the lexicon's segments.
_VARIANTS = {"r": "ɹ", "e": "eɪ", "o": "oʊ", "əʊ": "oʊ", "a": "ɑ", "ɜ": "ɝ", "ɜː": "ɝ"} | {
    vowel + "ː": vowel for vowel in "iuɑɔɝ"
}


def packaged_table(name: str) -> list[list[str]]:
    """The rows of a table that ships with the package, without its header."""
    text = (files("pyp_jax") / "data" / name).read_text("utf-8")
    return [line.split("\t") for line in text.splitlines()[1:]]


@cache
def english() -> Lexicon:
    """Past tenses with frequencies per million and eight classes, and non-verbs to pre-train on."""
    verbs = packaged_table("english-verbs.tsv")
    words = [(tuple(w.split()), float(n)) for w, n in packaged_table("english-nonverbs.tsv")]
    bases, forms = (tuple(tuple(row[column].split()) for row in verbs) for column in (0, 1))
    segments = set().union(*bases, *forms, *(word for word, _ in words))
    symbols = tuple(sorted(symbol for symbol in {*segments, *_VARIANTS} if len(symbol) > 1))
    return Lexicon(
        name="english",
        bases=bases,
        forms=forms,
        counts=tuple(float(row[2]) for row in verbs),
        labels=tuple((row[4], row[5]) for row in verbs),
        columns={"class": tuple(row[3] for row in verbs)},
        notation=Notation(symbols=symbols, ignored=STRESS + "."),
        features=Features.from_ipa(segments),
        spelled=True,
        words=tuple(words),
    )


@cache
def _known_spellings() -> tuple[dict[str, Word], dict[tuple[str, str], Word]]:
    lexicon = english()
    rows = list(zip(lexicon.labels, lexicon.bases, lexicon.forms, strict=True))[::-1]
    return {label[0]: base for label, base, _ in rows}, {label: form for label, _, form in rows}


def is_transcribed(text: str) -> bool:
    """Whether text is IPA between slashes or square brackets."""
    return len(text) > 1 and text[0] + text[-1] in ("//", "[]")


@lru_cache(maxsize=100_000)
def pronounce(text: str) -> Word:
    """The segments of a real verb, a spelled wug or a wug in /IPA/.

    >>> pronounce("splink") == pronounce("/splɪŋk/") == ("s", "p", "l", "ɪ", "ŋ", "k")
    True
    """
    if is_transcribed(text):
        segments = english().notation.read(text[1:-1], spaced=True)
        return tuple(_VARIANTS.get(segment, segment) for segment in segments)
    if known := _known_spellings()[0].get(text.lower()):
        return known
    try:
        return transcribe(text)
    except InputError as error:
        raise InputError(f"{error} Put IPA between slashes, as in /splɪŋk/.") from None


def pronounce_past(text: str, wug: str) -> Word:
    """The segments of a candidate past. A spelled one keeps the pronunciation of its wug's stem."""
    past, stem, base = text.lower(), wug.lower(), pronounce(wug)
    if known := _known_spellings()[1].get((stem, past)):
        return known
    if past == stem:
        return base
    if past in (stem + "t", stem + stem[-1] + "t"):
        return (*base, "t")
    if past not in (stem.removesuffix("e") + "ed", stem + stem[-1] + "ed", stem[:-1] + "ied"):
        return pronounce(text)
    if base[-1] in ("t", "d"):
        return (*base, "ə", "d")
    return (*base, "t" if base[-1] in ("p", "k", "f", "θ", "s", "ʃ", "tʃ") else "d")
