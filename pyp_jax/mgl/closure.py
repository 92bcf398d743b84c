"""Minimal generalisation: all that two or more words of a change have in common.

No pairs of words are compared. In each nest, the rules are the AND-closure of the few distinct
things that words show there, and every nest is closed at once.
"""

import numpy as np

from pyp_jax.mgl.contexts import Contexts, Tries
from pyp_jax.mgl.natural_classes import ANYTHING, END, NaturalClasses
from pyp_jax.runtime.arrays import distinct, ranges_of, run_starts, spread_in_chunks
from pyp_jax.runtime.errors import InputError

MAX_RULES = 10_000_000
_BITS = 20  # For each code in a key.
_CODE = (1 << _BITS) - 1


def _among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys


def are_rules(contexts: Contexts, tries: Tries, classes: NaturalClasses) -> np.ndarray:
    """Which results of joining count as rules."""
    _, left_node, right_node, left, right = contexts
    # A context whose words all go on alike belongs to a deeper nest; here it is only a step.
    unfinished = classes.is_literal(left) | classes.is_literal(right)
    one_word = (left == END) & (right == END)
    at_roots = (left_node < tries.left.roots) & (right_node < tries.right.roots)
    nowhere = at_roots & (left == ANYTHING) & (right == ANYTHING)
    return ~(unfinished | one_word | nowhere)


class Closure:
    """A growing set of contexts that is closed under joining with the words of their change."""

    def __init__(self, tries: Tries, classes: NaturalClasses, views: Contexts) -> None:
        self._tries, self._classes = tries, classes
        self._words = views.take(views.distinct()[0])
        nests = tries.nests(self._words)
        self._firsts = np.flatnonzero(run_starts(nests))
        self._nests, self._sizes = nests[self._firsts], np.diff(self._firsts, append=len(nests))
        self._found = np.array([-1])  # A key that nothing has keeps the array from being empty.

    def _keys(self, views: Contexts) -> np.ndarray:
        """One integer for each distinct view in a nest where words can be joined with it."""
        numbers, present = ranges_of(self._tries.nests(views), self._nests)
        return distinct((numbers << 2 * _BITS | views.left << _BITS | views.right)[present > 0])

    def _join(self, keys: np.ndarray) -> np.ndarray:
        """Join each context with every word in its nest."""
        nests, left, right = keys >> 2 * _BITS, keys >> _BITS & _CODE, keys & _CODE
        parts, size = [], 0
        for i, j in spread_in_chunks(self._firsts[nests], self._sizes[nests]):
            joined = nests[i] << 2 * _BITS | self._classes.join(right[i], self._words.right[j])
            joined = distinct(joined | self._classes.join(left[i], self._words.left[j]) << _BITS)
            parts.append(joined[~_among(joined, self._found)])
            size += len(parts[-1])
            if size > 2 * MAX_RULES:
                parts = [distinct(np.concatenate(parts))]
                size = len(parts[0])
                self._check(size)
        return distinct(np.concatenate(parts))

    def _check(self, pending: int) -> None:
        if len(self._found) + pending > MAX_RULES or 2 * len(self._classes.masks) > _CODE:
            raise InputError(
                f"The lexicon gives more than {MAX_RULES:,} rules or {_CODE // 2:,} natural "
                "classes. Use fewer features or fewer words."
            )

    def _close(self, seeds: np.ndarray) -> Contexts:
        new = [seeds[:0]]
        while len(seeds):
            seeds = self._join(seeds)
            self._check(len(seeds))
            self._found = np.sort(np.concatenate([self._found, seeds]), kind="stable")
            new.append(seeds)
        keys = np.concatenate(new)
        left, right = keys >> _BITS & _CODE, keys & _CODE
        contexts = self._words.take(self._firsts[keys >> 2 * _BITS])._replace(
            left=left, right=right
        )
        return contexts.take(are_rules(contexts, self._tries, self._classes))

    def generalise_words(self) -> Contexts:
        """The rules that the words alone give."""
        useful = np.ones(len(self._nests), bool)
        for codes in self._words[3:] if len(useful) else ():
            lowest, highest = (
                f.reduceat(codes >> 1, self._firsts) for f in (np.minimum, np.maximum)
            )
            useful &= (lowest != highest) | (lowest == END >> 1)
        return self._close(self._keys(self._words.take(np.repeat(useful, self._sizes))))

    def generalise_rules(self, rules: Contexts) -> Contexts:
        """The further rules that come of joining these with words."""
        keys = self._keys(self._tries.views_of_rules(rules)[1])
        return self._close(keys[~_among(keys, self._found)])
