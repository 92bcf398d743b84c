"""Cutting lines of text into cells, at tabs, commas, semicolons or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.escapes import unescaped

_SAMPLED = 10_000  # Characters of a line.
# A comma between digits is likelier to be a decimal mark, and quoted text has no delimiters.
_FIRST_DELIMITER = re.compile(r'\s*?(?:"[^"]*")?(?:\d,\d|[^\t;,])*([\t;,])')
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]|"")*+"(?![^\t\r\n])')


def find_delimiter(lines: Iterable[str], is_named_tsv: bool) -> str:
    """The delimiter that comes first on most lines: later columns hold tags and notes."""
    sample = [line[:_SAMPLED] for line in lines if line.strip()]
    if 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        return "\t"
    votes = Counter(found[1] for line in sample if (found := _FIRST_DELIMITER.match(line)))
    barred = sum("|" in line.strip().strip("|") for line in sample)
    if barred > max(votes.total(), 0.8 * len(sample)):  # Only then, since a bar is also a click.
        return "|"
    divided = sum(bool(re.search(r"[,;].*[^\s,;]", line)) for line in sample)
    if is_named_tsv and 2 * divided < len(sample):  # One column, in which a comma is a sound.
        return "\t"
    delimiter, count = votes.most_common(1)[0] if votes else ("\t", 0)
    return delimiter if 2 * count >= len(sample) or votes["\t"] == 0 == votes[";"] else "\t"


def _quotes_line_breaks(lines: Iterable[str]) -> bool:
    """Whether tab-separated text is quoted as a spreadsheet quotes a cell of several lines."""
    text = "".join(lines)
    cells = _QUOTED_CELL.findall(text)
    return any("\n" in cell or "\t" in cell for cell in cells) and '"' not in _QUOTED_CELL.sub(
        "", text
    )


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def split_lines(
    name: str, first: list[str], rest: Iterable[str], delimiter: str, is_ours: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells. `is_ours` is whether pyp-jax wrote the file."""
    lines = chain(first, rest)
    if delimiter == "\t" and not is_ours and not _quotes_line_breaks(first):
        # A lone quotation mark is X-SAMPA's stress, and must not join lines.
        for number, line in enumerate(lines, 1):
            cells = line.split("\t")
            if '"' in line or "'" in line:
                cells = [unescaped(_unquoted(cell.strip()), is_ours) for cell in cells]
            yield number, cells
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [unescaped(c, is_ours) if "'" in c else c for c in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long, or " * ("limit" in str(error))
        raise InputError(f"{name}, line {number}: {cause}unbalanced quotes ({error}).") from None
