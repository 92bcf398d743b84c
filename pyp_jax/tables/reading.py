"""Workbooks, delimited text, JSON and DataFrames, all as rows of text."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard, TypeVar

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import protect, readable
from pyp_jax.tables.delimited import find_delimiter, split_lines
from pyp_jax.tables.escapes import is_ours
from pyp_jax.tables.workbooks import WORKBOOKS, read_sheet

MAX_ROWS = 1_000_000
MAX_BYTES = 500_000_000
Source = Any
"""A path or a pandas DataFrame."""
Named = TypeVar("Named")
Numbered = Iterable[tuple[int, Iterable[Any]]]
"""Each row's line and values."""
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".gz", *WORKBOOKS)
FRAME = "the DataFrame"

_FIRST_ROWS = 500
_BYTE_ORDER_MARK = "\ufeff"
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_NOT_SPACE = re.compile(r"\S")


class Row(NamedTuple):
    """The cells of a line that is not empty, without surrounding space."""

    line: int
    cells: list[str]

    def get(self, column: int | None) -> str:
        """A cell, which is empty past the end of a short row."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    """Rows, and where they came from.

    Attributes:
        name: For messages.
        rows: Those that are not empty.
        delimiter: Of a text file.
        segmented: Whether its spaces are known to stand between segments.
    """

    name: str
    rows: list[Row]
    delimiter: str = ""
    segmented: bool = False

    def error(self, row: Row, problem: str) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.name}, line {row.line}: {problem}")


def is_path(source: Source) -> TypeGuard[str | os.PathLike[str]]:
    """Whether a source is a file's name, and not a table in memory."""
    return isinstance(source, str | os.PathLike)


def unzipped_name(path: str | os.PathLike[str]) -> Path:
    """A path without any final .gz.

    >>> unzipped_name("verbs.in.gz").name
    'verbs.in'
    """
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def has_suffix(source: Source, *suffixes: str) -> TypeGuard[str | os.PathLike[str]]:
    """Whether a source is a file of one of these kinds, gzipped or not."""
    return is_path(source) and unzipped_name(source).suffix.lower() in suffixes


def _lines(path: str | os.PathLike[str], encoding: str | None) -> Iterator[str]:
    """A file's lines as they are read, with their line ends and UTF-8's byte-order mark."""
    protect(path)
    is_zipped, number, size = Path(path).suffix.lower() == ".gz", 1, 0
    try:
        with gzip.open(path) if is_zipped else Path(path).open("rb") as file:
            encoding = encoding or json.detect_encoding(file.peek(4)).removesuffix("-sig")
            text = io.TextIOWrapper(file, encoding, newline="")
            for line in iter(partial(text.readline, MAX_BYTES + 1), ""):
                number, size = number + 1, size + len(line)
                if size > MAX_BYTES:
                    raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or mac_roman.") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{path}, line {number}: the text is not {encoding}. Name its encoding with --encoding "
            "(cp1252 for Windows, mac_roman for old Macs), or save it as UTF-8."
        ) from None


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """A file's text: UTF-8 or UTF-16 unless an encoding is given. A .gz is unzipped."""
    return "".join(_lines(path, encoding)).removeprefix(_BYTE_ORDER_MARK)


def read_json(path: str | os.PathLike[str], encoding: str | None = None) -> list[Any]:
    """The JSON values in a file: usually one, but JATOS writes one for each participant."""
    text, decoder, values, position = read_text(path, encoding), json.JSONDecoder(), [], 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    return values


def _records(path: str | os.PathLike[str], encoding: str | None) -> Numbered:
    """A header and rows from JSON objects. A row's line is its object's number."""
    values = read_json(path, encoding)
    records = [item for value in values for item in (value if isinstance(value, list) else [value])]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: expected a list of objects, one for each row.")
    header = list(dict.fromkeys(chain.from_iterable(records)))

    def flat(value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value

    rows = ([flat(record.get(name)) for name in header] for record in records)
    return enumerate(chain([header], rows))


def _is_segments(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def _frame(frame: Any) -> tuple[Numbered, bool]:
    """A DataFrame's header and rows, and whether its words are lists of segments."""
    if not hasattr(frame, "columns"):
        raise InputError(f"Expected a path or a DataFrame, not a {type(frame).__name__}.")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    is_named = any(isinstance(column, str) for column in frame.columns)
    with_lists = [row for row in rows[:_FIRST_ROWS] if sum(map(_is_segments, row)) > 1]
    return enumerate(chain([frame.columns if is_named else []], rows), 1), bool(with_lists)


def as_text(value: Any) -> str:
    """A cell as text, without invisible characters. A list of segments is spaced.

    >>> as_text(3.0), as_text(None), as_text(["tʃ", "a"])
    ('3', '', 'tʃ a')
    """
    if isinstance(value, str):
        return (value if value.isprintable() else value.translate(_INVISIBLE)).strip()
    if isinstance(value, bool):  # Spreadsheets turn the words "true" and "false" into these.
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if _is_segments(value):
        return " ".join(map(as_text, value))
    return "" if value is None else as_text(str(value))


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
    name, delimiter, segmented = readable(source) if is_path(source) else FRAME, "", False
    if not is_path(source):
        numbered, segmented = _frame(source)
    elif has_suffix(source, *WORKBOOKS):
        numbered = enumerate(read_sheet(Path(source), MAX_BYTES), 1)
    elif has_suffix(source, ".numbers"):
        raise InputError(f"Cannot read {source}: save it as XLSX or CSV.")
    elif has_suffix(source, ".json", ".jsonl"):
        numbered = _records(source, encoding)
    else:
        lines = _lines(source, encoding)
        first_lines = list(islice(lines, _FIRST_ROWS))
        written_by_us = is_ours("".join(first_lines).encode(errors="replace"))
        first_lines = [line.removeprefix(_BYTE_ORDER_MARK) for line in first_lines]
        delimiter = find_delimiter(first_lines, has_suffix(source, ".tsv", ".txt"))
        numbered = split_lines(name, first_lines, lines, delimiter, written_by_us)
    rows = (Row(line, list(map(as_text, values))) for line, values in numbered)
    filled = (row for row in rows if any(row.cells))
    if not (first := list(islice(filled, _FIRST_ROWS))):
        raise InputError(f"{name} is empty.")
    return Table(name, first, delimiter, segmented), filled


def read_table(source: Source, encoding: str | None = None) -> Table:
    """Read delimited text, JSON, the first sheet of a workbook, or a DataFrame."""
    table, rest = stream_table(source, encoding)
    rows = [*table.rows, *islice(rest, MAX_ROWS)]
    if len(rows) > MAX_ROWS + 1:
        raise InputError(f"{table.name} has more than the limit of {MAX_ROWS:,} rows.")
    return table._replace(rows=rows)
