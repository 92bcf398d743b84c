"""Numbers as spreadsheets write them, with decimal commas and separators of thousands."""

import math
import re
from collections.abc import Sequence

from pyp_jax.tables.reading import Row, Table

MISSING = frozenset(
    ["", "-", "--", "–", "—", "?", "NA", "N/A", "n/a", "#N/A", "#DEF#", "#MISSING#", "NaN", "NULL"]
)
"""What stands in a cell that has no value. Lower-case "null" and "nan" are words."""

_SPACING = re.compile(r"(?<=\d)[\s'’_](?=\d{3})")
_NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?\s?%?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


def _plain(text: str) -> str:
    return _SPACING.sub("", text).replace("−", "-")


def is_number(text: str) -> bool:
    """Whether a cell holds a number, in any of the usual styles."""
    return bool(_NUMBER.fullmatch(_plain(text)))


def _decimal_mark(table: Table, rows: Sequence[Row], texts: Sequence[str]) -> str:
    """Decide for the whole column, since one value such as 1,234 cannot say."""
    doubtful = None
    for row, text in zip(rows, texts, strict=True):
        if marks := [character for character in text if character in ".,"]:
            if len(set(marks)) == 2 or (len(marks) == 1 and not _GROUPED[marks[0]].fullmatch(text)):
                return marks[-1]
            if len(marks) > 1:
                return "." if marks[0] == "," else ","
            doubtful = doubtful or (row, text, marks[0])
    if doubtful is None or table.delimiter == ",":
        return "."
    row, text, mark = doubtful
    if mark == "." and table.delimiter != ";":
        return "."
    # Grouping would leave small numbers bare and mark every large one.
    bare = [text for text in texts if text.isdigit()]
    if not bare or max(map(len, bare)) > 3:
        return mark
    raise table.error(
        row,
        f"{text!r} may be {text.replace(mark, '')} or a fraction. "
        "Save the column without separators of thousands, or with other than three decimals.",
    )


def read_numbers(table: Table, rows: Sequence[Row], column: int, role: str) -> list[float]:
    """A column of numbers, with NaN for missing ones."""
    texts = [_plain(row.get(column)) for row in rows]
    decimal = _decimal_mark(table, rows, texts)
    grouping = "," if decimal == "." else "."
    numbers = []
    for row, text in zip(rows, texts, strict=True):
        if text in MISSING or text in ("nan", "null", "None"):
            numbers.append(math.nan)
            continue
        whole = text.partition(decimal)[0]
        try:
            if not _NUMBER.fullmatch(text) or (
                grouping in text and not _GROUPED[grouping].fullmatch(whole)
            ):
                raise ValueError(text)
            value = float(text.rstrip("% \xa0").replace(grouping, "").replace(decimal, "."))
        except ValueError:
            raise table.error(row, f"the {role} {row.get(column)!r} is not a number.") from None
        numbers.append(value / 100 if text.endswith("%") else value)
    return numbers
