"""Uniform numbers by SplitMix64 (Steele, Lea & Flood 2014).

On a CPU, JAX's own generators take about a quarter of a table-count sweep.
"""

import jax
import jax.numpy as jnp
import numpy as np

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def _mixed(rng_key: jax.Array, positions: jax.Array) -> jax.Array:
    high, low = jax.random.key_data(rng_key).astype(jnp.uint64)
    bits = (high << 32 | low) + positions * _STRIDE
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> 31


def next_key(rng_key: jax.Array) -> jax.Array:
    """The key after this one, from a position in its stream that `draw_uniforms` leaves alone."""
    bits = _mixed(rng_key, jnp.uint64(1))
    data = jnp.stack([bits >> 32, bits]).astype(jnp.uint32)
    return data if rng_key.dtype == data.dtype else jax.random.wrap_key_data(data)


def draw_uniforms(rng_key: jax.Array, sizes: list[int]) -> list[jax.Array]:
    """Independent float64 arrays of these sizes, strictly between 0 and 1."""
    found = []
    for start, size in zip(np.cumsum([2, *sizes]).tolist(), sizes, strict=False):
        mantissas = _mixed(rng_key, start + jnp.arange(size, dtype=jnp.uint64)) >> 12
        one_to_two = jax.lax.bitcast_convert_type(mantissas | np.uint64(0x3FF << 52), jnp.float64)
        found.append(one_to_two - (1 - 2.0**-53))
    return found
