"""Words as arrays, a network's first weights, and drawing new words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import chain, takewhile
from typing import TYPE_CHECKING

import jax
import numpy as np

from pyp_jax.lm.network import END, PADDING, FormModel, Params
from pyp_jax.runtime.devices import QUICK_COMPILING, padded_size

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

_BATCH = 64


def pad(words: Sequence[Sequence[int]], longest: int = 0) -> Int[np.ndarray, "words steps"]:
    """One row per word: its symbols, `END`, then `PADDING`, with room for `longest` symbols."""
    lengths = np.fromiter(map(len, words), int, len(words))
    steps = np.arange(padded_size(int(lengths.max(initial=longest)) + 1))
    rows = np.where(steps == lengths[:, None], END, PADDING).astype(np.int32)
    rows[steps < lengths[:, None]] = np.fromiter(chain.from_iterable(words), np.int32)
    return rows


@partial(jax.jit, static_argnums=0, compiler_options=QUICK_COMPILING)
def initial_params(model: FormModel, features: Array, seed: int) -> Params:
    """Random weights, from the module's initialisers."""
    return model.init(jax.random.key(seed), features, pad([()]).T)["params"]


@partial(jax.jit, static_argnums=(0, 4))
def _generate(model: FormModel, params: Params, features: Array, seed: Array, steps: int) -> Array:
    arguments = features, jax.random.key(seed), steps, _BATCH
    return model.apply({"params": params}, *arguments, method="generate")  # type: ignore[return-value]


def sample_words(
    model: FormModel,
    params: Params,
    features: Float[np.ndarray, "symbols features"],
    count: int,
    longest: int,
    rng: np.random.Generator,
) -> list[tuple[int, ...]]:
    """Draw words, cutting any that pass `longest` symbols."""
    params, inputs = jax.device_put((params, features))
    words: list[tuple[int, ...]] = []
    while len(words) < count:
        seed = jax.device_put(np.int32(rng.integers(2**31)))
        drawn = jax.device_get(_generate(model, params, inputs, seed, longest))
        words += [tuple(takewhile(lambda s: s != END, row)) for row in drawn.T.tolist()]
    return words[:count]
