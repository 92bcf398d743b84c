"""Declaring a learner's settings, and checking or converting the values given for them."""

import math
from dataclasses import Field, field
from typing import Any, Literal, get_args, get_origin

from pyp_jax.runtime.errors import InputError, unknown

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def number(default: float, low: float, high: float) -> Any:
    """A numeric setting with its limits, both included."""
    return field(default=default, metadata={"range": (low, high)})


def checked(setting: Field, value: Any) -> Any:
    """The value in the setting's own type, or an error that names the setting."""
    name, kind = setting.name, setting.type
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise unknown(f"{name}", str(value), get_args(kind))
        return value
    if get_origin(kind) is tuple:
        items = map(str, value) if isinstance(value, list | tuple) else str(value).split(",")
        return tuple(item.strip().lower() for item in items if item.strip())
    if kind is bool:
        if str(value).lower() not in _TRUTH:
            raise InputError(f"The setting {name} must be true or false, not {value!r}.")
        return _TRUTH[str(value).lower()]
    low, high = setting.metadata["range"]
    try:
        amount = float(value)
    except (TypeError, ValueError):
        amount = math.nan
    if not low <= amount <= high or (kind is int and amount % 1):
        what = "whole number" if kind is int else "number"
        raise InputError(
            f"The setting {name} must be a {what} from {low:,} to {high:,}: {value!r}."
        )
    return int(amount) if kind is int else amount
