"""Printing rows as an aligned table, TSV or JSON."""

import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

Rows = Iterable[Mapping[str, Any]]
_ESCAPES = str.maketrans({"\t": " ", "\n": " ", "\r": " ", "\x1b": "\\x1b"})


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _shown(value: Any) -> str:
    if _is_missing(value):
        return ""
    if isinstance(value, float):
        if 0 < abs(value) < 0.01:
            return f"{value:.2g}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"
    return str(value).translate(_ESCAPES)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _table(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> Iterable[str]:
    cells = [columns, *([_shown(row.get(name)) for name in columns] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row.get(name), int | float) for row in rows) for name in columns]
    for line in cells:
        gaps = [" " * (width - _width(text)) for text, width in zip(line, widths, strict=True)]
        padded = (
            g + t if right else t + g for t, g, right in zip(line, gaps, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


def show(rows: Rows, style: str = "table", columns: Sequence[str] | None = None) -> None:
    """Print rows to standard output. TSV and JSON are streamed, at full precision."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        print("[]" if style == "json" else "", end="")
        return
    names, rows = list(columns or first), chain([first], rows)
    if style == "table":
        sys.stdout.writelines(line + "\n" for line in _table(names, list(rows)))
    elif style == "tsv":
        print("\t".join(names))
        for row in rows:
            values = (row.get(name) for name in names)
            print("\t".join("" if _is_missing(v) else str(v).translate(_ESCAPES) for v in values))
    else:
        for index, row in enumerate(rows):
            clean = {name: None if _is_missing(row.get(name)) else row[name] for name in names}
            print(",\n " if index else "[", json.dumps(clean, ensure_ascii=False), sep="", end="")
        print("]")
    sys.stdout.flush()
