"""From sounds to English letters: the regular ways to spell a word, and the best for a nonce word.

Each sound is given its usual spellings in its context, and then the conventions that join letters
are applied: a silent e after a long vowel, a doubled consonant after a short one, c or k.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import getitem

from pyp_jax.phonology.english_sounds import CONSONANTS, VOWELS
from pyp_jax.phonology.english_words import is_english_word
from pyp_jax.phonology.spelling import transcribe

MOST_SPELLINGS = 40

_ONE_CHARACTER = {"eɪ": "e", "oʊ": "o", "aɪ": "Y", "aʊ": "W", "ɔɪ": "O", "tʃ": "C", "dʒ": "J"}
_V = "[iɪeɛæɑɔoʊuʌɝYWOəɚ]"
_C = "[pbtdkɡCJfvθðszʃʒhmnŋlɹwj]"
_BEFORE_SILENT_E = "(?=[pbtdkɡJfvðszmnl]$)"
_IN_OPEN_SYLLABLE = f"(?={_C}?{_V}|[pbtdkɡf][lɹ]{_V})"

# Sounds, in the characters above, and their spellings, the most usual first. The first pattern
# that matches is used. In a spelling, _ asks for a silent e, ! marks a short vowel, K is c or k,
# and G is a hard g.
_SPELLINGS = {
    # Endings and clusters.
    "ʃən$": "tion shen",
    "ʒən$": "sion",
    "(?<=[pbtdkɡfsz])əl$": "le el al",
    "əs$": "us ous is",
    "(?<=[td])əd$": "ed",
    "əd$": "id ud ed",
    "əJ$": "age",
    "kw": "qu",
    f"(?<={_V})ks": "x Ks",
    "ju$": "ew ue",
    f"ju{_BEFORE_SILENT_E}": "u_ ew",
    "ju": "u ew yoo",
    # Vowels before r.
    "Y[ɚɹ]$": "ire ier yer",
    "W[ɚɹ]": "ower our",
    "oɚ": "ower oer",
    "ɑɹ": "ar",
    "[ɔo]ɹ$": "ore or oar",
    "[ɔo]ɹ": "or oar",
    "ɛɹ$": "are air",
    f"ɛɹ(?={_V})": "err ar air",
    "ɛɹ": "air",
    f"ɪɹ(?={_V})": "irr eer er",
    "ɪɹ": "eer ear",
    "ʊɹ$": "oor ure",
    f"ɝ(?={_V})": "urr",
    "ɝ$": "ur er ir",
    "ɝ": "ur er ir ear",
    "ɚ": "er or ar",
    # Long vowels.
    f"e(?=$|{_V})": "ay ey",
    f"e{_BEFORE_SILENT_E}|e(?=(?:st|nJ)$)": "a_ ai",
    f"e{_IN_OPEN_SYLLABLE}": "a ai",
    "e": "ai ay",
    "Y$": "y ie igh ye",
    "Y(?=t$)": "i_ igh y_",
    f"Y{_BEFORE_SILENT_E}": "i_ y_",
    f"Y{_IN_OPEN_SYLLABLE}": "i y igh",
    "Y(?=[nl]d$)": "i y'",
    "Y": "y' igh i",
    "o$": "o oe ow",
    f"o{_BEFORE_SILENT_E}": "o_ oa",
    f"o{_IN_OPEN_SYLLABLE}|o(?=l{_C})": "o oa",
    "o": "oa o",
    "u$": "ew oo ue",
    "u(?=[kd]$)": "u_ oo",
    f"u{_BEFORE_SILENT_E}": "oo u_",
    "u": "oo u ew",
    f"(?:(?<={_V}.)|(?<={_V}..)|(?<={_V}...))i$": "y ee",
    f"i(?={_V})": "i e ee",
    f"i{_BEFORE_SILENT_E}": "ee ea e_ ie",
    "i": "ee ea e",
    f"W(?=$|{_V})": "ow ou",
    "W": "ou ow",
    f"O(?=$|{_V})": "oy",
    "O": "oi oy",
    "ɔt$": "ought aught aut awt",
    "ɔl$": "all awl aul",
    "ɔ(?=l[td])": "au a",
    "ɔ(?=[fsθŋɡ])": "o! aw au",
    "ɔ(?=[nk]?$)": "aw au",
    "ɔ": "au aw",
    # Short and reduced vowels.
    "ɑ$": "ah a",
    "ɛ$": "eh",
    "ɪ$": "ih",
    "ʌ$": "uh",
    "æl$": "al",
    f"ɑ(?={_C}+$)": "o! ah",
    f"ɛ(?={_C}+$)": "e! ea",
    f"æ(?={_C}+$)": "a!",
    f"ɪ(?={_C}+$)": "i! y!",
    f"ʌ(?={_C}+$)": "u!",
    "ɑ": "o! o ah a",
    "ɛ": "e! e ea",
    "æ": "a! a",
    "ɪ": "i! i e y",
    "ʌ": "u! u",
    "ʊ(?=[lʃC])": "u! oo",
    "ʊ": "oo u!",
    "ə(?=[lnt]$)": "e o a i",
    "ə(?=[mpk]$)": "u o a",
    f"(?<={_V}.)ə(?=.{_V})|ə(?=fY$)": "i a e o",
    "ə": "a e o u i",
    # Consonants.
    f"(?<={_V}|n)s$": "ce se",
    "(?<=[lɹ])s$": "se ce",
    f"(?<={_V})s(?={_V})": "ss c s",
    f"(?<={_V})z$": "ze se",
    "z$": "z ze s",
    "z": "z s",
    "v$": "ve",
    "ð$": "the",
    "[Jʒ]$": "ge",
    "J": "j g",
    "ŋ(?=[kɡ])": "n",
    "k": "K k",
    "ɡ(?=[iɪɛYɝɚə])": "G gh",
    "ɡ": "G",
    "ŋ": "ng",
    "C": "ch",
    "ʃ": "sh",
    "ʒ": "zh s",
    "[θð]": "th",
    "ɹ": "r",
    "j": "y",
    **{letter: letter for letter in "pbtdfvshmnlw"},
}
_NEXT_SOUND = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))
_OPTIONS = [options.split() for options in _SPELLINGS.values()]

_CONVENTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        "_G$": "gue",
        "_(.*?)e?$": r"\1e",
        "![cs]e$": "ss",
        "!ze$": "zz",
        "!(v|th)e$": r"\1",
        "!([fl])$": r"\1\1",
        "![Kk](?!t)": "ck",
        "!ch": "tch",
        "![jg](?=[eiy])": "dg",
        "!([bdfGlmnprtz])(?=[aeiouy]|le$)": r"\1\1",
        "!": "",
        "K(?=[aoulr])|(?<=[aeiou])K(?=t)": "c",
        "K": "k",
        "^G(?=[eiy])": "gh",
        "G": "g",
    }.items()
]


@lru_cache(maxsize=50_000)
def _joined(text: str) -> str:
    for pattern, replacement in _CONVENTIONS:
        text = pattern.sub(replacement, text)
    return text


def _cheapest_first(slots: list[list[str]]) -> Iterator[tuple[int, str]]:
    queue = [(0, (0,) * len(slots), 0)]
    while queue:
        cost, choices, last_moved = heapq.heappop(queue)
        yield cost, _joined("".join(map(getitem, slots, choices)))
        for index in range(last_moved, len(slots)):
            if choices[index] + 1 < len(slots[index]):
                moved = (*choices[:index], choices[index] + 1, *choices[index + 1 :])
                heapq.heappush(queue, (cost + 1, moved, index))


def spellings(word: Sequence[str], start: int = 0) -> Iterator[tuple[int, str]]:
    """The regular spellings of `word[start:]`, the most usual first. Other languages' have none.

    Each comes with its cost: how far down their lists its sounds' spellings are, in all.

    >>> list(spellings(("b", "oʊ", "z")))
    [(0, 'boze'), (1, 'bose'), (1, 'boaze'), (2, 'boase')]
    """
    if not (VOWELS | CONSONANTS).issuperset(word[start:]):
        return iter(())
    characters = [_ONE_CHARACTER.get(segment, segment[0]) for segment in word]
    sounds = _NEXT_SOUND.finditer("".join(characters), start)
    slots = [_OPTIONS[(sound.lastindex or 0) - 1] for sound in sounds]
    return islice(_cheapest_first(slots), MOST_SPELLINGS)


def spell_nonce(word: Sequence[str]) -> str | None:
    """A regular spelling that is no real word and that `transcribe` reads as these segments.

    Returns None if there is none. English cannot spell /ð/ apart from /θ/ before a vowel, say.

    >>> spell_nonce(("s", "k", "eɪ", "v")), spell_nonce(("ð", "ɹ", "ʊ", "m"))
    ('scave', None)
    """
    for _, text in spellings(word):
        if text and not is_english_word(text) and transcribe(text) == tuple(word):
            return text
    return None
