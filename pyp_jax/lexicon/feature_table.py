"""A user's feature table: a spreadsheet with a row for each segment, or the Java learner's .fea."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from pyp_jax.phonology.features import UNSPECIFIED, Features
from pyp_jax.phonology.notation import Word
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.numbers import is_number
from pyp_jax.tables.reading import Row, Source, Table, has_suffix, read_table, read_text

_SIGNS = {"+": 1, "-": 0, "−": 0, "–": 0, "true": 1, "false": 0}
_BLANKS = ("", "NA", "n/a", "±", "+-", "+/-")
_CONTOUR = re.compile(r"[+\-0]([,|][+\-0])+")
_SEGMENT_HEADERS = ("segment", "seg", "seg.", "symbol", "ipa", "phoneme", "sound", "sound_id")
_NOT_FEATURES = ("inventoryid", "glyphid", "marginal", "canonical_order")  # PHOIBLE's, Paralex's.


def _add(table: Table, rows: dict, row: Row, segment: str, values: tuple[float, ...]) -> None:
    if rows.setdefault(segment, values) != values:
        raise table.error(row, f"{segment!r} is listed twice, with different features.")


def read_fea(path: str | os.PathLike[str], encoding: str | None = None) -> Features:
    """Two lines of names, then rows of a character's code, the segment, and integers."""
    lines = enumerate(read_text(path, encoding).splitlines(), 1)
    split = [
        Row(n, [c.strip('"') or c for c in re.split(r"[\s,;]+", line) if c]) for n, line in lines
    ]
    table = Table(str(path), [row for row in split if row.cells])
    first = next((i for i, row in enumerate(table.rows) if re.fullmatch(r"-?\d+", row.get(2))), 0)
    if not first:
        raise InputError(f"{path}: expected the names of features, then a row for each segment.")
    width = len(table.rows[first].cells) - 2
    names = table.rows[first - 1].cells[-width:]
    rows: dict[str, tuple[float, ...]] = {}
    for row in table.rows[first:]:
        code, segment, values = row.get(0), row.get(1), row.cells[2:]
        if len(values) != len(names) or not all(re.fullmatch(r"-?\d+", v) for v in values):
            raise table.error(row, f"expected a number, a segment and {len(names)} whole numbers.")
        # In old files the second column is only a label, such as "tS", for the coded character.
        if len(segment) > 1 and code.isdigit() and int(code) < 256:
            segment = bytes([int(code)]).decode(encoding or "cp1252", "replace")
        _add(table, rows, row, segment, tuple(max(int(value), UNSPECIFIED) for value in values))
    return Features.from_rows(names, rows)


def _value(cell: str) -> str:
    """A cell's value. A contour such as +,- is unspecified, unless all its parts agree."""
    text = cell.lstrip("'").replace("−1", "-1")
    if not _CONTOUR.fullmatch(text):
        return text
    return text[0] if len(set(text[::2])) == 1 else ""


def _column(table: Table, rows: Sequence[Row], column: int) -> tuple[list[float], bool]:
    """A feature's values, and whether they are signs. Among signs, 0 is unspecified."""
    texts = [_value(row.get(column)) for row in rows]
    signed = any(text.lower() in _SIGNS for text in texts)
    values: list[float] = []
    for row, text in zip(rows, texts, strict=True):
        if text in _BLANKS or (signed and text == "0"):
            values.append(UNSPECIFIED)
        elif text.lower() in _SIGNS:
            values.append(_SIGNS[text.lower()])
        elif re.fullmatch(r"[+-]?\d*[.,]?\d+", text) and not signed:
            values.append(float(text.replace(",", ".")))
        else:
            raise table.error(row, f"{text!r} is not +, -, 0, a number or blank.")
    given = [v for v, text in zip(values, texts, strict=True) if text not in _BLANKS]
    if signed or min(given, default=0) >= 0:
        return values, signed
    if set(given) <= {-1, 0, 1}:  # Signs, written as numbers.
        as_signs = {1: 1, -1: 0, 0: UNSPECIFIED}
        return [
            UNSPECIFIED if t in _BLANKS else as_signs[int(v)]
            for v, t in zip(values, texts, strict=True)
        ], True
    return [
        UNSPECIFIED if t in _BLANKS else v - min(given) for v, t in zip(values, texts, strict=True)
    ], False


def _is_text(cells: Sequence[str]) -> bool:
    """Whether a column has no feature values at all."""
    filled = [text for text in map(_value, set(cells)) if text not in _BLANKS]
    return bool(filled) and not any(cell.lower() in _SIGNS or is_number(cell) for cell in filled)


def read_features(source: Source, encoding: str | None = None) -> Features:
    """Read a feature table, with its segments as typed."""
    if has_suffix(source, ".fea"):
        return read_fea(source, encoding)
    table = read_table(source, encoding)
    start = next((i for i, row in enumerate(table.rows) if any(row.cells[1:])), None)
    if start is None or start + 1 == len(table.rows):
        raise InputError(f"{table.name}: expected a header of features, then a row per segment.")
    header, rows = table.rows[start], table.rows[start + 1 :]
    # R leaves out the header of the column of row names.
    if all(len(row.cells) == len(header.cells) + 1 for row in rows) and rows[0].cells[-1]:
        header = Row(header.line, ["", *header.cells])
    texts = [
        column
        for column, name in enumerate(header.cells)
        if name.lower() in _NOT_FEATURES or _is_text([row.get(column) for row in rows])
    ]
    titled = [i for i, name in enumerate(header.cells) if name.lower() in _SEGMENT_HEADERS]
    symbols = (titled or texts or [0])[0]
    if unused := [header.cells[column] for column in texts if column != symbols]:
        log.info("%s: these columns are not features: %s.", table.name, ", ".join(unused))
    named = [
        (name, i) for i, name in enumerate(header.cells) if name and i not in (symbols, *texts)
    ]
    if not named:
        raise table.error(header, "no column has feature values: +, -, 0 or numbers.")
    # PHOIBLE repeats a segment for each language that has it.
    columns = [symbols, *(column for _, column in named)]
    rows = list({tuple(map(row.get, columns)): row for row in reversed(rows)}.values())[::-1]
    values, signed = zip(*(_column(table, rows, column) for _, column in named), strict=True)
    found: dict[str, tuple[float, ...]] = {}
    for row, vector in zip(rows, zip(*values, strict=True), strict=True):
        if not row.get(symbols):
            raise table.error(row, "the segment is missing.")
        _add(table, found, row, row.get(symbols), vector)
    features = Features.from_rows([name for name, _ in named], found)
    # A feature that is + or unspecified still marks a class.
    levels = [
        (0, 1) if sign or scale == (1,) else scale
        for sign, scale in zip(signed, features.levels, strict=True)
    ]
    return replace(features, levels=tuple(levels))


def check_coverage(features: Features, name: str, words: Sequence[tuple[int, str, Word]]) -> None:
    """Raise one error that lists every segment without features, given lines, texts and words."""
    if set().union(*(word for *_, word in words)) <= features.rows.keys():
        return
    missing: dict[str, str] = {}
    for line, text, word in words:
        for segment in word:
            if segment not in features.rows:
                missing.setdefault(segment, f"  {segment!r} in {text} (line {line})")
    raise InputError(
        "\n".join([f"{name} has segments that the feature table lacks:", *missing.values()])
    )
