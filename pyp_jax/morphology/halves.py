"""The halves of a change: what it does at the front of a word, and the rest.

In ge-mach-t the prefix depends on how the word starts and the suffix on how it ends. So where
changes often have both, models weigh each half apart. Only whole changes ever make a form.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.morphology.change import Change, Pair, replacement
from pyp_jax.morphology.edits import Edit, Replace
from pyp_jax.morphology.inflecting import inflect
from pyp_jax.morphology.places import ANYWHERE, END, START
from pyp_jax.morphology.questions import Condition, Question
from pyp_jax.morphology.readings import change_of
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import distinct

WHOLE, MAIN, FRONT = "whole", "main", "front"
_LEAST_WORDS, _LEAST_SHARE = 3, 0.05


def _is_front(edit: Edit) -> bool:
    """Whether a first edit is a prefix, or a longer infix that is not placed near the end."""
    is_infix = isinstance(edit, Replace) and not edit.old and len(edit.new) > 1
    return edit.place == START or (
        is_infix and edit.place != END and edit.place.number not in (-1, -2)
    )


def half_of(change: Change, which: str) -> Change:
    """A change's front half, its main half, or the whole of it."""
    if which == WHOLE:
        return change
    first = change.edits[0]
    size = sum(edit.place == first.place for edit in change.edits) * _is_front(first)
    if which == FRONT:
        return change_of(change.edits[:size]) if size else replacement("", "", START)
    return change_of(change.edits[size:] or replacement("", "", END).edits, change.stress)


def halves_needed(changes: Sequence[Change]) -> tuple[str, ...]:
    """Two halves if enough words share changes that have both; a few odd rows do not count."""
    both = sum(
        count
        for change, count in Counter(changes).items()
        if count > 1 and change not in (half_of(change, MAIN), half_of(change, FRONT))
    )
    return (MAIN, FRONT) if both >= max(_LEAST_WORDS, _LEAST_SHARE * len(changes)) else (WHOLE,)


def answer_groups(questions: Sequence[Question], text: Text) -> Int[np.ndarray, " words"]:
    """Each word's answers, as the binary digits of a number."""
    groups = np.zeros(len(text), int)
    for digit, question in enumerate(questions):
        groups |= question.ask(text) << digit
    return groups


class Half:
    """One half of every row's change, confined to the words that give the row's answers.

    Attributes:
        which: `WHOLE`, `MAIN` or `FRONT`.
        questions: What the changes depend on.
        bases: Of the rows.
        weights: Each row's share of its word.
        groups: Each row's answers.
        changes: The distinct halves, each with its condition.
        change: The number of each row's.
        position: Of each row's focus.
    """

    def __init__(
        self,
        which: str,
        questions: Sequence[Question],
        pairs: Sequence[Pair],
        bases: Text,
        weights: Float[np.ndarray, " rows"],
    ) -> None:
        self.which, self.questions, self.bases, self.weights = which, questions, bases, weights
        self.groups, self._wholes = answer_groups(questions, bases), pairs
        confined = cache(self.confined)
        found = list(map(confined, (pair.change for pair in pairs), self.groups.tolist()))
        self.changes = sorted(set(found))
        self.numbers = {change: number for number, change in enumerate(self.changes)}
        self.change = np.array(list(map(self.numbers.__getitem__, found)))
        sites = np.array([pair.position for pair in pairs])
        self.position = focus_positions(
            self.changes, bases, np.arange(len(pairs)), self.change, sites
        )

    @property
    def sounds(self) -> Sounds:
        """The code of the words."""
        return self.bases.sounds

    def confined(self, whole: Change, group: int) -> Change:
        """This half of a change, for the words that give some answers."""
        answers: Condition = tuple((q, bool(group >> n & 1)) for n, q in enumerate(self.questions))
        half = half_of(whole, self.which)
        return replace(half, condition=answers) if answers else half

    def of_wholes(self, wholes: Sequence[Change]) -> Int[np.ndarray, "wholes groups"]:
        """The number of each whole change's half in each group of words, or -1."""
        groups = range(1 << len(self.questions))
        return np.array(
            [[self.numbers.get(self.confined(w, g), -1) for g in groups] for w in wholes]
        )

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each base with what this half alone makes of it."""
        if self.which == WHOLE and not self.questions:
            return list(self._wholes)
        rows = np.arange(len(self.bases))
        forms = inflect(self.changes, self.bases, rows, self.change, self.position)
        changes = map(self.changes.__getitem__, self.change.tolist())
        return list(map(Pair, self.bases.words, forms, changes, self.position.tolist()))

    @cached_property
    def fitting(self) -> list[Int[np.ndarray, " some_rows"]]:
        """For each change, the rows that it could apply to."""
        targets = {change.target for change in self.changes}
        found = {t: distinct(t.sites(self.bases)[0]).astype(np.int32) for t in targets}
        return [found[change.target] for change in self.changes]

    def count(
        self, weights: Float[np.ndarray, "rows samples"]
    ) -> tuple[Float[np.ndarray, "changes samples"], Float[np.ndarray, "changes samples"]]:
        """The weight of the words that have each change, and of those that it could apply to."""
        hits = np.zeros((len(self.changes), weights.shape[1]))
        np.add.at(hits, self.change, weights)
        fitting = {c.target: rows for c, rows in zip(self.changes, self.fitting, strict=True)}
        scope = {target: weights[rows].sum(0) for target, rows in fitting.items()}
        return hits.round(9), np.array([scope[change.target] for change in self.changes]).round(9)

    @cached_property
    def counts(self) -> tuple[Float[np.ndarray, " changes"], Float[np.ndarray, " changes"]]:
        """`count` for the lexicon as it is."""
        hits, scope = self.count(self.weights[:, None])
        return hits[:, 0], scope[:, 0]


def focus_positions(
    known: Sequence[Change],
    text: Text,
    rows: Int[np.ndarray, " sites"],
    changes: Int[np.ndarray, " sites"],
    free_sites: Int[np.ndarray, " sites"],
) -> Int[np.ndarray, " sites"]:
    """Where each change has its focus in a word, given where any free edit is made."""
    places = sorted({change.focus.place for change in known})
    numbers = np.array([places.index(change.focus.place) for change in known])[changes]
    widths = np.array([len(c.focus.old) * (c.focus.place == END) for c in known])[changes]
    positions = free_sites.copy()
    for number, place in enumerate(places):
        if place != ANYWHERE:
            chosen = numbers == number
            positions[chosen] = text.locate(place)[rows[chosen]] - widths[chosen]
    return positions
