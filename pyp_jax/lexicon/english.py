"""The built-in English lexicon, and wugs spelled in English."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.english_pasts import likely_wug, read_past, spell_past
from pyp_jax.phonology.english_words import look_up
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation, Word
from pyp_jax.phonology.spelling import plain_spelling, transcribe
from pyp_jax.phonology.stress import STRESS
from pyp_jax.runtime.errors import InputError

# Other common ways of writing the lexicon's segments.
_VARIANTS = {"r": "ɹ", "e": "eɪ", "o": "oʊ", "əʊ": "oʊ", "a": "ɑ", "ɜ": "ɝ", "ɜː": "ɝ"} | {
    vowel + "ː": vowel for vowel in "iuɑɔɝ"
}
# Real verbs that no model is trained on: the corpus counts of Frank et al. (2020) leave them out.
_UNTRAINED = [
    ("be", "b i", "was", "w ʌ z"),
    ("be", "b i", "were", "w ɝ"),
    ("do", "d u", "did", "d ɪ d"),
    ("go", "ɡ oʊ", "went", "w ɛ n t"),
    ("have", "h æ v", "had", "h æ d"),
]


class RealVerb(NamedTuple):
    """A verb's sounds, and the sounds of each spelling of its past, the commonest first."""

    base: Word
    pasts: dict[str, Word]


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
def _real_verbs() -> dict[str, RealVerb]:
    lexicon = english()
    verbs: dict[str, RealVerb] = {}
    for verb, base, past, form in _UNTRAINED:
        real = verbs.setdefault(verb, RealVerb(tuple(base.split()), {}))
        real.pasts[past] = tuple(form.split())
    for (verb, past), word, sounds in zip(
        lexicon.labels, lexicon.bases, lexicon.forms, strict=True
    ):
        # Of two verbs that are spelled alike, such as tear (tore) and tear (teared), the commoner.
        if (real := verbs.setdefault(verb, RealVerb(word, {}))).base == word:
            real.pasts[past] = sounds
    return verbs


def real_pasts(wug: str) -> dict[str, Word]:
    """If a wug is spelled as a real verb, its pasts by their spellings, the commonest first.

    >>> list(real_pasts("go")), list(real_pasts("dream")), list(real_pasts("splink"))
    (['went'], ['dreamed', 'dreamt'], [])
    """
    verb = _real_verbs().get(wug.lower())
    return verb.pasts if verb else {}


def is_transcribed(text: str) -> bool:
    """Whether text is IPA between slashes or square brackets."""
    return len(text) > 1 and text[0] + text[-1] in ("//", "[]")


@lru_cache(maxsize=10_000)
def pronounce(text: str) -> Word:
    """The segments of a real word, a spelled wug or a wug in /IPA/.

    >>> pronounce("splink") == pronounce("/splɪŋk/") == ("s", "p", "l", "ɪ", "ŋ", "k")
    True
    """
    if is_transcribed(text):
        segments = english().notation.read(text[1:-1], spaced=True)
        return tuple(_VARIANTS.get(segment, segment) for segment in segments)
    spelling = plain_spelling(text)
    if verb := _real_verbs().get(spelling):
        return verb.base
    return look_up(spelling) or transcribe(spelling)


def pronounce_past(text: str, wug: str) -> Word:
    """The segments of a candidate past. A spelled one is read in the light of its wug.

    >>> pronounce_past("gled", "gleed") == pronounce_past("gled", "/ɡlid/") == pronounce("/ɡlɛd/")
    True
    """
    if is_transcribed(text):
        return pronounce(text)
    past, base = plain_spelling(text), pronounce(wug)
    stem = likely_wug(base, past) if is_transcribed(wug) else plain_spelling(wug)
    if not stem:
        return pronounce(past)
    return real_pasts(wug).get(past) or read_past(past, stem, base)


def spell(form: Word, wug: str) -> str:
    """The spelling of a past of a spelled wug, in the wug's letter case. For /IPA/ it is empty.

    >>> spell(pronounce("/splæŋk/"), "splink"), spell(pronounce("/peɪd/"), "Pay")
    ('splank', 'Paid')
    """
    if is_transcribed(wug) or not form:
        return ""
    real = (past for past, sounds in real_pasts(wug).items() if sounds == form)
    text = next(real, "") or spell_past(form, plain_spelling(wug), pronounce(wug))
    if wug.isupper():
        return text.upper()
    return text.capitalize() if wug[0].isupper() else text


def readings(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """How the spelled words among some wugs and forms are read, each once.

    >>> readings([("gleed", "gled"), ("gleed", "/ɡlid/")])
    ['gleed /ɡlid/', 'gled /ɡlɛd/']
    """
    found = []
    for wug, form in pairs:
        with suppress(InputError):
            found.append((wug, pronounce(wug)))
            found.append((form, pronounce_past(form, wug)))
    spelled = (f"{text} /{''.join(word)}/" for text, word in found if not is_transcribed(text))
    return list(dict.fromkeys(spelled))
