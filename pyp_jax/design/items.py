"""`design`: from a lexicon and some models to the items of a wug test."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from pyp_jax.design import plans
from pyp_jax.design.exchange import choose
from pyp_jax.design.nonce import MAX_POOL, new_words
from pyp_jax.design.pool import Pool, score_pool
from pyp_jax.design.real_words import RealWords
from pyp_jax.design.screening import shortlist
from pyp_jax.learners.model import Model, Query
from pyp_jax.learners.registry import learner
from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.english import english
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.reading import read_lexicon
from pyp_jax.lexicon.wugs import Wugs
from pyp_jax.people.entrants import by_name
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.reading import Source

MAX_ITEMS = 2000
_ALIKE = 0.2
_LEAST_SCORED = 25  # For each item.


def _fitted(models: Any, lexicon: Lexicon | None, seed: int) -> dict[str, Model]:
    """Models by name, from names, learners or fitted models."""
    if not isinstance(models, Mapping):
        listed = models if isinstance(models, list | tuple) else [models]
        models = [learner(model) if isinstance(model, str) else model for model in listed]
    named = by_name(models)
    given = [model.lexicon for model in named.values() if isinstance(model, Model)]
    lexicon = lexicon or (given[0] if given else english())
    fitted = {n: m if isinstance(m, Model) else m.fit(lexicon, seed) for n, m in named.items()}
    if any(model.lexicon.code.segments != lexicon.code.segments for model in fitted.values()):
        raise InputError("The models must be fitted to one lexicon, or to samples of it.")
    return fitted


def _cell(model: Model) -> str:
    """The paradigm cell that has most to learn: the most words times the entropy of classes."""
    cells = model.cells
    sizes = {name: list(Counter(analysis.classes).values()) for name, analysis in cells.items()}
    cell = max(cells, key=lambda name: sum(sizes[name]) * entropy(sizes[name]))
    if len(cells) > 1:
        log.info(
            "Of %d cells, these items are for %s, where classes compete most. Choose another "
            "with --target-cell.",
            *(len(cells), cell),
        )
    return cell


def _burdens(words: Iterable[Word], lexicon: Lexicon) -> list[float]:
    """What each word's length costs.

    Long words tire people, and the shortest may be real ones that the lexicon lacks. English
    spelling cannot show which of several syllables has the stress.
    """
    unsure = vowels(lexicon.features) if lexicon.spelled else set()
    return [0.35 * abs(len(word) - 4) + 2 * sum(map(unsure.__contains__, word)) for word in words]


def _check_enough(found: int, items: int, lexicon: Lexicon) -> None:
    if found < items:
        raise InputError(
            f"Only {found:,} new words with rival forms can be made from {lexicon.name}. Ask for "
            "fewer items, or use a larger lexicon or more patterns."
        )


def _announce(conditions: Sequence[str], measures: pd.DataFrame, pool: int) -> None:
    """Say how well the conditions are matched."""
    lines = [
        f"{condition} ({len(some)}): {some['length'].mean():.1f} segments, "
        f"{some['neighbours'].mean():.1f} neighbours, word-likeness "
        f"{some['wordlikeness'].mean():.2f}"
        for condition, some in measures.groupby(np.array(conditions), sort=False)
    ]
    heading = f"Chose {len(conditions):,} of {pool:,} new words. The means of each condition:"
    log.info("%s", "\n  ".join([heading, *lines]))


def _announce_correlation(table: pd.DataFrame, a: str, b: str) -> None:
    within = table[[a, b]] - table.groupby("class")[[a, b]].transform("mean")
    r = within.corr().loc[a, b]
    log.info("Within classes, %s and %s correlate at %s.", a, b, f"{r:z.2f}")
    if r > _ALIKE:
        log.warning(
            "%s and %s agree on nearly every new word, so these items contrast them poorly. Try "
            "fewer items, a larger pool or other models.",
            *(a, b),
        )


def check_request(items: int, pool: int, contrast: bool, islands: bool) -> None:
    """Refuse a design that cannot be made, before any training."""
    if not 1 <= items <= MAX_ITEMS or not items <= pool <= MAX_POOL:
        raise InputError(
            f"Ask for 1 to {MAX_ITEMS:,} items, from a pool of at least as many and at most "
            f"{MAX_POOL:,}: not {items:,} from {pool:,}."
        )
    if contrast and islands:
        raise InputError("Choose either contrasting items or islands.")


def design(
    items: int,
    models: Any = "mgl",
    lexicon: Source | Lexicon | None = None,
    *,
    contrast: bool = False,
    islands: bool = False,
    like: Wugs | None = None,
    exclude: Wugs | Lexicon | None = None,
    pool: int = 50_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Make the items of a wug test: word-like new bases, each with two rival forms.

    By default they are spread over the first model's range. The conditions are matched on length,
    neighbours and word-likeness.

    Args:
        items: How many wugs.
        models: A name, a learner or a fitted model; or a list of them, or a mapping from names.
        lexicon: By default, that of the fitted models, or else English.
        contrast: Choose wugs on which the first two models disagree.
        islands: Choose wugs inside and outside the first model's islands of reliability.
        like: Words whose pattern of consonants, vowels and stress the wugs must have: a list, a
            DataFrame or a file, as for `predict`.
        exclude: Words to avoid besides the lexicon's: likewise, or another lexicon.
        pool: How many new words to choose from, if the lexicon yields so many.
        seed: The same seed gives the same items.

    Returns:
        Two rows for each wug, the usual form first: `wug`, `form`, `class`, `condition`, a score
        for each model, `neighbours` and `wordlikeness`; and any cell and attributes.
    """
    check_request(items, pool, contrast, islands)
    whole = None if lexicon is None else read_lexicon(lexicon)
    named = _fitted(models, whole, seed)
    if contrast and len(named) < 2:
        raise InputError("A contrast needs two models, such as mgl and gcm.")
    first = next(iter(named.values()))
    whole = whole or (english() if first.lexicon.spelled else first.lexicon)

    real, cell, fitted = RealWords(whole, exclude), _cell(first), list(named.values())
    measures = new_words(whole, pool, real, like, seed)
    _check_enough(pool := len(measures), items, whole)
    kept = shortlist(measures["word"].tolist(), fitted, cell, _LEAST_SCORED * items, seed)
    measures = measures.iloc[kept].reset_index(drop=True)
    measures["burden"] = _burdens(measures["word"], whole)
    used = {name for model in named.values() for name in model.learner.condition}
    attributes = {name: column for name, column in whole.columns.items() if name in used}
    in_cell = (("cell", cell),) * (len(first.cells) > 1)
    queries = [
        Query(word, (*((name, c[row]) for name, c in attributes.items()), *in_cell))
        for word, row in zip(measures["word"], measures["row"], strict=True)
    ]

    def plan(some: Pool) -> list[plans.Slot]:
        _check_enough(len(some), items, whole)
        if contrast:
            return plans.contrast(some, items, list(named))
        return plans.islands(some, items) if islands else plans.spread(some, items)

    @cache
    def written(wug: int, *forms: str) -> list[str]:
        return real.written(queries[wug].word, list(map(whole.code.decode, forms)))

    scored = score_pool(fitted, queries, cell)
    conditions, chosen = choose(scored, plan, measures, written, contrast)
    _announce(conditions, measures.iloc[chosen.wug], pool)
    table = pd.DataFrame(
        {
            "wug": written(wug, *forms)[0],
            **dict(queries[wug].values),
            "form": written(wug, *forms)[1 + side],
            "class": chosen.classes[row, side],
            "condition": conditions[row],
            **dict(zip(named, chosen.scores[row, side], strict=True)),
            **{name: measures.at[wug, name] for name in ("neighbours", "wordlikeness")},
        }
        for row, (wug, forms) in enumerate(zip(chosen.wug, chosen.forms, strict=True))
        for side in (0, 1)
    )
    if contrast:
        _announce_correlation(table, *list(named)[:2])
    return table
