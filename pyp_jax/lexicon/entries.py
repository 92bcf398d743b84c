"""The pairs in a table of words or of paradigms, still as typed."""

import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from pyp_jax.lexicon.lexicon import MAX_TOKENS
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.headers import Layout, set_aside
from pyp_jax.tables.numbers import MISSING, is_number, read_numbers
from pyp_jax.tables.reading import Row

_GENDERS = {"MASC", "FEM", "NEUT"}


class Entry(NamedTuple):
    """A pair, with its class, cell and attributes by name."""

    row: Row
    base: str
    form: str
    frequency: float
    values: dict[str, str]


def bare(text: str) -> str:
    """A transcription without the slashes or brackets around it."""
    return text[1:-1].strip() if len(text) > 2 and text[0] + text[-1] in ("//", "[]") else text


def _variants(text: str, separators: str) -> list[str]:
    """The forms in a cell: two for dreamed/dreamt, none if it is missing or defective."""
    if text in MISSING:
        return []
    parts = re.split(separators, bare(text)) if re.search(separators, text) else [text]
    return [bare(part.strip()) for part in parts if part.strip() not in MISSING]


def _unheaded_columns(layout: Layout) -> dict[str, int]:
    """After the base and the form come a count, or UniMorph's tag and then perhaps a count."""
    roles = dict(layout.roles)
    if layout.header or len(roles) > 2 or layout.others or roles["form"] != roles["base"] + 1:
        return roles
    third = roles["form"] + 1
    for column in (third, third + 1):
        cells = [row.get(column) for row in layout.rows[:1000] if row.get(column) not in MISSING]
        if 2 * sum(map(is_number, cells)) > len(cells):
            return roles | {"count": column}
        if column > third or not cells:
            break
        if 2 * sum(";" in cell or cell.isupper() for cell in cells) <= len(cells):
            row = next(
                row
                for row in layout.rows
                if row.get(third) not in MISSING and not is_number(row.get(third))
            )
            raise layout.table.error(
                row,
                f"{row.get(third)!r} is neither a count nor a UniMorph tag. Add a header, or name "
                "the columns in order, as in --columns base,form,class.",
            )
        roles["cell"] = column
    return roles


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
    least = min((count for count in counts if count > 0), default=1.0)
    least = 1.0 if least >= 1 else least
    if blank := [row for row, count in zip(rows, counts, strict=True) if math.isnan(count)]:
        layout.notes.append(
            f"{len(blank):,} blank counts, the first on line {blank[0].line}, are taken as "
            f"{least:g}."
        )
    return [least if math.isnan(count) else count for count in counts]


def _share(count: float, parts: int) -> list[float]:
    """Divide a doublet's count, keeping whole counts whole and every heard variant heard."""
    if parts == 1 or count % 1:
        return [count / parts] * parts
    return [float(math.ceil(count / parts))] * parts


def read_entries(layout: Layout, separators: str) -> list[Entry]:
    """An entry for each variant in each row. Rows without a pair are noted in the layout."""
    roles = _unheaded_columns(layout)
    named = {role: roles[role] for role in ("class", "cell") if role in roles} | layout.others
    words = [
        (
            row,
            _variants(row.get(roles["base"]), separators),
            _variants(row.get(roles["form"]), separators),
        )
        for row in layout.rows
    ]
    if lacking := [row for row, bases, forms in words if not bases or not forms]:
        layout.notes.append(set_aside(lacking, "with a missing or defective base or form"))
    words = [(row, bases, forms) for row, bases, forms in words if bases and forms]
    counts = read_counts(layout, [row for row, *_ in words], roles.get("count"))
    entries, doublets = [], 0
    for (row, bases, forms), count in zip(words, counts, strict=True):
        if "\n" in bases[0] + forms[0]:
            raise layout.table.error(row, "a word runs over several lines. Is a quote unclosed?")
        values = {name: row.get(column) for name, column in named.items()}
        if "cell" in values:
            values |= _gender_apart(values["cell"])
        pairs = [(base, form) for base in bases for form in forms]
        doublets += len(pairs) > 1
        for pair, share in zip(pairs, _share(count, len(pairs)), strict=True):
            entries.append(Entry(row, *pair, share, values))
    if doublets:
        layout.notes.append(f"{doublets:,} rows have several forms, which share the row's count.")
    return entries


def _gender_apart(tag: str) -> dict[str, str]:
    """UniMorph puts a noun's gender in its tag, but it is a fact about the noun, not the cell."""
    parts = tag.split(";")
    genders = [part for part in parts if part in _GENDERS] if parts[0] == "N" else []
    if not genders:
        return {}
    return {"cell": ";".join(p for p in parts if p not in _GENDERS), "gender": "+".join(genders)}


def find_cells(wanted: str, cells: list[str]) -> list[str]:
    """The cells that have just the wanted features in any order, or else all that include them."""

    def parts(cell: str) -> set[str]:
        return set(re.split(r"[;.\s]+", cell.casefold()))

    same = [cell for cell in cells if parts(cell) == parts(wanted)]
    if found := same or [cell for cell in cells if parts(cell) >= parts(wanted)]:
        return found
    raise unknown("cell", wanted, cells[:60])


def choose_cells(
    layout: Layout, entries: list[Entry], source: str | None, target: str | None
) -> list[Entry]:
    """Pair each lexeme's target cells with its source cell, or by default with its lemma."""
    cells = [
        cell for cell, _ in Counter(e.values.get("cell") for e in entries).most_common() if cell
    ]
    if not cells:
        if source or target:
            raise InputError(f"{layout.table.name} has no column of cells to choose from.")
        return entries
    if (
        source is None
        and "lexeme" in (name.lower() for name in layout.header)
        and "form_id" in layout.others
    ):
        raise InputError(
            f"{layout.table.name} lists paradigms by lexeme. Choose the base with --source-cell: "
            f"{', '.join(cells[:60])}."
        )
    sources = find_cells(source, cells) if source else []
    if len(sources) > 1:
        raise InputError(f"The source cell {source!r} could be any of {', '.join(sources)}.")
    targets = set(find_cells(target, cells) if target else cells) - set(sources)
    chosen = [entry for entry in entries if entry.values["cell"] in targets]
    if others := [e.row for e in entries if e.values["cell"] not in targets.union(sources)]:
        layout.notes.append(set_aside(others, "in other cells"))
    if not sources:
        return chosen
    bases: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.values["cell"] in sources and entry.form not in bases[entry.base]:
            bases[entry.base].append(entry.form)
    if orphans := [entry.row for entry in chosen if not bases[entry.base]]:
        layout.notes.append(set_aside(orphans, f"of lexemes that have no {sources[0]} form"))
    return [
        entry._replace(base=base, frequency=share)
        for entry in chosen
        if (options := bases[entry.base])
        for base, share in zip(options, _share(entry.frequency, len(options)), strict=True)
    ]
