"""Values as people read them in a table."""

import math
from typing import Any


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN or infinite."""
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def shown(value: Any) -> str:
    """Three decimals, or two significant digits for small numbers; nothing for a missing one.

    >>> [shown(value) for value in (0.5, 0.00123, 4153.2, 7, float("nan"))]
    ['0.500', '0.0012', '4,153', '7', '']
    """
    if is_missing(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if 0 < abs(value) < 0.01:
        return f"{value:.2g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"
