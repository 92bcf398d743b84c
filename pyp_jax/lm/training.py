"""RMSProp on batches of words of like length, in one program for every class and size."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from pyp_jax.lm.gradient import blank_tape, gradient
from pyp_jax.lm.network import PADDING, Params, log_probability

_BATCHES_PER_CALL = 256


class RMSProp(NamedTuple):
    """The optimiser's settings, with the meanings that Keras gives them."""

    learning_rate: float = 1e-3
    decay: float = 0.9
    epsilon: float = 1e-7

    def build(self) -> optax.GradientTransformation:
        """The optax optimiser."""
        return optax.rmsprop(self.learning_rate, self.decay, self.epsilon, eps_in_sqrt=True)


def epoch(
    words: Int[np.ndarray, "words steps"], batch_size: int, rng: np.random.Generator
) -> Int[np.ndarray, "batches steps batch"]:
    """Every word once, in shuffled batches of like length. The last is filled with padding."""
    order = np.argsort((words != PADDING).sum(1) + rng.random(len(words)))
    filler = np.full((-len(words) % batch_size, words.shape[1]), PADDING, words.dtype)
    batches = np.vstack([words[order], filler]).reshape(-1, batch_size, words.shape[1])
    return rng.permutation(batches).transpose(0, 2, 1)


@partial(jax.jit, compiler_options={"xla_cpu_prefer_vector_width": 512})
def _descend(
    params: Params,
    state: optax.OptState,
    optimiser: RMSProp,
    features: Float[Array, "symbols features"],
    batches: Int[Array, "batches steps batch"],
    count: int,
) -> tuple[Params, optax.OptState]:
    def update(index: Array, carry: tuple) -> tuple:
        params, state, tape = carry
        gradients, tape = gradient(params, features, batches[index], tape)
        updates, state = optimiser.build().update(gradients, state)
        return optax.apply_updates(params, updates), state, tape

    tape = blank_tape(params, *batches.shape[1:])
    return jax.lax.fori_loop(0, count, update, (params, state, tape))[:2]


class Trainer(NamedTuple):
    """What all networks of one learner share.

    Attributes:
        features: The input vector of each symbol.
        optimiser: Its state starts afresh for each network.
        batch_size: Words per update.
        advance: Told how many words have just been trained on.
    """

    features: Float[np.ndarray, "symbols features"]
    optimiser: RMSProp = RMSProp()
    batch_size: int = 32
    advance: Callable[[int], object] = lambda _: None

    def _run(self, params: Params, passes: Iterable[Iterable[np.ndarray]]) -> Iterator[Params]:
        """Yield the parameters after each run of batches."""
        optimiser = jax.tree.map(np.float32, self.optimiser)
        shapes = jax.eval_shape(self.optimiser.build().init, params)
        state = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)
        for batches in map(iter, passes):
            while some := list(islice(batches, _BATCHES_PER_CALL)):
                block = np.full((_BATCHES_PER_CALL, *some[0].shape), PADDING, np.int32)
                block[: len(some)] = some
                params, state = jax.block_until_ready(
                    _descend(params, state, optimiser, self.features, block, len(some))
                )
                self.advance(int((block[:, 0] != PADDING).sum()))
            yield jax.device_get(params)

    def train(
        self, params: Params, words: np.ndarray, epochs: int, rng: np.random.Generator
    ) -> Params:
        """Train for a fixed number of epochs."""
        batches = chain.from_iterable(epoch(words, self.batch_size, rng) for _ in range(epochs))
        return next(self._run(params, [batches]))

    def train_until_best(
        self,
        params: Params,
        words: np.ndarray,
        validation: np.ndarray,
        epochs: int,
        patience: int,
        rng: np.random.Generator,
    ) -> Params:
        """The parameters that suit `validation` best, giving up after `patience` worse epochs."""
        best, best_score, best_epoch = params, -np.inf, 0
        passes = (epoch(words, self.batch_size, rng) for _ in range(epochs))
        for index, trained in enumerate(self._run(params, passes)):
            score = log_probability(trained, self.features, validation).sum()
            if score > best_score:
                best, best_score, best_epoch = trained, score, index
            elif index - best_epoch >= patience:
                break
        return best
