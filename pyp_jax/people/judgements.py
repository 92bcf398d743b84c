"""Human data: ratings, productions or forced choices, pooled or trial by trial."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from pyp_jax.lexicon.datasets import JUDGEMENTS
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.headers import Columns, Layout, find_layout, set_aside
from pyp_jax.tables.numbers import MISSING, is_number, read_numbers
from pyp_jax.tables.reading import Row, Source, check_named, read_table

Task = Literal["rating", "production", "choice"]
OTHER_FORMS = "*"
"""As a form, all the forms of a wug that are not listed."""

_CHOSEN = {"1": 1.0, "true": 1.0, "yes": 1.0, "y": 1.0, "x": 1.0}
_CHOSEN |= {"0": 0.0, "false": 0.0, "no": 0.0, "n": 0.0, "": 0.0}


@dataclass(frozen=True, repr=False)
class Judgements:
    """A user's rows, and their meaning. Make one with `read_judgements`.

    Attributes:
        name: Where they came from.
        task: What people did.
        header: The columns' names.
        rows: Every row's cells, as typed.
        columns: The position of `wug`, `form`, and any `participant`, `group`, `class`, `cell`
            and attributes.
        values: Each row's rating or count; NaN if the row is set aside.
        by_class: Whether a wug's forms are pooled by class before they are compared.
        lexicon: The name of the lexicon that goes with a named data set.
        notes: How the source was read, and what was set aside.
    """

    name: str
    task: Task
    header: list[str]
    rows: list[list[str]]
    columns: dict[str, int]
    values: list[float]
    by_class: bool = False
    lexicon: str = ""
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Judgements {self.summary()}>"

    def column(self, name: str) -> list[str]:
        """A column by its role; blank if there is none."""
        return [row[self.columns[name]] if name in self.columns else "" for row in self.rows]

    def wugs(self, attributes: Iterable[str] = ()) -> dict[int, Wug]:
        """The wug of each usable row, with its cell and these attributes."""
        context = sorted({"cell", *attributes} & self.columns.keys())
        return {
            index: Wug(
                row[self.columns["wug"]],
                None,
                tuple((name, row[self.columns[name]]) for name in context),
            )
            for index, row in enumerate(self.rows)
            if not math.isnan(self.values[index])
        }

    def summary(self) -> str:
        """One line on the size of the data."""
        people = len(set(self.column("participant")) - {""})
        wugs = len(set(self.column("wug")) - MISSING)
        return f"{self.name}: {len(self.rows):,} rows of {self.task}s of {wugs:,} wugs" + (
            f", by {people:,} participants" if people else ""
        )


def _unheaded_value(layout: Layout, task: Task | None) -> dict[str, int]:
    """Without a header, the first column of numbers after the form."""
    last = layout.rows[-1]
    column = next((i for i in range(2, len(last.cells)) if is_number(last.cells[i])), None)
    if column is None:
        return {}
    if task is None and all(row.get(column).isdigit() for row in layout.rows):
        raise layout.table.error(
            layout.rows[0],
            "these whole numbers could be ratings or counts. Add a header, or say which "
            "with --task.",
        )
    return {"rating" if task in (None, "rating") else "count": column}


def _chosen(layout: Layout, row: Row, roles: dict[str, int], forms: set[str]) -> float:
    """From a yes or a no, or from the chosen form itself."""
    text = row.get(roles["chosen"])
    if text in forms and text not in MISSING:
        return float(text == row.get(roles["form"]))
    if text.lower() not in _CHOSEN and text not in MISSING:
        raise layout.table.error(row, f"{text!r} is not 1, 0, yes, no or one of the forms.")
    return _CHOSEN.get(text.lower(), math.nan)


def _values(layout: Layout, roles: dict[str, int], task: Task | None) -> tuple[Task, list[float]]:
    table, rows = layout.table, layout.rows
    if task == "rating" or (task is None and "rating" in roles):
        if "rating" not in roles:
            raise InputError(f"{table.name} has no column of ratings.")
        if "count" in roles or "chosen" in roles:
            layout.notes.append("The ratings are used. For the other answers, name the task.")
        return "rating", read_numbers(table, rows, roles["rating"], "rating")
    if "chosen" in roles:
        forms = {row.get(roles["form"]) for row in rows}
        return task or "choice", [_chosen(layout, row, roles, forms) for row in rows]
    if "count" not in roles:
        numeric = [
            name
            for name, i in layout.others.items()
            if all(is_number(r.get(i)) for r in rows[:50] if r.get(i))
        ]
        if task is None and numeric and "participant" not in roles:
            raise InputError(
                f"{table.name} has no column named rating, count or chosen. Name one, as in "
                f"--judgement-columns rating={numeric[-1]}, or pass --task production if "
                "each row is one answer."
            )
        layout.notes.append("There is no rating or count, so each row is one answer.")
        return task or "production", [1.0] * len(rows)
    counts = read_numbers(table, rows, roles["count"], "count")
    if negative := [row for row, count in zip(rows, counts, strict=True) if count < 0]:
        raise table.error(negative[0], "the count is negative.")
    return task or "production", counts


def read_judgements(
    source: Source,
    *,
    task: Task | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> Judgements:
    """Read human data, with columns `wug` and `form`, and `rating`, `count` or `chosen`.

    Args:
        source: A data set's name, a path or a DataFrame.
        task: By default "rating" for ratings, "choice" with a `chosen` column, and otherwise
            "production". Say "choice" if counts are of choices among the listed forms.
        columns: As for `read_lexicon`.
        encoding: If it is not UTF-8 or UTF-16.
    """
    if isinstance(source, Judgements):
        return source
    if task is not None and task not in get_args(Task):
        raise unknown("task", task, get_args(Task))
    if dataset := check_named(source, JUDGEMENTS):
        found = read_judgements(dataset.load(), task=task or dataset.task)
        notes = (*found.notes, f"Please cite {dataset.credit}.")
        return replace(
            found,
            by_class=dataset.by_class,
            lexicon=dataset.lexicon,
            notes=notes,
        )
    optional = ["rating", "count", "chosen", "participant", "group", "class", "cell"]
    layout = find_layout(read_table(source, encoding), ["wug", "form"], optional, columns)
    roles = layout.roles
    if not layout.header and len(roles) == 2:
        roles = roles | _unheaded_value(layout, task)
    task, values = _values(layout, roles, task)
    values = [
        math.nan if row.get(roles["wug"]) in MISSING or row.get(roles["form"]) in MISSING else value
        for row, value in zip(layout.rows, values, strict=True)
    ]
    if lacking := [
        row for row, value in zip(layout.rows, values, strict=True) if math.isnan(value)
    ]:
        layout.notes.append(set_aside(lacking, "without a wug, a form or an answer"))
    if len(lacking) == len(values):
        raise InputError(f"{layout.table.name} has no judgements.")
    named = roles | layout.others
    width = max(len(layout.header), *(len(row.cells) for row in layout.rows))
    by_position = {column: name for name, column in named.items()}
    header = [
        Row(0, layout.header).get(i) or by_position.get(i, f"column{i + 1}") for i in range(width)
    ]
    rows = [[row.get(column) for column in range(width)] for row in layout.rows]
    return Judgements(
        layout.table.name, task, header, rows, named, values, notes=tuple(layout.notes)
    )
