"""Spelling the past of a spelled English wug, and reading a spelled past in the light of its wug.

A past keeps its wug's letters, and their sounds, up to the vowel of the syllable that changes.
Spellings here are plain: see `spelling.plain_spelling`.
"""

import re
from functools import lru_cache
from itertools import chain
from os.path import commonprefix
from typing import NamedTuple

from pyp_jax.phonology.english_letters import spellings
from pyp_jax.phonology.english_sounds import REDUCED, VOWELS, Segments, align, regular_past
from pyp_jax.phonology.spelling import letter_sounds

# Where two vowels are spelled alike, as in -olt or -oot, the earlier is meant.
_STRESSED_VOWELS = "æ ɛ ɪ ʌ oʊ ɑ eɪ i aɪ u ʊ aʊ ɔɪ ɔ ɝ".split()  # noqa: SIM905
_DEVOICED = {"v": "f", "z": "s", "ð": "θ"}
_ONE_VOWEL_AND_CONSONANT = re.compile(r"(?:^|[^aeiou]|qu)[aeiouy][bdfgklmnprstvz]$")
_PREFIXED = re.compile(r"(?:.+-|un|out|over|under|mis|up|re|be|de|trans|sub|ad)+[^aeiou]+u?i.$")
_HISSING_END = re.compile("[csz]e$")
_BEFORE_R = ("ɑ", "ɔ", "ɛ", "ɪ", "ʊ", "aɪ", "aʊ", "ɔɪ")
_TENSE = ("oʊ", "eɪ", "i", "u")


class _Head(NamedTuple):
    """The letters and the sounds of a wug, before one of its vowels."""

    letters: str
    sounds: Segments

    def before(self, rest: str) -> str:
        """The letters, with any c or g respelled so that it keeps its sound before `rest`."""
        is_front = rest.startswith(("e", "i", "y"))
        if is_front and self.sounds[-1:] == ("k",):
            return re.sub("c$", "k", self.letters)
        if not is_front and self.sounds[-1:] == ("s",):
            return re.sub("s?c$", "s", self.letters)
        if not is_front and self.sounds[-1:] == ("dʒ",):
            return re.sub("g$", "j", self.letters)
        return self.letters


@lru_cache(maxsize=1000)
def _heads(wug: str, base: Segments) -> list[_Head]:
    """The empty head, and then one for each vowel."""
    heads, before = [_Head("", ())], 0
    for position, sound in enumerate(align(wug, base) or []):
        if VOWELS.intersection(sound):
            heads.append(_Head(wug[:position], base[:before]))
        before += len(sound)
    return heads


def _ends_stressed(wug: str, base: Segments) -> bool:
    """A guess, as the sounds have no stress: admit and outwit do, but not visit or open."""
    *earlier, last = [segment for segment in base if segment in VOWELS] or ["ə"]
    if last == "ɪ":
        return REDUCED.issuperset(earlier) or bool(_PREFIXED.match(wug) and "ɛ" not in earlier)
    return last not in REDUCED


def _with_ed(wug: str, base: Segments) -> str:
    if wug.endswith("e"):
        return wug + "d"
    if re.search("[^aeiou'-]y$", wug):
        return wug[:-1] + "ied"
    if re.search("[aeiouy]c$", wug):
        return wug + "ked"
    is_doubled = _ONE_VOWEL_AND_CONSONANT.search(wug) and _ends_stressed(wug, base)
    return wug + wug[-1] + "ed" if is_doubled and base[-1] not in VOWELS - {"ɝ"} else wug + "ed"


@lru_cache(maxsize=1000)
def _with_other_suffixes(wug: str, base: Segments) -> dict[str, Segments]:
    """The wug with each form of the suffix, whether or not it suits: snelt, kive't, plimmid."""
    if base[-1] in VOWELS - {"ɝ", "ɚ"}:
        return {wug + "id": (*base, "ə", "d")}
    stem = wug + "'" if wug.endswith("e") else wug
    doubled = _with_ed(wug, base)[:-2]
    found = {doubled + "id": (*base, "ə", "d")}
    for suffix in "td".replace(base[-1], ""):
        stems = [re.sub("ll$", "l", stem), stem, *[doubled] * (len(doubled) > len(wug))]
        found |= {letters + suffix: (*base, suffix) for letters in stems}
    if re.search("ea[lmnp]$", wug) and base[-2:-1] == ("i",):  # Like dreamt.
        found[wug + "t"] = (*base[:-2], "ɛ", base[-1], "t")
    if wug.endswith("ear") and base[-2:] == ("ɪ", "ɹ"):  # Like heard.
        found[wug + "d"] = (*base[:-2], "ɝ", "d")
    return found


