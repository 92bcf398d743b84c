"""Learning weighted rules: from local rules, through a search, to pruning and weighting."""

import json
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.partitions import joined_arrays
from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.learners.rules.derivation import Strengths, choose
from pyp_jax.learners.rules.learner import Part, RuleLearner
from pyp_jax.learners.rules.weighted_book import COLUMNS, inventory_of
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.arrays import distinct
from pyp_jax.mgl.patterns import ONE, SLOTS, Inventory, Patterns, Sides
from pyp_jax.mgl.tableaux import Tableaux, tableaux
from pyp_jax.mgl.training import Training
from pyp_jax.phonology.changes import Change
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.mgl.search import Effort

_EXAMPLES, _FAMILIAR = 3, 200  # Words that are listed for a rule, and that reasons choose from.
_MOST_STARTING_WORDS = 10_000
_TELLING = 30  # The local rules of each change that start the search for being informative.


def _local_rules(book: RuleBook, changes: list[Change], inventory: Inventory) -> Patterns:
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
    renumbered = {known: number for number, known in enumerate(changes)}
    own = np.array([renumbered[known] for known in grammar.training.changes])
    return Patterns(own[change[numbers]], left, right)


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


def _learn_book(
    book: RuleBook, part: Part, learner: RuleLearner, effort: "Effort", seed: int
) -> Arrays:
    """Search on from some local rules, then prune and weigh. Rows must come commonest first."""
    from pyp_jax.mgl.search import search
    from pyp_jax.mgl.weighting import Evidence, gradual_learning, maximum_entropy

    training = Training(part.pairs, book.grammar.training.classes, part.phonology)
    if not book.grammar.scores.hits.any():
        return {}
    inventory = inventory_of(book.lexicon, list(book.features.rows), book.features.bits())
    rules, hits, scope, generality, widest = search(
        training, _local_rules(book, training.changes, inventory), inventory, effort, seed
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
    return dict(zip(COLUMNS, rules.columns(), strict=True)) | {
        "changes": np.frombuffer(json.dumps(training.changes).encode(), np.uint8),
        "hits": hits,
        "scope": scope,
        "examples": _examples(table, right, len(hits), _EXAMPLES),
        "exceptions": _examples(table, ~right, len(hits), _EXAMPLES),
        "kept": kept,
        "familiar": _examples(table, right, len(hits), _FAMILIAR)[kept],
        "weights": weigh(kept, learner.replicates)[2],
    }


def learn_weighted(learner: RuleLearner, lexicon: Lexicon, seed: int, *effort: int) -> Arrays:
    """Every part's rules and weights. `effort` is that of the search for non-local rules."""
    ordered = lexicon.take(lexicon.commonest_first())

    def compute() -> Arrays:
        from pyp_jax.mgl.search import Effort

        log.info("Finding and weighting rules ...")
        parts = learner.parts(ordered)
        # Local rules can far outnumber their words, and a search needs only somewhere to start.
        step = -(-len(ordered) // _MOST_STARTING_WORDS) if any(effort[:1]) else 1
        books = learner.books(ordered, [part._replace(pairs=part.pairs[::step]) for part in parts])
        return joined_arrays(
            [
                _learn_book(*own, learner, Effort(*effort), seed)
                for own in zip(books, parts, strict=True)
            ]
        )

    sounds = ordered.bases, ordered.forms, ordered.features, ordered.illegal, ordered.repairs
    return stage("rules", (*sounds, ordered.notation.alphabet, learner, seed), compute)
