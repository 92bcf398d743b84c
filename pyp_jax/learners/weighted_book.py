"""One part's weighted rules: learning them, applying them and describing them."""

import json
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.learners.derivation import CodedWugs, Derivation, Strengths, choose, settling
from pyp_jax.learners.rule_notation import RuleNotation, Support, shortest
from pyp_jax.learners.rulebook import RuleBook
from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.arrays import distinct, run_starts
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.contexts import Text
from pyp_jax.mgl.patterns import ONE, OPTIONAL, SLOTS, Inventory, Patterns, Sides
from pyp_jax.mgl.tableaux import Tableaux, Weighting, tableaux
from pyp_jax.mgl.training import inflect
from pyp_jax.phonology.changes import Change, Kind
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.repairs import Phonology
from pyp_jax.runtime.cache import Arrays

if TYPE_CHECKING:
    from pyp_jax.learners.rule_settings import RuleLearner
    from pyp_jax.mgl.search import Effort

_COLUMNS = "change", *(f"{side}_{name}" for side in ("left", "right") for name in Sides._fields)
_EXAMPLES, _FAMILIAR = 3, 200  # Words that are listed for a rule, and that reasons choose from.
_TELLING = 30  # The local rules of each change that start the search for being informative.


def _inventory(lexicon: Lexicon, segments: Sequence[str], bits: np.ndarray) -> Inventory:
    nuclei = vowels(lexicon.features.with_segments(segments))
    return Inventory(bits, np.array([s in nuclei for s in segments]), len(lexicon.features.rows))


def _local_rules(book: RuleBook, inventory: Inventory) -> Patterns:
    """The local rules that are some word's best, with each change's widest and most telling."""
    from pyp_jax.mgl.search import information

    grammar, scores = book.grammar, book.grammar.scores
    bases = [pair.base for pair in grammar.training.pairs]
    wugs = CodedWugs(bases, book.lexicon.code, book.features.bits())
    best = choose(book, wugs, Strengths(scores, scores.confidence)).rule.ravel()
    hits, scope, change = scores.hits[:, 0], scores.scope[:, 0], grammar.rules.change
    most = np.ones((2, len(grammar.training.changes)))
    np.maximum.at(most, (np.array([[0], [1]]), change), np.array([hits, scope]))
    chosen = [best[best >= 0]]
    for score, size in (
        (hits, 1),
        (information(hits, scope, (most[0] / most[1])[change]), _TELLING),
    ):
        order = np.lexsort((-score, change))
        chosen.append(
            order[np.arange(len(order)) - np.searchsorted(change[order], change[order]) < size]
        )
    numbers = distinct(np.concatenate(chosen))

    slot_of = cache(lambda number: inventory.slot_of(grammar.training.classes.feature_bits(number)))
    left, right = (Sides.blank(len(numbers), inventory) for _ in range(2))
    for index, rule in enumerate(book.rules(numbers)):
        for sides, side, way in ((left, rule.left, -1), (right, rule.right, 1)):
            slots = [inventory.slots[ord(segment)] for segment in side.literal[::way]]
            slots += [slot_of(side.natural_class)] if side.natural_class else []
            sides.open[index] = side.open or len(slots) > SLOTS
            for place, slot in enumerate(slots[:SLOTS]):
                sides.slots[index, place], sides.kinds[index, place] = slot, ONE
    return Patterns(change[numbers], left, right)


def _examples(table: Tableaux, chosen: np.ndarray, rules: int, limit: int) -> np.ndarray:
    """Each rule's first few words among the chosen derivations, padded with -1."""
    entries = chosen[table.derivation]
    size = int(table.word.max()) + 1
    rule, word = np.divmod(
        distinct(table.rule[entries].astype(int) * size + table.word[table.derivation[entries]]),
        size,
    )
    places = np.arange(len(rule)) - np.searchsorted(rule, rule)
    found = np.full((rules, limit), -1, np.int32)
    found[rule[places < limit], places[places < limit]] = word[places < limit]
    return found


def learn_book(book: RuleBook, learner: "RuleLearner", effort: "Effort", seed: int) -> Arrays:
    """Search on from some local rules, then prune and weigh. Rows must come commonest first."""
    from pyp_jax.mgl.search import search
    from pyp_jax.mgl.weighting import Evidence, gradual_learning, maximum_entropy

    training = book.grammar.training
    if not book.grammar.scores.hits.any():
        return {}
    inventory = _inventory(book.lexicon, list(book.features.rows), book.features.bits())
    rules, hits, scope, generality, widest = search(
        training, _local_rules(book, inventory), inventory, effort, seed
    )
    if not len(hits):
        return {}
    # Of thousands of rules some fit by accident, so the narrow and the intricate pay more.
    costs = learner.sparsity * (2 - generality) * (0.1 + rules.complexity() / 4)
    standing = generality - rules.complexity() / 100

    def weigh(
        kept: np.ndarray, replicates: int
    ) -> tuple[Tableaux, np.ndarray, np.ndarray, np.ndarray]:
        table = tableaux(training.text, training.changes, rules.take(kept), inventory)
        right = training.are_right(*table[:3])
        evidence = Evidence.of(table, right, replicates, seed)
        if learner.weighting == "gla":
            return table, right, *gradual_learning(evidence, standing[kept], learner.epochs, seed)
        return table, right, *maximum_entropy(evidence, costs[kept])

    table, right, _, useful = weigh(np.arange(len(hits)), 0)
    kept = np.flatnonzero(useful | widest)
    return dict(zip(_COLUMNS, rules.columns(), strict=True)) | {
        "changes": np.frombuffer(json.dumps(training.changes).encode(), np.uint8),
        "hits": hits,
        "scope": scope,
        "examples": _examples(table, right, len(hits), _EXAMPLES),
        "exceptions": _examples(table, ~right, len(hits), _EXAMPLES),
        "kept": kept,
        "familiar": _examples(table, right, len(hits), _FAMILIAR)[kept],
        "weights": weigh(kept, learner.replicates)[2],
    }


class WeightedBook(RuleNotation):
    """The result of `learn_book`, whose examples are rows of `lexicon`."""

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
        self._inventory = _inventory(lexicon, list(features.rows), features.bits())
        self._support = cache(self._support_of)
        if arrays:
            self._rules = Patterns.from_columns(*(arrays[name] for name in _COLUMNS))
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
        inventory = _inventory(self.lexicon, wugs.code.segments, wugs.bits)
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
