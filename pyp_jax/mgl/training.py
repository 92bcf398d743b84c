"""The training pairs, indexed for generalising and counting."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Int

from pyp_jax.mgl.contexts import Contexts, Trie, Tries
from pyp_jax.mgl.natural_classes import NaturalClasses
from pyp_jax.morphology.change import Pair, Sites
from pyp_jax.morphology.inflecting import are_right
from pyp_jax.morphology.repairs import Phonology
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text


class Training:
    """Pairs with their changes numbered and their contexts in tries.

    Args:
        pairs: Coded words. Their order makes no difference.
        sounds: Their code.
        classes: Made from the segments' features. Grammars may share it.
        phonology: Applied to every output before it is compared with the true form.

    Attributes:
        backend: That of the classes.
        changes: Those that could have a rule, with rivals next to each other.
        targets: What each set of rivals replaces.
        target_of: The target of each change.
        attested_changes: The change of each pair that has one of these.
    """

    def __init__(
        self,
        pairs: Sequence[Pair],
        sounds: Sounds,
        classes: NaturalClasses,
        phonology: Phonology | None = None,
    ) -> None:
        self.pairs, self.classes, self.phonology = pairs, classes, phonology or Phonology()
        self.backend = classes.backend
        self.text = Text([pair.base for pair in pairs], sounds)
        uses = Counter(pair.change for pair in pairs)
        # Polish has hundreds of changes with one word each, and they need no sites.
        self.targets = sorted({change.target for change, count in uses.items() if count > 1})
        numbers = {target: number for number, target in enumerate(self.targets)}
        ranked = sorted((numbers[c.target], c) for c in uses if c.target in numbers)
        self.changes = [change for _, change in ranked]
        self.target_of = np.array([number for number, _ in ranked], np.int64)

        numbers = {change: number for number, change in enumerate(self.changes)}
        change = np.fromiter((numbers.get(pair.change, -1) for pair in pairs), np.int64, len(pairs))
        rows = np.flatnonzero(change >= 0)
        self.attested_changes = change = change[rows]
        positions = np.fromiter((pair.position for pair in pairs), np.int64, len(pairs))
        starts = (self.text.starts + positions)[rows]
        widths = np.array([len(known.focus.old) for known in self.changes], np.int64)[change]
        self._attested_sites = Sites(rows, self.target_of[change], starts, starts + widths)
        roots = max(len(self.targets), 1)
        left, right = (Trie(self.text, self._attested_sites, roots, way) for way in (-1, 1))
        self.tries = Tries(left, right, max(len(self.changes), 1), self.backend)

    @cached_property
    def attested_views(self) -> tuple[np.ndarray, Contexts]:
        """What the site of each pair's change shows to that change's nests, and which row it is."""
        sites = self._attested_sites
        owners, views = self.tries.views_of_sites(self.text, sites, self.attested_changes)
        return sites.row[owners], views

    @cached_property
    def _forms(self) -> Text:
        return Text([pair.form for pair in self.pairs], self.text.sounds)

    def are_right(
        self,
        rows: Int[np.ndarray, " tries"],
        changes: Int[np.ndarray, " tries"],
        positions: Int[np.ndarray, " tries"],
    ) -> Bool[np.ndarray, " tries"]:
        """Whether each change, made at that position of that row's base, gives the row's form."""
        texts = self.text, self._forms
        return are_right(self.changes, *texts, rows, changes, positions, self.phonology)
