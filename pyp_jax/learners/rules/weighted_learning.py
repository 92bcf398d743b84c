"""Learning weighted rules: from local rules, through a search, to pruning and weighting."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Int

from pyp_jax.learners.partitions import joined_arrays
from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.rules.local import LocalRules
from pyp_jax.learners.rules.weighted_book import COLUMNS, inventory_of
from pyp_jax.mgl.patterns import ONE, SLOTS, Inventory, Patterns, Sides
from pyp_jax.mgl.tableaux import Tableaux, tableaux
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.archive import to_json
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.inflecting import are_right
from pyp_jax.morphology.repairs import settling
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import distinct, run_starts
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.progress import log, progress

if TYPE_CHECKING:
    from pyp_jax.mgl.search import Found

_EXAMPLES, _FAMILIAR = 3, 200  # Words that are listed for a rule, and that reasons choose from.
_MOST_STARTING_WORDS = 10_000
_SEARCHES = 8  # Among which the bootstrap samples are shared.
_TELLING = 30  # The local rules of each change that start the search for being informative.


def _local_rules(book: LocalRules, changes: list[Change], inventory: Inventory) -> Patterns:
    """The local rules that are some word's best, with each change's widest and most telling."""
    from pyp_jax.mgl.search import information

    grammar, scores = book.grammar, book.grammar.scores
    best = book.choose(grammar.training.text).rule.ravel()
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
    numbered = np.array([renumbered[known] for known in grammar.training.changes])
    return Patterns(numbered[change[numbers]], left, right)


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


def _one_row_of_each_word(analysis: Analysis, seed: int) -> Int[np.ndarray, " words"]:
    """The search counts whole words, so each is heard once, in a variant drawn by its share."""
    order = analysis.commonest_first
    waits = np.random.default_rng(seed).exponential(size=len(order))
    drawn = np.lexsort((waits / analysis.weights[order].clip(1e-12), analysis.words[order]))
    return order[np.sort(drawn[run_starts(analysis.words[order[drawn]])])]


def _search(
    learner: RuleLearner, analysis: Analysis, index: int, rows: Int[np.ndarray, " words"], seed: int
) -> "Found | None":
    """Search on from the local rules of a half. The changes are numbered as the half's are."""
    from pyp_jax.mgl.search import Effort, search

    half, effort = analysis.halves[index], Effort(*learner.effort())
    training = learner.training(analysis, index, rows)
    # Local rules can far outnumber their words, and a search needs only somewhere to start.
    some = rows[:: -(-len(rows) // _MOST_STARTING_WORDS)] if effort.rounds else rows
    start = training if len(some) == len(rows) else learner.training(analysis, index, some)
    book = LocalRules(analysis, half, learner.grammar(start), some)
    if not book.grammar.scores.hits.any():
        return None
    inventory = inventory_of(analysis, analysis.sounds)
    found = search(
        training, _local_rules(book, training.changes, inventory), inventory, effort, seed
    )
    numbers = np.array([half.numbers[change] for change in training.changes])
    rules = found.rules._replace(change=numbers[found.rules.change])
    return found._replace(rules=rules) if len(found.hits) else None


def _learn_half(
    learner: RuleLearner,
    analysis: Analysis,
    index: int,
    times: Int[np.ndarray, "words samples"],
    seed: int,
) -> Arrays:
    """Search and prune on one sample of the words, then weigh the rules on each sample.

    `times` says how often each word is in each. The result numbers rows from the commonest.
    """
    from pyp_jax.mgl.weighting import Evidence, gradual_learning, maximum_entropy

    rows = _one_row_of_each_word(analysis, seed)
    if not (
        found := _search(
            learner, analysis, index, rows.repeat(times[analysis.words[rows], 0]), seed
        )
    ):
        return {}
    rules, hits, scope, generality, widest = found
    half, order, sounds = analysis.halves[index], analysis.commonest_first, analysis.sounds
    bases = Text([half.pairs[row].base for row in order], sounds)
    forms = Text([half.pairs[row].form for row in order], sounds)
    inventory, phonology = inventory_of(analysis, sounds), learner.pooled_by(analysis, index)
    # Of thousands of rules some fit by accident, so the narrow and the intricate pay more.
    costs = learner.sparsity * (2 - generality) * (0.1 + rules.complexity() / 4)
    standing = generality - rules.complexity() / 100

    def weigh(
        kept: np.ndarray, samples: int
    ) -> tuple[Tableaux, np.ndarray, np.ndarray, np.ndarray]:
        table = tableaux(bases, half.changes, rules.take(kept), inventory)
        tries = table.word, table.change, table.position
        right = are_right(half.changes, bases, forms, *tries, phonology)
        weights = analysis.weights[:, None] * times[analysis.words, :samples]
        evidence = Evidence.of(table, right, weights[order])
        if learner.weighting == "gla":
            return table, right, *gradual_learning(evidence, standing[kept], learner.epochs, seed)
        return table, right, *maximum_entropy(evidence, costs[kept])

    table, right, _, useful = weigh(np.arange(len(hits)), 1)
    kept = np.flatnonzero(useful | widest)
    return dict(zip(COLUMNS, rules.columns(), strict=True)) | {
        "hits": hits,
        "scope": scope,
        "examples": _examples(table, right, len(hits), _EXAMPLES),
        "exceptions": _examples(table, ~right, len(hits), _EXAMPLES),
        "kept": kept,
        "familiar": _examples(table, right, len(hits), _FAMILIAR)[kept],
        "weights": weigh(kept, times.shape[1])[2],
    }


def _learn(
    learner: RuleLearner, analysis: Analysis, times: Int[np.ndarray, "words samples"], seed: int
) -> Arrays:
    def compute() -> Arrays:
        with settling(analysis.sounds):
            halves = range(len(analysis.halves))
            return joined_arrays([_learn_half(learner, analysis, at, times, seed) for at in halves])

    lexicon = analysis.lexicon
    words = lexicon.bases, lexicon.forms, lexicon.counts, lexicon.labels, lexicon.features
    inputs = *words, to_json({"": analysis}), replace(learner, replicates=0), times, seed
    return stage("rules", inputs, compute)


def learn_weighted(learner: RuleLearner, analysis: Analysis, seed: int) -> Arrays:
    """Each half's rules and weights."""
    log.info("Finding and weighting rules ...")
    return _learn(learner, analysis, np.ones((analysis.words.max() + 1, 1), int), seed)


def learn_resampled(learner: RuleLearner, analysis: Analysis, seed: int) -> list[Arrays]:
    """`learn_weighted` for bootstrap samples of the words, with `replicates` weights in all.

    Which rules are found matters more than their weights, so the search is run afresh on a few
    samples. The rules of each are then weighed on further samples of that sample.
    """
    rng, words, found = np.random.default_rng(seed), int(analysis.words.max()) + 1, []
    groups = np.array_split(range(learner.replicates), min(_SEARCHES, learner.replicates))
    with progress("Searching again, for the intervals", len(groups), "samples") as bar:
        for number, group in enumerate(groups, 1):
            first = rng.multinomial(words, np.full(words, 1 / words))
            further = rng.multinomial(words, first / words, len(group) - 1)
            found.append(_learn(learner, analysis, np.vstack([first, further]).T, seed + number))
            bar.update()
    return found
