"""The model of one paradigm cell: it scores a table of candidates, which is then read off."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.learners.model import INTERVAL, Answer, Model, Query
from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.wugs import Values
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates, propose
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError

_CHANGES_AT_ONCE = 300_000  # Wugs times changes, with intervals. Ten times as many without.
_LEAST_AT_ONCE = 50

Rows = Int[np.ndarray, " chosen"]


class Scores(NamedTuple):
    """A model's view of a table of candidates. What is costly is given only for chosen rows.

    Attributes:
        value: Each candidate's score.
        listed: Whether it is shown without being asked for.
        labels: The class of each chosen candidate.
        bounds: The ends of the 95% interval of each.
        reasons: Why each has its score.
        chance: Each candidate's probability among them all, listed or not, if the model has one.
    """

    value: Float[np.ndarray, " candidates"]
    listed: Bool[np.ndarray, " candidates"]
    labels: Callable[[Rows], list[str]]
    bounds: Callable[[Rows], Float[np.ndarray, "chosen 2"]]
    reasons: Callable[[Rows], list[str]]
    chance: Float[np.ndarray, " candidates"] | None = None


def interval(draws: Float[np.ndarray, "rows samples"]) -> Float[np.ndarray, "rows 2"]:
    """The range that holds 95% of further draws, on average. It is NaN without any draws."""
    if not draws.size:
        return np.full((len(draws), 2), np.nan)
    return np.quantile(draws, INTERVAL, 1, method="weibull").T


class CellModel(Model):
    """A subclass defines `score`.

    Attributes:
        analysis: Of the words that it was trained on.
    """

    def __init__(self, learner: Settings, analysis: Analysis, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, analysis.lexicon, seed, arrays)
        self.analysis = analysis

    @property
    def cells(self) -> dict[str, Analysis]:
        """See `Model.cells`."""
        return {self.lexicon.columns.get("cell", [""])[0]: self.analysis}

    @abstractmethod
    def score(self, candidates: Candidates) -> Scores:
        """Score every candidate. A wug's scores must not depend on the other wugs."""

    def classes(self, words: Sequence[Word], explain: bool) -> list[list[Answer]]:
        """Each word's class probabilities, as answers without a form."""
        raise InputError(
            f"Only pyp and pyp-frequency give class probabilities, not {self.learner.name}."
        )

    def words_at_once(self, explain: bool) -> int:
        """How many wugs' candidates fit in memory."""
        size = _CHANGES_AT_ONCE * (1 if explain else 10) // len(self.analysis.changes)
        return max(size, _LEAST_AT_ONCE)

    def propose(self, wugs: Sequence[tuple[Word, Values]]) -> Candidates:
        """The table of some words, each with its attributes."""
        candidates = propose(self.analysis, [word for word, _ in wugs])
        return replace(candidates, values=[values for _, values in wugs])

    def tables(
        self, queries: Sequence[Query], explain: bool = False
    ) -> Iterator[tuple[Candidates, dict[int, Sequence[int]]]]:
        """Tables that fit in memory, each with the candidates of some queries by position."""
        askers = defaultdict(list)
        for position, query in enumerate(queries):
            askers[query.word, query.values].append(position)
        words, step = list(askers), self.words_at_once(explain)
        for start in range(0, len(words), step):
            some = words[start : start + step]
            candidates = self.propose(some)
            rows = {
                position: candidates.matching(wug, queries[position].given)
                for wug, asked in enumerate(some)
                for position in askers[asked]
            }
            yield candidates, rows

    def answer(
        self, queries: Sequence[Query], explain: bool = True, classes: bool = False
    ) -> list[list[Answer]]:
        """See `Model.answer`."""
        if classes:
            return self.classes([query.word for query in queries], explain)
        results: list[list[Answer]] = [[] for _ in queries]
        for candidates, wanted in self.tables(queries, explain):
            if not len(candidates):
                continue
            scores = self.score(candidates)
            shown = scores.listed.copy()
            shown[[row for at, rows in wanted.items() if queries[at].given for row in rows]] = True
            answers = _answers(candidates, scores, np.flatnonzero(shown), explain)
            is_listed = scores.listed.tolist()
            for at, rows in wanted.items():
                is_given = queries[at].given is not None
                results[at] = [answers[row] for row in rows if is_listed[row] or is_given]
        return results


def _answers(
    candidates: Candidates, scores: Scores, rows: Rows, explain: bool
) -> dict[int, Answer]:
    """The chosen candidates as rows of predictions."""
    decode = candidates.wugs.sounds.code.decode
    forms = [decode(candidates.forms[row]) for row in rows.tolist()]
    columns: list[Sequence] = [forms, scores.labels(rows), scores.value[rows].tolist()]
    if explain and len(rows):
        columns += [*scores.bounds(rows).T.tolist(), scores.reasons(rows)]
    return dict(zip(rows.tolist(), map(Answer, *columns), strict=True))
