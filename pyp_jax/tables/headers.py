"""Which column of a table is which."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.layout import Layout, numbers_the_rows, sample_of, set_aside
from pyp_jax.tables.names import WORD_ROLES, are_tags, is_full_tag, key_of, rank
from pyp_jax.tables.numbers import is_missing, is_number, mostly_numbers
from pyp_jax.tables.reading import Row, Table
from pyp_jax.tables.requests import Columns, Request, is_position, located, requested
from pyp_jax.tables.surveys import label_rows

HEADER_WITHIN = 30
_ROWS_COMPARED = 200
_LAST_RESORT = 99
_NUMBER_OR_DATE = re.compile(r"\d+[-/.:]\d+[-/.:]\d.*")


def _could_hold(role: str, key: str, below: Sequence[Row], column: int) -> bool:
    """An `item` of numbers is no wug, and an `n` that numbers a lexicon's rows is no count."""
    if role in WORD_ROLES:
        return not mostly_numbers(sample_of(below, column))
    return key != "n" or not numbers_the_rows(below, column)


def _candidates(request: Request, row: Row, below: Sequence[Row]) -> dict[str, list[int]]:
    """The columns that best fit each role, if this row is the header."""
    keys = list(map(key_of, row.cells))
    found = request.given(keys)
    for role in (*request.required, *request.optional):
        if role in request.asked:
            continue
        taken = {columns[0] for columns in found.values() if columns}
        ranks = {i: rank(role, key) for i, key in enumerate(keys) if i not in taken}
        if role == "form" and "base" in found:  # A corpus has a word and its lemma.
            ranks |= {column: _LAST_RESORT for column in ranks if keys[column] == "word"}
        fitting = {
            column: (not any(other.get(column) for other in below), level)
            for column, level in ranks.items()
            if level is not None and (level == 0 or _could_hold(role, keys[column], below, column))
        }
        if fitting:
            best = min(fitting.values())
            found[role] = [column for column, fit in fitting.items() if fit == best]
    return {role: columns for role, columns in found.items() if columns}


def _is_header(request: Request, table: Table, index: int, found: dict[str, list[int]]) -> bool:
    """Whether a row names all that is needed, and is no row of data that happens to."""
    row, given = table.rows[index], {role for role, name in request.asked.items() if name}
    placed = {role for role in given if is_position(request.asked[role])}
    named = found.keys() - placed
    if not found.keys() >= {*request.required, *given} or not named:
        return False
    if any(is_full_tag(cell) for cell in row.cells):
        return False
    if len(request.required) == len(named) == 1 and not given:
        # In a plain list, "word" or "item" some way down is an entry, unless a title is above.
        above = [other.cells[0] for other in table.rows[:index]]
        is_in_list = any(text and " " not in text and ":" not in text for text in above)
        return not is_in_list or key_of(row.cells[found[request.required[0]][0]]) == "wug"
    return bool(request.names()) or not placed or len(named) > 1 or index == 0


