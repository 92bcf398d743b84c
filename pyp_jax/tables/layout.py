"""A table's data rows, and the meaning of its columns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyp_jax.tables.numbers import is_missing, mostly_numbers
from pyp_jax.tables.reading import Row, Table

_SAMPLED = 1000


def sample_of(rows: Sequence[Row], column: int) -> list[str]:
    """The filled cells of a column, in up to 2,000 rows from all over the table."""
    spread = rows[:: max(len(rows) // _SAMPLED, 1)]
    return [cell for row in spread if (cell := row.get(column))]


def numbers_the_rows(rows: Sequence[Row], column: int) -> bool:
    """Whether a column runs 1, 2, 3, ... or 0, 1, 2, ..."""
    first = [row.get(column) for row in rows[:_SAMPLED]]
    serials = ([str(start + i) for i in range(len(first))] for start in (0, 1))
    return len(first) > 2 and first in serials


def set_aside(rows: Sequence[Row], reason: str) -> str:
    """A note that counts rows that are not used, and says where the first few are."""
    lines = list(dict.fromkeys(row.line for row in rows))
    listed = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
    plural = "s" if len(lines) > 1 else ""
    return f"Set aside {len(lines):,} row{plural} {reason} (line{plural} {listed})."


def joined_cell(features: Iterable[str]) -> str:
    """A paradigm cell from its features in several columns.

    >>> joined_cell(["past", "NA", "sg"])
    'past;sg'
    """
    return ";".join(feature for feature in features if not is_missing(feature))


class Layout(NamedTuple):
    """What `find_layout` has found.

    Attributes:
        table: The table.
        rows: Those below the header.
        roles: The column of each role that was found.
        others: The column of each other header, in lower case.
        header: As typed; empty if there is none.
        notes: What was decided and set aside.
        unnamed: The columns that hold something, but have neither a role nor a header.
        spread: The columns that together make the paradigm cell, if no one column does.
        declined: The roles that the user has said no column has.
    """

    table: Table
    rows: list[Row]
    roles: dict[str, int]
    others: dict[str, int]
    header: list[str]
    notes: list[str]
    unnamed: tuple[int, ...] = ()
    spread: tuple[int, ...] = ()
    declined: frozenset[str] = frozenset()

    def heading(self, column: int) -> str:
        """A column as an option would name it: by its header, or else by its position from 1."""
        return Row(0, self.header).get(column) or str(column + 1)

    def has_numbers(self, column: int) -> bool:
        """Whether a column holds numbers, other than those that number the rows."""
        counting = len(self.rows) > 20 and numbers_the_rows(self.rows, column)
        is_margin = column < min(self.roles.values()) and column in self.unnamed
        return not (counting or is_margin) and mostly_numbers(sample_of(self.rows, column))

    def attributes(self, row: Row) -> dict[str, str]:
        """A row's paradigm cell, and its values in the columns that have no role."""
        values = {name: row.get(column) for name, column in self.others.items()}
        if self.spread:
            values["cell"] = joined_cell(map(row.get, self.spread))
        elif "cell" in self.roles:
            values["cell"] = row.get(self.roles["cell"])
        return values
