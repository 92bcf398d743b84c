"""Keeping real words out of the items, and writing items so that they are read as intended."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.english import pronounce_past, spell
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wugs, as_wugs, form_key, read_wug
from pyp_jax.phonology.english_letters import spell_nonce
from pyp_jax.phonology.english_words import is_english_word
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.stress import PRIMARY, SECONDARY
from pyp_jax.runtime.errors import InputError

_SHORTEST_STEM = 3
# What an English item must not contain, lest it amuse or offend.
_TABOO = re.compile(
    "fu[ck]|shit|sha[tg]|[ck]unt|cock|dick|clit|piss|puss|twat|tit|wank|slut|crap|porn"
    "|sex|rape|cum|jiz|turd|fart|anus|anal|penis|bitch|whor|nig|fag|spic|spaz|kike|gook|coon|chink"
)


def _as_heard(word: Word) -> str:
    """Words that differ only in stress, letter case or how they are cut up are the same."""
    return "".join(word).replace(PRIMARY, "").replace(SECONDARY, "").casefold()


def _texts(exclude: Wugs | Lexicon | None) -> list[str]:
    """Every word of a lexicon, a file or a list, or of a list of those."""
    if isinstance(exclude, Lexicon):
        return list(map(exclude.notation.write, {*exclude.bases, *exclude.forms}))
    if isinstance(exclude, list | tuple) and any(
        isinstance(item, Lexicon | os.PathLike | list) for item in exclude
    ):
        return [text for item in exclude for text in _texts(item)]
    wugs = [] if exclude is None else as_wugs(exclude)
    return [text for wug in wugs for text in (wug.text, wug.form) if text]


class RealWords:
    """The words of a lexicon and some others and, for English, those of a dictionary.

    Args:
        lexicon: Its bases, forms and word list are all real.
        exclude: Further words, given as wugs are; or a lexicon; or a list of those.
    """

    def __init__(self, lexicon: Lexicon, exclude: Wugs | Lexicon | None = None) -> None:
        self._lexicon, self._vowels = lexicon, vowels(lexicon.features)
        excluded = _texts(exclude)
        self._texts = {text.casefold() for text in excluded}
        words = [*lexicon.bases, *lexicon.forms, *(word for word, _ in lexicon.words)]
        for text in excluded:
            # What cannot be read has a sound that no item has.
            with suppress(InputError):
                words.append(read_wug(text, lexicon)[0])
        self._heard = set(map(_as_heard, words))
        self._stems = {_as_heard(base) for base in lexicon.bases if len(base) >= _SHORTEST_STEM}

    def __contains__(self, word: Word) -> bool:
        return _as_heard(word) in self._heard or (self._lexicon.spelled and is_english_word(word))

    def is_new(self, word: Word) -> bool:
        """Whether a base is no real word, nor one with a syllable in front, such as unsing."""
        first = next((at for at, segment in enumerate(word) if segment in self._vowels), len(word))
        starts = range(first + 1, len(word) - _SHORTEST_STEM + 1)
        return word not in self and not any(_as_heard(word[at:]) in self._stems for at in starts)

    def written(self, word: Word, forms: Sequence[Word]) -> list[str]:
        """A wug and its forms as text; nothing if one is a real word or would be misread."""
        lexicon = self._lexicon
        if any(form in self for form in forms):
            return []
        if lexicon.spelled:
            return self._spelled(word, forms)
        wug, *texts = map(lexicon.notation.write, [word, *forms])
        is_read = read_wug(wug, lexicon)[0] == word and all(
            form_key(text, wug, lexicon) == "".join(form)
            for text, form in zip(texts, forms, strict=True)
        )
        return [wug, *texts] if is_read and len(set(texts)) == len(texts) else []

    def _spelled(self, word: Word, forms: Sequence[Word]) -> list[str]:
        if not (wug := spell_nonce(word)) or wug in self._texts:
            return []
        texts = [spell(form, wug) for form in forms]
        if any(map(_TABOO.search, [wug, *texts])):
            return []
        for text, form in zip(texts, forms, strict=True):
            is_taken = not text.isalpha() or is_english_word(text) or text in self._texts
            if is_taken or pronounce_past(text, wug) != form:
                return []
        return [wug, *texts]


def _shortened(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word))]


def count_neighbours(words: Sequence[str], real: Iterable[str]) -> list[int]:
    """How many real words are one insertion, deletion or substitution from each new coded word.

    >>> count_neighbours(["bat", "zoo"], ["at", "cat", "bit", "boat", "tab"])
    [4, 0]
    """
    real = set(real)
    longer = Counter(short for word in real for short in set(_shortened(word)))
    substituted = Counter(gap for word in real for gap in enumerate(_shortened(word)))
    return [
        longer[word]
        + len(real.intersection(shorter := _shortened(word)))
        + sum(substituted[gap] for gap in enumerate(shorter))
        for word in words
    ]
