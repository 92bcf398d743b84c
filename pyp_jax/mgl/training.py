"""The training pairs, indexed for generalising and counting."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pyp_jax.mgl.classes import Classes
from pyp_jax.mgl.contexts import Contexts, Sites, Text, Trie, Tries
from pyp_jax.phonology.changes import Pair
from pyp_jax.phonology.repairs import Phonology


class Training:
    """Pairs with their changes numbered and their contexts in tries.

    Attributes:
        changes: Those that could have a rule, with rivals next to each other.
        targets: What each set of rivals replaces.
        target_of: The target of each change.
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
        self._own = own[rows]
        positions = np.fromiter((pair.position for pair in pairs), np.int64, len(pairs))
        starts = (self.text.starts + positions)[rows]
        widths = np.array([len(change.old) for change in self.changes], np.int64)[self._own]
        self._own_sites = Sites(rows, self.target_of[self._own], starts, starts + widths)
        roots = max(len(self.targets), 1)
        left, right = (Trie(self.text, self._own_sites, roots, way) for way in (-1, 1))
        self.tries = Tries(left, right, max(len(self.changes), 1))

    @cached_property
    def own_views(self) -> tuple[np.ndarray, Contexts]:
        """What each pair's own site shows to the cells of its own change, and which row it is."""
        owners, views = self.tries.views_of_sites(self.text, self._own_sites, self._own)
        return self._own_sites.row[owners], views

    def outputs(
        self, bases: Sequence[str], changes: np.ndarray, positions: np.ndarray
    ) -> list[str]:
        """Each base after a change and the phonology."""
        steps = zip(bases, changes.tolist(), positions.tolist(), strict=True)
        outputs = [self.changes[change].apply(base, at) for base, change, at in steps]
        phonology = self.phonology
        if not phonology.repairs:
            return outputs
        return [phonology.apply(word) if phonology.needs_repair(word) else word for word in outputs]
