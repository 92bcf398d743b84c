"""The word types that a Pitman-Yor learner counts."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.errors import InputError

MAX_CLASSES = 3000


class Vocabulary(NamedTuple):
    """A lexicon's word types, each a class and a base, sorted by class.

    Attributes:
        names: The classes, from the most types down.
        classes: The class of each type.
        bases: The base of each type.
        counts: The tokens of each type.
    """

    names: list[str]
    classes: np.ndarray
    bases: list[Word]
    counts: np.ndarray

    @classmethod
    def of(cls, lexicon: Lexicon, labels: np.ndarray) -> "Vocabulary":
        """Sum the rows that share a class and a base."""
        tokens: Counter[tuple[str, Word]] = Counter()
        for label, base, count in zip(labels.tolist(), lexicon.bases, lexicon.counts, strict=True):
            tokens[label, base] += int(count)
        sizes = Counter(label for label, _ in tokens)
        if len(sizes) > MAX_CLASSES:
            raise InputError(
                f"{lexicon.name} has {len(sizes):,} classes; the limit is {MAX_CLASSES:,}."
            )
        names = sorted(sizes, key=lambda name: (-sizes[name], name))
        numbers = {name: number for number, name in enumerate(names)}
        types = sorted((numbers[label], base, count) for (label, base), count in tokens.items())
        classes, bases, counts = zip(*types, strict=True)
        return cls(names, np.array(classes), list(bases), np.array(counts))

    def shares(self) -> np.ndarray:
        """Each type's share of its base's tokens, so that dream counts as one word in all."""
        tokens: Counter[Word] = Counter()
        for base, count in zip(self.bases, self.counts.tolist(), strict=True):
            tokens[base] += count
        return self.counts / [tokens[base] for base in self.bases]

    def by_class(self) -> list[list[Word]]:
        """The bases of each class."""
        ends = np.bincount(self.classes).cumsum().tolist()
        return [self.bases[start:end] for start, end in pairwise([0, *ends])]
