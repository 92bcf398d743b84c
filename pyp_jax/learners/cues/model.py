"""Scoring a table of candidates by their cues."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.learners.cues.grammar import Choices, Grammar, Reader, stored_views
from pyp_jax.learners.cues.lessons import Teacher
from pyp_jax.learners.cues.options import one_hot, probabilities
from pyp_jax.learners.cues.posterior import (
    Functions,
    Posterior,
    chance_bounds,
    contrasts,
    functions,
)
from pyp_jax.learners.cues.reasons import Reasons
from pyp_jax.learners.cues.slots import site_slots
from pyp_jax.learners.cues.table import COLUMNS, constraint_rows, cue_rows
from pyp_jax.learners.cues.views import keys_of
from pyp_jax.learners.cues.words import Words
from pyp_jax.learners.partitions import arrays_of
from pyp_jax.learners.scoring import CellModel, Rows, Scores
from pyp_jax.learners.settings import Settings
from pyp_jax.learners.support import ILLEGAL, UNMET, joined_reasons
from pyp_jax.morphology.candidates import Candidates
from pyp_jax.morphology.halves import answer_groups
from pyp_jax.morphology.places import END
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import over_runs
from pyp_jax.runtime.cache import Arrays

if TYPE_CHECKING:
    import pandas as pd

_LEAST_LISTED = 0.005


def _settings(
    reader: Reader, text: Text, word: np.ndarray, change: np.ndarray, position: np.ndarray
) -> Int[np.ndarray, " sites"]:
    """A number for each change, the segment beside it, and its word's answers to the questions."""
    slots = site_slots(text, word, position, reader.widths[change])
    is_final = np.array([each.focus.place == END for each in reader.half.changes])
    beside = np.where(is_final[change], slots["left"], slots["right"])
    return keys_of("setting", change, beside, answer_groups(reader.questions, text)[word])


class GrammarModel(CellModel):
    """A model with a grammar for each half of the changes.

    Attributes:
        teacher: Has the lexicon as the grammars saw it.
        grammars: One for each half.
    """

    def __init__(self, learner: Settings, teacher: Teacher, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, teacher.analysis, seed, arrays)
        self.teacher, self.grammars = teacher, []
        for index in range(len(self.teacher.halves)):
            stored = arrays_of(arrays, index)
            self.grammars.append(Grammar(self.teacher.reader(index, *stored_views(stored)), stored))

    @cached_property
    def posteriors(self) -> list[Posterior]:
        """Of each grammar's weights."""
        return [Posterior(g, self.teacher.lesson(g.reader), self.seed) for g in self.grammars]

    @cached_property
    def explainers(self) -> list[Reasons]:
        """For each grammar."""
        return [Reasons(self.analysis, grammar, *self.teacher.words) for grammar in self.grammars]

    def wugs(self, candidates: Candidates) -> Words:
        """The wugs of a table, with their attributes."""
        text, attributes = candidates.wugs, self.teacher.attributes
        words = list(map(text.sounds.code.decode, text.words)) if attributes else []
        values = candidates.values or [()] * len(text)
        return Words(text, [attribute.of_wugs(words, values) for attribute in attributes])

    def weights(self, per_change: int = 10) -> "pd.DataFrame":
        """The weight of any constraints, and of the cues that most favour each change.

        A constraint's `weight` is the cost of a violation, and a cue's is what it adds to the log
        odds of its `change`. Of the `words` that have the cue, `hits` take the change.
        """
        import pandas as pd

        rows: list[dict] = []
        for grammar, posterior in zip(self.grammars, self.posteriors, strict=True):
            if self.teacher.constraints:
                rows += constraint_rows(grammar, posterior)
            if grammar.reader.word_views:
                rows += cue_rows(self.analysis, grammar, posterior, *self.teacher.words, per_change)
        return pd.DataFrame(rows, columns=COLUMNS)


class CuesModel(GrammarModel):
    """What `Cues.fit` returns."""

    @cached_property
    def precedents(self) -> list[Int[np.ndarray, " rows"]]:
        """For each half, the `_settings` of the lexicon's words."""
        rows = np.flatnonzero(self.analysis.weights)
        return [
            _settings(g.reader, half.bases, rows, half.change[rows], half.position[rows])
            for g, half in zip(self.grammars, self.teacher.halves, strict=True)
        ]

    def score(self, candidates: Candidates) -> Scores:
        """See `CellModel.score`."""
        found = Verdicts(self, candidates)
        return Scores(
            found.value, found.listed, found.labels, found.bounds, found.reasons, found.chance
        )


