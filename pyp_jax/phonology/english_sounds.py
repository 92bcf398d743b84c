"""The sounds of the built-in English lexicon, and which letters of a word spell them."""

from functools import cache

Segments = tuple[str, ...]

VOWELS = frozenset("ɑ æ ʌ ə ɔ aʊ aɪ ɛ ɝ ɚ eɪ ɪ i oʊ ɔɪ ʊ u".split())  # noqa: SIM905
REDUCED = frozenset("əɚ")
CONSONANTS = frozenset([*"pbtdkɡfvθðszʃʒhmnŋlɹwj", "tʃ", "dʒ"])

_ANY_VOWEL = ",".join(sorted(VOWELS))
# What each letter may spell; any letter may also be silent.
_SOUNDS = {
    "a": _ANY_VOWEL,
    "b": "b",
    "c": "k,s,tʃ,ʃ",
    "d": "d,t,dʒ",
    "e": f"{_ANY_VOWEL},j u",
    "f": "f",
    "g": "ɡ,dʒ,ʒ,f",
    "h": "h",
    "i": f"{_ANY_VOWEL},j",
    "j": "dʒ",
    "k": "k",
    "l": "l,ə l",
    "m": "m,ə m",
    "n": "n,ŋ",
    "o": _ANY_VOWEL,
    "p": "p,f",
    "q": "k",
    "r": "ɹ,ɚ",
    "s": "s,z,ʃ,ʒ",
    "t": "t,θ,ð,ʃ,tʃ",
    "u": f"{_ANY_VOWEL},w,j u,j ʊ,j ə,j ɚ",
    "v": "v",
    "w": "w",
    "x": "k s,ɡ z,k ʃ,z",
    "y": f"{_ANY_VOWEL},j",
    "z": "z,ʒ",
}
_OPTIONS = {
    letter: [*(tuple(sound.split()) for sound in sounds.split(",")), ()]
    for letter, sounds in _SOUNDS.items()
}


def align(spelling: str, segments: Segments) -> list[Segments] | None:
    """Share segments among letters, earliest first; None if the spelling cannot have them.

    >>> align("knife", ("n", "aɪ", "f"))
    [(), ('n',), ('aɪ',), ('f',), ()]
    """

    @cache
    def rest(letter: int, segment: int) -> list[Segments] | None:
        if letter == len(spelling):
            return [] if segment == len(segments) else None
        for sound in _OPTIONS.get(spelling[letter], [()]):
            end = segment + len(sound)
            if segments[segment:end] == sound and (later := rest(letter + 1, end)) is not None:
                return [sound, *later]
        return None

    return rest(0, 0)


def regular_past(base: Segments) -> Segments:
    """A base with the suffix that its last sound selects.

    >>> regular_past(("w", "ɔ", "k"))
    ('w', 'ɔ', 'k', 't')
    """
    if base[-1] in ("t", "d"):
        return (*base, "ə", "d")
    return (*base, "t" if base[-1] in ("p", "k", "f", "θ", "s", "ʃ", "tʃ") else "d")
