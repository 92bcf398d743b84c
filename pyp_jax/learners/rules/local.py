"""Minimally generalised rules in a lexicon's own terms: notation, features and example words."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.rules.book import Grounds, Range, RuleBook, shortest
from pyp_jax.learners.scoring import Rows
from pyp_jax.mgl.grammar import Grammar, Scores
from pyp_jax.mgl.natural_classes import ANYTHING, END
from pyp_jax.mgl.wug_test import Outputs, best_rules
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.halves import Half
from pyp_jax.morphology.text import Text

_FAMILIAR = 500  # How many of a rule's commonest words may be given as reasons.


class Strengths(NamedTuple):
    """The rules' scores, and the one by which they compete, for each weighting."""

    scores: Scores
    values: Float[np.ndarray, "rules weightings"]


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


class LocalRules(RuleBook):
    """The rules of one grammar.

    Attributes:
        rows: The analysis's row for each of the grammar's pairs. By default it has them all.
        half_numbers: The half's number for each of the grammar's changes.
    """

    def __init__(
        self, analysis: Analysis, half: Half, grammar: Grammar, rows: Rows | None = None
    ) -> None:
        super().__init__(analysis, half)
        self.grammar = grammar
        self.rows = np.arange(len(analysis.pairs)) if rows is None else rows
        self.half_numbers = np.array([half.numbers[c] for c in grammar.training.changes], int)
        self._descriptions: dict[int, str] = {}

    def choose(self, wugs: Text, strengths: Strengths | None = None) -> Outputs:
        """The best rule of each change: by strength, then by confidence, then by larger scope."""
        hits, scope, confidence = strengths.scores if strengths else self.grammar.scores
        preferences = [confidence, scope]
        if strengths and strengths.values is not confidence:
            preferences.insert(0, strengths.values)
        bits = wugs.sounds.bits(self.analysis.options.features)
        return best_rules(self.grammar, wugs, bits, hits > 0, preferences)

    def steps_of(self, steps: Steps, outputs: Outputs) -> Int[np.ndarray, " outputs"]:
        """The step that each output is; -1 if the rest of its change does not fit the wug."""
        return steps.find(outputs.wug, self.half_numbers[outputs.change], outputs.position)

    @cached_property
    def _literals(self) -> tuple[list[str], list[str]]:
        tries = self.grammar.training.tries
        return tries.left.literals(), tries.right.literals()

    def rule_at(self, change: int, left_node: int, right_node: int, left: int, right: int) -> Rule:
        """A row of `Contexts` as a rule."""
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
        """The numbered rules in full."""
        columns = (column.tolist() for column in self.grammar.rules.take(np.asarray(numbers, int)))
        return [self.rule_at(*row) for row in zip(*columns, strict=True)]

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
    def _commonest_first(self) -> Int[np.ndarray, " pairs"]:
        return np.argsort(np.argsort(self.analysis.commonest_first)[self.rows])

    def examples(self, rules: Rows, right: bool, limit: int) -> list[list[int]]:
        """For each rule, the commonest rows that follow it, or that are exceptions to it."""
        found = self.grammar.tally.examples(rules, right, limit, self._commonest_first)
        return [self.rows[pairs].tolist() for pairs in found]

    def grounds(self, rules: Rows) -> list[Grounds]:
        """See `RuleBook.grounds`."""
        hits, scope, _ = (values[rules, 0].tolist() for values in self.grammar.scores)
        return [
            Grounds(rule.change, f"{self.notation(rule)}; {right:.0f}/{size:.0f}", rows)
            for rule, right, size, rows in zip(
                self.rules(rules), hits, scope, self.examples(rules, True, _FAMILIAR), strict=True
            )
        ]
