"""Finding whether length, stress or vowel harmony chooses between a lexicon's changes.

A question is taken up only if it is decisive: if each word's change, predicted from the other words
that end like it, is predicted much better from those that also give its answer.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.morphology.questions import Harmony, Length, Question, StressOn
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import number_rows

_MOST_QUESTIONS = 5
# The share of a cell's loss that a question must remove. A large cell can afford to be divided for
# less, though not by vowels, which may only be telling which stem changes can apply. In a cell
# like Arabic's, where changes reshape words, any sign of a word's shape is worth having.
_LEAST_SHARE, _LEAST_SHARE_IF_LARGE, _LEAST_SHARE_IF_RESHAPING = 0.2, 0.08, 0.04
_LARGE = 200  # Words.
_RESHAPING = 1 / 3  # The share of words whose change replaces something inside them.
_LEAST_GAIN = 8.0  # In nats: more than luck would gain. Vowels, with far more ways, need twice.
_CELL_GAIN = 1.0  # In nats, for each cell that takes a question up.
_MOST_VOWELS = 30


class _Predictor:
    """Predicts each row's change from its cell's other words, by ever longer shared edges."""

    def __init__(
        self,
        text: Text,
        cells: Int[np.ndarray, " rows"],
        changes: Int[np.ndarray, " rows"],
        weights: Float[np.ndarray, " rows"],
        at_start: Bool[np.ndarray, " rows"],
    ) -> None:
        self._cells, self._weights = cells, weights
        changes = number_rows(cells, changes)[1]
        others = np.bincount(changes, weights)[changes] - weights
        self._prior = (others + 0.01) / np.bincount(cells, weights)[cells].clip(1)
        self._scored = weights * (others > 0)  # Nothing predicts a change that one word has.
        edge = [
            text.segments[np.where(at_start, text.starts + depth, text.stops - 1 - depth)]
            * (text.lengths > depth)
            for depth in range(2)
        ]
        is_vowel = np.isin(edge[0], list(map(ord, text.sounds.vowels)))
        contexts = [number_rows(cells, *c)[1] for c in ([], [is_vowel], edge[:1], edge)]
        self._levels = [(context, number_rows(context, changes)[1]) for context in contexts]

    def divide(self, answers: Bool[np.ndarray, " rows"]) -> None:
        """From now on, predict each row only from those with its answer."""
        self._levels = [(2 * a + answers, 2 * b + answers) for a, b in self._levels]

    def loss(self, answers: Bool[np.ndarray, " rows"]) -> Float[np.ndarray, " cells"]:
        """Each cell's log loss, if rows are also divided by these answers."""
        chance = self._prior
        for level in self._levels:
            scope, hits = (
                np.bincount(k, self._weights)[k] for k in (2 * n + answers for n in level)
            )
            chance = (hits - self._weights + chance) / ((scope - 1).clip(0) + 1)
        return np.bincount(self._cells, -np.log(chance.clip(1e-9, 1)) * self._scored)


def _vowels(text: Text) -> str:
    """The commonest vowels, coded."""
    counts = np.bincount(text.vowel_tier[0])
    commonest = np.argsort(-counts, kind="stable")[:_MOST_VOWELS]
    return "".join(sorted(chr(number) for number in commonest if counts[number]))


def _questions(text: Text) -> Iterator[Question]:
    yield from (Length(most, hiatus) for most, hiatus in product((1, 2, 3, 4, 0), (False, True)))
    yield from map(StressOn, (-1, -2, -3, 0, 1))
    vowels = _vowels(text)
    bits = text.sounds.bits()[[ord(vowel) - 1 for vowel in vowels]]
    classes = [
        "".join(v for v, has in zip(vowels, column, strict=True) if has) for column in bits.T
    ]
    for yes in dict.fromkeys(classes if any(classes) else vowels):
        if no := "".join(vowel for vowel in vowels if vowel not in yes):
            yield from (Harmony(yes, no, first) for first in (-1, -2, 0) if yes)


def _moved(question: Harmony, vowel: str) -> Iterator[Harmony]:
    """The question with a vowel on its other side, or neutral."""
    yes, no = question.yes.replace(vowel, ""), question.no.replace(vowel, "")
    for sides in ((yes + vowel, no), (yes, no + vowel), (yes, no)):
        moved = Harmony(*("".join(sorted(side)) for side in sides), question.first)  # type: ignore[call-arg,arg-type]
        if moved != question and moved.yes and moved.no:
            yield moved


