"""A lexicon as the choices that its words made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.cues.columns import Attribute, violations
from pyp_jax.learners.cues.grammar import Choices, Lesson, Reader
from pyp_jax.learners.cues.views import View
from pyp_jax.learners.cues.words import Words, distinct_words, influence
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.change import find_sites
from pyp_jax.morphology.halves import WHOLE, Half
from pyp_jax.runtime.arrays import number_rows, over_runs
from pyp_jax.runtime.errors import InputError, unknown


@dataclass(frozen=True, eq=False)
class Teacher:
    """Makes lessons from one cell of a lexicon. `Cues` explains the settings."""

    analysis: Analysis
    condition: tuple[str, ...]
    constraints: tuple[str, ...]
    sounds: bool
    evidence: float

    @cached_property
    def attributes(self) -> list[Attribute]:
        """Those of the `condition`."""
        return [Attribute(name, self.analysis.lexicon) for name in self.condition]

    @cached_property
    def halves(self) -> list[Half]:
        """Of the changes, without conditions, since the answers to questions are cues here."""
        analysis = self.analysis
        made = {half.which: half for half in analysis.halves if not half.questions}
        return [
            made.get(which) or Half(which, [], analysis.pairs, analysis.bases, analysis.weights)
            # A violation belongs to a whole form.
            for which in ([WHOLE] if self.constraints else analysis.questions)
        ]

    @cached_property
    def words(self) -> tuple[Words, Int[np.ndarray, " rows"]]:
        """See `distinct_words`."""
        return distinct_words(self.analysis, self.attributes)

    def reader(self, index: int, of_words: Sequence[View], of_options: Sequence[View]) -> Reader:
        """For the half with this index, with these views."""
        questions = self.analysis.halves[index].questions
        return Reader(self.halves[index], questions, self.attributes, of_words, of_options)

    def _every_site(self, half: Half) -> tuple[Choices, Int[np.ndarray, " rows"]]:
        """Each word with every change that it could take, and the option that each row is."""
        words, word = self.words
        sites = find_sites(half.changes, words.text)
        columns = [
            np.append(word, sites.row),
            np.append(half.change, sites.target),
            np.append(half.position, sites.start - words.text.starts[sites.row]),
        ]
        firsts, option = number_rows(*columns)
        return Choices(words, *(column[firsts] for column in columns)), option[: len(word)]

    def _tableaux(self, half: Half) -> tuple[Choices, Int[np.ndarray, " rows"]]:
        """Each word with just its own rows as its options, and the option that each row is."""
        (words, word), lexicon = self.words, self.analysis.lexicon
        order = lexicon.content_order()
        order, counts = order[np.argsort(word[order], kind="stable")], {}
        for name in self.constraints:
            if name not in lexicon.columns:
                raise unknown("constraint", name, lexicon.columns)
            counts[name] = violations(name, lexicon.columns[name])[order]
        if all(
            (some == over_runs(np.maximum, some, word[order])).all() for some in counts.values()
        ):
            raise InputError(
                "No base has two forms that differ in their violations, so there is nothing to "
                "weigh. Give each base's losing forms rows of their own, with a count of 0."
            )
        choices = Choices(words, word[order], half.change[order], half.position[order], counts)
        return choices, np.argsort(order)

    def lesson(self, reader: Reader) -> Lesson:
        """What the grammar of a reader's half is fitted to."""
        words, word = self.words
        choices, option = (self._tableaux if self.constraints else self._every_site)(reader.half)
        if not self.sounds:
            counts = np.bincount(option, self.analysis.lexicon.counts, len(choices.word))
            return Lesson(choices, counts, 1.0)
        weights = self.analysis.weights * influence(words.text, reader.from_start)[word]
        counts = np.bincount(option, weights, len(choices.word))
        return Lesson(choices, counts, min(1.0, self.evidence / counts.sum()))


def log_records(lesson: Lesson, changes: int) -> Float[np.ndarray, " changes"]:
    """The log of how often each change was chosen, as a share of how often it could have been."""
    choices, counts = lesson.choices, lesson.counts
    hits = np.bincount(choices.change, counts, changes)
    scope = np.bincount(choices.change, over_runs(np.add, counts, choices.word), changes)
    return np.log(hits.clip(1e-6) / (scope + 1))
