"""Backpropagation through `FormModel` that stops at each batch's own length.

JAX cannot differentiate a loop of varying length. Fixed lengths would cost either padding
or one compilation per length, so the reverse loop is written out here.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import jax
import jax.numpy as jnp

from pyp_jax.lm.network import PADDING, Params, first_state, step, with_bias

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int


class Tape(NamedTuple):
    """What the forward loop leaves for the reverse one. Reusing it saves clearing it."""

    inputs: Float[Array, "steps batch rows"]
    gates: Float[Array, "steps batch gates"]
    memory: Float[Array, "steps batch units"]
    gate_gradients: Float[Array, "steps batch gates"]


def blank_tape(params: Params, steps: int, batch: int) -> Tape:
    """A tape for batches of shape (steps, batch)."""
    rows, gates = params["kernel"].shape
    widths = rows, gates, gates // 4, gates
    return Tape(*(jnp.zeros((steps, batch, width), jnp.float32) for width in widths))


def _kernel_gradient(
    steps: int, stride: int, last: Array, inputs: Array, gate_gradients: Array
) -> Array:
    """One product over all steps, which is faster than a product and a sum for each."""
    inputs = inputs[:steps]
    if stride > 1:  # Past the last step, the tape still has an earlier batch.
        inputs *= (jnp.arange(len(inputs)) < last)[:, None, None]
    return jnp.tensordot(inputs, gate_gradients[:steps], ((0, 1), (0, 1)))


def gradient(
    params: Params,
    features: Float[Array, "symbols features"],
    words: Int[Array, "steps batch"],
    steps: Int[Array, ""],
    tape: Tape,
) -> tuple[Params, Tape]:
    """The gradient of the mean negative log probability of a batch, `steps` long at most."""
    kernel, readout = params["kernel"], params["readout"]
    units, symbols = readout.shape
    last = steps - 1
    weight = (words != PADDING).astype(jnp.float32) / (words[0] != PADDING).sum(dtype=jnp.float32)
    inputs = with_bias(features)[words]
    recurrent, readback = kernel[:units].T, readout.T
    state, pull_start = jax.vjp(partial(first_state, batch=words.shape[1]), params["start"])

    def forward(t: Array, carry: tuple) -> tuple:
        (output, memory), tape = carry
        joined = jnp.concatenate([output, inputs[t]], -1)
        gates = joined @ kernel
        return step(gates, memory), tape._replace(
            inputs=tape.inputs.at[t].set(joined),
            gates=tape.gates.at[t].set(gates),
            memory=tape.memory.at[t].set(memory),
        )

    def read_out(t: Array, output: Array) -> tuple[Array, Array, Array]:
        predicted = jax.nn.softmax(output @ readout + params["readout_bias"])
        error = predicted - jax.nn.one_hot(words[t], symbols, dtype=jnp.float32)
        error *= weight[t, :, None]
        return error @ readback, output.T @ error, error

    def backward(done: Array, carry: tuple) -> tuple:
        d_state, d_readout, errors, d_gates = carry
        t = last - 1 - done
        d_gate, d_memory = jax.vjp(step, tape.gates[t], tape.memory[t])[1](d_state)
        d_output, d_readout_here, error = read_out(t, tape.inputs[t, :, :units])
        d_state = d_output + d_gate @ recurrent, d_memory
        return d_state, d_readout + d_readout_here, errors + error, d_gates.at[t].set(d_gate)

    (output, memory), tape = jax.lax.fori_loop(0, last, forward, (state, tape))
    d_output, d_readout, errors = read_out(last, output)
    d_state, d_readout, errors, d_gates = jax.lax.fori_loop(
        0,
        last,
        backward,
        ((d_output, jnp.zeros_like(memory)), d_readout, errors, tape.gate_gradients),
    )
    # Each length is compiled apart, so long words share a few.
    stride = 1 if len(words) <= 16 else len(words) // 6
    by_length = [
        partial(_kernel_gradient, n, stride) for n in range(0, len(words) + stride - 1, stride)
    ]
    return {
        "start": pull_start(d_state)[0],
        "kernel": jax.lax.switch(-(-last // stride), by_length, last, tape.inputs, d_gates),
        "readout": d_readout,
        "readout_bias": errors.sum(0),
    }, tape._replace(gate_gradients=d_gates)
