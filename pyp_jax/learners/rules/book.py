"""A grammar's rules in a lexicon's own terms: notation, features and example words."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.rules.notation import Range, RuleNotation, Support, shortest
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.classes import ANYTHING, END
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.phonology.changes import Change
from pyp_jax.phonology.features import Features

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


class RuleBook(RuleNotation):
    """Describes the rules of one grammar, whose pairs are the rows of `lexicon`."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon, features: Features) -> None:
        super().__init__(lexicon, features)
        self.grammar = grammar
        self._descriptions: dict[int, str] = {}
        self._supports: dict[int, Support] = {}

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

    def members(self, natural_class: int) -> list[str]:
        """A class's segments."""
        return list(map(self.write, self.grammar.training.classes.members(natural_class)))

    def ranges(self, natural_class: int) -> list[Range]:
        """All that a class's segments share."""
        return self.features.ranges(self.grammar.training.classes.feature_bits(natural_class))

    def _class(self, natural_class: int) -> str:
        if natural_class not in self._descriptions:
            members = [member for member in self.members(natural_class) if member != "~"]
            described = self.feature_values(shortest(self.ranges(natural_class), self.features))
            listed = "{" + ", ".join(members) + "}"
            self._descriptions[natural_class] = min(described, listed, key=len)
        return self._descriptions[natural_class]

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
        return self.in_context(rule.change, left, right)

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

    def reasons(self, uses: Sequence[tuple[str, int]]) -> list[str]:
        """For each coded wug and rule: the likest words behind it, the rule and its counts."""
        new = np.array(sorted({number for _, number in uses} - self._supports.keys()), int)
        rows = (
            self.grammar.tally.examples(new, True, _FAMILIAR, self._commonest_first)
            if len(new)
            else []
        )
        hits, scope, _ = self.grammar.scores
        for number, rule, own in zip(new.tolist(), self.rules(new), rows, strict=True):
            counts = f"{hits[number, 0]:.0f}/{scope[number, 0]:.0f}"
            description = f"{self.notation(rule)}; {counts}"
            self._supports[number] = Support(self.lexicon, own, rule.change, description)
        return [self._supports[number].reason(wug) for wug, number in uses]
