"""Tables as files that R reads and that spreadsheets open safely."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import replacing
from pyp_jax.tables.numbers import is_number

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_SUFFIXES = (*_SEPARATORS, ".xlsx")
_MOST_SHEET_ROWS = 1_048_575


def _as_text(value: Any) -> Any:
    """A spreadsheet would run `=SUM(A1)` and `-ed` as formulas, unless an apostrophe leads."""
    risky = isinstance(value, str) and len(value) > 1 and value[0] in "=+-@\t\r"
    return f"'{value}" if risky and not is_number(value) else value


def _in_sheet(value: Any) -> Any:
    """A workbook cannot hold control characters, except in its own escapes."""
    if not isinstance(value, str):
        return value
    return re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f]", lambda found: f"_x{ord(found[0]):04X}_", value)


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The suffix of a table's file, if it is one that can be written."""
    if (suffix := Path(path).suffix.lower()) not in _SUFFIXES:
        raise unknown("kind of table", suffix, _SUFFIXES)
    return suffix


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write UTF-8 CSV or TSV, or XLSX, by the file's suffix. No cell becomes a formula."""
    if (suffix := suffix_of(path)) == ".xlsx" and len(table) > _MOST_SHEET_ROWS:
        raise InputError(f"A sheet cannot hold {len(table):,} rows. Write a .csv file instead.")
    with replacing(path) as temporary:
        if suffix != ".xlsx":
            safe = table.map(_as_text).rename(columns=_as_text)
            safe.to_csv(temporary, sep=_SEPARATORS[suffix], index=False, lineterminator="\n")
            return
        with pd.ExcelWriter(temporary, engine="openpyxl") as writer:
            table.map(_in_sheet).rename(columns=_in_sheet).to_excel(writer, index=False)
            for row in writer.book.active.iter_rows():
                for cell in row:
                    cell.data_type = "s" if cell.data_type == "f" else cell.data_type
