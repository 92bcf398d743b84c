"""Rules as the Java learner prints them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pyp_jax.learners.rules.local import LocalRules, Rule, Side
from pyp_jax.mgl.tally import Tally

_LISTED = 19


def rounded(value: float) -> str:
    """Three decimals, half up, without trailing zeros.

    >>> rounded(0.5625), rounded(1)
    ('0.563', '1.0')
    """
    return str((value * 1000 + 0.5) // 1 / 1000)


class Printer:
    """The fields that describe a rule, in each file's layout."""

    def __init__(self, book: LocalRules) -> None:
        self.write = cache(book.write)
        self.members = cache(lambda k: f"[{', '.join(book.members(k))}]" if k else "")
        self._ranges = cache(
            lambda k: book.feature_values(book.ranges(k) if k else [], "[{low}-{high}]{name}")
        )
        self._bases = [base for base, _ in book.analysis.lexicon.labels]

    def words(self, tally: Tally, numbers: Sequence[int] | np.ndarray, separator: str) -> list[str]:
        """Two fields for each rule: its first hits and its first exceptions."""
        order, base = np.arange(len(self._bases)), self._bases.__getitem__
        hits, exceptions = (
            tally.examples(np.asarray(numbers, int), right, _LISTED, order)
            for right in (True, False)
        )
        return [
            f"{separator.join(map(base, some))}\t{separator.join(map(base, others))}"
            for some, others in zip(hits, exceptions, strict=True)
        ]

    def in_summary(self, rule: Rule) -> str:
        """From A to Qres, as in .sum."""
        old, new = self.write(rule.change.focus.old), self.write(rule.change.focus.new)
        left, right = (
            [self.write(side.literal), self.members(side.natural_class), variable * side.open]
            for side, variable in ((rule.left, "X"), (rule.right, "Y"))
        )
        change = (
            f"{old or '[]'}\t->\t{new or '[]'}\t{old}/{new}/{rule.change.focus.place.landmark:d}\t/"
        )
        return "\t".join([change, *left[::-1], "___", *right])

    def _outer(self, side: Side, variable: str) -> list[str]:
        return [
            *[self.members(side.natural_class)] * bool(side.natural_class),
            *[variable] * side.open,
        ]

    def in_rules(self, rule: Rule) -> str:
        """From A to the right side's features, as in .rules."""
        change, left, right = rule
        before = " ".join([*self._outer(left, "X")[::-1], self.write(left.literal)])
        after = " ".join([self.write(right.literal), *self._outer(right, "Y")])
        ranges = f"{self._ranges(left.natural_class)}\t{self._ranges(right.natural_class)}"
        return (
            f"{self.write(change.focus.old)}\t->\t{self.write(change.focus.new)}\t/\t{before}\t__\t{after}\t"
            f"{ranges}"
        )