class Verdicts:
    """A model's view of a table. A derivation's harmony is the sum of those of its halves.

    Attributes:
        chance: Each candidate's probability among all that changes give its wug.
        listed: Whether it is shown without being asked for.
        value: Its probability among the listed ones; for any other, as if it were listed too.
    """

    def __init__(self, model: CuesModel, candidates: Candidates) -> None:
        self._model, self._candidates, self._wugs = model, candidates, model.wugs(candidates)
        derivations, self._halves = candidates.derivations, []
        form = derivations.candidate
        harmony, has_precedent = np.zeros(len(form)), np.ones(len(form), bool)
        unmet = np.log(UNMET * model.analysis.shares[derivations.change].clip(1e-9))
        for grammar, precedents in zip(model.grammars, model.precedents, strict=True):
            steps = candidates.steps_of(grammar.reader.half)
            sites, step = (steps.wug, steps.change, steps.position), steps.of_derivation
            choices = Choices(self._wugs, *sites)
            options = grammar.options(choices)
            harmony += np.where(
                step >= 0, np.append(grammar.harmonies(choices, options), 0)[step], unmet
            )
            settings = _settings(grammar.reader, candidates.wugs, *sites)
            has_precedent &= np.append(np.isin(settings, precedents), False)[step]
            self._halves.append((options, step))
        odds = probabilities(harmony, candidates.wug[form]).clip(1e-200)
        odds *= candidates.plausibility[form]
        odds[derivations.is_illegal] *= ILLEGAL
        # Phonology picks the variant, and the variant's own record scores it.
        odds[derivations.is_repaired & candidates.has(~derivations.is_repaired)[form]] = 0
        self._odds, self._leading = odds, candidates.best(odds)
        totals = np.bincount(form, odds)
        self.chance = chance = totals / over_runs(np.add, totals, candidates.wug)
        self.listed = listed = _listed(candidates, chance, has_precedent)
        self.value = chance / (
            over_runs(np.add, chance * listed, candidates.wug) + chance * ~listed
        )

    def _gradients(self, rows: Rows) -> list[Functions]:
        """For each half, the log odds of some forms as functions of its weights."""
        form, odds = self._candidates.derivations.candidate, self._odds
        wug = self._candidates.wug[form]
        mixtures, words = contrasts(form, wug, odds, odds * self.listed[form], rows)
        return [
            functions(grammar, options, mixtures @ one_hot(step, len(options.word)), words)
            for grammar, (options, step) in zip(self._model.grammars, self._halves, strict=True)
        ]

    def labels(self, rows: Rows) -> list[str]:
        """See `Scores`."""
        changes = self._candidates.derivations.change[self._leading[rows]].tolist()
        return list(map(self._model.analysis.class_of_change.__getitem__, changes))

    def bounds(self, rows: Rows) -> Float[np.ndarray, "chosen 2"]:
        """See `Scores`."""
        variances = map(Posterior.variances, self._model.posteriors, self._gradients(rows))
        return chance_bounds(self.value[rows], np.sum(list(variances), 0))

    def reasons(self, rows: Rows) -> list[str]:
        """See `Scores`."""
        halves = zip(self._model.explainers, self._halves, self._gradients(rows), strict=True)
        texts = []
        for explain, (options, step), gradient in halves:
            change = np.append(options.change, -1)[step[self._leading[rows]]]
            texts.append(explain(self._wugs, options, self._candidates.wug[rows], change, gradient))
        return joined_reasons(self._candidates, self._leading[rows], texts)


def _listed(
    candidates: Candidates,
    odds: Float[np.ndarray, " candidates"],
    is_backed: Bool[np.ndarray, " derivations"],
) -> Bool[np.ndarray, " candidates"]:
    """The best legal form, familiar stem changes, and likely forms that have a precedent."""
    is_legal, wug = ~candidates.derivations.is_illegal, candidates.wug
    usable = odds * candidates.has(is_legal)
    is_likely = usable >= _LEAST_LISTED * over_runs(np.add, usable, wug)
    is_best = usable == over_runs(np.maximum, usable, wug)
    return is_best | (is_likely & candidates.has(is_backed & is_legal)) | candidates.are_familiar()
