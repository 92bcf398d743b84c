"""Sums and extremes over long lists of index pairs, with one column for each weighting.

This is where batches spend their time. Large jobs run as one fused JAX program per block of
pairs. Small ones run the same function in NumPy, since they would end before JAX had loaded.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import numpy as np

from pyp_jax.runtime.arrays import run_starts

JAX_FROM = 4_000_000
"""The number of pairs times weightings from which JAX is used, for several weightings."""
_BLOCK = 1 << 18

Operation = Literal["add", "min", "max"]
_UFUNCS = {"add": np.add, "min": np.minimum, "max": np.maximum}
_NEUTRAL = {"add": 0.0, "min": np.inf, "max": -np.inf}


def lookup(owners: Any, others: Any, values: Any) -> Any:
    """The simplest term: a value that depends on the other index alone."""
    return values[others]


@cache
def _compiled(operation: Operation, term: Callable[..., Any]) -> Callable[..., Any]:
    import jax

    def update(result: Any, owners: Any, others: Any, *tables: Any) -> Any:
        scatter = getattr(result.at[owners], operation)
        return scatter(term(owners, others, *tables), mode="drop", indices_are_sorted=True)

    return jax.jit(update, donate_argnums=0)


def _with_jax(
    update: Callable[..., Any], result: np.ndarray, pairs: np.ndarray, tables: tuple, block: int
) -> np.ndarray:
    import jax

    from pyp_jax.runtime.devices import float64, padded_size

    def grown(array: np.ndarray) -> np.ndarray:
        """With rows added up to a common size, so that lexicons share programs."""
        if array.ndim == 1:
            return array
        return np.pad(array, ((0, padded_size(len(array), 1024) - len(array)), (0, 0)))

    with float64():
        running, *constants = jax.device_put([grown(array) for array in (result, *tables)])
        for first in range(0, pairs.shape[1], block):
            some = pairs[:, first : first + block]
            some = np.pad(some, ((0, 0), (0, block - some.shape[1])), constant_values=len(running))
            running = update(running, *some, *constants)
        return np.array(running)[: len(result)]


def reduce_pairs(
    operation: Operation,
    term: Callable[..., Any],
    owners: np.ndarray,
    others: np.ndarray,
    size: int,
    *tables: np.ndarray,
) -> np.ndarray:
    """Combine `term(owners, others, *tables)` for each owner.

    Args:
        operation: How to combine.
        term: Gives an array of shape (pairs, weightings), from NumPy or JAX arrays alike.
        owners: Ascending, and below `size`.
        others: The other index of each pair.
        size: The number of rows in the result.
        *tables: The first has a column for each weighting.
    """
    columns = tables[0].shape[1]
    result = np.full((size, columns), _NEUTRAL[operation])
    block = max(_BLOCK // columns, 1)
    if len(owners) * columns >= JAX_FROM and columns > 1:
        pairs = np.array([owners, others], np.int32)
        return _with_jax(_compiled(operation, term), result, pairs, tables, block)
    combine = _UFUNCS[operation]
    for first in range(0, len(owners), block):
        some = owners[first : first + block]
        with np.errstate(invalid="ignore"):
            terms = term(some, others[first : first + block], *tables)
        starts = np.flatnonzero(run_starts(some))
        result[some[starts]] = combine(result[some[starts]], combine.reduceat(terms, starts))
    return result
