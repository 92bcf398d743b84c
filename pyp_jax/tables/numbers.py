"""Missing values, and numbers with decimal commas and separators of thousands."""

import math
import re
from collections.abc import Iterable, Sequence

from pyp_jax.tables.reading import FRAME, Row, Table

MISSING = frozenset(
    {
        "",
        "-",
        "--",
        "---",
        "–",
        "—",
        "?",
        "??",
        "???",
        "NA",
        "N/A",
        "n/a",
        "N/a",
        "_",
        "N.A.",
        "n.a.",
        "<NA>",
    }
    | {"NaN", "NULL", "None", "#N/A", "#NV", "#N/D", "#N/B", "#DEF#", "#MISSING#"}
)
"""What stands in a cell that has no value. Lower-case "null", "nan" and "none" are words."""

_ERROR_VALUE = re.compile(r"#[¡¿]?[^\W\d_a-z][^\sa-z]+[!?]|#{3,}|Err:\d{3}")
_SPACING = re.compile(r"(?<=\d)[\s'’_](?=\d{3})")
_NUMBER = re.compile(r"[+-]?(?=[.,]*\d)[\d.,]+([eE][+-]?\d+)?\s?%?")
_SCALE_LABEL = re.compile(r"(?<=\d)\s*[-–:=(]\s*[^\W\d][\w ]{2,}\)?$")  # 7 - very natural
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_GROUPED_WITHOUT_ZEROS = re.compile(r"[1-9]\d{0,2}(\.\d{1,3})?")


def is_missing(text: str) -> bool:
    """Whether a cell has no value, or a spreadsheet's error value in any language.

    >>> [is_missing(text) for text in ("NA", "#DIV/0!", "#BEZUG!", "na")]
    [True, True, True, False]
    """
    return text in MISSING or (text[0] in "#E" and bool(_ERROR_VALUE.fullmatch(text)))


def _plain(text: str) -> str:
    return _SPACING.sub("", text).replace("−", "-")


def _lacks_number(text: str) -> bool:
    return is_missing(text) or text in ("nan", "null", "undefined", ".")


def is_number(text: str) -> bool:
    """Whether a cell holds a number, in any of the usual styles."""
    return bool(_NUMBER.fullmatch(_plain(text)))


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Whether most of the cells that have a value hold numbers."""
    filled = [cell for cell in cells if not _lacks_number(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _evident_decimal_mark(texts: Sequence[str]) -> str:
    """The decimal mark, if some value shows it: 2,5 and 1.200,5 do, but 1,200 does not."""
    for text in texts:
        marks = [character for character in text if character in ".,"]
        if len(set(marks)) == 2 or (len(marks) == 1 and not _GROUPED[marks[0]].fullmatch(text)):
            return marks[-1]
        if len(marks) > 1:
            return "." if marks[0] == "," else ","
    return ""


def _may_be_thousands(table: Table, texts: Sequence[str]) -> bool:
    """Whether counts in which every mark has three digits after it could be grouped."""
    unmarked = [text for text in texts if text.isdigit()]
    if unmarked:  # Grouping would leave small numbers bare and mark every large one.
        return max(map(len, unmarked)) <= 3
    return table.delimiter != ","


def _were_thousands(texts: Sequence[str]) -> bool:
    """Whether a spreadsheet seems to have taken 3.517, 1.040 and 354 for 3.517, 1.04 and 354."""
    marked = [text for text in texts if "." in text]
    return (
        all(map(_GROUPED_WITHOUT_ZEROS.fullmatch, texts))
        and 3 * sum(bool(_GROUPED["."].fullmatch(text)) for text in marked) > 2 * len(marked)
        and 2 * len(marked) < len(texts)
    )


def _decimal_mark(table: Table, rows: Sequence[Row], texts: Sequence[str], role: str) -> str:
    """Decide for the whole column, since one value such as 1,234 cannot say."""
    numbers = [text for text in texts if _NUMBER.fullmatch(text)]
    marked = next((text for text in numbers if "." in text or "," in text), None)
    if marked is None:
        return "."
    mark, evident = "." if "." in marked else ",", _evident_decimal_mark(numbers)
    if role != "count" or (table.name == FRAME and mark == "."):
        return evident or mark
    if not evident and mark == table.delimiter:
        return "."
    if _were_thousands(numbers) or (not evident and _may_be_thousands(table, numbers)):
        raise table.error(
            rows[texts.index(marked)],
            f"{marked!r} may be {marked.replace(mark, '')} or a fraction. "
            "Save the column without separators of thousands, or with other than three decimals.",
        )
    return evident or mark


def read_numbers(table: Table, rows: Sequence[Row], column: int, role: str) -> list[float]:
    """A column of numbers, with NaN for missing ones. Only a "count" can run to thousands."""
    texts = [_plain(row.get(column)) for row in rows]
    if role == "rating":
        texts = [_SCALE_LABEL.sub("", text) for text in texts]
    decimal = _decimal_mark(table, rows, texts, role)
    grouping = "," if decimal == "." else "."
    numbers = []
    for row, text in zip(rows, texts, strict=True):
        if _lacks_number(text):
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
