"""A grammar's rules in a lexicon's own terms: notation, features and example words."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.fronts import unmarked
from pyp_jax.lexicon.classes import describe_change
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.classes import ANYTHING, END
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.phonology.changes import Change, Kind
from pyp_jax.phonology.features import Features

Range = tuple[int, float, float]
_FAMILIAR = 500  # How many of a rule's commonest words may be given as reasons.


class Side(NamedTuple):
    """A side of a rule: a coded literal, a class (0 for none), and whether more may follow."""

    literal: str
    natural_class: int
    open: bool


class Rule(NamedTuple):
    """A change and its context."""

    change: Change
    left: Side
    right: Side


class _Support(NamedTuple):
    """A rule's description, and its words' rank and row, read from the edge where it applies."""

    description: str
    way: int
    ordered: list[str]
    words: dict[str, tuple[int, int]]


def shortest(ranges: Sequence[Range], features: Features) -> list[Range]:
    """A few of a class's feature ranges that pick out the same segments as all of them."""
    values = features.values
    excluded = [(values[:, k] < low) | (values[:, k] > high) for k, low, high in ranges]
    left, chosen = np.any(excluded, 0), []
    while left.any():
        chosen.append(int(np.argmax([(some & left).sum() for some in excluded])))
        left = left & ~excluded[chosen[-1]]
    return [ranges[index] for index in sorted(chosen)] or list(ranges[:1])


class RuleBook:
    """Describes the rules of one grammar, whose pairs are the rows of `lexicon`."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon, features: Features) -> None:
        self.grammar, self.lexicon, self.features = grammar, lexicon, features
        self._descriptions: dict[int, str] = {}
        self._supports: dict[int, _Support] = {}

    @cached_property
    def _literals(self) -> tuple[list[str], list[str]]:
        tries = self.grammar.training.tries
        return tries.left.literals(), tries.right.literals()

    def spell(self, change: int, left_node: int, right_node: int, left: int, right: int) -> Rule:
        """A row of `Contexts`, spelled out."""
        sides = (
            Side(
                literals[node],
                0 if code in (ANYTHING, END) else code >> 1,
                code != END and not code & 1,
            )
            for literals, node, code in zip(
                self._literals, (left_node, right_node), (left, right), strict=True
            )
        )
        return Rule(self.grammar.training.changes[change], *sides)

    def rules(self, numbers: Sequence[int] | np.ndarray) -> list[Rule]:
        """The numbered rules, spelled out."""
        columns = (column.tolist() for column in self.grammar.rules.take(np.asarray(numbers, int)))
        return [self.spell(*row) for row in zip(*columns, strict=True)]

    def write(self, coded: str) -> str:
        """Coded segments in the lexicon's notation."""
        return self.lexicon.notation.write(self.lexicon.code.decode(coded))

    def members(self, natural_class: int) -> list[str]:
        """A class's segments."""
        return list(map(self.write, self.grammar.training.classes.members(natural_class)))

    def ranges(self, natural_class: int) -> list[Range]:
        """All that a class's segments share."""
        return self.features.ranges(self.grammar.training.classes.feature_bits(natural_class))

    def feature_values(self, ranges: Sequence[Range], scale: str = "{name} {span}") -> str:
        """Ranges as `[+voice, sonority 0-2]`."""
        parts = []
        for feature, low, high in ranges:
            name = self.features.names[feature]
            if set(self.features.levels[feature]) <= {0, 1}:
                parts.append("-+"[int(low)] + name)
            else:
                span = f"{low:g}" if low == high else f"{low:g}-{high:g}"
                parts.append(scale.format(name=name, span=span, low=f"{low:g}", high=f"{high:g}"))
        return f"[{', '.join(parts)}]"

    def _class(self, natural_class: int) -> str:
        if natural_class not in self._descriptions:
            members = [member for member in self.members(natural_class) if member != "~"]
            described = self.feature_values(shortest(self.ranges(natural_class), self.features))
            listed = "{" + ", ".join(members) + "}"
            self._descriptions[natural_class] = min(described, listed, key=len)
        return self._descriptions[natural_class]

    def describe(self, change: Change) -> str:
        """A change alone: `∅ → t / _#`."""
        old, length = unmarked(change.old)
        return describe_change(change._replace(old=old), self.lexicon) + length

    def notation(self, rule: Rule) -> str:
        """A rule as a linguist would write it: `ɪ → ʌ / [-syl] l _ ŋ #`."""
        left, right = (
            [
                self.write(side.literal),
                self._class(side.natural_class) if side.natural_class else "",
                "" if side.open else "#",
            ]
            for side in (rule.left, rule.right)
        )
        # The context shows where the change is made, so it is described as if it were an infix.
        old, length = unmarked(rule.change.old)
        change = describe_change(rule.change._replace(old=old, kind=Kind.INFIX), self.lexicon)
        context = " ".join(filter(None, [*left[::-1], "_", *right]))
        return f"{change.replace(' / _#', ' at the end')} / {context}{length}"

    @cached_property
    def _commonest_first(self) -> np.ndarray:
        return self.lexicon.commonest_first()

    def examples(self, numbers: Sequence[int] | np.ndarray, right: bool, limit: int) -> list[str]:
        """For each rule, the commonest words that follow it, or that are exceptions to it."""
        found = self.grammar.tally.examples(
            np.asarray(numbers, int), right, limit, self._commonest_first
        )
        labels = self.lexicon.labels
        return [", ".join(dict.fromkeys(" → ".join(labels[row]) for row in rows)) for rows in found]

    def _support(self, number: int, rule: Rule, rows: list[int]) -> _Support:
        hits, scope, _ = self.grammar.scores
        way, pairs = 1 if rule.change.kind == Kind.PREFIX else -1, self.grammar.training.pairs
        # Rows come commonest first, so homophones keep their best-known spelling.
        words = {
            unmarked(pairs[row].base)[0][::way]: (rank, row)
            for rank, row in list(enumerate(rows))[::-1]
        }
        counts = f"{hits[number, 0]:.0f}/{scope[number, 0]:.0f}"
        return _Support(f"{self.notation(rule)}; {counts}", way, sorted(words), words)

    def reasons(self, uses: Sequence[tuple[str, int]]) -> list[str]:
        """For each coded wug and rule: the likest words behind it, the rule and its counts."""
        new = np.array(sorted({number for _, number in uses} - self._supports.keys()), int)
        rows = (
            self.grammar.tally.examples(new, True, _FAMILIAR, self._commonest_first)
            if len(new)
            else []
        )
        for number, rule, own in zip(new.tolist(), self.rules(new), rows, strict=True):
            self._supports[number] = self._support(number, rule, own)
        texts = []
        for wug, number in uses:
            description, way, ordered, words = self._supports[number]
            wug = wug[::way]
            at = bisect(ordered, wug)
            near = sorted(
                (-len(commonprefix((w, wug))), words[w]) for w in ordered[max(at - 5, 0) : at + 5]
            )
            likes = (" → ".join(self.lexicon.labels[row]) for _, (_, row) in near[:3])
            texts.append(f"like {', '.join(likes)} ({description})")
        return texts
