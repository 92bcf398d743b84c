"""Invented languages that are hard in different ways, at any size."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random

_CONSONANTS, _VOWELS = list("ptkbdɡmnsʃlrjv"), list("aeiouy")
_MANY_CONSONANTS = [c + mark for c, mark in product("ptkbdɡqmnŋsʃzxlrvf", ("", "ʷ", "ʲ", "ˤ"))]
_MANY_VOWELS = [v + mark for v, mark in product("aeiouɛɔ", ("", "ː", "\u0303", "\u0330"))]

Word = list[str]


def _syllables(
    rng: Random, size: int, consonants: Word = _CONSONANTS, vowels: Word = _VOWELS
) -> Word:
    return [rng.choice(some) for _ in range(size) for some in (consonants, vowels)]


def _agglutinative(rng: Random) -> tuple[Word, Word]:
    """A root and up to eight harmonising suffixes, 20 segments on average, and then one more."""
    vowels = rng.choice([list("aou"), list("eiy")])
    base = _syllables(rng, rng.randint(2, 4), vowels=vowels)
    for affix in sorted(rng.sample(range(12), rng.randint(2, 8))):
        base += [_CONSONANTS[affix], vowels[affix % 3], _CONSONANTS[-affix]]
    ending = [rng.choice("kn")] if rng.random() < 0.05 else ["l", vowels[0], "r"]
    return base, base + ending


def _prefixes(rng: Random) -> tuple[Word, Word]:
    """Noun classes: each singular prefix has its plural one, with some exceptions."""
    classes = [("mu", "ba"), ("mu", "mi"), ("ki", "vi"), ("li", "ma"), ("", "ma"), ("lu", "")]
    old, new = rng.choices(classes, (8, 5, 5, 3, 2, 1))[0]
    stem = _syllables(rng, rng.randint(2, 4))
    return [*old, *stem], [*new, *stem]


def _many_segments(rng: Random) -> tuple[Word, Word]:
    """100 segments. The suffix depends on the last, and one word in twenty has ablaut."""
    base = _syllables(rng, rng.randint(2, 3), _MANY_CONSONANTS, _MANY_VOWELS)
    base.append(rng.choice(_MANY_CONSONANTS))
    if rng.random() < 0.05:
        return base, [*base[:-2], "u", base[-1]]
    return base, [*base, "t" if base[-1][0] in "ptkqsʃxf" else "d", "a"]


def _many_classes(rng: Random) -> tuple[Word, Word]:
    """500 classes of Zipfian size: five endings compete for each of 100 theme syllables."""
    number = int(501 ** rng.random()) - 1
    theme = [*_syllables(Random(number % 100), 1), _CONSONANTS[number % 100 % 14]]
    ending = [_VOWELS[number // 100], *_syllables(Random(number), 1)]
    stem = _syllables(rng, rng.randint(1, 3))
    return stem + theme, stem + ending


SHAPES: dict[str, Callable[[Random], tuple[Word, Word]]] = {
    "agglutinative": _agglutinative,
    "prefixes": _prefixes,
    "100-segments": _many_segments,
    "500-classes": _many_classes,
}


def write(folder: Path, shape: str, pairs: int, wugs: int) -> None:
    """A lexicon with Zipfian counts, wugs, ratings of their forms, and all that as a .in file."""
    rng, words = Random(0), {}
    while len(words) < pairs + wugs:
        base, form = SHAPES[shape](rng)
        words.setdefault(" ".join(base), " ".join(form))
    known, new = list(words.items())[:pairs], list(words.items())[pairs:]
    # The Java learner's files have a character for each segment.
    letters: dict[str, str] = {}

    def packed(word: str) -> str:
        return "".join(letters.setdefault(s, chr(0x4E00 + len(letters))) for s in word.split())

    texts = {
        "lexicon.csv": [
            "base,form,count",
            *(f"{b},{f},{1 + pairs // n}" for n, (b, f) in enumerate(known, 1)),
        ],
        "wugs.csv": ["wug", *(base for base, _ in new)],
        "ratings.csv": ["wug,form,rating", *(f"{b},{f},{rng.randint(1, 7)}" for b, f in new)],
        "task.in": [
            "Input forms:",
            *(f"{packed(base)} {packed(form)}" for base, form in known),
            "Test forms:",
            *(packed(base) for base, _ in new),
        ],
    }
    for name, lines in texts.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
