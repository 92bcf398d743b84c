"""Finding the mode of the regression's weights, in JAX. See `options` for the model."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.experimental.sparse import BCSR
from jaxtyping import Float
from scipy.sparse import csr_array

from pyp_jax.learners.cues.options import Options, Weights
from pyp_jax.runtime.devices import QUICK_COMPILING, padded_size

_MEMORY, _MOST_STEPS, _MOST_HALVINGS = 5, 500, 30


class _Sparse(NamedTuple):
    """A sparse matrix and its transpose, so that gradients are as quick as products."""

    forward: Any
    backward: Any


@jax.custom_vjp
def _times(matrix: _Sparse, dense: jax.Array) -> jax.Array:
    return matrix.forward @ dense


_times.defvjp(
    lambda matrix, dense: (matrix.forward @ dense, matrix),
    lambda matrix, cotangent: (None, matrix.backward @ cotangent),
)


def _room(size: int) -> int:
    """A larger size, which lexicons of about one size share, and with it a compiled program."""
    return padded_size(size + 1, 4096)


def _padded(array: np.ndarray, size: int, value: float = 0) -> np.ndarray:
    kind = np.float32 if array.dtype.kind == "f" else np.int32
    return np.pad(array, (0, size - len(array)), constant_values=value).astype(kind)


def _sparse(matrix: csr_array) -> _Sparse:
    def padded(some: csr_array) -> BCSR:
        (rows, columns), size = map(_room, some.shape), padded_size(some.nnz, 1 << 16)
        starts = _padded(some.indptr, rows + 1, size)  # The first spare row takes the padding.
        buffers = _padded(some.data, size), _padded(some.indices, size), starts
        return BCSR(jax.device_put(buffers), shape=(rows, columns))

    return _Sparse(padded(matrix), padded(matrix.T.tocsr()))


class _Problem(NamedTuple):
    """`Options`, with the other arguments of `find_mode`, padded and on the device."""

    words: tuple[_Sparse, _Sparse]
    cues: tuple[_Sparse, _Sparse]
    word: Any
    change: Any
    described: Any
    traits: Any
    offsets: Any
    counts: Any


def _negative_log_posterior(weights: Weights, problem: _Problem) -> jax.Array:
    word, counts = problem.word, problem.counts
    by_trait = _times(problem.words[0], _times(problem.words[1], weights.of_words))
    by_option = _times(problem.cues[0], _times(problem.cues[1], weights.of_options))
    harmony = (by_trait @ problem.traits.T)[word, problem.change] + problem.offsets
    harmony = harmony.at[problem.described].add(by_option)
    harmony -= jax.ops.segment_max(jax.lax.stop_gradient(harmony), word, len(by_trait), True)[word]
    totals = jax.ops.segment_sum(jnp.exp(harmony), word, len(by_trait), True)
    log_likelihood = counts @ (harmony - jnp.log(totals[word]))
    return sum(jnp.vdot(part, part) for part in weights) / 2 - log_likelihood


def _descend(problem: _Problem, start: Weights, tolerance: float) -> Weights:
    """L-BFGS, halving any step that does not help, until one promises less than the tolerance."""
    directions = optax.scale_by_lbfgs(_MEMORY)
    evaluate = jax.value_and_grad(_negative_log_posterior)

    # One loop serves for steps and for halvings, so that the objective is compiled only once.
    def attempt(carry: tuple) -> tuple:
        weights, value, direction, state, steps, halvings, _ = carry
        tried = optax.tree.add_scale(weights, -(0.5**halvings), direction)
        found, gradient = evaluate(tried, problem)

        def accept() -> tuple:
            onwards, remembered = directions.update(gradient, state, tried)
            promise = optax.tree.vdot(gradient, onwards)
            is_done = (promise <= tolerance * found) & (steps > _MEMORY)
            return tried, found, onwards, remembered, steps + 1, 0, is_done

        def halve() -> tuple:
            return weights, value, direction, state, steps, halvings + 1, halvings > _MOST_HALVINGS

        return jax.lax.cond(found < value, accept, halve)

    first = start, jnp.float32(jnp.inf), start, directions.init(start), 0, 0, False
    return jax.lax.while_loop(lambda c: ~c[-1] & (c[4] < _MOST_STEPS), attempt, first)[0]


_compiled_descent = jax.jit(_descend, compiler_options=QUICK_COMPILING)


def find_mode(
    options: Options,
    traits: Float[np.ndarray, "changes traits"],
    offsets: Float[np.ndarray, " options"],
    counts: Float[np.ndarray, " options"],
    tolerance: float,
) -> Weights:
    """The most probable weights.

    Args:
        options: With their cues.
        traits: Of each change.
        offsets: The fixed part of each harmony.
        counts: How often each option was chosen.
        tolerance: The share of the objective that a step must promise for the search to go on.
    """
    size, spare_word = _room(len(options.word)), options.words.contexts.shape[0]
    room = [padded_size(length, 8) for length in traits.shape]
    problem = _Problem(
        (_sparse(options.words.contexts), _sparse(options.words.cues)),
        (_sparse(options.cues.contexts), _sparse(options.cues.cues)),
        _padded(options.word, size, spare_word),
        _padded(options.change, size),
        _padded(options.described, _room(len(options.described)), size - 1),
        np.pad(traits, [(0, n - length) for n, length in zip(room, traits.shape, strict=True)]),
        _padded(offsets, size),
        _padded(counts, size),
    )
    word_cues, option_cues = options.words.cues.shape[1], options.cues.cues.shape[1]
    start = Weights(
        np.zeros((_room(word_cues), room[1]), np.float32), np.zeros(_room(option_cues), np.float32)
    )
    of_words, of_options = jax.device_get(_compiled_descent(problem, start, tolerance))
    return Weights(of_words[:word_cues, : traits.shape[1]].copy(), of_options[:option_cues].copy())
