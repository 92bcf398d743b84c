"""The cells of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import protect
from pyp_jax.runtime.progress import log

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_CELLS = 50_000_000
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def _check_size(path: Path, most_bytes: int) -> None:
    """A sheet is held whole in memory, with every empty cell up to its last filled one."""
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > most_bytes:
            raise ValueError(f"unzipped, it is over the limit of {most_bytes // 10**6} MB")
        for name in archive.namelist():
            with archive.open(name) as part:
                found = _LAST_CELL.search(part.read(4096))
            if found:
                letters, height = found[1], int(found[2])
                width = sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))
                if width * height > MAX_CELLS:
                    raise ValueError(
                        f"a sheet reaches cell {letters.decode()}{height}, which is over the "
                        f"limit of {MAX_CELLS:,} cells"
                    )


def read_sheet(path: Path, most_bytes: int) -> Iterable[Iterable[Any]]:
    """The rows of the first sheet that is visible and not empty. An error value is blank."""
    import pandas as pd
    from python_calamine import SheetVisibleEnum

    protect(path)
    try:
        if zipfile.is_zipfile(path):
            _check_size(path, most_bytes)
        with path.open("rb") as file, pd.ExcelFile(file, engine="calamine") as workbook:
            visible = [
                sheet.name
                for sheet in workbook.book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible and sheet.name in workbook.sheet_names
            ]
            sheets = pd.read_excel(workbook, visible, header=None, dtype=object, na_filter=False)
    except Exception as error:  # A damaged workbook can raise nearly anything.
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} as a workbook: {cause}.") from None
    filled = [name for name, sheet in sheets.items() if not sheet.empty]
    if len(filled) > 1:
        log.warning("%s has %d sheets; only the first, %r, is read.", path, len(filled), filled[0])
    return sheets[filled[0]].itertuples(index=False, name=None) if filled else []
