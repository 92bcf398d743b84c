"""A rule learner's rules and islands of reliability, as DataFrames."""

from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.mgl.arrays import run_starts
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.strengths import Score

if TYPE_CHECKING:
    from pyp_jax.learners.rules.model import MinimalGeneralizationModel


def _described(book: RuleBook, numbers: np.ndarray, examples: int) -> pd.DataFrame:
    hits, scope, confidence = (values[numbers, 0] for values in book.grammar.scores)
    rules = book.rules(numbers)
    changes = {change: book.describe(change) for change in book.grammar.training.changes}
    return pd.DataFrame(
        {
            "change": [changes[rule.change] for rule in rules],
            "rule": list(map(book.notation, rules)),
            "hits": hits.astype(int),
            "scope": scope.astype(int),
            "reliability": hits / scope,
            "confidence": confidence,
            "examples": book.examples(numbers, True, examples),
            "exceptions": book.examples(numbers, False, examples),
        }
    )


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["confidence", "scope"], ascending=False, ignore_index=True)


def rule_table(model: "MinimalGeneralizationModel", examples: int) -> pd.DataFrame:
    """See `MinimalGeneralizationModel.rules`."""
    tables = []
    for book in model.books:
        numbers = np.flatnonzero(book.grammar.scores.hits)
        scores = {name: model.strengths(book, name).values[numbers, 0] for name in get_args(Score)}
        tables.append(_described(book, numbers, examples).assign(**scores))
    return _best_first(pd.concat(tables))


def _islands(book: RuleBook) -> pd.DataFrame:
    grammar = book.grammar
    hits, scope, confidence = (values[:, 0] for values in grammar.scores)
    change = grammar.rules.change
    order = np.lexsort((-hits, -scope, change))
    widest = order[run_starts(change[order])]
    general = np.zeros(len(grammar.training.changes))
    general[change[widest]] = lower_limit(hits[widest], scope[widest], grammar.levels.confidence)
    share = np.zeros_like(general)
    share[change[widest]] = hits[widest] / scope[widest].clip(1)
    better = np.flatnonzero((confidence > general[change]) & (hits > share[change] * scope))
    better = better[np.lexsort((-scope[better], -confidence[better]))]

    # Thousands of rules describe nearly the same words, so each island must bring mostly new ones.
    rows = np.arange(len(book.lexicon))
    claimed: dict[int, set[int]] = {number: set() for number in change[better].tolist()}
    kept: list[int] = []
    for start in range(0, len(better), 500):
        some = better[start : start + 500]
        for rule, words in zip(
            some.tolist(), grammar.tally.examples(some, True, len(rows), rows), strict=True
        ):
            taken = claimed[change[rule]]
            if 2 * len(taken.intersection(words)) < len(words):
                taken.update(words)
                kept.append(rule)
    table = _described(book, np.array(kept, int), 5)
    table.insert(6, "general", general[change[kept]])
    table.insert(7, "gain", table["confidence"] - table["general"])
    return table


def island_table(model: "MinimalGeneralizationModel") -> pd.DataFrame:
    """See `MinimalGeneralizationModel.islands`."""
    table = pd.concat([_islands(book) for book in model.books])
    return _best_first(table)
