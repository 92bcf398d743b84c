"""A rule learner's rules and islands of reliability, as DataFrames."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from pyp_jax.learners.rules.best_rule import strengths
from pyp_jax.learners.rules.local import LocalRules
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.strengths import Score
from pyp_jax.runtime.arrays import run_starts


def _whole(counts: np.ndarray) -> np.ndarray:
    """Counts as integers, unless variants make some fractional."""
    return counts if (counts % 1).any() else counts.astype(int)


def _described(book: LocalRules, numbers: np.ndarray, examples: int) -> pd.DataFrame:
    hits, scope, confidence = (values[numbers, 0] for values in book.grammar.scores)
    rules = book.rules(numbers)
    changes = {
        change: change.describe(book.analysis.sounds) for change in book.grammar.training.changes
    }
    return pd.DataFrame(
        {
            "change": [changes[rule.change] for rule in rules],
            "rule": list(map(book.notation, rules)),
            "hits": _whole(hits),
            "scope": _whole(scope),
            "reliability": hits / scope,
            "confidence": confidence,
            "examples": list(map(book.analysis.name, book.examples(numbers, True, examples))),
            "exceptions": list(map(book.analysis.name, book.examples(numbers, False, examples))),
        }
    )


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["confidence", "scope"], ascending=False, ignore_index=True)


def rule_table(books: Sequence[LocalRules], examples: int) -> pd.DataFrame:
    """See `MinimalGeneralizationModel.rules`."""
    tables = []
    for book in books:
        numbers = np.flatnonzero(book.grammar.scores.hits)
        scores = {name: strengths(book, name).values[numbers, 0] for name in get_args(Score)}
        tables.append(_described(book, numbers, examples).assign(**scores))
    return _best_first(pd.concat(tables))


def _islands(book: LocalRules) -> pd.DataFrame:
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
    rows = np.arange(len(book.rows))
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


def island_table(books: Sequence[LocalRules]) -> pd.DataFrame:
    """See `MinimalGeneralizationModel.islands`."""
    table = pd.concat([_islands(book) for book in books])
    return _best_first(table)
