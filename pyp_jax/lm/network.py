"""The network: an LSTM over feature vectors that gives each word a probability.

This is its one definition. Training, scoring and sampling all go through `FormModel`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from pyp_jax.lm.loop import scan_until

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

END = 0
"""The symbol that follows every word. Segments are numbered from 1."""
PADDING = -1

Params = dict[str, Any]
"""A network's weights, as Flax nests them."""
State = tuple[jax.Array, jax.Array]
"""A layer's output and memory, each of shape (batch, units)."""


def _open_forget_gate(_: Array, shape: tuple[int, ...], dtype: Any = jnp.float32) -> Array:
    """Keras's first bias: 1 for the forget gate and 0 for the others."""
    return jnp.repeat(jnp.array([0, 1, 0, 0], dtype), shape[0] // 4)


def _gated(gates: Float[Array, "batch gates"], memory: Float[Array, "batch units"]) -> State:
    write, keep, content, show = jnp.split(gates, 4, -1)
    memory = nn.sigmoid(keep) * memory + nn.sigmoid(write) * jnp.tanh(content)
    return nn.sigmoid(show) * jnp.tanh(memory), memory


class Layer(nn.Module):
    """`flax.linen.LSTMCell` with a learned start, and with one matrix product for its eight."""

    units: int

    def setup(self) -> None:
        """Declare the gates, and their values at the start of a word."""
        glorot = nn.initializers.glorot_uniform()
        self.gates = nn.Dense(4 * self.units, kernel_init=glorot, bias_init=_open_forget_gate)
        self.start = self.param("start", _open_forget_gate, (4 * self.units,))

    def first_state(self) -> State:
        """The state before a word's first symbol, for a batch of one."""
        return _gated(self.start[None], jnp.zeros((), self.start.dtype))

    def __call__(self, state: State, inputs: Float[Array, "batch width"]) -> State:
        """The state after one more symbol."""
        output, memory = state
        return _gated(self.gates(jnp.concatenate([output, inputs], -1)), memory)


class FormModel(nn.Module):
    """log P(word) = the sum over its symbols, and its end, of log P(symbol | those before).

    Attributes:
        symbols: How many there are, `END` among them.
        units: The size of each layer.
        layers: How many are stacked.
    """

    symbols: int
    units: int
    layers: int = 1

    def setup(self) -> None:
        """Declare the layers, and the linear map from the last to the next symbol's logits."""
        self.layer = [Layer(self.units) for _ in range(self.layers)]
        self.readout = nn.Dense(self.symbols, kernel_init=nn.initializers.glorot_uniform())

    def first_states(self) -> list[State]:
        """Each layer's state before a word, for a batch of one."""
        return [layer.first_state() for layer in self.layer]

    def read(self, states: list[State], vectors: Float[Array, "batch features"]) -> list[State]:
        """Each layer's state after one more symbol."""
        following = []
        for layer, state in zip(self.layer, states, strict=True):
            following.append(layer(state, vectors))
            vectors = following[-1][0]
        return following

    def predict(self, states: list[State]) -> Float[Array, "batch symbols"]:
        """The log probability of each next symbol."""
        return nn.log_softmax(self.readout(states[-1][0]))

    def _score(self, states: list[State], symbols: Int[Array, " batch"]) -> Float[Array, " batch"]:
        """The log probability of each word's next symbol, or 0 for `PADDING`."""
        chosen = nn.one_hot(symbols, self.symbols, dtype=jnp.float32)
        return (self.predict(states) * chosen).sum(-1)

    def advance(self, carry: tuple[list[State], Array], step: tuple[Array, Array]) -> tuple:
        """Read one symbol's vector, and add the next symbol's log probability to the total."""
        (states, total), (vectors, next_symbols) = carry, step
        states = self.read(states, vectors)
        return states, total + self._score(states, next_symbols)

    def __call__(
        self,
        features: Float[Array, "symbols features"],
        words: Int[Array, "steps batch"],
        length: Int[Array, ""] | None = None,
    ) -> Float[Array, " batch"]:
        """The log probability of each word, its end included.

        Args:
            features: The input vector of each symbol.
            words: A column for each: its symbols, `END`, then `PADDING`.
            length: The steps that are not all padding, if that is known already.
        """
        if length is None:
            length = (words != PADDING).any(1).sum()
        states = self.first_states()
        carry = _for_batch(states, words.shape[1]), self._score(states, words[0])
        vectors = jnp.asarray(features)[words[:-1]]
        if self.is_initializing():  # Flax makes parameters on first use, which no loop may hold.
            return self.advance(carry, (vectors[0], words[1]))[1]

        def step(params: Params, carry: tuple, inputs: tuple) -> Any:
            return self.apply({"params": params}, carry, inputs, method="advance")

        params = self.variables["params"]
        _, total = scan_until(step, params, carry, (vectors, words[1:]), length - 1)
        return total

    def generate(
        self, features: Float[Array, "symbols features"], rng_key: Array, steps: int, batch: int
    ) -> Int[Array, "steps batch"]:
        """Draw symbols. What follows a word's first `END` is to be ignored."""

        def draw(model: FormModel, states: list[State], key: Array) -> tuple[list[State], Array]:
            symbols = jax.random.categorical(key, model.predict(states))
            return model.read(states, jnp.asarray(features)[symbols]), symbols

        scan = nn.scan(draw, variable_broadcast="params", split_rngs={"params": False})
        states = _for_batch(self.first_states(), batch)
        return scan(self, states, jax.random.split(rng_key, steps))[1]


def _for_batch(states: list[State], batch: int) -> list[State]:
    return jax.tree.map(lambda part: jnp.repeat(part, batch, 0), states)
