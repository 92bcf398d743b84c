"""Weighted rules, local or not: applying them and describing them."""

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.rules.book import Grounds, RuleBook, shortest
from pyp_jax.learners.scoring import Rows
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.patterns import ONE, OPTIONAL, Inventory, Patterns, Sides
from pyp_jax.mgl.tableaux import Weighting, tableaux
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.halves import Half
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.runtime.arrays import run_starts
from pyp_jax.runtime.cache import Arrays

COLUMNS = "change", *(f"{side}_{name}" for side in ("left", "right") for name in Sides._fields)


def inventory_of(analysis: Analysis, sounds: Sounds) -> Inventory:
    """The segments of an analysis, and any that some wugs add to them."""
    codes = range(1, len(sounds.code.segments) + 1)
    is_vowel = np.array([chr(code) in sounds.vowels for code in codes])
    bits = sounds.bits(analysis.options.features)
    return Inventory(bits, is_vowel, len(analysis.sounds.code.segments))


class WeightedRules(RuleBook):
    """The result of `learn_weighted` for one half. Without any arrays, there are no rules."""

    def __init__(
        self, analysis: Analysis, half: Half, arrays: Arrays, weighting: Weighting
    ) -> None:
        super().__init__(analysis, half)
        self._arrays, self._weighting = arrays, weighting
        self._inventory = inventory_of(analysis, analysis.sounds)
        if arrays:
            self._rules = Patterns.from_columns(*(arrays[name] for name in COLUMNS))

    def apply(
        self, steps: Steps
    ) -> tuple[Float[np.ndarray, "steps samples"], Int[np.ndarray, " steps"]]:
        """Each step's probability under each set of weights, or 0; and its heaviest rule."""
        if not self._arrays:
            return np.zeros((len(steps), 1)), np.zeros(len(steps), int)
        kept, weights = self._arrays["kept"], self._arrays["weights"]
        inventory = inventory_of(self.analysis, steps.wugs.sounds)
        table = tableaux(steps.wugs, self.half.changes, self._rules.take(kept), inventory)
        step = steps.find(table.word, table.change, table.position)
        # The last row takes whatever is no step.
        probabilities = np.zeros((len(steps) + 1, weights.shape[1]))
        heaviest = np.zeros(len(steps) + 1, int)
        probabilities[step] = table.probabilities(weights, self._weighting)
        order = np.lexsort((-weights[table.rule, 0], table.derivation))
        heaviest[step] = kept[table.rule[order[run_starts(table.derivation)]]]
        return probabilities[:-1], heaviest[:-1]

    def _class(self, slot: np.ndarray) -> str:
        inventory, names = self._inventory, []
        members = inventory.members(slot[None])[0]
        for major, letter in enumerate("CV"):
            among = inventory.vowels == major
            listed = [self.write(chr(n + 1)) for n in np.flatnonzero(members & among)]
            if len(listed) == among.sum() > 1:
                names.append(letter)
            elif len(listed) > 1:
                ranges = self.features.ranges(inventory.feature_bits(slot[major]))
                described = letter + self.feature_values(shortest(ranges, self.features, among))
                names.append(min(described, "{" + ", ".join(listed) + "}", key=len))
            else:
                names += listed
        return "X" if names == ["C", "V"] else "|".join(names)

    def notation(self, rule: int) -> str:
        """A rule, with `(C)` for an optional slot and `(C)*` for a repeated one."""
        sides = []
        for side in (self._rules.left, self._rules.right):
            texts = [
                {ONE: "{}", OPTIONAL: "({})"}.get(kind, "({})*").format(self._class(slot))
                for slot, kind in zip(side.slots[rule], side.kinds[rule].tolist(), strict=True)
                if kind
            ]
            sides.append([*texts, "" if side.open[rule] else "#"])
        return self.in_context(self.half.changes[self._rules.change[rule]], *sides)

    def _rows(self, name: str, index: int) -> list[int]:
        """Stored words, which are numbered from the commonest and padded with -1."""
        ranks = self._arrays[name][index]
        return self.analysis.commonest_first[ranks[ranks >= 0]].tolist()

    def grounds(self, rules: Rows) -> list[Grounds]:
        """See `RuleBook.grounds`."""
        hits, scope = self._arrays["hits"], self._arrays["scope"]
        return [
            Grounds(
                self.half.changes[self._rules.change[rule]],
                f"{self.notation(rule)}; {hits[rule]}/{scope[rule]}",
                self._rows("familiar", int(np.searchsorted(self._arrays["kept"], rule))),
            )
            for rule in rules.tolist()
        ]

    def table(self) -> list[dict[str, object]]:
        """Every rule that was found. One that was pruned has no weight."""
        if not self._arrays:
            return []
        hits, scope = self._arrays["hits"], self._arrays["scope"]
        weights = np.full(len(hits), np.nan)
        weights[self._arrays["kept"]] = self._arrays["weights"][:, 0]
        return [
            {
                "change": self.half.changes[self._rules.change[rule]].describe(self.half.sounds),
                "rule": self.notation(rule),
                "hits": hits[rule],
                "scope": scope[rule],
                "confidence": confidence,
                "weight": weights[rule],
                "examples": self.analysis.name(self._rows("examples", rule)),
                "exceptions": self.analysis.name(self._rows("exceptions", rule)),
            }
            for rule, confidence in enumerate(lower_limit(hits, scope, 75))
        ]
