"""Training the class LSTMs: pre-train a network, then fine-tune a copy on each class's bases."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.pitman_yor.lstm_settings import LSTMSettings, Run
from pyp_jax.learners.pitman_yor.lstms import PREFIX, network_inputs, padded_words, stacked_weights
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lm.descent import RMSProp
from pyp_jax.lm.network import FormModel, Params
from pyp_jax.lm.scoring import Scorer
from pyp_jax.lm.training import Course, train, train_until_best
from pyp_jax.lm.words import initial_params
from pyp_jax.phonology.notation import Word
from pyp_jax.pyp.mixing import log_mean
from pyp_jax.runtime.cache import Arrays, stages
from pyp_jax.runtime.devices import float64_device
from pyp_jax.runtime.progress import progress

_MOST_TESTED = 8000  # Held-out words times classes, for each run.
_LEAST_TESTED = 64


class Lesson(NamedTuple):
    """All that decides one learner's networks.

    Attributes:
        lexicon: What was heard.
        bases: Those of each class.
        settings: The learner's.
        seed: For every random choice.
        weights: How much each base counts, class after class; by default, 1.
    """

    lexicon: Lexicon
    bases: list[list[Word]]
    settings: LSTMSettings
    seed: int
    weights: np.ndarray | None = None

    def content(self) -> tuple[object, ...]:
        """What to cache the networks under."""
        lexicon = self.lexicon
        data = self.bases, lexicon.words, lexicon.tokens, lexicon.features
        return *data, self.weights, self.settings.training, self.seed


def folds(bases: list[list[Word]], count: int, rng: np.random.Generator) -> list[set[Word]]:
    """Deal the bases of each class in turn to so many folds.

    A base with several classes, such as dream, is in one fold. No fold has the whole of a class,
    since a network must have something to learn, so a class's only base is in none.
    """
    fold_of: dict[Word, int] = {}
    for words in sorted(bases, key=len):
        for index in rng.permutation(len(words)):
            fold_of.setdefault(words[index], len(fold_of) % count)
    needed = {words[0] for words in bases if len({fold_of[word] for word in words}) == 1}
    found: list[set[Word]] = [set() for _ in range(count)]
    for word in fold_of.keys() - needed:
        found[fold_of[word]].add(word)
    return found


def pretraining_words(
    lexicon: Lexicon,
    settings: LSTMSettings,
    rng: np.random.Generator,
    unseen: Collection[Word] = (),
) -> tuple[list[Word], list[Word]]:
    """The types to pre-train on and to validate on: from the word list, or else the bases."""
    counts: dict[Word, float] = {}
    for word, count in lexicon.words:
        if len(word) <= settings.pretrain_length and count and word not in unseen:
            counts[word] = counts.get(word, 0) + count
    sampled = len({count for _, count in lexicon.words}) > 1 and len(counts) > 1
    types = sorted(counts or set(lexicon.bases).difference(unseen))
    types = [types[index] for index in rng.permutation(len(types))]
    held_out = max(1, round(settings.validation_share * len(types)))
    validation, training = types[:held_out], types[held_out:]
    if sampled:
        shares = np.array([counts[word] for word in training])
        heard = rng.multinomial(
            round(settings.pretrain_ratio * lexicon.tokens), shares / shares.sum()
        )
        training = [training[index] for index in np.flatnonzero(heard)]
    return training, validation


class _Syllabus:
    """What one run trains on and is tested on, as arrays."""

    def __init__(self, lesson: Lesson, run: Run) -> None:
        lexicon, bases, self.settings, seed, weights = lesson
        self._seed, unseen = (seed, run.number + 1), set[Word]()
        if run.fold is not None:
            unseen = folds(bases, self.settings.members, np.random.default_rng(seed))[run.fold]
        self._rng = np.random.default_rng(self._seed)
        parts = pretraining_words(lexicon, self.settings, self._rng, unseen)
        longest = max(map(len, chain(*parts, lexicon.bases)))
        self.features = network_inputs(lexicon)
        self.model = FormModel(len(self.features), self.settings.units, self.settings.layers)
        self.word_list, self.validation = (padded_words(part, lexicon, longest) for part in parts)
        self.words = padded_words(list(chain(*bases)), lexicon, longest)
        self.classes = np.repeat(np.arange(len(bases)), list(map(len, bases)))
        self.weights = np.ones(len(self.words)) if weights is None else weights
        self.held_out = np.array([word in unseen for word in chain(*bases)])

    def pretraining(self) -> Course:
        settings = self.settings
        return Course(
            model=self.model,
            params=initial_params(self.model, self.features, int(self._rng.integers(2**31))),
            features=self.features,
            words=self.word_list,
            epochs=settings.pretrain_epochs,
            seed=(*self._seed, 1),
            optimiser=RMSProp(settings.learning_rate, settings.decay, settings.epsilon),
            batch_size=settings.batch_size,
            most_words=settings.most_words(len(self.words)),
            anneal=settings.anneal,
        )

    def fine_tunings(self, pretraining: Course, pretrained: Params) -> list[Course]:
        taught = [(self.classes == number) & ~self.held_out for number in np.unique(self.classes)]
        return [
            replace(
                pretraining,
                params=pretrained,
                words=self.words[rows],
                weights=self.weights[rows],
                epochs=self.settings.finetune_epochs,
                seed=(*self._seed, 2 + number),
                most_words=pretraining.most_words / 2,
            )
            for number, rows in enumerate(taught)
        ]

    def results(self, tuned: list[list[Params]]) -> Arrays:
        """See `train_lstms`. `tuned` has each class's snapshots, and `log_base` each one's row."""
        scorer = Scorer(self.model, tuned, self.features)
        heard = self.classes[:, None] == np.arange(len(tuned))
        most = max(_LEAST_TESTED, _MOST_TESTED // len(tuned))
        tested = self._rng.permutation(np.flatnonzero(self.held_out))[:most]
        return stacked_weights(list(zip(*tuned, strict=True))) | {
            "log_base": scorer.log_probability(self.words, heard)[:, heard],
            "held_out_log_base": scorer.log_probability(self.words[tested]).mean(0),
            "held_out_classes": self.classes[tested],
        }


def _train(runs: Sequence[tuple[Lesson, Run]]) -> list[Arrays]:
    """Pre-train the network of every run, then fine-tune every class of every run."""
    float64_device()  # The sampler will need it, so any refusal should come before the training.
    with progress("Pre-training", None, "words") as bar:
        syllabuses = [_Syllabus(lesson, run) for lesson, run in runs]
        courses = [syllabus.pretraining() for syllabus in syllabuses]
        validation = [syllabus.validation for syllabus in syllabuses]
        patience = [syllabus.settings.patience for syllabus in syllabuses]
        pretrained = train_until_best(courses, validation, patience, bar.update)

    tunings = list(map(_Syllabus.fine_tunings, syllabuses, courses, pretrained))
    courses = list(chain(*tunings))
    stops = [
        syllabus.settings.stops
        for syllabus, classes in zip(syllabuses, tunings, strict=True)
        for _ in classes
    ]
    words = sum(min(course.epochs * len(course.words), course.most_words) for course in courses)
    with progress(f"Fine-tuning {len(courses):,} networks", round(words), "words") as bar:
        tuned = iter(train(courses, stops, bar.update))
    return [
        syllabus.results(list(islice(tuned, len(classes))))
        for syllabus, classes in zip(syllabuses, tunings, strict=True)
    ]


def _joined(runs: Sequence[Run], results: Sequence[Arrays]) -> Arrays:
    members = [arrays for run, arrays in zip(runs, results, strict=True) if run.member]
    joined = {}
    for name in results[0]:
        sources = members if name == "log_base" or name.startswith(PREFIX) else results
        joined[name] = np.concatenate([arrays[name] for arrays in sources])
    return joined | {"log_base": log_mean(joined["log_base"])}


def train_lstms(lessons: Sequence[Lesson]) -> list[Arrays]:
    """Train the networks of many lessons together, or take them from the cache.

    Returns:
        For each lesson: `stacked_weights`; `log_base`, the log of the members' mean P(f | c) for
        each base in its class; and for words that a run never saw, their `held_out_classes` and
        that run's `held_out_log_base` in every class.
    """
    runs = [(lesson, run) for lesson in lessons for run in lesson.settings.runs]
    contents = [(*lesson.content(), run) for lesson, run in runs]
    trained = iter(stages("lstms", contents, lambda missing: _train([runs[i] for i in missing])))
    return [
        _joined(lesson.settings.runs, list(islice(trained, len(lesson.settings.runs))))
        for lesson in lessons
    ]
