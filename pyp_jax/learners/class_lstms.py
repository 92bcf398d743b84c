"""P(f | c): one LSTM for each class, fine-tuned from a shared one."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.lstm_settings import LSTMSettings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lm.network import Params, initial_params, log_probability, pad, sample_words
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.cache import Arrays, stages
from pyp_jax.runtime.progress import log, progress

_PREFIX = "lstm_"
_TINY, _MANY = 4, 25


def network_inputs(lexicon: Lexicon) -> np.ndarray:
    """Each symbol's feature vector; the first symbol ends a word and is never an input."""
    return np.pad(lexicon.features.vectors(), ((1, 0), (0, 0))).astype(np.float32)


def padded_words(words: Sequence[Word], lexicon: Lexicon, longest: int = 0) -> np.ndarray:
    """Words as the networks read them, with room for `longest` segments."""
    return pad([list(map(ord, lexicon.code.encode(word))) for word in words], longest)


def pretraining_words(
    lexicon: Lexicon, settings: LSTMSettings, rng: np.random.Generator
) -> tuple[list[Word], list[Word]]:
    """The types to pre-train on and to validate on: from the word list, or else the bases."""
    counts: dict[Word, float] = {}
    for word, count in lexicon.words:
        if len(word) <= settings.pretrain_length and count:
            counts[word] = counts.get(word, 0) + count
    sampled = len({count for _, count in lexicon.words}) > 1 and len(counts) > 1
    types = sorted(counts or set(lexicon.bases))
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


class Lesson(NamedTuple):
    """All that decides one learner's networks."""

    lexicon: Lexicon
    bases: list[list[Word]]
    settings: LSTMSettings
    seed: int

    def content(self) -> tuple[object, ...]:
        """What to cache the networks under."""
        lexicon = self.lexicon
        values = [getattr(self.settings, setting.name) for setting in fields(LSTMSettings)]
        return self.bases, lexicon.words, lexicon.tokens, lexicon.features, values, self.seed


def _train(lessons: Sequence[Lesson]) -> list[Arrays]:
    """Pre-train every learner's network, then fine-tune every class of every learner."""
    from pyp_jax.lm.stacking import run_jobs
    from pyp_jax.lm.training import RMSProp, Trainer

    jobs, trainers, classes = [], [], []
    with progress("Pre-training", None, "words") as bar:
        for lexicon, bases, settings, seed in lessons:
            rng, inputs = np.random.default_rng([seed, 1]), network_inputs(lexicon)
            parts = pretraining_words(lexicon, settings, rng)
            longest = max(map(len, chain(*parts, lexicon.bases)))
            training, validation, *own = (
                padded_words(words, lexicon, longest) for words in (*parts, *bases)
            )
            optimiser = RMSProp(settings.learning_rate, settings.decay, settings.epsilon)
            trainer = Trainer(inputs, optimiser, settings.batch_size, bar.update)
            start = initial_params(inputs.shape[0], inputs.shape[1], settings.units, rng)
            limits = settings.pretrain_epochs, settings.patience
            jobs.append(trainer.train_until_best(start, training, validation, *limits, rng))
            trainers.append(trainer)
            classes.append(own)
        pretrained = run_jobs(jobs)

    total = sum(one.settings.finetune_epochs * sum(map(len, one.bases)) for one in lessons)
    with progress(f"Fine-tuning {sum(map(len, classes))} classes", total, "words") as bar:
        jobs = []
        for lesson, trainer, shared, own in zip(
            lessons, trainers, pretrained, classes, strict=True
        ):
            # Enough tiny classes repay compiling a second program, whose batches are not padding.
            tiny = min(_TINY, trainer.batch_size) * (
                sum(len(words) <= _TINY for words in own) >= _MANY
            )
            for number, words in enumerate(own):
                size = tiny if len(words) <= tiny else trainer.batch_size
                rng = np.random.default_rng([lesson.seed, 2, number])
                tuner = trainer._replace(batch_size=size, advance=bar.update)
                jobs.append(tuner.train(shared, words, lesson.settings.finetune_epochs, rng))
        tuned = iter(run_jobs(jobs))
    results = []
    for trainer, own in zip(trainers, classes, strict=True):
        networks = list(islice(tuned, len(own)))
        log_base = [
            log_probability(n, trainer.features, words)
            for n, words in zip(networks, own, strict=True)
        ]
        weights = {_PREFIX + name: np.stack([n[name] for n in networks]) for name in networks[0]}
        results.append(weights | {"log_base": np.concatenate(log_base)})
    return results


def train_lstms(lessons: Sequence[Lesson]) -> list[Arrays]:
    """For each lesson, a network's weights for each class, and `log_base` for each of its bases."""
    contents = [lesson.content() for lesson in lessons]
    return stages("lstms", contents, lambda missing: _train([lessons[i] for i in missing]))


class ClassLSTMs:
    """The trained networks."""

    def __init__(self, lexicon: Lexicon, arrays: Arrays) -> None:
        self._lexicon, self._inputs = lexicon, network_inputs(lexicon)
        self._weights = {
            k.removeprefix(_PREFIX): v for k, v in arrays.items() if k.startswith(_PREFIX)
        }
        self._reported: set[str] = set()

    def _network(self, number: int) -> Params:
        return {name: stacked[number] for name, stacked in self._weights.items()}

    def log_base(self, words: Sequence[Word], wanted: np.ndarray) -> np.ndarray:
        """Log P(f | c) where `wanted`, of shape (words, classes), and -inf elsewhere.

        A segment that the networks cannot produce counts as the one nearest in features.
        """
        features = self._lexicon.features
        rows = features.with_segments(set().union(*words)).rows
        stand_ins = {s: features.nearest(row) for s, row in rows.items() if s not in features.rows}
        for segment in sorted(stand_ins.keys() - self._reported):
            log.info("The lexicon lacks %s, so the LSTMs hear %s.", segment, stand_ins[segment])
        self._reported |= stand_ins.keys()
        padded = padded_words(
            [tuple(stand_ins.get(s, s) for s in word) for word in words], self._lexicon
        )
        result = np.full(wanted.shape, -np.inf)
        for number in np.flatnonzero(wanted.any(0)).tolist():
            chosen = wanted[:, number]
            result[chosen, number] = log_probability(
                self._network(number), self._inputs, padded[chosen]
            )
        return result

    def sample(self, number: int, count: int, rng: np.random.Generator) -> list[Word]:
        """Bases drawn from one class's network."""
        longest = max(map(len, self._lexicon.bases)) + 5
        drawn = sample_words(self._network(number), self._inputs, count, longest, rng)
        return [self._lexicon.code.decode("".join(map(chr, word))) for word in drawn]
