"""What each engine knows of a wug's candidate forms, on scales that suit any language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
from scipy.special import logit

from pyp_jax.learners.ending import Ending
from pyp_jax.learners.gcm import GeneralizedContext
from pyp_jax.learners.mgl import MinimalGeneralization
from pyp_jax.learners.mgl_nonlocal import NonLocalGeneralization
from pyp_jax.learners.model import Candidate, Query
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.phonotactics import Phonotactics
from pyp_jax.runtime.cache import Arrays

SOURCES = "baseline", "rule", "rival", "nonlocal", "ending", "analogy", "class", "output", "stem"
NON_LOCAL = NonLocalGeneralization(replicates=0)

_COMMON = 0.1
_LEAST_SHARE = 1e-3
_MOST_DEVIATIONS = 6


def _keeps_stem(query: Query) -> bool:
    """Whether an offered form has at least half of its wug's segments, in order."""
    blocks = SequenceMatcher(None, query.word, query.offered).get_matching_blocks()
    return 2 * sum(block.size for block in blocks) >= len(query.word)


class Sources:
    """The engines, fitted to one lexicon. `rules` are what `NON_LOCAL` learned from it."""

    def __init__(self, lexicon: Lexicon, seed: int, rules: Arrays) -> None:
        self._lexicon, self._sizes = lexicon, Counter(classes_of(lexicon))
        self._common = {name for name, size in self._sizes.items() if size > _COMMON * len(lexicon)}
        learners = MinimalGeneralization(replicates=0), NON_LOCAL, Ending(), GeneralizedContext()
        self._engines = [learner.build(lexicon, seed, rules) for learner in learners]
        self._stems, self._outputs = map(Phonotactics, zip(*lexicon.coded_pairs(), strict=True))

    def _scores(
        self, queries: Sequence[Query], explain: bool
    ) -> Iterator[tuple[int, Candidate, tuple]]:
        """Each query's candidates, with every engine's score and the best rival rule's."""
        plain = list(dict.fromkeys(Query(query.word) for query in queries))
        answers = zip(*(engine.forms(plain, explain) for engine in self._engines), strict=True)
        by_word = {query.word: found for query, found in zip(plain, answers, strict=True)}
        for index, query in enumerate(queries):
            found = by_word[query.word]
            merged: dict[Word, tuple[Candidate, list[float]]] = {}
            for engine, own in enumerate(found):
                for candidate in own:
                    _, scores = merged.setdefault(candidate.form, (candidate, [0.0] * len(found)))
                    scores[engine] = candidate.score
            offered = "".join(query.offered)
            if offered and offered not in map("".join, merged) and _keeps_stem(query):
                novel = Candidate(query.offered, "", 0.0, why="no word has this change")
                merged[query.offered] = novel, [0.0] * len(found)
            # Where rules spell out a common class, its other forms are wrong variants, like blokd.
            ruled = {candidate.form for candidate in found[0]}
            settled = {candidate.label for candidate in found[0]} & self._common
            second, first = sorted([0.0, 0.0, *(candidate.score for candidate in found[0])])[-2:]
            for form, (candidate, scores) in merged.items():
                doubtful = candidate.label in settled or max(scores) < _LEAST_SHARE
                if form in ruled or not doubtful or "".join(form) == offered:
                    yield index, candidate, (*scores, second if scores[0] == first else first)

    def consult(
        self, queries: Sequence[Query], explain: bool
    ) -> tuple[Sequence[int], Sequence[Candidate], np.ndarray]:
        """Every form that is derived or offered: its query, its first candidate, and its sources.

        Each source is about 0 for a middling form, spans a few units, and should raise ratings.
        """
        if not (listed := list(self._scores(queries, explain))):
            return [], [], np.zeros((0, len(SOURCES)))
        owners, candidates, scores = zip(*listed, strict=True)
        rule, non_local, ending, analogy, rival = np.transpose(scores)
        words = [*(query.word for query in queries), *(candidate.form for candidate in candidates)]
        known = self._lexicon.features.rows
        coded = list(map(Code([*known, *sorted(set().union(*words) - known.keys())]).encode, words))
        stems, forms = coded[: len(queries)], coded[len(queries) :]
        share = np.array([self._sizes[c.label] for c in candidates]) / len(self._lexicon)
        typical = self._outputs.typicality(forms), self._stems.typicality(stems)[list(owners)]
        columns = [
            np.ones(len(forms)),
            4 * (rule - 0.5),
            4 * (0.5 - rival),
            logit(non_local.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)) / 2,
            4 * (ending - 0.5),
            logit(analogy.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)) / 2,
            1.5 + np.log(share.clip(_LEAST_SHARE)) / 2,
            *((1 + own.clip(-_MOST_DEVIATIONS)) / 2 for own in typical),
        ]
        return owners, candidates, np.transpose(columns)
