"""Accuracy on words of the lexicon that a model was not trained on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.model import WUGS_AT_ONCE, Answer, Query
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.people.entrants import by_name
from pyp_jax.people.statistics import ALL, COLUMNS, compare, mean, resample
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log


def _credit(found: list[Answer], right: set[Word]) -> float:
    """The chance of being right when choosing a best form."""
    top = max((candidate.score for candidate in found), default=0)
    best = [candidate.form in right for candidate in found if candidate.score == top]
    return sum(best) / max(len(best), 1)


def held_out(
    learners: Learner | Sequence[Learner] | Mapping[str, Learner],
    lexicon: Lexicon,
    folds: int = 5,
    seed: int = 0,
    replicates: int = 2000,
) -> pd.DataFrame:
    """Cross-validated accuracy, in the columns of `Evaluation.summary`, with a `group` per cell.

    All the rows of a base are held out together, and any of its attested forms is right.

    Args:
        learners: One, a list, or a mapping from names of your choice.
        lexicon: What to train and test on.
        folds: How many parts to cut it into.
        seed: For the folds, the fits and the bootstrap.
        replicates: Bootstrap samples of the bases.
    """
    named, rng, bases = by_name(learners), np.random.default_rng(seed), sorted(set(lexicon.bases))
    if not 2 <= folds <= len(bases):
        raise InputError(
            f"Held-out accuracy needs from 2 folds to one for each of {len(bases):,} bases."
        )
    numbers = dict(zip(bases, rng.permutation(len(bases)).tolist(), strict=True))
    context = sorted(
        {"cell"}.union(*(learner.attributes(lexicon) for learner in named.values()))
        & lexicon.columns.keys()
    )
    right = defaultdict(set)
    for row in lexicon.content_order().tolist():
        values = tuple((name, lexicon.columns[name][row]) for name in context)
        right[Query(lexicon.bases[row], values)].add(lexicon.forms[row])
    queries = list(right)
    units = np.array([numbers[query.word] for query in queries])
    credit = {name: np.zeros(len(queries)) for name in named}
    for fold in range(folds):
        log.info("Fold %d of %d ...", fold + 1, folds)
        rest = lexicon.take(
            [row for row, base in enumerate(lexicon.bases) if numbers[base] % folds != fold]
        )
        taught = set(rest.columns.get("cell", [None]))
        tested = [
            i
            for i in np.flatnonzero(units % folds == fold)
            if dict(queries[i].values).get("cell") in taught
        ]
        for name, learner in named.items():
            model = learner.fit(rest, seed)
            for start in range(0, len(tested), WUGS_AT_ONCE):
                some = tested[start : start + WUGS_AT_ONCE]
                for index, found in zip(
                    some, model.answer([queries[i] for i in some], False), strict=True
                ):
                    credit[name][index] = _credit(found, right[queries[index]])

    weights = resample(units, replicates, rng)
    cells = np.array([dict(query.values).get("cell", "") for query in queries])
    subsets = {cell: cells == cell for cell in sorted(set(cells.tolist()))}
    rows: list[dict] = []
    for group, chosen in (
        {ALL: np.ones(len(cells), bool)} | (subsets if len(subsets) > 1 else {})
    ).items():
        accuracy = {
            name: mean(credits[chosen], weights[:, chosen]) for name, credits in credit.items()
        }
        rows += compare(
            accuracy, {"group": group, "class": ALL, "metric": "accuracy", "n": int(chosen.sum())}
        )
    return pd.DataFrame(rows, columns=COLUMNS)
