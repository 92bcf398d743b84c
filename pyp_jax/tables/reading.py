"""Spreadsheets, delimited text and DataFrames, all as rows of text."""

import csv
import gzip
import io
import json
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import protect, readable
from pyp_jax.runtime.progress import log
from pyp_jax.tables.escapes import is_ours, unescaped

MAX_ROWS = 1_000_000
MAX_BYTES = 500_000_000
Source = Any
"""A path or a pandas DataFrame."""
Named = TypeVar("Named")

_FIRST_ROWS, _SAMPLED = 500, 10_000  # The lines, and their characters, that show the delimiter.
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u2060\u00ad"))
# A comma between digits is likelier to be a decimal mark, and quoted text has no delimiters.
_FIRST_DELIMITER = re.compile(r'\s*?(?:"[^"]*")?(?:\d,\d|[^\t;,|])*([\t;,|])')


class Row(NamedTuple):
    """The cells of a line that is not empty, without surrounding space."""

    line: int
    cells: list[str]

    def get(self, column: int | None) -> str:
        """A cell, which is empty past the end of a short row."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    """Rows, and where they came from."""

    name: str
    rows: list[Row]
    delimiter: str = ""

    def error(self, row: Row, problem: str) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.name}, line {row.line}: {problem}")


def _read_bytes(path: str | os.PathLike[str]) -> bytes:
    protect(path)
    try:
        with gzip.open(path) if str(path).endswith(".gz") else Path(path).open("rb") as file:
            megabytes = iter(partial(file.read, 10**6), b"")
            data = b"".join(islice(megabytes, MAX_BYTES // 10**6 + 1))
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
        return data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None


def _decoded(data: bytes, path: str | os.PathLike[str], encoding: str | None) -> str:
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or mac_roman.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: the text is not {encoding or error.encoding}. Name its "
            "encoding with "
            "--encoding (cp1252 for Windows, mac_roman for old Macs), or save it as UTF-8."
        ) from None


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """A file's text: UTF-8 or UTF-16 unless an encoding is given. A .gz is unzipped."""
    return _decoded(_read_bytes(path), path, encoding)


def _delimiter(lines: list[str]) -> str:
    """The delimiter that comes first on most lines: later columns hold tags and notes."""
    sample = [line[:_SAMPLED] for line in lines if line.strip()]
    if 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        return "\t"
    votes = Counter(found[1] for line in sample if (found := _FIRST_DELIMITER.match(line)))
    delimiter, count = votes.most_common(1)[0] if votes else ("\t", 0)
    return delimiter if 2 * count >= len(sample) or votes["\t"] == 0 == votes[";"] else "\t"


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _delimited(name: str, text: str, ours: bool) -> tuple[Iterator[tuple[int, Iterable[Any]]], str]:
    stream = io.StringIO(text, newline=None)
    first = list(islice(stream, _FIRST_ROWS))
    lines, delimiter = chain(first, stream), _delimiter(first)

    def rows() -> Iterator[tuple[int, Iterable[Any]]]:
        if delimiter == "\t" and not ours:
            # A lone quotation mark is X-SAMPA's stress, and must not join lines.
            for number, line in enumerate(lines, 1):
                yield number, (unescaped(_unquote(cell.strip()), ours) for cell in line.split("\t"))
            return
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        line_number = 1
        try:
            for cells in reader:
                yield line_number, [unescaped(cell, ours) for cell in cells]
                line_number = reader.line_num + 1
        except csv.Error as error:
            cause = "a cell is too long, or " * ("limit" in str(error))
            raise InputError(
                f"{name}, line {line_number}: {cause}unbalanced quotes ({error})."
            ) from None

    return rows(), delimiter


def _sheet(path: Path) -> Iterator[Iterable[Any]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    protect(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"unzipped, it is over the limit of {MAX_BYTES // 10**6} MB")
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        filled = [
            s for s in book.worksheets if any(map(any, s.iter_rows(max_row=50, values_only=True)))
        ]
        if len(filled) > 1:
            log.warning(
                "%s has %d sheets; only the first, %r, is read.", path, len(filled), filled[0].title
            )
        for row in filled[0].iter_rows(values_only=True) if filled else []:
            yield [unescape(value) if isinstance(value, str) else value for value in row]
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise InputError(f"Cannot read {path} as an Excel workbook: {error}.") from None


def _cell(value: Any) -> str:
    if isinstance(value, bool):  # Spreadsheets turn the words "true" and "false" into these.
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = "" if value is None else str(value)
    return (text if text.isprintable() else text.translate(_INVISIBLE)).strip()


def check_named(source: Source, datasets: Mapping[str, Named]) -> Named | None:
    """The data set that a source names, if it does. A bare name that is no file must be one."""
    if not isinstance(source, str) or (source not in datasets and Path(source).is_file()):
        return None
    if source not in datasets and re.fullmatch(r"[\w-]+", source):
        raise unknown("file or data set", source, datasets)
    return datasets.get(source)


def stream_table(source: Source, encoding: str | None = None) -> tuple[Table, Iterator[Row]]:
    """A table's first rows, and the rest as they are read. See `read_table`."""
    if isinstance(source, Table):
        return source, iter(())
    numbered: Iterable[tuple[int, Iterable[Any]]]
    name, delimiter = (
        readable(source) if isinstance(source, str | os.PathLike) else "the DataFrame",
        "",
    )
    if not isinstance(source, str | os.PathLike):
        values = (
            source.astype(object).where(source.notna(), None).itertuples(index=False, name=None)
        )
        named = any(isinstance(column, str) for column in source.columns)
        numbered = enumerate(chain([source.columns if named else []], values), 1)
    elif Path(source).suffix.lower() in (".xlsx", ".xlsm"):
        numbered = enumerate(_sheet(Path(source)), 1)
    elif Path(source).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"Cannot read {source}: save it as XLSX or CSV.")
    else:
        ours = is_ours(data := _read_bytes(source))
        numbered, delimiter = _delimited(name, _decoded(data, source, encoding), ours)
    rows = (Row(line, cells) for line, values in numbered if any(cells := list(map(_cell, values))))
    if not (first := list(islice(rows, _FIRST_ROWS))):
        raise InputError(f"{name} is empty.")
    return Table(name, first, delimiter), rows


def read_table(source: Source, encoding: str | None = None) -> Table:
    """Read CSV, TSV, semicolon-separated text, the first sheet of an XLSX file, or a DataFrame."""
    table, rest = stream_table(source, encoding)
    rows = [*table.rows, *islice(rest, MAX_ROWS)]
    if len(rows) > MAX_ROWS + 1:
        raise InputError(f"{table.name} has more than the limit of {MAX_ROWS:,} rows.")
    return table._replace(rows=rows)
