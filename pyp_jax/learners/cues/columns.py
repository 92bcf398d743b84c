"""A user's own columns as cues: attributes of words, and the violations of forms."""

import math
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.lexicon.attributes import DERIVED, derive
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Values
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log
from pyp_jax.tables.numbers import is_missing

_MOST_CATEGORIES = 10
"""A column with more distinct values than this, which are all numbers, is a quantity."""


def _folded(text: str) -> str:
    return "" if is_missing(text) else text.casefold()


def _number(text: str) -> float:
    """NaN if the text is no finite number."""
    try:
        amount = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return amount if math.isfinite(amount) else math.nan


class Attribute:
    """A property of words: a cue for each of its values or, for a quantity, one for its size.

    Attributes:
        name: Of its column, or one of the attributes that follow from a word's sounds.
        slot: The name that views know it by.
        of_rows: Its value in each row of the lexicon; empty where it is missing.
        is_quantity: If so, it is measured in standard deviations from the lexicon's mean.
    """

    def __init__(self, name: str, lexicon: Lexicon) -> None:
        self.name, self.slot, self._lexicon = name, f"column {name}", lexicon
        if name in lexicon.columns:
            self.of_rows = list(map(_folded, lexicon.columns[name]))
        elif name in DERIVED:
            self.of_rows = derive(name, lexicon.bases, lexicon.features)
        else:
            raise unknown("attribute", name, [*lexicon.columns, *DERIVED])
        self._known = set(self.of_rows) - {""}
        numbers = np.array([_number(value) for value in self.of_rows if value])
        self.is_quantity = len(self._known) > _MOST_CATEGORIES and not np.isnan(numbers).any()
        self._norms = (numbers.mean(), numbers.std() or 1.0) if self.is_quantity else (0.0, 1.0)

    def of_wugs(self, words: Sequence[Word], values: Sequence[Values]) -> list[str]:
        """Its value for each wug. One that is missing or that no word has is reported."""
        name = self.name
        if name not in self._lexicon.columns:
            return derive(name, words, self._lexicon.features)
        given = [_folded(dict(pairs).get(name, "")) for pairs in values]
        if self.is_quantity:
            for text in given:
                if text and math.isnan(_number(text)):
                    raise InputError(f"A wug's {name} must be a number, not {text!r}.")
        elif strange := sorted(set(given) - self._known - {""}):
            log.warning(
                "No word has the %s %s, only %s, so those wugs are scored without it.",
                *(name, ", ".join(strange), ", ".join(sorted(self._known))),
            )
        if lacking := given.count(""):
            log.info("Wugs without a %s (%d) are scored by their other cues.", name, lacking)
        return given

    def encode(
        self, values: Sequence[str]
    ) -> tuple[Int[np.ndarray, " words"], Float[np.ndarray, " words"]]:
        """What stands in its slot for each value, and how much of the cue that word has."""
        if self.is_quantity:
            mean, deviation = self._norms
            sizes = [(_number(value) - mean) / deviation if value else 0.0 for value in values]
            return np.zeros(len(values), int), np.array(sizes)
        codes = [crc32(value.encode()) for value in values]
        return np.array(codes, int), np.array([float(bool(value)) for value in values])


def violations(name: str, cells: Sequence[str]) -> Float[np.ndarray, " forms"]:
    """How often each form violates a constraint: a number, a row of stars, or nothing for 0."""
    counts = {}
    for cell in set(cells):
        if is_missing(cell) or set(cell) <= set("*! "):
            counts[cell] = float(cell.count("*"))
        else:
            counts[cell] = _number(cell)
        if math.isnan(counts[cell]):
            raise InputError(f"The violations of {name} must be numbers or stars, not {cell!r}.")
    return np.array([counts[cell] for cell in cells])
