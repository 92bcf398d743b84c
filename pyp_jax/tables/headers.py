"""Which column of a table is which."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.numbers import is_number
from pyp_jax.tables.reading import Row, Table

Columns = str | Mapping[str, str | int] | None
"""`"base=lemma,form=3"` by header or position from 1, or `"base,form,count"` for all in order."""

_HEADER_WITHIN = 30
_BASES = (
    "lemma stem base_form present present_tense infinitive singular input verb noun word lexeme"
)
_FORMS = (
    "past past_tense past_form inflected inflected_form inflection plural output participle"
    " past_participle target wordform word_form"
)
# Each role's other names, the most telling first.
_SYNONYMS = {
    "base": _BASES,
    "wug": f"wugs nonce nonce_word nonword non_word pseudoword base {_BASES} stimulus item words",
    "word": "words base lemma form",
    "form": f"phon_form {_FORMS} orth_form candidate response answer",
    "count": "freq frequency counts tokens token_count token_frequency n",
    "class": "inflection_class verb_class conjugation declension",
    "cell": "tag tags msd",
    "rating": "mean_rating past_rating ratings judgement judgment acceptability score",
    "participant": "subject subj pid speaker participant_id subject_id worker",
    "group": "",
    "chosen": "choice selected",
}


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", name).casefold()).strip("_")


def _rank(role: str, key: str) -> int | None:
    names = [role, *_SYNONYMS.get(role, "").split()]
    ordered = [role, *(f"{name}_ipa" for name in names), *names[1:]]
    if key in ordered:
        return ordered.index(key)
    words = set(key.split("_"))
    counts = role == "count" and words & {"freq", "frequency", "count"} and "log" not in words
    return len(ordered) if counts else None


class Layout(NamedTuple):
    """A table's data rows and the meaning of its columns.

    Attributes:
        table: The table.
        rows: Those below the header.
        roles: The column of each role that was found.
        others: The column of each other header, in lower case.
        header: As typed; empty if there is none.
        notes: What was decided and set aside.
    """

    table: Table
    rows: list[Row]
    roles: dict[str, int]
    others: dict[str, int]
    header: list[str]
    notes: list[str]


def _requested(columns: Columns) -> dict[str, str]:
    if not isinstance(columns, str):
        return {_key(role): str(column) for role, column in (columns or {}).items()}
    items = [item.partition("=") for item in columns.split(",")]
    return {
        _key(role): column.strip() if equals else str(position)
        for position, (role, equals, column) in enumerate(items, 1)
        if _key(role)
    }


def _advice(roles: Sequence[str], example: str) -> str:
    """How to settle the columns of this kind of table. Lists of words have no option for it."""
    option = "--columns" if "base" in roles else "--judgement-columns" if "rating" in roles else ""
    return "Change the header" + (f", or pass {option} {example}." if option else ".")


def _match(table: Table, row: Row, roles: Sequence[str], asked: dict[str, str]) -> dict[str, int]:
    """The roles that this row names, if it is read as a header."""
    keys = list(map(_key, row.cells))
    found = {role: keys.index(_key(name)) for role, name in asked.items() if _key(name) in keys}
    for role in roles:
        free = [(i, _rank(role, key)) for i, key in enumerate(keys) if i not in found.values()]
        ranked = sorted((rank, i) for i, rank in free if rank is not None)
        if ranked and role not in asked:
            if len(ranked) > 1 and ranked[0][0] == ranked[1][0] and (found or role == "count"):
                first, second = (row.cells[i] for _, i in ranked[:2])
                raise table.error(
                    row,
                    f"both {first!r} and {second!r} could be the {role}. "
                    + _advice(roles, f"{role}={ranked[0][1] + 1}"),
                )
            found[role] = ranked[0][1]
    return found


def _looks_like_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has words over numbers, or capitals over lower case."""
    columns = [[other.get(i) for other in below if other.get(i)] for i in range(len(row.cells))]
    pairs = [
        (cell, column) for cell, column in zip(row.cells, columns, strict=True) if cell and column
    ]
    over_numbers = any(
        len(cell) > 1
        and cell[0].isalpha()
        and cell not in ("NA", "NaN", "N/A")
        and all(map(is_number, column))
        for cell, column in pairs
    )
    capitals = [
        cell[0].isupper() and not any(c[0].isupper() for c in column) for cell, column in pairs
    ]
    return over_numbers or (len(below) > 5 and len(capitals) > 1 and all(capitals[:2]))


def _is_listed_word(table: Table, index: int, column: int) -> bool:
    """In a plain list, "word" or "item" some way down is an entry, unless a title is above."""
    above = (row.cells[0] for row in table.rows[:index])
    bare_above = any(" " not in text and ":" not in text for text in above)
    return bare_above and _key(table.rows[index].cells[column]) != "wug"


