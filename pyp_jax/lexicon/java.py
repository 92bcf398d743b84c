"""The input files of the 2012 Java learner: .in, with its .fea, .ill and .phon."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from pyp_jax.lexicon.feature_table import check_coverage, read_fea
from pyp_jax.lexicon.lexicon import MAX_LENGTH, Lexicon
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import readable
from pyp_jax.tables.numbers import is_number, read_numbers
from pyp_jax.tables.reading import Row, Table, read_text, unzipped_name

_HEADINGS = ("input forms", "test forms", "illicit sequences")


class Task(NamedTuple):
    """A lexicon and the wugs that came with it."""

    lexicon: Lexicon
    wugs: list[str]


def _rows(path: Path, encoding: str | None) -> list[Row]:
    """Lines cut at white space or, in a file that a spreadsheet saved, at its delimiter."""
    lines = re.split(r"\r\n?|\n", read_text(path, encoding))
    filled = [line for line in lines if line.strip()]
    # Commas and semicolons may be segments, but then they are not on nearly every line.
    marks = [m for m in ",;" if sum(m in line for line in filled) > 0.6 * len(filled)]
    rows = []
    for number, line in enumerate(lines, 1):
        cells = line.split(marks[0]) if marks and "\t" not in line.strip() else [line]
        words = [word for cell in cells for word in _unquoted(cell.strip()).split()]
        if words:
            rows.append(Row(number, list(map(_unquoted, words))))
    return rows


def _unquoted(text: str) -> str:
    whole = re.fullmatch(r'"((?:[^"]|"")+)"', text)
    return whole[1].replace('""', '"') if whole else text


def _sections(rows: list[Row]) -> dict[str, list[Row]]:
    """The rows under each heading; those before any are under the empty heading."""
    sections: dict[str, list[Row]] = {"": []}
    current = sections[""]
    for row in rows:
        heading = " ".join(row.cells).lower().rstrip(":,; ")
        if heading in _HEADINGS:
            current = sections.setdefault(heading, [])
        else:
            current.append(row)
    return sections


def _sequences(rows: list[Row]) -> list[str]:
    texts = [row.cells[0] for row in rows]
    return texts[: texts.index("end")] if "end" in texts else texts


def _companion(path: Path, suffix: str) -> Path:
    """The file with the same name and another suffix, which may be gzipped."""
    plain = unzipped_name(path).with_suffix(suffix)
    zipped = plain.with_name(f"{plain.name}.gz")
    return zipped if zipped.exists() and not plain.exists() else plain


def read_task(
    path: str | os.PathLike[str], encoding: str | None = None, use_features: bool = True
) -> Task:
    """Read a .in file, and the files beside it that share its name.

    Args:
        path: The .in file.
        encoding: Of all the files, if it is not UTF-8.
        use_features: False ignores any .fea. Without one, segments have nothing in common.
    """
    path = Path(path)
    sections = _sections(_rows(path, encoding))
    table = Table(str(path), sections.get("input forms", []))
    if not table.rows:
        raise InputError(f"{path}: expected a line 'Input forms:', then a pair on each line.")
    for row in table.rows:
        if len(row.cells) < 2:
            raise table.error(
                row, f"{row.cells[0]!r} has no output form. Is 'Test forms:' missing?"
            )
        if max(map(len, row.cells[:2])) > MAX_LENGTH:
            raise table.error(row, f"a word is over the limit of {MAX_LENGTH} segments.")
    counted = [row for row in table.rows if is_number(row.get(2))]
    found = dict(
        zip((r.line for r in counted), read_numbers(table, counted, 2, "count"), strict=True)
    )
    if negative := [row for row in counted if found[row.line] < 0]:
        raise table.error(negative[0], "the count is negative.")
    counts = [found.get(row.line, 0.0 if found else 1.0) for row in table.rows]
    labels = [(row.cells[0], row.cells[1]) for row in table.rows]
    wugs = [row.cells[0] for row in sections.get("test forms", [])]

    def beside(suffix: str) -> list[Row]:
        file = _companion(path, suffix)
        return _rows(file, encoding) if file.exists() else []

    listed = [row.cells[0] for rows in _sections(beside(".ill")).values() for row in rows]
    illegal = _sequences(sections.get(_HEADINGS[2], [])) + listed
    repairs = [(row.cells[0], row.get(1)) for row in beside(".phon")]
    words = [(row.line, text, tuple(text)) for row in table.rows for text in row.cells[:2]]
    notes = []
    if "end" in listed:
        notes.append("As in the Java learner, 'end' in a .ill file is one more illegal sequence.")
    if use_features and _companion(path, ".fea").exists():
        features = read_fea(_companion(path, ".fea"), encoding)
        check_coverage(features, str(path), words)
        rules = [(row.line, row.get(1), tuple(row.get(1))) for row in beside(".phon")]
        check_coverage(features, str(_companion(path, ".phon")), rules)
    else:
        segments = set("".join([*(text for _, text, _ in words), *wugs, *map("".join, repairs)]))
        features = Features.from_rows((), dict.fromkeys(segments, ()))
        if use_features:
            notes.append(f"There is no {_companion(path, '.fea').name}, so no features are used.")
    lexicon = Lexicon(
        name=readable(path.name),
        bases=tuple(tuple(base) for base, _ in labels),
        forms=tuple(tuple(form) for _, form in labels),
        counts=tuple(counts),
        labels=tuple(labels),
        columns={},
        notation=Notation("characters"),
        features=features,
        illegal=tuple(map(tuple, dict.fromkeys(illegal))),
        repairs=tuple((tuple(target), tuple(result)) for target, result in repairs),
        notes=tuple(notes),
    )
    return Task(lexicon, wugs)
