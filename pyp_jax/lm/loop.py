"""A loop that stops at each batch's own length, and that `jax.grad` can still go through.

JAX differentiates only loops of a fixed length, whose padding `benchmarks/compiler.py` times.
Only the order of the reverse pass is written here. Every derivative is JAX's, so the step can be
any function.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

if TYPE_CHECKING:
    from jaxtyping import Array, Int, PyTree

Step = Callable[[Any, Any, Any], Any]
"""From the parameters, the carry and one step's inputs to the next carry."""


def _at(stacked: PyTree, index: Int[Array, ""]) -> PyTree:
    return jax.tree.map(lambda part: jax.lax.dynamic_index_in_dim(part, index, 0, False), stacked)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def scan_until(
    step: Step, params: PyTree, carry: PyTree, inputs: PyTree, length: Int[Array, ""]
) -> PyTree:
    """The carry after the first `length` steps. The inputs are data, and get no gradient."""
    return jax.lax.fori_loop(0, length, lambda t, old: step(params, old, _at(inputs, t)), carry)


def _forward(step: Step, params: PyTree, carry: PyTree, inputs: PyTree, length: Array) -> tuple:
    """Run the loop, keeping on a tape what each step's derivative needs."""
    # Matrix products are kept. The rest is quicker to compute again than to store.
    step = jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)
    places = {id(leaf): place for place, leaf in enumerate(jax.tree.leaves(params))}
    layout: dict[str, Any] = {}

    def record(carry: PyTree, t: Array) -> tuple[PyTree, list[Array]]:
        carry, pullback = jax.vjp(lambda p, c: step(p, c, _at(inputs, t)), params, carry)
        leaves, layout["tree"] = jax.tree.flatten(pullback)
        # The parameters are the same at every step, so they stay off the tape.
        layout["places"] = [places.get(id(leaf)) for leaf in leaves]
        return carry, [leaf for leaf in leaves if id(leaf) not in places]

    def replay(params: PyTree, recorded: list[Array]) -> Callable[[PyTree], tuple]:
        shared, rest = jax.tree.leaves(params), iter(recorded)
        leaves = [next(rest) if place is None else shared[place] for place in layout["places"]]
        return jax.tree.unflatten(layout["tree"], leaves)

    def advance(t: Array, state: tuple) -> tuple:
        carry, recorded = record(state[0], t)
        write = partial(jax.lax.dynamic_update_index_in_dim, index=t, axis=0)
        return carry, list(map(write, state[1], recorded))

    steps = len(jax.tree.leaves(inputs)[0])
    shapes = jax.eval_shape(record, carry, length)[1]
    blank = [jnp.zeros((steps, *like.shape), like.dtype) for like in shapes]
    carry, tape = jax.lax.fori_loop(0, length, advance, (carry, blank))
    return carry, (jax.tree_util.Partial(replay), params, tape, length)


def _backward(step: Step, saved: tuple, d_carry: PyTree) -> tuple:
    replay, params, tape, length = saved

    def retreat(done: Array, state: tuple) -> tuple:
        d_params, d_carry = replay(params, _at(tape, length - 1 - done))(state[1])
        return jax.tree.map(jnp.add, state[0], d_params), d_carry

    start = jax.tree.map(jnp.zeros_like, params), d_carry
    return *jax.lax.fori_loop(0, length, retreat, start), None, None


scan_until.defvjp(_forward, _backward)
