"""P(f | c): one LSTM for each class, fine-tuned from a shared one."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import chain, islice, product, repeat
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.pitman_yor.lstm_settings import LSTMSettings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lm.network import Params, initial_params, log_probability, pad, sample_words
from pyp_jax.phonology.notation import Word
from pyp_jax.pyp.predictive import log_mean
from pyp_jax.runtime.cache import Arrays, stages
from pyp_jax.runtime.progress import log, progress

_PREFIX = "lstm_"
_TINY, _MANY = 4, 25
_BRIEF = 20_000  # Words to train on, up to which a faster program does not repay compiling it.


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


def _train(runs: Sequence[tuple[Lesson, int]]) -> list[Arrays]:
    """Pre-train the network of every run of a lesson, then fine-tune every class of every run."""
    from pyp_jax.lm.stacking import run_jobs
    from pyp_jax.lm.training import RMSProp, Trainer

    jobs, trainers, classes = [], [], []
    with progress("Pre-training", None, "words") as bar:
        for (lexicon, bases, settings, seed), run in runs:
            rng, inputs = np.random.default_rng([seed, 2 * run + 1]), network_inputs(lexicon)
            parts = pretraining_words(lexicon, settings, rng)
            longest = max(map(len, chain(*parts, lexicon.bases)))
            training, validation, *own = (
                padded_words(words, lexicon, longest) for words in (*parts, *bases)
            )
            optimiser = RMSProp(settings.learning_rate, settings.decay, settings.epsilon)
            brief = settings.finetune_epochs * sum(map(len, bases)) + len(training) <= _BRIEF
            trainer = Trainer(inputs, optimiser, settings.batch_size, bar.update, brief)
            start = initial_params(inputs.shape[0], inputs.shape[1], settings.units, rng)
            limits = settings.pretrain_epochs, settings.patience
            jobs.append(trainer.train_until_best(start, training, validation, *limits, rng))
            trainers.append(trainer)
            classes.append(own)
        pretrained = run_jobs(jobs)

    total = sum(one.settings.finetune_epochs * sum(map(len, one.bases)) for one, _ in runs)
    with progress(f"Fine-tuning {sum(map(len, classes))} classes", total, "words") as bar:
        tunings = []
        for (lesson, run), trainer, shared, own in zip(
            runs, trainers, pretrained, classes, strict=True
        ):
            # Enough tiny classes repay compiling a second program, whose batches are not padding.
            tiny = min(_TINY, trainer.batch_size) * (
                sum(len(words) <= _TINY for words in own) >= _MANY
            )
            for number, words in enumerate(own):
                size = tiny if len(words) <= tiny else trainer.batch_size
                rng = np.random.default_rng([lesson.seed, 2 * run + 2, number])
                tuner = trainer._replace(batch_size=size, advance=bar.update)
                tunings.append(tuner.train(shared, words, lesson.settings.stops, rng))
        tuned = iter(run_jobs(tunings))

    results = []
    for trainer, own in zip(trainers, classes, strict=True):
        members = list(zip(*islice(tuned, len(own)), strict=True))
        log_base = [
            np.concatenate(list(map(log_probability, networks, repeat(trainer.features), own)))
            for networks in members
        ]
        weights = {
            _PREFIX + name: np.stack([network[name] for network in chain(*members)])
            for name in members[0][0]
        }
        results.append(weights | {"log_base": np.array(log_base)})
    return results


def train_lstms(lessons: Sequence[Lesson]) -> list[Arrays]:
    """For each lesson, its networks' weights by member and class, and each base's `log_base`."""
    runs = [(lesson, run) for lesson in lessons for run in range(lesson.settings.runs)]
    contents = [(*lesson.content(), run) for lesson, run in runs]
    trained = iter(stages("lstms", contents, lambda missing: _train([runs[i] for i in missing])))
    results = []
    for lesson in lessons:
        own = list(islice(trained, lesson.settings.runs))
        joined = {name: np.concatenate([arrays[name] for arrays in own]) for name in own[0]}
        results.append(joined | {"log_base": log_mean(joined["log_base"])})
    return results


class ClassLSTMs:
    """The trained networks.

    Attributes:
        members: How many each class has.
    """

    def __init__(self, lexicon: Lexicon, arrays: Arrays, classes: int) -> None:
        self._lexicon, self._inputs = lexicon, network_inputs(lexicon)
        self._weights = {
            name.removeprefix(_PREFIX): array.reshape(-1, classes, *array.shape[1:])
            for name, array in arrays.items()
            if name.startswith(_PREFIX)
        }
        self.members = len(self._weights["kernel"])
        self._longest = max(map(len, lexicon.bases))
        self._reported: set[str] = set()

    def _network(self, member: int, number: int) -> Params:
        return {name: stacked[member, number] for name, stacked in self._weights.items()}

    def log_base(self, words: Sequence[Word], wanted: np.ndarray) -> np.ndarray:
        """Each member's log P(f | c) where `wanted`, of shape (words, classes); -inf elsewhere.

        A segment that the networks cannot produce counts as the one nearest in features.
        """
        features = self._lexicon.features
        rows = features.with_segments(set().union(*words)).rows
        stand_ins = {s: features.nearest(row) for s, row in rows.items() if s not in features.rows}
        for segment in sorted(stand_ins.keys() - self._reported):
            log.info("The lexicon lacks %s, so the LSTMs hear %s.", segment, stand_ins[segment])
        self._reported |= stand_ins.keys()
        heard = [tuple(stand_ins.get(s, s) for s in word) for word in words]
        padded = padded_words(heard, self._lexicon, self._longest)  # So as to share a program.
        result = np.full((self.members, *wanted.shape), -np.inf)
        for member, number in product(range(self.members), np.flatnonzero(wanted.any(0)).tolist()):
            chosen, network = wanted[:, number], self._network(member, number)
            result[member, chosen, number] = log_probability(network, self._inputs, padded[chosen])
        return result

    def sample(self, number: int, count: int, rng: np.random.Generator) -> list[Word]:
        """Bases drawn from one class's networks."""
        longest = self._longest + 5
        shares = rng.multinomial(count, np.full(self.members, 1 / self.members)).tolist()
        drawn = chain.from_iterable(
            sample_words(self._network(member, number), self._inputs, share, longest, rng)
            for member, share in enumerate(shares)
        )
        return [self._lexicon.code.decode("".join(map(chr, word))) for word in drawn]
