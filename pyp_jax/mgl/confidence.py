"""Confidence limits of a rule's reliability (Mikheev 1997), with the Java learner's tables."""

from functools import cache
from typing import Any

import numpy as np

from pyp_jax.runtime.errors import InputError

# One-tailed Student values, each for degrees of freedom up to its key. They are rounded as the
# Java learner rounds them, because exact values would move its confidences by up to .001.
_ROUNDED = {
    75: "1 1 2 .82 3 .76 4 .74 5 .73 6 .72 8 .71 12 .70 21 .69 100 .68 1001 .67",
    90: "1 3.08 2 1.89 3 1.64 4 1.53 5 1.48 6 1.44 7 1.41 8 1.40 9 1.38 10 1.37 12 1.36 14 1.35"
    " 18 1.34 21 1.33 24 1.32 30 1.31 75 1.30 100 1.29 1001 1.28",
    95: "1 6.314 2 2.92 3 2.353 4 2.132 5 2.015 6 1.94 7 1.89 8 1.86 9 1.83 10 1.81 11 1.79"
    " 12 1.78 13 1.77 14 1.76 15 1.75 18 1.74 21 1.73 24 1.72 27 1.71 30 1.70 40 1.69 50 1.68"
    " 75 1.67 100 1.66 1000 1.65 1001 1.64",
}
_STEPS = (*range(1, 16), 18, 21, 24, 27, 30, 40, 50, 75, 100, 1000, 1001)


@cache
def student_table(level: float) -> np.ndarray:
    """Student's t at a confidence level in per cent, by degrees of freedom from 0 to 1001."""
    if not 50 <= level < 100:
        raise InputError(f"A confidence level must be from 50 to below 100, not {level:g}.")
    if level in _ROUNDED:
        steps, values = np.array(_ROUNDED[int(level)].split(), float).reshape(-1, 2).T
    else:
        from scipy.special import ndtri, stdtrit

        steps = np.array(_STEPS)
        values = np.append(stdtrit(steps[:-1], level / 100), np.round(ndtri(level / 100), 3))
    return np.append(100.0, values[np.searchsorted(steps, np.arange(1, 1002))])


def estimate_and_margin(hits: Any, scope: Any, table: Any) -> tuple[Any, Any]:
    """The smoothed reliability, and the distance to either limit. For NumPy or JAX arrays."""
    xp = hits.__array_namespace__()
    estimate = (hits + 0.5) / (scope + 1)
    student = table[xp.clip(scope - 1, 0, len(table) - 1).astype(xp.int32)]
    # `abs` keeps a compiler from fusing this product with a later sum, which would round otherwise.
    return estimate, xp.abs(student * xp.sqrt(estimate * (1 - estimate) / scope))


def lower_limit_from(hits: Any, scope: Any, table: Any) -> Any:
    """`lower_limit`, given Student's table. For NumPy or JAX arrays."""
    xp = hits.__array_namespace__()
    estimate, margin = estimate_and_margin(hits, xp.where(scope > 1, scope, 2), table)
    return xp.where(scope > 1, estimate - margin, -1.0)


def lower_limit(hits: np.ndarray, scope: np.ndarray, level: float) -> np.ndarray:
    """A rule's confidence before impugnment; -1 if it covers only one word.

    >>> lower_limit(np.array([80.0, 2.0]), np.array([134.0, 4.0]), 75).round(3).tolist()
    [0.568, 0.31]
    """
    return lower_limit_from(hits, scope, student_table(level))


def upper_limit_outside(general: Any, specific: Any, hits: Any, scope: Any, table: Any) -> Any:
    """The best that each general rule can be doing outside a more specific one.

    It is infinite where the specific rule leaves fewer than two words, or has a NaN scope.
    """
    xp = hits.__array_namespace__()
    rest = scope[general] - scope[specific]
    estimate, margin = estimate_and_margin(
        hits[general] - hits[specific], xp.where(rest > 1, rest, 2), table
    )
    return xp.where((rest > 1) & (estimate >= 0) & (estimate <= 1), estimate + margin, xp.inf)
