"""Building many forms at once."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from jaxtyping import Bool, Int

from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.places import ANYWHERE, END
from pyp_jax.morphology.repairs import Phonology
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import run_starts


def _made(
    change: Change, text: Text, rows: Int[np.ndarray, " forms"], sites: Int[np.ndarray, " forms"]
) -> list[str]:
    """Some words after a change that is known to fit them. It is `Change.apply`, but quicker."""
    bases = [text.words[row] for row in rows.tolist()]
    if change.growth is None or change.stress:
        found = zip(bases, sites.tolist(), strict=True)
        return [change.apply(base, site, text.sounds) or "" for base, site in found]
    # From the right, so that each edit leaves the places of the others where they were.
    for old, new, place in cast(Sequence[Replace], change.edits[::-1]):
        starts = (
            sites if place == ANYWHERE else text.locate(place)[rows] - len(old) * (place == END)
        )
        spans = zip(bases, starts.tolist(), (starts + len(old)).tolist(), strict=True)
        bases = [base[:start] + new + base[stop:] for base, start, stop in spans]
    return bases


def inflect(
    known: Sequence[Change],
    text: Text,
    rows: Int[np.ndarray, " forms"],
    changes: Int[np.ndarray, " forms"],
    positions: Int[np.ndarray, " forms"],
    phonology: Phonology | None = None,
) -> list[str]:
    """Some words of a text, each after one of the known changes at a site, and any phonology."""
    order, forms = np.argsort(changes, kind="stable"), np.empty(len(rows), object)
    for some in np.split(order, np.flatnonzero(run_starts(changes[order])))[1:]:
        change = known[changes[some[0]]]
        if phonology is None or not phonology.affects(change):
            forms[some] = _made(change, text, rows[some], positions[some])
        else:
            made = _made(phonology.prepared(change), text, rows[some], positions[some])
            forms[some] = list(map(phonology.apply, made))
    return forms.tolist()


def _signature(change: Change, phonology: Phonology) -> tuple[int, int, int]:
    """Whether a change adds a fixed length to words, that length, and any last segment."""
    if change.growth is None or phonology.affects(change):
        return False, 0, 0
    return True, change.growth, ord(change.suffix[-1:] or "\0")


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