class _Search:
    """For the next question."""

    def __init__(self, predictor: _Predictor, text: Text) -> None:
        self._predictor, self._text = predictor, text
        self.before = predictor.loss(np.zeros(len(text), bool))

    def gains(self, question: Question) -> Float[np.ndarray, " cells"]:
        """How much a question lowers each cell's loss."""
        answers = question.ask(self._text)
        if answers.all() or not answers.any():
            return 0 * self.before
        return self.before - self._predictor.loss(answers)

    def worth(self, question: Question) -> float:
        """What it gains in the cells that would take it up."""
        return float((self.gains(question) - _CELL_GAIN).clip(0).sum())

    def refined(self, question: Harmony) -> Harmony:
        """Move one vowel at a time while that helps, so that the data say which are neutral."""
        best = self.worth(question)
        for vowel in _vowels(self._text) * 2:
            for moved in _moved(question, vowel):
                if (worth := self.worth(moved)) > best + _CELL_GAIN:
                    question, best = moved, worth
        return question

    def best(self) -> list[Question]:
        """The question of most worth about vowels, and that about anything else; best first."""
        worths = {question: self.worth(question) for question in _questions(self._text)}
        ranked = sorted(worths, key=lambda question: -worths[question])
        found: list[Question] = [
            next(question for question in ranked if not isinstance(question, Harmony))
        ]
        for best in [question for question in ranked if isinstance(question, Harmony)][:1]:
            if worths[best] < _LEAST_SHARE_IF_RESHAPING * self.before.sum():
                found.append(best)
            else:
                mirrored = Harmony(best.no, best.yes, best.first)
                found.append(max(self.refined(best), self.refined(mirrored), key=self.worth))
        return sorted(found, key=self.worth, reverse=True)

    def is_decisive(self, question: Question, least: Float[np.ndarray, " cells"]) -> bool:
        """Whether a question removes these shares of the loss of the cells that take it up."""
        needed = (least * self.before)[self.gains(question) > _CELL_GAIN].sum()
        by_luck = 2 * _LEAST_GAIN if isinstance(question, Harmony) else _LEAST_GAIN
        return self.worth(question) >= max(by_luck, needed)


def decisive_questions(
    text: Text,
    cells: Int[np.ndarray, " rows"],
    changes: Int[np.ndarray, " rows"],
    weights: Float[np.ndarray, " rows"],
    at_start: Bool[np.ndarray, " rows"],
    is_inside: Bool[np.ndarray, " rows"],
) -> list[list[Question]]:
    """The questions that each cell's changes depend on. Cells pool their evidence for a question.

    Args:
        text: The bases.
        cells: Each row's cell, numbered from 0.
        changes: The number of each row's change.
        weights: Each row's share of its word.
        at_start: Whether the changes of a row's cell are mostly at the start of words.
        is_inside: Whether each row's change replaces something inside its word.
    """
    # A repeated row would predict itself, and so make any question look good.
    bases = np.unique(text.words, return_inverse=True)[1]
    weights = weights * np.isin(np.arange(len(text)), number_rows(cells, bases, changes)[0])
    predictor = _Predictor(text, cells, changes, weights, at_start)
    sizes = np.bincount(cells, weights)
    is_reshaping = np.bincount(cells, weights * is_inside) >= _RESHAPING * sizes
    least = np.where(is_reshaping, _LEAST_SHARE_IF_RESHAPING, _LEAST_SHARE_IF_LARGE)
    least = np.where(sizes < _LARGE, _LEAST_SHARE, least)
    least_of_vowels = np.where(is_reshaping, least, _LEAST_SHARE)
    found: list[list[Question]] = [[] for _ in range(cells.max() + 1)]
    for _ in range(_MOST_QUESTIONS):
        search = _Search(predictor, text)
        if search.before.sum() < _LEAST_GAIN:
            break
        decisive = (
            question
            for question in search.best()
            if search.is_decisive(
                question, least_of_vowels if isinstance(question, Harmony) else least
            )
        )
        if (question := next(decisive, None)) is None:
            break
        takers = search.gains(question) > _CELL_GAIN
        predictor.divide(question.ask(text) & takers[cells])
        for cell in np.flatnonzero(takers):
            found[cell].append(question)
    return found