def _is_regular(text: str, wug: str) -> bool:
    """Whether text is the wug with -ed, by the rules of spelling or in spite of them."""
    stems = [wug, wug.removesuffix("e"), wug + wug[-1], wug + "k", wug + "'", wug + "-"]
    stems += [wug[:-1] + "i"] * wug.endswith("y") + [wug[:-1]] * (wug[-2:-1] == wug[-1])
    like_paid = wug.endswith("ay") and text == wug[:-1] + "id"
    return like_paid or text == wug + "'d" or text in [stem + "ed" for stem in stems]


@lru_cache(maxsize=1000)
def _changed_rhymes(rhyme: Segments) -> dict[str, Segments]:
    """The rhymes that an irregular past might have in place of this one, by their spellings."""
    at = next(index for index, segment in enumerate(rhyme) if segment in VOWELS)
    glide, vowel, coda = rhyme[:at], rhyme[at], rhyme[at + 1 :]
    devoiced = tuple(_DEVOICED.get(segment, segment) for segment in coda)
    is_alveolar = coda[-1:] in (("t",), ("d",))
    codas = [coda, (*coda, "ə", "d")] if is_alveolar else [coda, (*devoiced, "t"), (*coda, "d")]
    codas += [(*coda[:-1], "t"), (*coda[:-1], "d"), ("t",), ("d",), (), ("ɹ", *coda), coda[1:]]
    others = [
        (*start, new, *end)
        for start in dict.fromkeys([(), glide])
        for end in dict.fromkeys(codas)
        for new in _STRESSED_VOWELS
        # Before r, tense and lax vowels are spelled alike. Stire goes as drive, and gare as tear.
        if end[:1] != ("ɹ",) or new in _BEFORE_R or (new in _TENSE and vowel == "aɪ")
    ]
    found = [(cost, text, other) for other in others for cost, text in spellings(other)]
    # The wug's rhyme in other letters is the last resort: the past of "gleed" may be "glead".
    found.sort(key=lambda row: (row[2] == rhyme, row[0]))
    return {text: other for _, text, other in reversed(found)}


def read_past(text: str, wug: str, base: Segments) -> Segments:
    """The sounds of a spelled past, given its wug's spelling and sounds.

    >>> read_past("gled", "gleed", ("ɡ", "l", "i", "d"))
    ('ɡ', 'l', 'ɛ', 'd')
    >>> read_past("gozzed", "gozz", ("ɡ", "oʊ", "z"))
    ('ɡ', 'oʊ', 'z', 'd')
    """
    if text == wug:
        return base
    if _is_regular(text, wug):
        return regular_past(base)
    if form := _with_other_suffixes(wug, base).get(text):
        return form
    heads = _heads(wug, base)
    if len(heads) > 1:
        head = heads[-1]
        rhymes = _changed_rhymes(base[len(head.sounds) :])
        for letters in (head.letters, head.before("a"), head.before("e")):
            if text.startswith(letters) and (rhyme := rhymes.get(text[len(letters) :])):
                return head.sounds + rhyme
    head = next(head for head in reversed(heads) if text.startswith(head.letters))
    return head.sounds + tuple(chain.from_iterable(letter_sounds(text)[len(head.letters) :]))


def likely_wug(base: Segments, past: str) -> str:
    """For a wug that was given as sounds: the spelling of it that is most like a spelled past."""
    texts = [text for _, text in spellings(base)]
    texts = [re.sub("^gh", "g", text) for text in texts] + texts
    return max(texts, key=lambda text: len(commonprefix([text, past])), default="")


def _respelled(form: Segments, wug: str, base: Segments) -> list[str]:
    """The spellings of a form that keep its wug's head, and its choice of -ce, -se or -ze."""
    shared = len(commonprefix([base, form]))  # type: ignore[type-var]
    head = next(head for head in reversed(_heads(wug, base)) if len(head.sounds) <= shared)
    rests = [rest for _, rest in spellings(form, len(head.sounds))]
    if rests and _HISSING_END.search(rests[0]) and _HISSING_END.search(wug):
        rests.sort(key=lambda rest: rest[-2:] != wug[-2:])
    return [head.before(rest) + rest for rest in rests]


def spell_past(form: Segments, wug: str, base: Segments) -> str:
    """The spelling of a past, given its wug's spelling and sounds.

    It is one that `read_past` reads as that form, unless English has none. A form with a sound
    that English lacks gets the empty string.

    >>> base = ("p", "l", "ɪ", "t")
    >>> spell_past((*base, "ə", "d"), "plit", base), spell_past(("p", "l", "ɔ", "t"), "plit", base)
    ('plitted', 'plought')
    """
    if form == base:
        return wug
    if form == regular_past(base):
        return _with_ed(wug, base)
    suffixed = [text for text, other in _with_other_suffixes(wug, base).items() if other == form]
    respelled = _respelled(form, wug, base)
    # Blaint is plainer than blane't, but nothing is plainer than kive't.
    texts = respelled + suffixed if re.search("[aeiou][lmn]e$", wug) else suffixed + respelled
    texts = [text for text in texts if text != wug and not _is_regular(text, wug)]
    return next((text for text in texts if read_past(text, wug, base) == form), "".join(texts[:1]))
