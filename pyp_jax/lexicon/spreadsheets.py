"""Tables as files that R reads and that spreadsheets open safely."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from pyp_jax.lexicon.numbers import is_number
from pyp_jax.runtime.errors import unknown
from pyp_jax.runtime.files import replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
SUFFIXES = (*_SEPARATORS, ".xlsx")


def _as_text(value: Any) -> Any:
    """A spreadsheet would run `=SUM(A1)` and `-ed` as formulas, unless an apostrophe leads."""
    risky = isinstance(value, str) and len(value) > 1 and value[0] in "=+-@\t\r"
    return f"'{value}" if risky and not is_number(value) else value


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write UTF-8 CSV or TSV, or XLSX, by the file's suffix. No cell becomes a formula."""
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise unknown("kind of table", suffix, SUFFIXES)
    with replacing(path) as temporary:
        if suffix != ".xlsx":
            safe = table.map(_as_text).rename(columns=_as_text)
            safe.to_csv(temporary, sep=_SEPARATORS[suffix], index=False, lineterminator="\n")
            return
        with pd.ExcelWriter(temporary, engine="openpyxl") as writer:
            table.to_excel(writer, index=False)
            for row in writer.book.active.iter_rows():
                for cell in row:
                    cell.data_type = "s" if cell.data_type == "f" else cell.data_type
