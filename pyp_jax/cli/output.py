"""Printing rows as an aligned table, TSV, JSON, LaTeX or Markdown."""

import json
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from pyp_jax.runtime.numbers import is_missing, shown
from pyp_jax.tables.typesetting import typeset
from pyp_jax.tables.writing import write_rows

Rows = Iterable[Mapping[str, Any]]
FOR_PEOPLE = ("table", "latex", "markdown")
"""The styles that round their numbers, and may print several tables."""
_PAGE = 50_000  # Rows that are aligned together, under one header.
_ESCAPES = str.maketrans({"\t": " ", "\n": " ", "\r": " ", "\x1b": "\\x1b"})


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _table(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> Iterable[str]:
    cells = [
        columns,
        *([shown(row.get(name)).translate(_ESCAPES) for name in columns] for row in rows),
    ]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row.get(name), int | float) for row in rows) for name in columns]
    for line in cells:
        gaps = [" " * (width - _width(text)) for text, width in zip(line, widths, strict=True)]
        padded = (
            g + t if right else t + g for t, g, right in zip(line, gaps, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


def _redirected_size() -> int | None:
    """The size of the file that standard output goes to, if it goes to a file."""
    sys.stdout.flush()
    with suppress(OSError):
        if stat.S_ISREG((status := os.fstat(sys.stdout.fileno())).st_mode):
            return status.st_size
    return None


def _tsv(columns: Sequence[str], rows: Rows) -> None:
    """Redirected to a file, this is what `write_table` writes. Otherwise a row is one line."""
    size = _redirected_size()
    if size == 0:
        sys.stdout.write("\ufeff")

    def text(value: Any) -> str:
        if is_missing(value):
            return ""
        return str(value).translate(_ESCAPES) if size is None else str(value)

    values = ([row.get(name) for name in columns] for row in rows)
    lines = (map(text, line) for line in chain([columns], values))
    write_rows(sys.stdout, lines, "\t", in_file=size is not None)


def show(rows: Rows, style: str = "table", columns: Sequence[str] | None = None) -> None:
    """Print rows to standard output. They are streamed, and TSV and JSON have full precision."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        print("[]" if style == "json" else "", end="")
        return
    names, rows = list(columns or first), chain([first], rows)
    if style == "table":
        while page := list(islice(rows, _PAGE)):
            sys.stdout.writelines(line + "\n" for line in _table(names, page))
    elif style in FOR_PEOPLE:
        sys.stdout.writelines(line + "\n" for line in typeset(names, list(rows), style))
    elif style == "tsv":
        _tsv(names, rows)
    else:
        for index, row in enumerate(rows):
            clean = {name: None if is_missing(row.get(name)) else row[name] for name in names}
            print(",\n " if index else "[", json.dumps(clean, ensure_ascii=False), sep="", end="")
        print("]")
    sys.stdout.flush()


def show_all(tables: Iterable[Any], style: str) -> None:
    """Print the DataFrames that have rows, with a blank line between them."""
    for index, table in enumerate(table for table in tables if len(table)):
        print("\n" * bool(index), end="")
        show(table.to_dict("records"), style)
