"""The rule learner's array functions as JAX programs, on arrays padded to a few shapes.

Programs on integers and masks hold nothing wider than 32 bits, and run on the default device.
Those on fractions need float64, and run where `runtime.devices` puts it.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from math import prod
from typing import Any

import jax
import numpy as np

from pyp_jax.runtime.devices import float64, padded_size, serial_device

_SMALL = 1 << 14  # Arrays of fewer values are padded to this many, so small jobs share programs.


def platforms() -> tuple[str, str]:
    """The kinds of device for programs on integers, and for those in float64."""
    chosen = jax.config.values["jax_default_device"]  # A device, a platform's name, or None.
    default = jax.local_devices(backend=getattr(chosen, "platform", chosen))[0]
    return default.platform, serial_device().platform


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """The program of a function."""
    return jax.jit(function)


@cache
def compiled_update(operation: str, term: Callable[..., Any]) -> Callable[..., Any]:
    """The program that combines a block of terms into their owners' rows of a result."""

    def update(result: Any, pairs: Any, *tables: Any) -> Any:
        owners, others = pairs
        scatter = getattr(result.at[owners], operation)
        return scatter(term(owners, others, *tables), mode="drop", indices_are_sorted=True)

    return jax.jit(update, donate_argnums=0)


def _placement(tables: Sequence[np.ndarray]) -> AbstractContextManager[None]:
    return float64() if tables[0].dtype.kind == "f" else nullcontext()


def _padded(array: np.ndarray, rows: int, filler: Any = 0) -> np.ndarray:
    """With so many rows, and with integers and masks in 32 bits."""
    if array.dtype == np.uint64:
        array = np.ascontiguousarray(array).view(np.uint32)
    padded = np.empty(
        (rows, *array.shape[1:]), np.int32 if array.dtype.kind == "i" else array.dtype
    )
    padded[: len(array)], padded[len(array) :] = array, filler
    return padded


def _small_rows(array: np.ndarray) -> int:
    return max(_SMALL // prod(array.shape[1:]), 1)


def _table(array: np.ndarray) -> np.ndarray:
    """A table at a common size. A list repeats its last value, as Student's table is read."""
    if not array.ndim:
        return array
    filler = array[-1] if array.ndim == 1 and len(array) else 0
    return _padded(array, padded_size(len(array), _small_rows(array)), filler)


def _step(size: int, small: int, block: int) -> int:
    """How many rows a program takes at a time: one of two numbers."""
    return min(small, block) if size <= block // 2 else block


def bind(
    function: Callable[..., Any], tables: Sequence[np.ndarray], block: int
) -> Callable[..., np.ndarray]:
    """See `Backend.bind`. The tables stay on the device, and `block` values go at a time."""
    with _placement(tables):
        constants = jax.device_put([_table(table) for table in tables])

    def run(*columns: np.ndarray) -> np.ndarray:
        size, width = len(columns[0]), prod(columns[0].shape[1:])
        step, parts = _step(size, _small_rows(columns[0]), max(block // width, 1)), []
        with _placement(tables):
            for first in range(0, max(size, 1), step):
                some = [_padded(column[first : first + step], step) for column in columns]
                parts.append(compiled(function)(*jax.device_put(some), *constants))
            return np.concatenate(jax.device_get(parts))[:size]

    return run


def reduce(
    operation: str,
    term: Callable[..., Any],
    result: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray],
    tables: Sequence[np.ndarray],
    block: int,
) -> np.ndarray:
    """See `Backend.reduce`. `result` has the neutral value, and `block` pairs go at a time."""
    update = compiled_update(operation, term)
    step = _step(len(pairs[0]), _small_rows(result), block)
    with _placement(tables):
        running, *constants = jax.device_put([_table(array) for array in (result, *tables)])
        for first in range(0, len(pairs[0]), step):
            # The padding belongs to a row past the last, and is dropped.
            some = [_padded(index[first : first + step], step, len(running)) for index in pairs]
            running = update(running, jax.device_put(np.stack(some)), *constants)
        return jax.device_get(running)[: len(result)].copy()
