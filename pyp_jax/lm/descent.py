"""RMSProp on a block of batches: one compiled program for every class, seed and size."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pyp_jax.lm.network import PADDING, FormModel, Params
from pyp_jax.runtime.devices import LIGHT_COMPILING

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int


class RMSProp(NamedTuple):
    """The optimiser's settings, with the meanings that Keras 3 gives them."""

    learning_rate: float = 1e-3
    decay: float = 0.9
    epsilon: float = 1e-7

    def build(self) -> optax.GradientTransformation:
        """The optax optimiser."""
        return optax.rmsprop(self.learning_rate, self.decay, self.epsilon, eps_in_sqrt=True)


class Progress(NamedTuple):
    """A network in training: its weights and its optimiser's state."""

    params: Params
    state: optax.OptState

    @classmethod
    def starting_at(cls, params: Params) -> Progress:
        """With an optimiser that has seen nothing."""
        shapes = jax.eval_shape(_first_state, params)
        return cls(params, jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes))


def _first_state(params: Params) -> optax.OptState:
    return RMSProp().build().init(params)


class Block(NamedTuple):
    """One network's next updates. Batches past its last are all padding.

    Attributes:
        features: The input vector of each symbol.
        batches: A column for each word.
        weights: How much each word counts; 0 for padding.
        optimiser: Each setting has a value for each batch.
    """

    features: Float[Any, "symbols features"]
    batches: Int[Any, "updates steps batch"]
    weights: Float[Any, "updates batch"]
    optimiser: RMSProp


def loss(
    model: FormModel,
    params: Params,
    features: Array,
    words: Array,
    weights: Array,
    length: Array | None = None,
) -> Float[Array, ""]:
    """The mean of -weight * log P(word) over a batch, whose empty columns do not count."""
    log_probability: Any = model.apply({"params": params}, features, words, length)
    return -(weights * log_probability).sum() / (words[0] != PADDING).sum(dtype=jnp.float32)


def _update(
    model: FormModel, block: Block, lengths: Array, index: Array, old: Progress
) -> Progress:
    batch = block.batches[index], block.weights[index], lengths[index]
    gradients = jax.grad(loss, 1)(model, old.params, block.features, *batch)
    optimiser = jax.tree.map(lambda values: values[index], block.optimiser).build()
    updates, state = optimiser.update(gradients, old.state)
    return Progress(optax.apply_updates(old.params, updates), state)  # type: ignore[arg-type]


@partial(jax.jit, static_argnums=0, compiler_options=LIGHT_COMPILING)
def descend(
    model: FormModel, progress: Progress, block: Block, lengths: Int[Array, " updates"]
) -> Progress:
    """Make a block's updates, given the steps in each batch."""
    update = partial(_update, model, block, lengths)
    return jax.lax.fori_loop(0, (lengths > 0).sum(), update, progress)


@partial(jax.jit, static_argnums=0)
def descend_stack(
    model: FormModel, progress: Progress, blocks: Block, lengths: Int[Array, " updates"]
) -> Progress:
    """`descend` for networks that are stacked on a first axis.

    They share the lengths, so loops need no masks and devices no communication.
    """

    def one_network(progress: Progress, block: Block) -> Progress:
        def update(index: Array, old: Progress) -> Progress:
            # A network that has run out of batches waits for the others.
            choose = partial(jnp.where, block.batches[index, 0, 0] != PADDING)
            return jax.tree.map(choose, _update(model, block, lengths, index, old), old)

        return jax.lax.fori_loop(0, (lengths > 0).sum(), update, progress)

    return jax.vmap(one_network)(progress, blocks)
