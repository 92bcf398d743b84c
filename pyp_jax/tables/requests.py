"""What the user has said about a table's columns, with `--columns` or its like."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyp_jax.tables.names import key_of

Columns = str | Mapping[str, str | int | Sequence[str] | None] | None
"""`"base=lemma,form=3"` by header or position from 1, or `"base,form,count"` for all in order.

`cell=person+number` makes the paradigm cell from several columns, and `count=` says there is none.
"""


class Request(NamedTuple):
    """The roles to find, and what the user has said about them.

    Attributes:
        required: The roles without which a table is no use.
        optional: The other roles to look for.
        asked: The header or position given for each role or attribute; empty for none.
        option: The command line's option for that, if it has one.
    """

    required: Sequence[str]
    optional: Sequence[str]
    asked: dict[str, str]
    option: str

    def advice(self, example: str) -> str:
        """How to settle the columns."""
        return "Change the header" + (f", or pass {self.option} {example}." if self.option else ".")

    def names(self) -> list[str]:
        """The headers that the user has given."""
        return [name for name in self.asked.values() if name and not is_position(name)]

    def given(self, keys: Sequence[str]) -> dict[str, list[int]]:
        """The columns that the user has given each role, under a header with these keys."""
        return {role: located(name, keys) for role, name in self.asked.items() if name}


def requested(columns: Columns) -> dict[str, str]:
    """The header or position that is given for each role.

    >>> requested("base,form,Gender=4")
    {'base': '1', 'form': '2', 'gender': '4'}
    """
    if isinstance(columns, str):
        items = [item.partition("=") for item in columns.split(",")]
        return {
            key_of(role): column.strip() if equals else str(position)
            for position, (role, equals, column) in enumerate(items, 1)
            if key_of(role)
        }
    return {key_of(role): _as_typed(name) for role, name in (columns or {}).items()}


def _as_typed(name: str | int | Sequence[str] | None) -> str:
    if isinstance(name, list | tuple):
        return "+".join(map(str, name))
    return "" if name is None else str(name)


def is_position(name: str) -> bool:
    """Whether columns are given by number, as in "3" or "3+4", and not by header."""
    return all(part.isdecimal() and int(part) > 0 for part in name.split("+"))


def located(name: str, keys: Sequence[str]) -> list[int]:
    """The columns that "lemma", "3" or "person+number" stands for; none if one is lacking."""
    if is_position(name):
        return [int(part) - 1 for part in name.split("+")]
    parts = [key_of(name)] if key_of(name) in keys else list(map(key_of, name.split("+")))
    return list(map(keys.index, parts)) if set(parts) <= set(keys) else []
