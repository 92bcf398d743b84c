"""P(f | c): one LSTM for each class, fine-tuned from a shared one."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from pyp_jax.learners.lstm_settings import LSTMSettings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lm.network import Params, initial_params, log_probability, pad, sample_words
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.progress import log, progress

_PREFIX = "lstm_"


def _inputs(lexicon: Lexicon) -> np.ndarray:
    """Each symbol's feature vector; the first symbol ends a word and is never an input."""
    return np.pad(lexicon.features.vectors(), ((1, 0), (0, 0))).astype(np.float32)


def _padded(words: Sequence[Word], lexicon: Lexicon, longest: int = 0) -> np.ndarray:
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


def _train(
    lexicon: Lexicon, bases: Sequence[Sequence[Word]], settings: LSTMSettings, seed: int
) -> Arrays:
    from pyp_jax.lm.training import RMSProp, Trainer

    rng, inputs = np.random.default_rng([seed, 1]), _inputs(lexicon)
    training, validation = pretraining_words(lexicon, settings, rng)
    longest = max(map(len, [*training, *validation, *lexicon.bases]))
    optimiser = RMSProp(settings.learning_rate, settings.decay, settings.epsilon)
    trainer = Trainer(inputs, optimiser, settings.batch_size)
    shared = initial_params(inputs.shape[0], inputs.shape[1], settings.units, rng)
    if training:
        with progress(f"Pre-training on {len(training):,} words", None, "words") as bar:
            shared = trainer._replace(advance=bar.update).train_until_best(
                shared,
                _padded(training, lexicon, longest),
                _padded(validation, lexicon, longest),
                settings.pretrain_epochs,
                settings.patience,
                rng,
            )
    networks, log_base = [], []
    total = settings.finetune_epochs * sum(map(len, bases))
    with progress(f"Fine-tuning {len(bases)} classes", total, "words") as bar:
        trainer = trainer._replace(advance=bar.update)
        for number, own in enumerate(bases):
            words, rng = _padded(own, lexicon, longest), np.random.default_rng([seed, 2, number])
            networks.append(trainer.train(shared, words, settings.finetune_epochs, rng))
            log_base.append(log_probability(networks[-1], inputs, words))
    stacked = {_PREFIX + name: np.stack([network[name] for network in networks]) for name in shared}
    return stacked | {"log_base": np.concatenate(log_base)}


def train_lstms(
    lexicon: Lexicon, bases: Sequence[Sequence[Word]], settings: LSTMSettings, seed: int
) -> Arrays:
    """The weights of a network for each class's bases, and `log_base`: log P(f | c) of those."""
    values = [getattr(settings, setting.name) for setting in fields(LSTMSettings)]
    inputs = bases, lexicon.words, lexicon.tokens, lexicon.features, values, seed
    return stage("lstms", inputs, lambda: _train(lexicon, bases, settings, seed))


class ClassLSTMs:
    """The trained networks."""

    def __init__(self, lexicon: Lexicon, arrays: Arrays) -> None:
        self._lexicon, self._inputs = lexicon, _inputs(lexicon)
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
        padded = _padded(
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
