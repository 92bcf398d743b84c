"""RMSProp on batches of words of like length: one program for every class, seed and size."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cache, partial
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pyp_jax.lm.gradient import blank_tape, gradient
from pyp_jax.lm.network import PADDING, Params, log_probability
from pyp_jax.runtime.devices import LIGHT_OPTIMISING, QUICK_COMPILING, WIDE_VECTORS

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

BATCHES_PER_CALL = 256


class RMSProp(NamedTuple):
    """The optimiser's settings, with the meanings that Keras gives them."""

    learning_rate: float = 1e-3
    decay: float = 0.9
    epsilon: float = 1e-7

    def build(self) -> optax.GradientTransformation:
        """The optax optimiser."""
        return optax.rmsprop(self.learning_rate, self.decay, self.epsilon, eps_in_sqrt=True)


class Work(NamedTuple):
    """One network's next stretch of training. Batches past its last are all padding.

    `brief` is the `Trainer`'s. It chooses the compiled program, and takes no part in it.
    """

    params: Params
    state: optax.OptState
    optimiser: RMSProp
    features: Float[Any, "symbols features"]
    batches: Int[Any, "batches steps batch"]
    brief: bool


T = TypeVar("T")
Job = Generator[Work, tuple[Params, optax.OptState], T]
"""Training as a coroutine: it asks for work to be done, so that many can be done together."""


def epoch(
    words: Int[np.ndarray, "words steps"], batch_size: int, rng: np.random.Generator
) -> Int[np.ndarray, "batches steps batch"]:
    """Every word once, in shuffled batches of like length. The last is filled with padding."""
    order = np.argsort((words != PADDING).sum(1) + rng.random(len(words)))
    filler = np.full((-len(words) % batch_size, words.shape[1]), PADDING, words.dtype)
    batches = np.vstack([words[order], filler]).reshape(-1, batch_size, words.shape[1])
    return rng.permutation(batches).transpose(0, 2, 1)


def _descend(work: Work, steps: Int[Array, " batches"], stacked: bool) -> tuple[Params, Any]:
    def update(index: Array, carry: tuple) -> tuple:
        *old, tape = carry
        batch = work.batches[index]
        gradients, tape = gradient(old[0], work.features, batch, steps[index], tape)
        updates, state = work.optimiser.build().update(gradients, old[1])
        new = [optax.apply_updates(old[0], updates), state]
        if stacked:  # A network that has run out of batches waits for the others.
            new = jax.tree.map(partial(jnp.where, batch[0, 0] != PADDING), new, old)
        return *new, tape

    start = work.params, work.state, blank_tape(work.params, *work.batches.shape[1:])
    return jax.lax.fori_loop(0, (steps > 0).sum(), update, start)[:2]


@cache
def _compiled(brief: bool) -> Callable[..., tuple[Params, optax.OptState]]:
    options = WIDE_VECTORS | LIGHT_OPTIMISING | (QUICK_COMPILING if brief else {})
    return jax.jit(
        partial(_descend, stacked=False),
        compiler_options=options if jax.default_backend() == "cpu" else None,
    )


def descend(work: Work, steps: Int[Any, " batches"]) -> tuple[Params, optax.OptState]:
    """Do one network's work, given each batch's length."""
    return _compiled(work.brief)(work, steps)


@partial(jax.jit, compiler_options=WIDE_VECTORS)
def descend_stack(work: Work, steps: Int[Array, " batches"]) -> tuple[Params, optax.OptState]:
    """The networks share the lengths, so loops need no masks and devices no communication."""
    return jax.vmap(partial(_descend, steps=steps, stacked=True))(work)


class Trainer(NamedTuple):
    """What all networks of one learner share.

    Attributes:
        features: The input vector of each symbol.
        optimiser: Its state starts afresh for each network.
        batch_size: Words per update.
        advance: Told how many words have just been trained on.
        brief: Whether to halve the time to compile, at the cost of a third more for each word.
    """

    features: Float[np.ndarray, "symbols features"]
    optimiser: RMSProp = RMSProp()
    batch_size: int = 32
    advance: Callable[[int], object] = lambda _: None
    brief: bool = False

    def _fresh(self, params: Params) -> optax.OptState:
        shapes = jax.eval_shape(self.optimiser.build().init, params)
        return jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)

    def _pass(self, params: Params, state: Any, batches: Iterable[np.ndarray]) -> Job[tuple]:
        optimiser, batches = jax.tree.map(np.float32, self.optimiser), iter(batches)
        while some := list(islice(batches, BATCHES_PER_CALL)):
            block = np.full((BATCHES_PER_CALL, *some[0].shape), PADDING, np.int32)
            block[: len(some)] = some
            params, state = yield Work(params, state, optimiser, self.features, block, self.brief)
            self.advance(int((block[:, 0] != PADDING).sum()))
        return params, state

    def train(
        self, params: Params, words: np.ndarray, stops: Sequence[int], rng: np.random.Generator
    ) -> Job[list[Params]]:
        """The parameters after each of some rising numbers of epochs."""
        state, kept = self._fresh(params), []
        for done, stop in pairwise([0, *stops]):
            epochs = (epoch(words, self.batch_size, rng) for _ in range(done, stop))
            params, state = yield from self._pass(params, state, chain.from_iterable(epochs))
            kept.append(params)
        return kept

    def train_until_best(
        self,
        params: Params,
        words: np.ndarray,
        validation: np.ndarray,
        epochs: int,
        patience: int,
        rng: np.random.Generator,
    ) -> Job[Params]:
        """The parameters that suit `validation` best, giving up after `patience` worse epochs."""
        best, best_score, best_epoch, state = params, -np.inf, 0, self._fresh(params)
        for index in range(epochs if len(words) else 0):
            params, state = yield from self._pass(params, state, epoch(words, self.batch_size, rng))
            score = log_probability(params, self.features, validation).sum()
            if score > best_score:
                best, best_score, best_epoch = params, score, index
            elif index - best_epoch >= patience:
                break
        return best
