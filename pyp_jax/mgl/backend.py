"""Running the rule learner's array functions over long lists of pairs, in NumPy or in JAX."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pyp_jax.runtime.arithmetic import only_cpus
from pyp_jax.runtime.arrays import run_starts

JAX_FROM = 4_000_000
"""The pairs times weightings from which, for several weightings, JAX repays compiling on a CPU."""
_BLOCK = 1 << 18

BackendName = Literal["auto", "jax", "numpy"]
Operation = Literal["add", "min", "max"]
_UFUNCS = {"add": np.add, "min": np.minimum, "max": np.maximum}


def _neutral(operation: Operation, dtype: np.dtype) -> float:
    if operation == "add":
        return 0
    top = np.inf if dtype.kind == "f" else np.iinfo(dtype).max
    return top if operation == "min" else -top


class Backend:
    """Who runs the functions of `kernels` and `confidence`.

    "auto" takes JAX for whatever would run on an accelerator, and on a CPU for large sums and
    extremes, which it fuses. Other jobs would end before JAX had loaded, so they never import it.
    """

    def __init__(self, name: BackendName = "auto") -> None:
        self.name = name

    @cached_property
    def _platforms(self) -> tuple[str, str]:
        """Where JAX would run integers, and where float64."""
        if only_cpus():
            return "cpu", "cpu"
        from pyp_jax.mgl.programs import platforms

        return platforms()

    def uses_jax(self, float64: bool, large: bool = False) -> bool:
        """Whether JAX gets a job, given its precision and whether it would repay compiling."""
        if self.name != "auto":
            return self.name == "jax"
        platform = self._platforms[float64]
        return large if platform == "cpu" else not (float64 and platform == "tpu")

    def bind(self, function: Callable[..., Any], *tables: np.ndarray) -> Callable[..., np.ndarray]:
        """`function(*columns, *tables)` as a function of the columns, whose rows are independent.

        JAX gives integers in 32 bits, and masks in 32-bit words.
        """
        if self.uses_jax(tables[0].dtype.kind == "f"):
            from pyp_jax.mgl import programs

            return programs.bind(function, tables, _BLOCK)
        return lambda *columns: function(*columns, *tables)

    def reduce(
        self,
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
            term: Gives an array of shape (pairs, weightings).
            owners: Ascending, and below `size`.
            others: The other index of each pair.
            size: The number of rows in the result.
            *tables: The first has a column for each weighting, and the result's type: int32 or
                float64.
        """
        columns, dtype = tables[0].shape[1], tables[0].dtype
        result = np.full((size, columns), _neutral(operation, dtype), dtype)
        block = max(_BLOCK // columns, 1)
        large = len(owners) * columns >= JAX_FROM and columns > 1
        if len(owners) and self.uses_jax(dtype.kind == "f", large):
            from pyp_jax.mgl import programs

            return programs.reduce(operation, term, result, (owners, others), tables, block)
        combine = _UFUNCS[operation]
        for first in range(0, len(owners), block):
            some = owners[first : first + block]
            with np.errstate(invalid="ignore"):
                terms = term(some, others[first : first + block], *tables)
            starts = np.flatnonzero(run_starts(some))
            runs = combine.reduceat(terms, starts, dtype=dtype)
            result[some[starts]] = combine(result[some[starts]], runs)
        return result
