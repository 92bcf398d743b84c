"""How much a coded word sounds like some others."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

_ORDER = 3
_RADIX = 1 << 21  # More than any character.


def _events(words: Sequence[str]) -> tuple[np.ndarray, Iterator[tuple[np.ndarray, np.ndarray]]]:
    """Each word's number of segments with its end; and their histories and n-grams, by order."""
    lengths = np.fromiter(map(len, words), int, len(words)) + 1
    text = "".join("\0" * (_ORDER - 1) + word for word in words) + "\0"
    symbols = np.frombuffer(text.encode("utf-32-le"), "<i4").astype(np.int64)
    places = np.arange(lengths.sum()) + np.repeat(np.arange(len(words)) + _ORDER - 1, lengths)

    def orders() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        history = np.zeros_like(places)
        for back in range(_ORDER):
            history = history * _RADIX + symbols[places - back] if back else history
            yield history, history * _RADIX + symbols[places]

    return lengths, orders()


def _means(values: np.ndarray, words: Sequence[str]) -> np.ndarray:
    lengths = np.fromiter(map(len, words), int, len(words)) + 1
    return np.add.reduceat(values, lengths.cumsum() - lengths) / lengths


def _look_up(keys: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    at = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return values[at] * (known[at] == keys)


class Phonotactics:
    """A trigram model of word types, with Witten and Bell's smoothing."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words, self._tables = sorted(set(words)), []
        for _, grams in _events(self._words)[1]:
            known, counts = np.unique(grams, return_counts=True)
            histories, owner, kinds = np.unique(known // _RADIX, False, True, True)
            self._tables.append((known, counts, histories, np.bincount(owner, counts), kinds))

    def log_chances(self, words: Sequence[str]) -> np.ndarray:
        """The log probability of each segment of each word, and of its end, in one row."""
        lengths, orders = _events(words)
        chance = np.full(lengths.sum(), 1 / (len(self._tables[0][0]) + 1))
        for (history, grams), table in zip(orders, self._tables, strict=True):
            known, counts, histories, totals, kinds = table
            weight = _look_up(history, histories, kinds).clip(1)
            chance = _look_up(grams, known, counts) + weight * chance
            chance /= _look_up(history, histories, totals) + weight
        return np.log(chance)

    @cached_property
    def _norms(self) -> tuple[float, float]:
        means = _means(self.log_chances(self._words), self._words)
        return means.mean(), max(means.std(), 0.1)

    def typicality(self, words: Sequence[str]) -> np.ndarray:
        """Each word's mean log chance, in standard deviations from that of the model's own."""
        return (_means(self.log_chances(words), words) - self._norms[0]) / self._norms[1]
