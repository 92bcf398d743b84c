"""Declaring a learner's settings, and checking or converting the values given for them."""

import math
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Literal, get_args, get_origin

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


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that every learner has.

    Attributes:
        condition: Attributes, such as `gender` or `last_vowel`, for each value of which a
            separate model is learned. A lexicon of several cells is conditioned on any gender that
            it gives, unless this names other attributes or is "none". `cues` and `hybrid` take
            them as cues instead.
        alignment: How changes are found. "parts" gives the lexicon its simplest description, with
            copies, templates and anchored infixes. "literal" takes each pair alone, as a prefix, a
            replacement and a suffix. "edges" is the Java learner's single replacement. "auto" is
            "parts", except for the rule learners on a .in file.
        tiers: Whether changes may depend on syllable count, stress or vowel harmony, if the
            lexicon shows that they do.
        phonology: Whether forms obey the lexicon's repairs, or else those that its words show.
    """

    name: ClassVar[str]
    condition: tuple[str, ...] = ()
    alignment: Literal["auto", "parts", "literal", "edges"] = "auto"
    tiers: bool = True
    phonology: bool = True

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, checked(setting, getattr(self, setting.name)))

    @property
    def split_by(self) -> tuple[str, ...]:
        """The attributes for each value of which a separate model is learned."""
        return self.condition

    @property
    def form_columns(self) -> tuple[str, ...]:
        """The columns that describe a wug's given forms, which are then scored together."""
        return ()

    @classmethod
    def setting_names(cls) -> list[str]:
        """The names that `--set` takes."""
        return [setting.name for setting in fields(cls)]
