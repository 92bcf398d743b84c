"""Read an English nonce spelling aloud, with a small network learned from cmudict.

The network has one hidden layer and chooses each letter's sound from facts about its context.
scripts/build_spelling.py writes its integer weights, one named row a line: a fact's row is added
to the hidden layer, and a row named `>SOUND` scores that sound, with its bias last.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import mul
from pathlib import Path

from pyp_jax.runtime.errors import InputError

_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_VOWELS = frozenset("ɑ æ ʌ ə ɔ aʊ aɪ ɛ ɝ ɚ eɪ ɪ i oʊ ɔɪ ʊ u".split())  # noqa: SIM905
_WINDOW = 4


def transcribe(spelling: str) -> tuple[str, ...]:
    """Give the General American reading of a nonce word.

    Real words get no special treatment, so look them up in a lexicon first.

    Args:
        spelling: Letters from a to z, in either case.

    Returns:
        IPA segments without stress, in the notation of the built-in English lexicon.

    Raises:
        InputError: If the spelling is empty or has any other character.

    Examples:
        >>> transcribe("splink")
        ('s', 'p', 'l', 'ɪ', 'ŋ', 'k')
    """
    if not spelling:
        raise InputError("Cannot read an empty word as English spelling.")
    if unknown := [symbol for symbol in dict.fromkeys(spelling) if symbol not in _LETTERS]:
        raise InputError(
            f"Cannot read {spelling!r} as English spelling: only the letters a-z are allowed, "
            f"not {', '.join(map(repr, unknown))}. Write IPA between /slashes/."
        )
    return read_aloud(spelling.lower(), _load_weights())


def read_aloud(word: str, weights: Mapping[str, str]) -> tuple[str, ...]:
    """Transcribe a lower-case word with the given rows of weights."""
    sounds = [name for name in weights if name.startswith(">")]
    segments: tuple[str, ...] = ()
    # Right to left, because stress, and with it vowel quality, is counted from the end.
    for position in reversed(range(len(word))):
        facts = describe_letter(word, position, segments)
        rows = [_parse_row(weights[fact]) for fact in facts if fact in weights]
        hidden = [max(0, sum(column)) for column in zip(*rows, strict=True)] + [1]
        scores = {sound: sum(map(mul, hidden, _parse_row(weights[sound]))) for sound in sounds}
        if position == 0 and not segments:
            del scores[">"]  # A word cannot be wholly silent.
        segments = (*max(scores, key=scores.__getitem__)[1:].split(), *segments)
    return segments


def describe_letter(word: str, position: int, following: Sequence[str]) -> set[str]:
    """List the facts about one letter that the network reads.

    Args:
        word: A lower-case spelling.
        position: The index of the letter.
        following: The segments of all later letters.

    Returns:
        Facts such as `+1=k` (the next letter is k) and `shape=Ce` (a consonant and e remain).
    """
    shape = "".join("V" if letter in "aeiouy" else "C" for letter in word)
    if word.endswith("e"):
        shape = shape[:-1] + "e"
    vowels = [segment for segment in following if segment in _VOWELS]
    earlier_syllables = shape[: position + 1].count("VC")
    facts = {
        "always",
        f"letter={word[position]}",
        f"shape={shape[position + 1 :][:4]}",
        f"before={min(earlier_syllables, 3)}",
        f"after={min(len(vowels), 3)}",
        f"sound={''.join(following[:1])}",
        f"vowel={''.join(vowels[:1])}",
    }
    for offset in (*range(-_WINDOW, 0), *range(1, _WINDOW + 1)):
        if 0 <= position + offset < len(word):
            facts.add(f"{offset:+}={word[position + offset]}")
            facts.add(f"{offset:+}={shape[position + offset]}")
        else:
            facts.add(f"{offset:+}=#")
    return facts


@cache
def _parse_row(row: str) -> tuple[int, ...]:
    # Parsed on demand: a word needs few of the rows, and a command may read only one word.
    return tuple(map(int, row.split()))


@cache
def _load_weights() -> dict[str, str]:
    # Importing importlib.resources would take longer than everything else in this module.
    path = Path(__file__).parents[1] / "data" / "english-spelling.tsv"
    with path.open(encoding="utf-8") as file:
        return dict(line.split("\t") for line in file)
