"""Word-like new words, with the measures on which items are matched."""

import math
from itertools import islice

import pandas as pd

from pyp_jax.design.real_words import RealWords, count_neighbours
from pyp_jax.design.splicing import Splicer
from pyp_jax.learners.baselines.phonotactics import Phonotactics
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.reading import read_lexicon
from pyp_jax.lexicon.wugs import Wugs, as_wugs, read_wug
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.reading import Source

MAX_POOL = 1_000_000
_KEPT = 0.8


def new_words(
    lexicon: Lexicon, count: int, real: RealWords, like: Wugs | None, seed: int
) -> pd.DataFrame:
    """Up to so many new words: of those that are made, the most word-like of each length.

    Returns:
        Each `word`, also `coded`, with its `length`, `neighbours` and `wordlikeness`, and the `row`
        of the lexicon that its end is from.
    """
    patterns = [] if like is None else [read_wug(wug.text, lexicon)[0] for wug in as_wugs(like)]
    made = Splicer(lexicon, patterns).words(math.ceil(count / _KEPT), real.is_new, seed)
    if not made:
        raise InputError(f"No new word can be made from the bases of {lexicon.name}.")
    bases, coded = (list(map(lexicon.code.encode, words)) for words in (lexicon.bases, made))
    table = pd.DataFrame({"word": list(made), "coded": coded}, dtype=object).assign(
        row=list(made.values()),
        length=list(map(len, made)),
        neighbours=count_neighbours(coded, bases),
        wordlikeness=Phonotactics(bases).typicality(coded),
    )
    rank = table.groupby("length")["wordlikeness"].rank("first", ascending=False, pct=True)
    best = rank.nsmallest(min(count, math.ceil(_KEPT * len(made))))
    return table.loc[best.index.sort_values()].reset_index(drop=True)


def nonce_words(
    count: int,
    lexicon: Source | Lexicon = "english",
    *,
    like: Wugs | None = None,
    exclude: Wugs | Lexicon | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Word-like new bases, drawn at random without any model: fillers, say.

    The arguments are as for `design`.

    Returns:
        A row for each `wug`, with its `neighbours` and `wordlikeness`. There are fewer than
        `count`, with a warning, if the lexicon yields no more.
    """
    if not 1 <= count <= MAX_POOL:
        raise InputError(f"Ask for 1 to {MAX_POOL:,} words, not {count:,}.")
    lexicon = read_lexicon(lexicon)
    real = RealWords(lexicon, exclude)
    # Some cannot be written so as to be read as intended.
    table = new_words(lexicon, 2 * count + 100, real, like, seed)
    rows = (
        (texts[0], row.neighbours, row.wordlikeness)
        for row in table.itertuples()
        if (texts := real.written(row.word, []))
    )
    found = pd.DataFrame(islice(rows, count), columns=["wug", "neighbours", "wordlikeness"])
    if len(found) < count:
        log.warning("Only %s new words can be made from %s.", f"{len(found):,}", lexicon.name)
    return found
