"""A one-layer LSTM over feature vectors that gives each word a probability."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from pyp_jax.runtime.devices import QUICK_COMPILING, padded_size

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

END = 0
"""The symbol that follows every word. Segments are numbered from 1."""
PADDING = -1
_BATCH = 64

Params = dict[str, jax.Array | np.ndarray]
State = tuple[jax.Array, jax.Array]
"""The output and the memory, each of shape (batch, units)."""


def step(gates: Float[Array, "batch gates"], memory: Float[Array, "batch units"]) -> State:
    """The output and memory of the cell, from its input, forget, cell and output gates."""
    # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one pass of tanh serves all four gates.
    scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), gates.shape[-1] // 4)
    write, keep, content, show = jnp.split(scale * jnp.tanh(scale * gates) + (1 - scale), 4, -1)
    memory = keep * memory + write * content
    return show * jnp.tanh(memory), memory


def first_state(start: Float[Array, " gates"], batch: int) -> State:
    """The state after the start symbol, which is the same for every word."""
    output, memory = step(start[None], jnp.zeros((), start.dtype))
    return jnp.repeat(output, batch, 0), jnp.repeat(memory, batch, 0)


def with_bias(inputs: Float[Array, "*batch features"]) -> Float[Array, "*batch features+1"]:
    """Append the constant 1 that a kernel's last row multiplies."""
    return jnp.concatenate([inputs, jnp.ones((*inputs.shape[:-1], 1), inputs.dtype)], -1)


class FormModel(nn.Module):
    """Reads words symbol by symbol, and gives the log probability of each next symbol.

    The four gates share one kernel, with rows for the last output, the features and the
    bias, so that a step is a single matrix product.
    """

    symbols: int
    features: int
    units: int

    def setup(self) -> None:
        """Declare the parameters. `initial_params` gives their starting values."""
        shapes = {
            "start": (4 * self.units,),
            "kernel": (self.units + self.features + 1, 4 * self.units),
            "readout": (self.units, self.symbols),
            "readout_bias": (self.symbols,),
        }
        self.weights = {
            name: self.param(name, nn.initializers.zeros, shape, jnp.float32)
            for name, shape in shapes.items()
        }

    def _predict(self, state: State) -> Float[Array, "batch symbols"]:
        return jax.nn.log_softmax(state[0] @ self.weights["readout"] + self.weights["readout_bias"])

    def _read(self, state: State, vectors: Float[Array, "batch features"]) -> State:
        joined = jnp.concatenate([state[0], with_bias(vectors)], -1)
        return step(joined @ self.weights["kernel"], state[1])

    def __call__(
        self, features: Float[Array, "symbols features"], words: Int[Array, "steps batch"]
    ) -> Float[Array, " batch"]:
        """The log probability of each word, its end included."""

        def advance(t: int, carry: tuple[State, Array]) -> tuple[State, Array]:
            state, total = carry
            picked = jnp.take_along_axis(self._predict(state), words[t, :, None], -1)[:, 0]
            return self._read(state, features[words[t]]), total + picked * (words[t] != PADDING)

        state = first_state(self.weights["start"], words.shape[1])
        start = state, jnp.zeros(words.shape[1], jnp.float32)
        return jax.lax.fori_loop(0, (words != PADDING).any(1).sum(), advance, start)[1]

    def generate(
        self, features: Float[Array, "symbols features"], uniforms: Float[Array, "steps batch"]
    ) -> Int[Array, "steps batch"]:
        """Draw symbols. What follows a word's first `END` is to be ignored."""

        def advance(state: State, uniform: Array) -> tuple[State, Array]:
            at_most = jnp.exp(self._predict(state)).cumsum(-1)[:, :-1]
            symbols = (at_most < uniform[:, None]).sum(-1)
            return self._read(state, features[symbols]), symbols

        state = first_state(self.weights["start"], uniforms.shape[1])
        return jax.lax.scan(advance, state, uniforms)[1]


def initial_params(symbols: int, features: int, units: int, rng: np.random.Generator) -> Params:
    """Keras's defaults: Glorot inputs, orthogonal recurrence and a forget bias of 1.

    They are drawn with NumPy because compiling JAX's initialisers takes longer than a small fit.
    """

    def glorot(rows: int, columns: int) -> np.ndarray:
        return rng.uniform(-1, 1, (rows, columns)) * np.sqrt(6 / (rows + columns))

    recurrent = np.linalg.qr(rng.normal(size=(4 * units, units)))[0].T
    inputs = glorot(features + 1, 4 * units)
    bias = np.repeat([0.0, 1.0, 0.0, 0.0], units)
    params = {
        "start": inputs[0] + bias,
        "kernel": np.vstack([recurrent, inputs[1:], bias]),
        "readout": glorot(units, symbols),
        "readout_bias": np.zeros(symbols),
    }
    return {name: value.astype(np.float32) for name, value in params.items()}


def pad(words: Sequence[Sequence[int]], longest: int = 0) -> Int[np.ndarray, "words steps"]:
    """One row per word: its symbols, `END`, then `PADDING`, with room for `longest` symbols."""
    steps = padded_size(max([longest, *map(len, words)]) + 1)
    rows = [[*word, END, *[PADDING] * (steps - len(word) - 1)] for word in words]
    return np.array(rows, np.int32).reshape(len(words), steps)


@partial(jax.jit, static_argnames="method", compiler_options=QUICK_COMPILING)
def run(params: Params, features: Array, batch: Array, method: str = "__call__") -> Array:
    """A method of `FormModel`, compiled once for every network of one shape."""
    model = FormModel(features.shape[0], features.shape[1], len(params["readout"]))
    return jnp.asarray(model.apply({"params": params}, features, batch, method=method))


def log_probability(
    params: Params,
    features: Float[np.ndarray, "symbols features"],
    words: Int[np.ndarray, "words steps"],
) -> Float[np.ndarray, " words"]:
    """The log probability of each padded word, its end included."""
    params, inputs = jax.device_put((params, features))
    order = np.argsort((words != PADDING).sum(1), kind="stable")
    result, size = np.empty(len(words)), _BATCH if jax.default_backend() == "cpu" else 32 * _BATCH
    for first in range(0, len(words), size):
        chosen = np.resize(order[first : first + size], size)
        result[chosen] = run(params, inputs, words[chosen].T)
    return result


def sample_words(
    params: Params, features: np.ndarray, count: int, longest: int, rng: np.random.Generator
) -> list[tuple[int, ...]]:
    """Draw words, cutting any that pass `longest` symbols."""
    params, inputs = jax.device_put((params, features))
    words: list[tuple[int, ...]] = []
    while len(words) < count:
        drawn = run(params, inputs, rng.random((longest, _BATCH), np.float32), method="generate")
        words += [tuple(takewhile(END.__ne__, row)) for row in np.asarray(drawn).T.tolist()]
    return words[:count]
