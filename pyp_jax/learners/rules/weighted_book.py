"""One part's weighted rules: applying them and describing them."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.rules.derivation import Derivation, settling
from pyp_jax.learners.rules.notation import RuleNotation, Support, shortest
from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.arrays import run_starts
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.contexts import Text
from pyp_jax.mgl.patterns import ONE, OPTIONAL, Inventory, Patterns, Sides
from pyp_jax.mgl.tableaux import Weighting, tableaux
from pyp_jax.mgl.training import inflect
from pyp_jax.phonology.changes import Change, Kind
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.repairs import Phonology
from pyp_jax.runtime.cache import Arrays

COLUMNS = "change", *(f"{side}_{name}" for side in ("left", "right") for name in Sides._fields)


def inventory_of(lexicon: Lexicon, segments: Sequence[str], bits: np.ndarray) -> Inventory:
    """The lexicon's segments and perhaps more, given their feature bits."""
    nuclei = vowels(lexicon.features.with_segments(segments))
    return Inventory(bits, np.array([s in nuclei for s in segments]), len(lexicon.features.rows))


class WeightedBook(RuleNotation):
    """The result of `learn_weighted` for one part, whose examples are rows of `lexicon`."""

    def __init__(
        self,
        lexicon: Lexicon,
        features: Features,
        arrays: Arrays,
        phonology: Phonology,
        weighting: Weighting,
    ) -> None:
        super().__init__(lexicon, features)
        self._arrays, self.phonology, self._weighting = arrays, phonology, weighting
        self._inventory = inventory_of(lexicon, list(features.rows), features.bits())
        self._support = cache(self._support_of)
        if arrays:
            self._rules = Patterns.from_columns(*(arrays[name] for name in COLUMNS))
            listed = json.loads(arrays["changes"].tobytes())
            self._changes = [
                Change(old, new, Kind(kind), *rest) for old, new, kind, *rest in listed
            ]

    def derive(self, wugs: CodedWugs, columns: int) -> list[list[Derivation]]:
        """Each wug's derivations, with their probabilities under so many sets of weights."""
        found: list[list[Derivation]] = [[] for _ in wugs.words]
        if not self._arrays:
            return found
        kept, weights = self._arrays["kept"], self._arrays["weights"][:, :columns]
        inventory = inventory_of(self.lexicon, wugs.code.segments, wugs.bits)
        table = tableaux(Text(wugs.words), self._changes, self._rules.take(kept), inventory)
        if not len(table.word):
            return found
        order = np.lexsort((-weights[table.rule, 0], table.derivation))
        leaders = kept[table.rule[order[run_starts(table.derivation)]]].tolist()
        bases = [wugs.words[word] for word in table.word.tolist()]
        with settling(wugs.code):
            forms = inflect(
                self._changes, self.phonology.for_segments(wugs.bits), bases, *table[1:3]
            )
        shares = table.probabilities(weights, self._weighting)
        for word, change, position, form, rule, share in zip(
            *(column.tolist() for column in table[:3]), forms, leaders, shares, strict=True
        ):
            found[word].append(Derivation(form, self._changes[change], position, (rule,), share))
        return found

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
        for slots, kinds, is_open in (side.take(rule) for side in self._rules[1:]):  # type: ignore[arg-type]
            texts = [
                {ONE: "{}", OPTIONAL: "({})"}.get(kind, "({})*").format(self._class(slot))
                for slot, kind in zip(slots, kinds.tolist(), strict=True)
                if kind
            ]
            sides.append([*texts, "" if is_open else "#"])
        return self.in_context(self._changes[self._rules.change[rule]], *sides)

    def _words(self, name: str, rule: int) -> str:
        rows = self._arrays[name][rule]
        return ", ".join(dict.fromkeys(" → ".join(self.lexicon.labels[r]) for r in rows[rows >= 0]))

    def _support_of(self, rule: int) -> Support:
        rows = self._arrays["familiar"][np.searchsorted(self._arrays["kept"], rule)]
        counts = f"{self._arrays['hits'][rule]}/{self._arrays['scope'][rule]}"
        change = self._changes[self._rules.change[rule]]
        return Support(
            self.lexicon, rows[rows >= 0].tolist(), change, f"{self.notation(rule)}; {counts}"
        )

    def reasons(self, uses: Sequence[tuple[str, int]]) -> list[str]:
        """For each coded wug and rule: the likest words behind it, the rule and its counts."""
        return [self._support(rule).reason(wug) for wug, rule in uses]

    def rows(self) -> list[dict[str, object]]:
        """Every rule that was found. One that was pruned has no weight."""
        if not self._arrays:
            return []
        hits, scope = self._arrays["hits"], self._arrays["scope"]
        weights = np.full(len(hits), np.nan)
        weights[self._arrays["kept"]] = self._arrays["weights"][:, 0]
        return [
            {
                "change": self.describe(self._changes[self._rules.change[rule]]),
                "rule": self.notation(rule),
                "hits": hits[rule],
                "scope": scope[rule],
                "confidence": confidence,
                "weight": weights[rule],
                "examples": self._words("examples", rule),
                "exceptions": self._words("exceptions", rule),
            }
            for rule, confidence in enumerate(lower_limit(hits, scope, 75))
        ]
