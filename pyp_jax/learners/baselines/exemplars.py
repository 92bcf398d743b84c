"""What the baselines share: forms made by copying changes from the lexicon's own words."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import nan
from typing import NamedTuple

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.model import Candidate, Model, Query
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.phonology.changes import Pair, shared_edges
from pyp_jax.phonology.parts import split_pairs


class Option(NamedTuple):
    """A coded form that one part of the grammar gives, and the rows that it copies, best first."""

    form: str
    score: float
    rows: Sequence[int]
    low: float = nan
    high: float = nan
    detail: str = ""


class ExemplarModel(Model):
    """Combines a main change with a front change, if the language has those."""

    @cached_property
    def parts_of_pairs(self) -> list[list[Pair]]:
        """The main change of every row, then perhaps the front change of every row."""
        return split_pairs(self.lexicon.coded_pairs())

    @cached_property
    def _classes(self) -> tuple[str, ...]:
        return classes_of(self.lexicon)

    @abstractmethod
    def options(self, part: int, wugs: CodedWugs, explain: bool) -> list[list[Option]]:
        """Each wug's distinct forms under one part."""

    def _why(self, option: Option) -> str:
        examples = dict.fromkeys(" → ".join(self.lexicon.labels[row]) for row in option.rows[:3])
        return f"like {', '.join(examples)} ({option.detail})"

    def _candidates(
        self, wug: str, mains: list[Option], fronts: list[Option], wugs: CodedWugs, explain: bool
    ) -> list[Candidate]:
        found: dict[str, Candidate] = {}
        totals: Counter[str] = Counter()
        best = max((front.score for front in fronts), default=1.0)  # As for rules: it is free.
        for front in fronts:
            kept = shared_edges(wug[::-1], front.form[::-1])[0]
            old, new = wug[: len(wug) - kept], front.form[: len(front.form) - kept]
            for main in mains:
                if not main.form.startswith(old):
                    continue
                form, score = new + main.form[len(old) :], main.score * front.score / best
                totals[form] += score  # type: ignore[assignment]
                if form not in found or score > found[form].score:
                    whys = [
                        self._why(option) for option in (main, front) if explain and option.rows
                    ]
                    bounds = main.low * front.low / best, main.high * min(front.high / best, 1.0)
                    label, why = self._classes[main.rows[0]], ", and at the front ".join(whys)
                    found[form] = Candidate(wugs.code.decode(form), label, score, *bounds, why)
        if not self.probabilistic:
            return list(found.values())
        total = totals.total()
        return [
            c._replace(score=totals[form] / total, low=c.low / total, high=min(c.high / total, 1.0))
            for form, c in found.items()
        ]

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """See `Model.forms`."""
        wugs = CodedWugs.of([query.word for query in queries], self.lexicon)
        mains = self.options(0, wugs, explain)
        if len(self.parts_of_pairs) > 1:
            fronts = self.options(1, wugs, explain)
        else:
            fronts = [[Option(word, 1.0, (), 1.0, 1.0)] for word in wugs.words]
        return [
            self._candidates(*own, wugs, explain)
            for own in zip(wugs.words, mains, fronts, strict=True)
        ]
