"""Tables as files that R and pandas read, and that spreadsheets open safely and legibly."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import PathLike, is_stream, replacing
from pyp_jax.tables.escapes import escaped
from pyp_jax.tables.typesetting import typeset

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_TYPESET = {".tex": "latex", ".md": "markdown"}
_SUFFIXES = (*_SEPARATORS, ".xlsx", *_TYPESET)
_MOST_SHEET_ROWS, _MOST_SHEET_CHARACTERS = 1_048_575, 32_767
_TOO_LONG = f"A sheet cannot hold over {_MOST_SHEET_ROWS:,} rows. Write a .csv file instead."
# What a workbook holds only in its own escapes, and what would look like one of those.
_NOT_IN_SHEETS = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _as_text(value: Any, in_file: bool) -> str:
    if isinstance(value, float):
        return str(value)
    return "" if value is None else escaped(str(value), in_file)


def write_rows(
    stream: TextIO, rows: Iterable[Iterable[Any]], separator: str, in_file: bool = True
) -> None:
    """Write delimited text, in which None is empty. See `escaped` for `in_file`."""
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    # Before Python 3.13, a lone carriage return is quoted only if everything is.
    quoting = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        texts = [_as_text(value, in_file) for value in row]
        (quoting if "\r" in "".join(texts) else writer).writerow(texts)


def _in_sheet(text: str) -> str:
    text = _NOT_IN_SHEETS.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _MOST_SHEET_CHARACTERS:
        raise InputError(
            f"A sheet cannot hold a text of {len(text):,} characters. Write a .csv file instead."
        )
    return text


def _write_workbook(rows: Iterable[Iterable[Any]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if value is None or (isinstance(value, Real) and math.isfinite(value)):
            return value
        text = WriteOnlyCell(sheet, _in_sheet(str(value)))
        if text.data_type != "s":  # It was taken for a formula or an error.
            text.data_type, text.quotePrefix = "s", True
        return text

    try:
        for number, row in enumerate(rows):
            if number > _MOST_SHEET_ROWS:
                raise InputError(_TOO_LONG)
            sheet.append(list(map(cell, row)))
    finally:
        book.save(path)  # Only this removes the library's temporary file.


def suffix_of(path: PathLike) -> str:
    """The suffix of a table's file, if it is one that can be written. A pipe gets TSV."""
    if (suffix := Path(path).suffix.lower()) in _SUFFIXES:
        return suffix
    if is_stream(path):
        return ".tsv"
    raise unknown("kind of table", suffix, _SUFFIXES)


def save_rows(columns: Sequence[str], rows: Iterable[Iterable[Any]], path: PathLike) -> None:
    """`write_table`, for rows as they come. None and NaN are empty cells."""
    suffix = suffix_of(path)
    known = ([None if value != value else value for value in row] for row in rows)
    with replacing(path, "table") as temporary:
        if suffix == ".xlsx":
            _write_workbook(chain([columns], known), temporary)
        elif suffix in _TYPESET:
            records = [dict(zip(columns, row, strict=True)) for row in known]
            lines = typeset(columns, records, _TYPESET[suffix])
            temporary.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        else:
            with temporary.open("w", encoding="utf-8-sig", newline="") as file:
                write_rows(file, chain([columns], known), _SEPARATORS[suffix])


def write_table(table: "pd.DataFrame", path: PathLike) -> None:
    """Write CSV, TSV or XLSX, by the file's suffix, so that no text becomes a formula.

    CSV and TSV are UTF-8 with a byte-order mark, without which Excel garbles IPA. In them, text
    such as `-ed` gets an apostrophe in front, which pyp-jax removes when it reads the file.
    A `.tex` or `.md` file gets LaTeX or Markdown, with rounded numbers.
    """
    if suffix_of(path) == ".xlsx" and len(table) > _MOST_SHEET_ROWS:
        raise InputError(_TOO_LONG)
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
    save_rows(list(table.columns), rows, path)