def _looks_like_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has words over numbers or dates, or capitals over lower case."""
    columns = [sample_of(below, column) for column in range(len(row.cells))]
    pairs = [pair for pair in zip(row.cells, columns, strict=True) if all(pair)]
    over_numbers = any(
        len(cell) > 1
        and cell[0].isalpha()
        and not is_missing(cell)
        and all(is_number(text) or _NUMBER_OR_DATE.fullmatch(text) for text in column)
        for cell, column in pairs
    )
    over_tags = any(cell.isalpha() and not cell.isupper() and are_tags(c) for cell, c in pairs)
    capitals = [
        cell[0].isupper() and not any(text[0].isupper() for text in column)
        for cell, column in pairs
    ]
    over_small = len(below) > 5 and len(capitals) > 1 and all(capitals[:2])
    return over_numbers or over_tags or over_small or bool(label_rows(row, below))


def find_layout(
    table: Table,
    required: Sequence[str],
    optional: Sequence[str],
    columns: Columns = None,
    option: str = "",
) -> Layout:
    """Find the header, below any title. Without one, the required roles come first, in order.

    Args:
        table: As read.
        required: The roles that some column must have, such as "base" and "form".
        optional: Other roles to look for. A column of tags is the "cell", wherever it stands.
        columns: What the user has said.
        option: How the command line takes `columns`, for messages.
    """
    asked = requested(columns)
    if required[0] == "wug" and "base" in asked:
        asked["wug"] = asked.pop("base")
    if "cell" in asked and "cell" not in optional:
        optional = [*optional, "cell"]
    request = Request(required, optional, asked, option)
    for index, row in enumerate(table.rows[:HEADER_WITHIN]):
        found = _candidates(request, row, table.rows[index + 1 : index + _ROWS_COMPARED])
        if _is_header(request, table, index, found):
            return _with_header(request, table, index, found)
    return _without_known_header(request, table)


def _without_known_header(request: Request, table: Table) -> Layout:
    required, top = request.required, table.rows[:HEADER_WITHIN]
    first = next((row for row in table.rows if sum(map(bool, row.cells)) >= len(required)), None)
    if first is None:
        raise table.error(
            table.rows[0],
            f"expected columns for {' and '.join(required)}, separated by tabs, commas or "
            "semicolons.",
        )
    if names := request.names():
        first = max([first, *top], key=lambda row: _names_in(row, names))
        keys = list(map(key_of, first.cells))
        for name in names:
            if not located(name, keys):
                raise unknown(f"column in {table.name}:", name, filter(None, first.cells))
    index = table.rows.index(first)
    below = table.rows[index + 1 : index + _ROWS_COMPARED]
    found = _candidates(request, first, below)
    inflects = first.get(1).startswith(first.get(0)[:-1])  # As in "present, presented".
    is_data = inflects or any(is_full_tag(cell) for cell in first.cells)
    unasked = _candidates(request._replace(asked={}), first, below)
    is_partly_known = bool(unasked) and not is_data
    if not (names or is_partly_known or _looks_like_header(first, below)):
        return _unheaded(request, table, index)
    if not (lacking := [role for role in required if role not in found]):
        return _with_header(request, table, index, found)
    headers = [cell for cell in first.cells if cell]
    reshape = " If there is a column for each question, reshape the table to a row for each answer."
    listed = ", ".join(headers[:40]) + (", ..." if len(headers) > 40 else "")
    raise table.error(
        first,
        f"this looks like a header, but does not name the {' and '.join(lacking)}. "
        f"{request.advice(','.join(f'{role}=NAME' for role in lacking))} "
        f"Its columns are: {listed}.{reshape if label_rows(first, below) else ''}",
    )


def _names_in(row: Row, names: Sequence[str]) -> int:
    keys = list(map(key_of, row.cells))
    return sum(bool(located(name, keys)) for name in names)


def _filled_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})


def _unheaded(request: Request, table: Table, index: int) -> Layout:
    """Columns by the positions given, or else the required roles in order, around any tags."""
    rows, found = table.rows, request.given([])
    taken = {column for columns in found.values() for column in columns}
    free = [column for column in _filled_columns(rows[index:]) if column not in taken]
    tags = [column for column in free if column and are_tags(sample_of(rows, column))]
    if tags and "cell" not in request.asked:
        found["cell"] = tags[:1]
    unplaced = [role for role in request.required if role not in found]
    words = [column for column in free if column not in tags]
    found |= {role: [column] for role, column in zip(unplaced, words, strict=False)}
    titles = list(takewhile(lambda row: not any(row.cells[1:]), rows)) if tags else []
    if lacking := [role for role in request.required if role not in found]:
        raise InputError(f"{table.name} has no header, and no column for the {lacking[0]}.")
    notes = [f"No header, so line {rows[index].line} is data."] if len(request.required) > 1 else []
    if titles:
        notes.append(set_aside(titles, "above the table"))
    return _layout(request, table, rows[len(titles) :], [], found, notes)


def _has_row_names(header: Row, rows: Sequence[Row], words: Sequence[int]) -> bool:
    """Whether rows begin with a number that has no header, as R writes them.

    `words` are the header's columns that must hold words, and so must not then hold numbers.
    """
    width, first = len(header.cells) + 1, rows[:_ROWS_COMPARED]
    return (
        bool(first)
        and all(len(r.cells) == width and r.cells[0].isdigit() and r.cells[-1] for r in first)
        and not any(mostly_numbers(sample_of(first, column + 1)) for column in words)
    )


def _sole_column(
    request: Request, table: Table, header: Row, role: str, columns: list[int]
) -> list[int]:
    """The first of the columns that fit a role equally well. They must hold the same."""
    column, *rivals = columns
    if role == "participant":  # Any of a person's ids will do.
        return [column]
    below = [row for row in table.rows if row.line > header.line]
    for rival in rivals:
        if any(row.get(column) != row.get(rival) for row in below):
            first, second = header.cells[column], header.cells[rival]
            example = f"{role}={column + 1 if key_of(first) == key_of(second) else first}"
            problem = f"both {first!r} and {second!r} could be the {role}."
            raise table.error(header, f"{problem} {request.advice(shlex.quote(example))}")
    return [column]


def _holds_tags(rows: Sequence[Row], column: int) -> bool:
    cells = sample_of(rows, column)
    return are_tags(cells) and any(map(is_full_tag, cells))


def _with_header(request: Request, table: Table, index: int, found: dict[str, list[int]]) -> Layout:
    header, below = table.rows[index], table.rows[index + 1 :]
    labels = below[: label_rows(header, below)]
    repeats = [row for row in below if row.cells == header.cells]
    rows = [row for row in below[len(labels) :] if row.cells != header.cells]
    if _has_row_names(header, rows, [found[role][0] for role in request.required]):
        header = header._replace(cells=["", *header.cells])
        found = {role: [column + 1 for column in columns] for role, columns in found.items()}
    for role, columns in found.items():
        if len(columns) > 1 and role not in request.asked:
            found[role] = _sole_column(request, table, header, role, columns)
    if "cell" in request.optional and "cell" not in (*found, *request.asked):
        free = sorted(set(range(len(header.cells))).difference(*found.values()))
        if tags := [column for column in free if _holds_tags(rows, column)]:
            found["cell"] = tags[:1]
    notes = []
    for role, columns in found.items():
        name = "+".join(header.get(column) or str(column + 1) for column in columns)
        if key_of(name) != role:
            notes.append(f"Column {name!r} is the {role}.")
    for unused, reason in [
        (table.rows[:index], "above the header"),
        (labels, "of Qualtrics labels"),
        (repeats, "repeating the header"),
    ]:
        if unused:
            notes.append(set_aside(unused, reason))
    return _layout(request, table, rows, header.cells, found, notes)


def _layout(
    request: Request,
    table: Table,
    rows: list[Row],
    header: list[str],
    found: dict[str, list[int]],
    notes: list[str],
) -> Layout:
    """Sort the columns into roles, attributes and the unnamed."""
    known = (*request.required, *request.optional)
    if several := [role for role, columns in found.items() if len(columns) > 1 and role != "cell"]:
        raise InputError(f"Only the cell can be made of several columns, not the {several[0]}.")
    spread = tuple(found["cell"]) if len(found.get("cell", ())) > 1 else ()
    single = {name: columns[0] for name, columns in found.items() if len(columns) == 1}
    roles = {name: column for name, column in single.items() if name in known}
    others = {name: column for name, column in single.items() if name not in known}
    for column, name in enumerate(map(key_of, header)):
        if name and column not in single.values() and name not in known:
            others.setdefault(name, column)
    for role in request.required:
        if _holds_tags(rows, roles[role]):
            problem = f"{sample_of(rows, roles[role])[0]!r} is a tag, not a {role}."
            raise table.error(rows[0], f"{problem} {request.advice(f'cell={roles[role] + 1}')}")
    used = {*single.values(), *spread, *(column for column, name in enumerate(header) if name)}
    unnamed = tuple(column for column in _filled_columns(rows) if column not in used)
    declined = frozenset(role for role, name in request.asked.items() if not name)
    return Layout(table, rows, roles, others, header, notes, unnamed, spread, declined)
