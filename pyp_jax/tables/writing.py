"""Tables as files that R and pandas read, and that spreadsheets open safely and legibly."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import PathLike, is_stream, replacing
from pyp_jax.tables.escapes import escaped

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_SUFFIXES = (*_SEPARATORS, ".xlsx")
_MOST_SHEET_ROWS, _MOST_SHEET_CHARACTERS = 1_048_575, 32_767
# What a workbook holds only in its own escapes, and what would look like one of those.
_NOT_IN_SHEETS = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_rows(
    stream: TextIO, rows: Iterable[Iterable[Any]], separator: str, in_file: bool = True
) -> None:
    """Write delimited text, in which None is empty. See `escaped` for `in_file`."""
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    # Before Python 3.13, a lone carriage return is quoted only if everything is.
    quoting = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        texts = ["" if value is None else escaped(str(value), in_file) for value in row]
        (quoting if any("\r" in text for text in texts) else writer).writerow(texts)


def _in_sheet(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = _NOT_IN_SHEETS.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > _MOST_SHEET_CHARACTERS:
        raise InputError(
            f"A sheet cannot hold a text of {len(text):,} characters. Write a .csv file instead."
        )
    return text


def _write_workbook(table: "pd.DataFrame", path: Path) -> None:
    import pandas as pd

    if len(table) > _MOST_SHEET_ROWS:
        raise InputError(f"A sheet cannot hold {len(table):,} rows. Write a .csv file instead.")
    texts = table.map(_in_sheet).rename(columns=_in_sheet)
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        texts.to_excel(writer, index=False)
        for cell in chain.from_iterable(writer.book.active.iter_rows()):
            if cell.data_type in ("f", "e"):  # Text that was taken for a formula or an error.
                cell.data_type, cell.quotePrefix = "s", True


def suffix_of(path: PathLike) -> str:
    """The suffix of a table's file, if it is one that can be written. A pipe gets TSV."""
    if (suffix := Path(path).suffix.lower()) in _SUFFIXES:
        return suffix
    if is_stream(path):
        return ".tsv"
    raise unknown("kind of table", suffix, _SUFFIXES)


def write_table(table: "pd.DataFrame", path: PathLike) -> None:
    """Write CSV, TSV or XLSX, by the file's suffix, so that no text becomes a formula.

    CSV and TSV are UTF-8 with a byte-order mark, without which Excel garbles IPA. In them, text
    such as `-ed` gets an apostrophe in front, which pyp-jax removes when it reads the file.
    """
    suffix = suffix_of(path)
    with replacing(path, "table") as temporary:
        if suffix == ".xlsx":
            _write_workbook(table, temporary)
            return
        rows = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
        with temporary.open("w", encoding="utf-8-sig", newline="") as file:
            write_rows(file, chain([table.columns], rows), _SEPARATORS[suffix])
