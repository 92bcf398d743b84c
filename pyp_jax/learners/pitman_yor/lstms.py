"""P(f | c): the trained networks of every class, as a model stores and runs them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lm.network import FormModel, Params
from pyp_jax.lm.scoring import Scorer
from pyp_jax.lm.words import pad, sample_words
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.progress import log

PREFIX = "lstm."


def network_inputs(lexicon: Lexicon) -> np.ndarray:
    """Each symbol's feature vector; the first symbol ends a word and is never an input."""
    return np.pad(lexicon.features.vectors(), ((1, 0), (0, 0))).astype(np.float32)


def padded_words(words: Sequence[Word], lexicon: Lexicon, longest: int = 0) -> np.ndarray:
    """Words as the networks read them, with room for `longest` segments."""
    return pad([list(map(ord, lexicon.code.encode(word))) for word in words], longest)


def stacked_weights(networks: Sequence[Sequence[Params]]) -> Arrays:
    """Arrays such as `lstm.readout.kernel`, whose first axes are the member and the class."""
    flat = [[flatten_dict(params, sep=".") for params in member] for member in networks]
    return {
        PREFIX + name: np.array([[weights[name] for weights in member] for member in flat])
        for name in flat[0][0]
    }


class ClassLSTMs:
    """The trained networks.

    Attributes:
        model: The Flax module that they all are.
        members: How many each class has.
    """

    def __init__(self, lexicon: Lexicon, arrays: Arrays) -> None:
        self._lexicon, self._inputs = lexicon, network_inputs(lexicon)
        self._weights = {
            name.removeprefix(PREFIX): array
            for name, array in arrays.items()
            if name.startswith(PREFIX)
        }
        self.members, classes, units, symbols = self._weights["readout.kernel"].shape
        layers = sum(name.endswith(".start") for name in self._weights)
        self.model = FormModel(symbols, units, layers)
        self._scorer = Scorer(self.model, list(map(self.networks, range(classes))), self._inputs)
        self._longest = max(map(len, lexicon.bases))
        self._reported: set[str] = set()

    def networks(self, number: int) -> list[Params]:
        """The weights of one class's members, as `model.apply` takes them."""
        return [
            unflatten_dict({name: w[member, number] for name, w in self._weights.items()}, sep=".")
            for member in range(self.members)
        ]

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
        return self._scorer.log_probability(padded, wanted)

    def sample(self, number: int, count: int, rng: np.random.Generator) -> list[Word]:
        """Bases drawn from one class's networks."""
        longest = self._longest + 5
        counts = rng.multinomial(count, np.full(self.members, 1 / self.members)).tolist()
        drawn = chain.from_iterable(
            sample_words(self.model, params, self._inputs, some, longest, rng)
            for params, some in zip(self.networks(number), counts, strict=True)
        )
        return [self._lexicon.code.decode("".join(map(chr, word))) for word in drawn]
