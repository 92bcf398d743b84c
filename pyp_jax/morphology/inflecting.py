"""Building many forms at once."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from jaxtyping import Bool, Int

from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.places import END
from pyp_jax.morphology.repairs import Phonology
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text


def _maker(change: Change, sounds: Sounds) -> Callable[[str, int], str]:
    """The change as a function of a base and a site at which it is known to fit."""
    if change.is_plain:
        new, width = change.focus.new, len(change.focus.old)
        return lambda base, site: base[:site] + new + base[site + width :]
    return lambda base, site: change.apply(base, site, sounds) or ""


def inflect(
    known: Sequence[Change],
    text: Text,
    rows: Int[np.ndarray, " forms"],
    changes: Int[np.ndarray, " forms"],
    positions: Int[np.ndarray, " forms"],
    phonology: Phonology | None = None,
) -> list[str]:
    """Some words of a text, each after one of the known changes at a site, and any phonology."""

    @cache
    def maker(number: int) -> Callable[[str, int], str]:
        if phonology is None or not phonology.affects(known[number]):
            return _maker(known[number], text.sounds)
        make = _maker(phonology.prepared(known[number]), text.sounds)
        return lambda base, site: phonology.apply(make(base, site))

    steps = zip(map(maker, changes.tolist()), rows.tolist(), positions.tolist(), strict=True)
    words = text.words
    return [make(words[row], site) for make, row, site in steps]


def _signature(change: Change, phonology: Phonology) -> tuple[int, int, int]:
    """Whether a change adds a fixed length to words, that length, and any last segment."""
    literal = [edit for edit in change.edits if isinstance(edit, Replace)]
    if len(literal) < len(change.edits) or phonology.affects(change):
        return False, 0, 0
    suffix = literal[-1].new if literal[-1].place == END and not change.stress else ""
    return True, sum(len(e.new) - len(e.old) for e in literal), ord(suffix[-1:] or "\0")


def are_right(
    known: Sequence[Change],
    bases: Text,
    forms: Text,
    rows: Int[np.ndarray, " tries"],
    changes: Int[np.ndarray, " tries"],
    positions: Int[np.ndarray, " tries"],
    phonology: Phonology,
) -> Bool[np.ndarray, " tries"]:
    """Whether each change, made at that site of that row's base, gives the row's form."""
    # Most attempts fail by the length or the last segment that they give, with no need to try.
    signatures = np.array([_signature(change, phonology) for change in known], int).reshape(-1, 3)
    is_known, growth, last = signatures[changes].T
    possible = (forms.lengths - bases.lengths)[rows] == growth
    possible &= (last == 0) | (last == forms.segments[forms.stops - 1][rows])
    tried = np.flatnonzero(possible | (is_known == 0))
    made = inflect(known, bases, rows[tried], changes[tried], positions[tried], phonology)
    right = np.zeros(len(rows), bool)
    right[tried] = [
        a == forms.words[row] for a, row in zip(made, rows[tried].tolist(), strict=True)
    ]
    return right