def find_layout(
    table: Table, required: Sequence[str], optional: Sequence[str], columns: Columns = None
) -> Layout:
    """Find the header, below any title. Without one, the required roles come first, in order."""
    asked = _requested(columns)
    if required[0] == "wug" and "base" in asked:
        asked["wug"] = asked.pop("base")
    placed = {role: int(name) - 1 for role, name in asked.items() if name.isdigit() and int(name)}
    named = {role: name for role, name in asked.items() if role not in placed}
    roles = [*required, *optional]
    # One familiar name could be a word, so it makes a header only if no other is needed.
    least = len(required) - (len(placed.keys() & set(required)) == 1 < len(required))
    for index, row in enumerate(table.rows[:_HEADER_WITHIN]):
        found = _match(table, row, roles, named)
        if len(found) < least or not found.keys() | placed.keys() >= {*required, *named}:
            continue
        if len(required) == len(found) == 1 and _is_listed_word(table, index, *found.values()):
            continue
        found = {role: i for role, i in found.items() if i not in placed.values()} | placed
        return _with_header(table, index, found, roles)
    return _without_known_header(table, required, roles, placed, named)


def _without_known_header(
    table: Table,
    required: Sequence[str],
    roles: Sequence[str],
    placed: dict[str, int],
    named: dict[str, str],
) -> Layout:
    first = next((row for row in table.rows if sum(map(bool, row.cells)) >= len(required)), None)
    if first is None:
        raise table.error(
            table.rows[0],
            f"expected columns for {' and '.join(required)}, separated by tabs, commas or "
            "semicolons.",
        )
    if named:
        headers = {cell for row in table.rows[:3] for cell in row.cells if cell}
        missing = [n for n in named.values() if _key(n) not in map(_key, headers)]
        if missing:
            raise unknown(f"column in {table.name}:", missing[0], sorted(headers))
    index = table.rows.index(first)
    inflects = first.get(1).startswith(first.get(0)[:-1])  # As in "present, presented".
    partly = bool(_match(table, first, roles, {})) and not inflects
    if named or _looks_like_header(first, table.rows[index + 1 : index + 200]) or partly:
        if placed.keys() >= set(required):
            return _with_header(table, index, placed, roles)
        example = ",".join(
            f"{role}={name}" for role, name in zip(required, first.cells, strict=False)
        )
        problem = f"this looks like a header, but does not name the {' and '.join(required)}."
        raise table.error(first, f"{problem} {_advice(roles, example)}")
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in table.rows[index:])
    found = placed or {role: position for position, role in enumerate(required, margin)}
    if missing := [role for role in required if role not in found]:
        raise InputError(f"The columns given for {table.name} do not include the {missing[0]}.")
    notes = [f"No header, so line {first.line} is data."] if len(required) > 1 else []
    return Layout(table, table.rows, *_split(found, roles), [], notes)


def _split(found: dict[str, int], roles: Sequence[str]) -> tuple[dict[str, int], dict[str, int]]:
    """The columns that have a role, and those that the user has named as attributes."""
    known = {role: column for role, column in found.items() if role in roles}
    return known, {name: column for name, column in found.items() if name not in roles}


def _with_header(table: Table, index: int, found: dict[str, int], roles: Sequence[str]) -> Layout:
    header, below = table.rows[index], table.rows[index + 1 : index + 200]
    # R writes no header over its column of row numbers.
    if below and all(
        r.cells[0].isdigit() and r.cells[len(header.cells) :] == [r.cells[-1]] != [""]
        for r in below
    ):
        header = header._replace(cells=["", *header.cells])
        found = {role: column + 1 for role, column in found.items()}
    known, others = _split(found, roles)
    for column, name in enumerate(map(_key, header.cells)):
        if name and column not in found.values() and name not in roles:
            others.setdefault(name, column)
    rows = [row for row in table.rows[index + 1 :] if row.cells != header.cells]
    notes = [
        f"Column {header.get(column)!r} is the {role}."
        for role, column in known.items()
        if _key(header.get(column)) != role
    ]
    if index:
        notes.append(set_aside(table.rows[:index], "above the header"))
    if repeats := [row for row in table.rows[index + 1 :] if row.cells == header.cells]:
        notes.append(set_aside(repeats, "repeating the header"))
    return Layout(table, rows, known, others, header.cells, notes)


def set_aside(rows: Sequence[Row], reason: str) -> str:
    """A note that counts rows that are not used, and says where the first few are."""
    lines = ", ".join(str(row.line) for row in rows[:5]) + (", ..." if len(rows) > 5 else "")
    plural = "s" if len(rows) > 1 else ""
    return f"Set aside {len(rows):,} row{plural} {reason} (line{plural} {lines})."
