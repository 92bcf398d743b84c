"""The pairs in a table of words or of paradigms, still as typed."""

import math
import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from pyp_jax.lexicon.doublets import read_pairs
from pyp_jax.lexicon.lexicon import MAX_TOKENS
from pyp_jax.lexicon.tags import standard_cells, varying_columns, without_gender
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.layout import Layout, sample_of, set_aside
from pyp_jax.tables.numbers import is_missing, is_number, read_numbers
from pyp_jax.tables.reading import Row

_COUNT_LIKE = re.compile(r"freq|\bcounts?\b")
# With one of these, a frequency is on another scale, or is of something other than the word.
_NOT_TOKENS = re.compile(
    r"\b(rank|log|lg|zipf|neighbo|syll|phon|bi(gram|phone)|morphem|segment|char|letter|vowel"
    r"|consonant|mora|sense)|\b(order|ln|z|band|bin|class|group|level|type)\b"
)


class Entry(NamedTuple):
    """A pair, with its class, cell and attributes by name."""

    row: Row
    base: str
    form: str
    frequency: float
    values: dict[str, str]


def _may_be_count(layout: Layout, column: int, problem: str) -> InputError:
    return layout.table.error(
        layout.rows[0],
        f"{problem}. Pass --columns 'count={layout.heading(column)}' to use it as the count, or "
        "--columns count= not to.",
    )


def _unheaded_count(layout: Layout) -> int | None:
    """Without a header, whatever follows the base, the form and any tag must be a count."""
    following = [column for column in layout.unnamed if column > layout.roles["base"]]
    if not following or layout.others or "class" in layout.roles:
        return None
    if layout.has_numbers(following[0]):
        return following[0]
    if "cell" in layout.roles:
        for column in filter(layout.has_numbers, following):
            raise _may_be_count(layout, column, f"column {column + 1} has numbers but no header")
        return None
    for row in layout.rows:
        text = row.get(following[0])
        if not is_missing(text) and not is_number(text):
            raise layout.table.error(
                row,
                f"{text!r} is neither a count nor a UniMorph tag. Add a header, or name the "
                "columns in order, as in --columns base,form,class or --columns base,cell,form.",
            )
    return None


def count_column(layout: Layout) -> int | None:
    """The column of counts. If another column may hold them, the error asks."""
    column = layout.roles.get("count")
    if "count" in layout.declined or (column is not None and sample_of(layout.rows, column)):
        return column
    if not layout.header:
        return _unheaded_count(layout)
    frequencies = [
        other
        for name, other in layout.others.items()
        if _COUNT_LIKE.search(name.replace("_", " "))
        and not _NOT_TOKENS.search(name.replace("_", " "))
    ]
    for other in filter(layout.has_numbers, (*layout.unnamed, *frequencies)):
        name = layout.heading(other)
        problem = (
            f"column {name} has numbers but no header"
            if other in layout.unnamed
            else f"column {name!r} may or may not count the words' tokens"
        )
        empty = "" if column is None else f"{layout.heading(column)!r} is empty, and "
        raise _may_be_count(layout, other, empty + problem)
    return column


def read_counts(layout: Layout, rows: list[Row], column: int | None) -> list[float]:
    """Token counts or frequencies: 1 each without the column, and the least for a blank."""
    if column is None:
        return [1.0] * len(rows)
    counts = read_numbers(layout.table, rows, column, "count")
    for row, count in zip(rows, counts, strict=True):
        if count < 0 or count > MAX_TOKENS:
            raise layout.table.error(
                row, f"the count {row.get(column)} is not from 0 to {MAX_TOKENS:.0e}."
            )
    least = min([1.0, *(count for count in counts if count > 0)])
    if blank := [row for row, count in zip(rows, counts, strict=True) if math.isnan(count)]:
        layout.notes.append(
            f"{len(blank):,} blank counts, the first on line {blank[0].line}, are taken as "
            f"{least:g}."
        )
    return [least if math.isnan(count) else count for count in counts]


def share_of(count: float, parts: int) -> float:
    """Divide a doublet's count, keeping whole counts whole and every heard variant heard.

    >>> share_of(5, 2), share_of(0.5, 2)
    (3.0, 0.25)
    """
    return count / parts if count % 1 else float(math.ceil(count / parts))


def _with_standard_cells(layout: Layout, entries: list[Entry]) -> list[Entry]:
    """Take nouns' genders out of the tags, and give each cell one spelling."""
    split = cache(without_gender)
    for entry in entries:
        cell, gender = split(entry.values["cell"])
        if gender:
            entry.values.update(cell=cell, gender=entry.values.get("gender") or gender)
    standard = standard_cells((entry.values["cell"], entry.base, entry.form) for entry in entries)
    for entry in entries:
        entry.values["cell"] = standard[entry.values["cell"]]
    if merged := [(cell, usual) for cell, usual in standard.items() if cell != usual]:
        examples = ", ".join(f"{cell} as {usual}" for cell, usual in merged[:3])
        layout.notes.append(f"Tags with the same features are one cell: {examples}.")
    return entries


def _note_rivals(layout: Layout, entries: list[Entry]) -> None:
    """Say so if the table looks like paradigms, but has no cells."""
    if len({(e.base, e.form) for e in entries}) >= 2 * len({e.base for e in entries}) > 0:
        names = varying_columns(layout)
        columns = "+".join(layout.heading(layout.others[name]) for name in names[:4])
        advice = f"pass --columns 'cell={columns}'" if names else "add a column named cell"
        layout.notes.append(
            "Bases have several forms each, which are learned as rivals. If they are the cells of "
            f"a paradigm, {advice}."
        )


def read_entries(layout: Layout, doublets: str | None, sounds: Collection[str] = ()) -> list[Entry]:
    """An entry for each variant in each row. Rows without a pair are noted in the layout.

    `doublets` and `sounds` are as for `read_pairs`.
    """
    base, form, counted = layout.roles["base"], layout.roles["form"], count_column(layout)
    rows, lacking = [], []
    for row in layout.rows:
        if is_missing(row.get(base)) or is_missing(row.get(form)):
            lacking.append(row)
        elif "\n" in row.get(base) + row.get(form):
            raise layout.table.error(row, "a word runs over several lines. Is a quote unclosed?")
        else:
            rows.append(row)
    counts, entries = read_counts(layout, rows, counted), []
    for row, pairs, count in zip(
        rows, read_pairs(layout, rows, doublets, sounds), counts, strict=True
    ):
        values = {"class": row.get(layout.roles["class"])} if "class" in layout.roles else {}
        values |= layout.attributes(row)
        entries += [Entry(row, *pair, share_of(count, len(pairs)), dict(values)) for pair in pairs]
        if not pairs:
            lacking.append(row)
    if lacking:
        layout.notes.append(set_aside(sorted(lacking), "with a missing or defective base or form"))
    if unused := [str(c + 1) for c in layout.unnamed if c != counted and c > min(base, form)]:
        layout.notes.append(f"Columns without a header are not used: {', '.join(unused[:10])}.")
    if layout.spread or "cell" in layout.roles:
        return _with_standard_cells(layout, entries)
    _note_rivals(layout, entries)
    return entries
