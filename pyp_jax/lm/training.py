"""Training many networks at once: for set numbers of epochs, or until they stop improving."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np

from pyp_jax.lm.descent import Progress, RMSProp
from pyp_jax.lm.network import PADDING, FormModel, Params
from pyp_jax.lm.scoring import log_probability
from pyp_jax.lm.stacking import Stretch, run_stretches

if TYPE_CHECKING:
    from jaxtyping import Float, Int


def epoch(
    lengths: Int[np.ndarray, " words"], batch_size: int, rng: np.random.Generator
) -> Int[np.ndarray, "batches batch"]:
    """Every word's row once, in shuffled batches of like length. One is filled up with -1."""
    order = np.argsort(lengths + rng.random(len(lengths)))
    filled = np.append(order, np.full(-len(order) % batch_size, -1))
    return rng.permutation(filled.reshape(-1, batch_size))


@dataclass(frozen=True, kw_only=True)
class Course:
    """How one network is to be trained.

    Attributes:
        model: Its shape.
        params: Its first weights.
        features: The input vector of each symbol.
        words: What it learns, from `pad`.
        epochs: The most passes over them.
        weights: How much each word counts; by default, 1.
        seed: For their order.
        optimiser: Its state starts afresh.
        batch_size: Words per update.
        most_words: Training ends once it has been through so many, even within an epoch.
        anneal: Whether the learning rate falls in a straight line, to reach zero at the end.
    """

    model: FormModel
    params: Params
    features: Float[np.ndarray, "symbols features"]
    words: Int[np.ndarray, "words steps"]
    epochs: int
    weights: Float[np.ndarray, " words"] | None = None
    seed: Sequence[int] = (0,)
    optimiser: RMSProp = RMSProp()  # noqa: RUF009
    batch_size: int = 32
    most_words: float = math.inf
    anneal: bool = False

    def updates_in(self, epochs: int) -> int:
        """How many updates are made in the first so many epochs."""
        updates = min(epochs, self.epochs) * math.ceil(len(self.words) / self.batch_size)
        return math.ceil(min(updates, self.most_words / self.batch_size))

    def updates(self) -> Iterator[tuple[np.ndarray, np.ndarray, RMSProp]]:
        """Each batch in turn, with its words' weights and the optimiser's settings."""
        rng, total = np.random.default_rng(self.seed), self.updates_in(self.epochs)
        lengths = (self.words != PADDING).sum(1)
        words = np.vstack([self.words, np.full(self.words.shape[1], PADDING)])
        weights = np.append(np.ones(len(lengths)) if self.weights is None else self.weights, 0)
        batches = chain.from_iterable(epoch(lengths, self.batch_size, rng) for _ in count())
        for index, rows in zip(range(total), batches, strict=False):
            rate = self.optimiser.learning_rate * (1 - index / total if self.anneal else 1)
            yield words[rows].T, weights[rows], self.optimiser._replace(learning_rate=rate)


class _Pupil:
    """A network part of the way through its course."""

    def __init__(self, course: Course) -> None:
        self.course, self.epochs = course, 0
        self.progress, self._updates = Progress.starting_at(course.params), course.updates()

    @property
    def finished(self) -> bool:
        return self.course.updates_in(self.epochs) == self.course.updates_in(self.course.epochs)

    def stretch_to(self, epochs: int) -> Stretch:
        course = self.course
        updates = course.updates_in(epochs) - course.updates_in(self.epochs)
        shape = course.words.shape[1], course.batch_size
        return Stretch(course.model, self.progress, course.features, shape, self._updates, updates)


def _train_to(
    goals: dict[_Pupil, int], advance: Callable[[int], object], devices: Sequence[Any] | None
) -> None:
    """Bring each network to the end of an epoch."""
    stretches = [pupil.stretch_to(epochs) for pupil, epochs in goals.items()]
    for pupil, progress in zip(goals, run_stretches(stretches, advance, devices), strict=True):
        pupil.progress, pupil.epochs = progress, goals[pupil]


def train(
    courses: Sequence[Course],
    snapshots: Sequence[Sequence[int]] | None = None,
    advance: Callable[[int], object] = lambda _: None,
    devices: Sequence[Any] | None = None,
) -> list[list[Params]]:
    """Each network's weights after some of its epochs.

    Args:
        courses: One for each network.
        snapshots: For each, the rising numbers of epochs to keep; by default just the last.
        advance: Told how many words have just been trained on.
        devices: See `run_stretches`.
    """
    snapshots = snapshots or [[course.epochs] for course in courses]
    stops = dict(zip(map(_Pupil, courses), snapshots, strict=True))
    kept: dict[_Pupil, list[Params]] = {pupil: [] for pupil in stops}
    for turn in range(max(map(len, snapshots), default=0)):
        goals = {pupil: epochs[turn] for pupil, epochs in stops.items() if turn < len(epochs)}
        _train_to(goals, advance, devices)
        for pupil in goals:
            kept[pupil].append(pupil.progress.params)
    return list(kept.values())


def train_until_best(
    courses: Sequence[Course],
    validation: Sequence[Int[np.ndarray, "words steps"]],
    patience: Sequence[int],
    advance: Callable[[int], object] = lambda _: None,
    devices: Sequence[Any] | None = None,
) -> list[Params]:
    """Each network's weights after the epoch that suited its validation words best.

    Args:
        courses: One for each network.
        validation: For each, words that it does not learn.
        patience: For each, the epochs without improvement after which it gives up.
        advance: Told how many words have just been trained on.
        devices: See `run_stretches`.
    """
    pupils = list(map(_Pupil, courses))
    best = [course.params for course in courses]
    best_scores, best_epochs = [-np.inf] * len(courses), [0] * len(courses)
    for epochs in count(1):
        going = [
            index
            for index, pupil in enumerate(pupils)
            if not pupil.finished and epochs - best_epochs[index] <= patience[index]
        ]
        if not going:
            break
        _train_to({pupils[index]: epochs for index in going}, advance, devices)
        for index in going:
            course, params = courses[index], pupils[index].progress.params
            score = log_probability(course.model, params, course.features, validation[index])
            if score.sum() > best_scores[index]:
                best[index], best_scores[index], best_epochs[index] = params, score.sum(), epochs
    return best
