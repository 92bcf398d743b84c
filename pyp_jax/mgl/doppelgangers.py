"""Doppelgängers: a rule's context lent to a rival change, where phonology hides the difference."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from pyp_jax.mgl.contexts import Contexts, Tries
from pyp_jax.mgl.natural_classes import NaturalClasses
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.repairs import Phonology
from pyp_jax.runtime.arrays import number_rows, ranges_of, spread


class Copier:
    """Tests copies.

    A copy passes if, for every choice of a member of each class, the two changes give the same
    string after phonology, or one of them gives an illegal sequence.
    """

    def __init__(
        self,
        changes: Sequence[Change],
        targets: np.ndarray,
        tries: Tries,
        classes: NaturalClasses,
        phonology: Phonology,
    ) -> None:
        self._new = [phonology.prepared(change).focus.new for change in changes]
        self._targets, self._phonology = targets, phonology
        self._left, self._right = tries.left.literals(), tries.right.literals()
        self._members = cache(lambda code: classes.members(code >> 1) or [""])
        self._passes = cache(self._test)
        # Only near these segments can a class's member complete a sequence that matters.
        triggers = [*phonology.illegal, *(target for target, _ in phonology.repairs)]
        self._late = {segment for trigger in triggers for segment in trigger[1:]}
        self._early = {segment for trigger in triggers for segment in trigger[:-1]}

    def _test(self, original: str, rival: str) -> bool:
        phonology = self._phonology
        return bool(
            phonology.is_illegal(original)
            or phonology.is_illegal(rival)
            or phonology.apply(original) == phonology.apply(rival)
        )

    def _open_to_members(self, text: str, left: bool, right: bool) -> bool:
        return bool(
            not text
            or (left and text[0] in self._late)
            or (right and text[-1] in self._early)
            or self._phonology.needs_repair(text)
        )

    def copies(self, rules: Contexts) -> Contexts:
        """The copies of these rules that pass."""
        i, rivals = spread(*ranges_of(self._targets[rules.change], self._targets))
        other = rivals != rules.change[i]
        rules, rivals = rules.take(i[other]), rivals[other]
        columns = (*rules[:3], rivals, rules.left >= 4, rules.right >= 4)
        kept, cases = number_rows(*columns)
        texts, certain, possible = [], [], []
        for change, left, right, rival, has_left, has_right in zip(
            *(column[kept].tolist() for column in columns), strict=True
        ):
            before, after = self._left[left], self._right[right]
            original, copy = before + self._new[change] + after, before + self._new[rival] + after
            texts.append((original, copy))
            certain.append(self._phonology.is_illegal(original) or self._phonology.is_illegal(copy))
            possible.append(
                not certain[-1]
                and (
                    self._open_to_members(original, has_left, has_right)
                    or self._open_to_members(copy, has_left, has_right)
                )
            )
        passed = np.array(list(map(bool, certain)), bool)[cases]
        unsure = np.flatnonzero(np.array(possible, bool)[cases])
        for index, case, left, right in zip(
            *(column.tolist() for column in (unsure, cases[unsure], *rules.take(unsure)[3:])),
            strict=True,
        ):
            original, copy = texts[case]
            for a, b in product(self._members(left), self._members(right)):
                if not self._passes(a + original + b, a + copy + b):
                    break
            else:
                passed[index] = True
        return rules._replace(change=rivals).take(passed)
