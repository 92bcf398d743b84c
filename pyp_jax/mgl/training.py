"""The training pairs, indexed for generalising and counting."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pyp_jax.mgl.classes import Classes
from pyp_jax.mgl.contexts import Contexts, Sites, Text, Trie, Tries
from pyp_jax.phonology.changes import Change, Kind, Pair
from pyp_jax.phonology.repairs import Phonology


def inflect(
    known: Sequence[Change],
    phonology: Phonology,
    bases: Sequence[str],
    changes: np.ndarray,
    positions: np.ndarray,
) -> list[str]:
    """Each base after one of the known changes, at a position, and then the phonology."""
    ways = [
        (phonology.prepared(change).apply, phonology.apply)
        if phonology.affects(change)
        else (change.apply, str)
        for change in known
    ]
    steps = zip(bases, map(ways.__getitem__, changes.tolist()), positions.tolist(), strict=True)
    return [repair(change(base, at)) for base, (change, repair), at in steps]


def _last_segment(change: Change) -> int:
    """The segment that ends every output of a change, or 0 if that depends on the word."""
    return ord((change.new if change.kind == Kind.SUFFIX else change.new_ending)[-1:] or "\0")


class Training:
    """Pairs with their changes numbered and their contexts in tries.

    Attributes:
        changes: Those that could have a rule, with rivals next to each other.
        targets: What each set of rivals replaces.
        target_of: The target of each change.
        own_changes: The change of each pair that has one of these.
    """

    def __init__(self, pairs: Sequence[Pair], classes: Classes, phonology: Phonology) -> None:
        self.pairs, self.classes, self.phonology = pairs, classes, phonology
        self.text = Text([pair.base for pair in pairs])
        uses = Counter(pair.change for pair in pairs)
        # Polish has hundreds of changes with one word each, and they need no sites.
        self.targets = sorted({change.target for change, count in uses.items() if count > 1})
        numbers = {target: number for number, target in enumerate(self.targets)}
        ranked = sorted((numbers[c.target], c) for c in uses if c.target in numbers)
        self.changes = [change for _, change in ranked]
        self.target_of = np.array([number for number, _ in ranked], np.int64)

        numbers = {change: number for number, change in enumerate(self.changes)}
        own = np.fromiter((numbers.get(pair.change, -1) for pair in pairs), np.int64, len(pairs))
        rows = np.flatnonzero(own >= 0)
        self.own_changes = own[rows]
        positions = np.fromiter((pair.position for pair in pairs), np.int64, len(pairs))
        starts = (self.text.starts + positions)[rows]
        widths = np.array([len(change.old) for change in self.changes], np.int64)[self.own_changes]
        self._own_sites = Sites(rows, self.target_of[self.own_changes], starts, starts + widths)
        roots = max(len(self.targets), 1)
        left, right = (Trie(self.text, self._own_sites, roots, way) for way in (-1, 1))
        self.tries = Tries(left, right, max(len(self.changes), 1))

    @cached_property
    def own_views(self) -> tuple[np.ndarray, Contexts]:
        """What each pair's own site shows to the cells of its own change, and which row it is."""
        owners, views = self.tries.views_of_sites(self.text, self._own_sites, self.own_changes)
        return self._own_sites.row[owners], views

    def outputs(
        self,
        bases: Sequence[str],
        changes: np.ndarray,
        positions: np.ndarray,
        phonology: Phonology | None = None,
    ) -> list[str]:
        """Each base after a change and the phonology, which by default is that of training."""
        return inflect(self.changes, phonology or self.phonology, bases, changes, positions)

    def are_right(self, rows: np.ndarray, changes: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Whether each change, made at that position of that row's base, gives the row's form."""
        # Most attempts fail by the length or the last segment that they give, with no need to try.
        forms = Text([pair.form for pair in self.pairs])
        growth = np.array(
            [len(c.new + c.new_ending) - len(c.old + c.old_ending) for c in self.changes]
        )
        last = np.array(list(map(_last_segment, self.changes)))
        repairable = np.array(list(map(self.phonology.affects, self.changes)), bool)
        possible = (forms.lengths - self.text.lengths)[rows] == growth[changes]
        possible &= (last[changes] == 0) | (last[changes] == forms.segments[forms.stops - 1][rows])
        tried = np.flatnonzero(possible | repairable[changes])
        pairs = [self.pairs[row] for row in rows[tried].tolist()]
        outputs = self.outputs([pair.base for pair in pairs], changes[tried], positions[tried])
        right = np.zeros(len(rows), bool)
        right[tried] = [output == pair.form for output, pair in zip(outputs, pairs, strict=True)]
        return right
