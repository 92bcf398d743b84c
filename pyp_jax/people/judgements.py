"""Human data: ratings, productions or forced choices, pooled or trial by trial."""

import math
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import get_args

from pyp_jax.lexicon.datasets import JUDGEMENTS
from pyp_jax.lexicon.tags import without_gender
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.people.answers import Task, answer_roles, read_answers
from pyp_jax.people.side_by_side import OPTION, has_options, unfolded
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.headers import find_layout
from pyp_jax.tables.layout import Layout, set_aside
from pyp_jax.tables.numbers import is_missing
from pyp_jax.tables.reading import Row, Source, check_named, read_table
from pyp_jax.tables.requests import Columns
from pyp_jax.tables.surveys import json_in, unwrapped, without_html

OTHER_FORMS = "*"
"""As a form, all the forms of a wug that are not listed."""

_OPTIONAL = ("rating", "count", "chosen", "response", "participant", "group", "class", "cell")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@dataclass(frozen=True, repr=False)
class Judgements:
    """A user's rows, and their meaning. Make one with `read_judgements`.

    Attributes:
        name: Where they came from.
        task: What people did.
        header: The columns' names.
        rows: Every row's cells, as typed, and then any that were worked out from them.
        columns: The position of `wug`, `form`, and any `participant`, `group`, `class`, `cell`
            and attributes.
        values: Each row's rating or count; NaN if the row is set aside.
        by_class: Whether a wug's forms are pooled by class before they are compared.
        lexicon: The name of the lexicon that goes with a named data set.
        notes: How the source was read, and what was set aside.
        trials: If options were side by side, each now has a row, and this is the line of each.
        typed_width: How many of the columns are the source's.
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
    trials: tuple[int, ...] = ()
    typed_width: int = 0

    def __repr__(self) -> str:
        return f"<Judgements {self.summary()}>"

    def column(self, name: str) -> list[str]:
        """A column by its role; blank if there is none."""
        if name not in self.columns:
            return [""] * len(self.rows)
        cells = [row[self.columns[name]] for row in self.rows]
        return cells if name in ("wug", "form") else list(map(_composed, cells))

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
        wugs = len({_composed(wug.text) for wug in self.wugs().values()})
        rows = len(set(self.trials) or self.rows)
        return f"{self.name}: {rows:,} rows of {self.task}s of {wugs:,} wugs" + (
            f", by {people:,} participants" if people else ""
        )


def _with_column(layout: Layout, role: str, read: Callable[[Row], str]) -> Layout:
    """Give a role a new column, unless every row already has there what is read from it."""
    cells, width = list(map(read, layout.rows)), len(layout.header)
    if cells == [row.get(layout.roles.get(role)) for row in layout.rows]:
        return layout
    name = f"{role}_as_read" if role in map(str.lower, layout.header) else role
    rows = [Row(row.line, [*row.cells, c]) for row, c in zip(layout.rows, cells, strict=True)]
    roles = layout.roles | {role: width}
    return layout._replace(rows=rows, header=[*layout.header, name], roles=roles)


def _rectangular(layout: Layout, answers: dict[str, int]) -> Layout:
    """A layout with a name for every column, and every row as long as the header."""
    width = max(len(layout.header), *(len(row.cells) for row in layout.rows))
    unused = ("rating", "count", "chosen", "response")
    roles = {role: i for role, i in layout.roles.items() if role not in unused} | answers
    names = {column: name for name, column in (layout.others | layout.roles | roles).items()}
    header = [Row(0, layout.header).get(i) or names.get(i, f"column{i + 1}") for i in range(width)]
    rows = [Row(row.line, (row.cells + [""] * width)[:width]) for row in layout.rows]
    return layout._replace(rows=rows, header=header, roles=roles)


def _with_words(layout: Layout, is_typed_by_people: bool) -> Layout:
    """Wugs and forms without HTML or a full stop, and the cell and gender that others imply."""
    wug, form, cell = (layout.roles.get(role) for role in ("wug", "form", "cell"))

    def read_form(row: Row) -> str:
        text = without_html(row.get(form))
        if isinstance(json_in(text), dict) and not is_missing(row.get(wug)):
            raise layout.table.error(row, f"{text} holds several answers. Give each its own row.")
        return text.removesuffix(".") if is_typed_by_people and not is_missing(text) else text

    layout = _with_column(layout, "wug", lambda row: without_html(row.get(wug)))
    layout = _with_column(layout, "form", read_form)
    if layout.spread:
        layout = _with_column(layout, "cell", lambda row: layout.attributes(row)["cell"])
    elif cell is not None and "gender" not in layout.others:
        layout = _with_column(layout, "gender", lambda row: without_gender(row.get(cell))[1])
    return layout


def _with_wug_and_form(layout: Layout) -> dict[int, Row]:
    wug, form = layout.roles["wug"], layout.roles["form"]
    return {
        index: row
        for index, row in enumerate(layout.rows)
        if not is_missing(row.get(wug)) and not is_missing(row.get(form))
    }


def _read_table(
    source: Source, task: Task | None, columns: Columns, encoding: str | None
) -> Judgements:
    table = unwrapped(read_table(source, encoding))
    if is_wide := has_options(table, columns):
        layout = unfolded(table, columns, task)
        task = task or ("rating" if "rating" in layout.roles else "choice")
    else:
        layout = find_layout(table, ["wug", "form"], _OPTIONAL, columns, OPTION)
    if not (usable := _with_wug_and_form(layout)):
        raise InputError(f"{table.name} has no judgements.")
    answers = answer_roles(layout._replace(rows=list(usable.values())), task)
    layout = _rectangular(layout, answers)
    typed_width = layout.roles["form"] if is_wide else len(layout.header)
    layout = _with_words(layout, is_typed_by_people=not answers.keys() & {"rating", "chosen"})
    usable = _with_wug_and_form(layout)
    task, numbers = read_answers(layout, list(usable.values()), answers, task)
    by_index = dict(zip(usable, numbers, strict=True))
    values = [by_index.get(index, math.nan) for index in range(len(layout.rows))]
    if lacking := [row for row, v in zip(layout.rows, values, strict=True) if math.isnan(v)]:
        layout.notes.append(set_aside(lacking, "without a wug, a form or an answer"))
    if len(lacking) == len(values):
        raise InputError(f"{table.name} has no judgements.")
    return Judgements(
        name=table.name,
        task=task,
        header=layout.header,
        rows=[row.cells for row in layout.rows],
        columns=layout.others | layout.roles,
        values=values,
        notes=tuple(layout.notes),
        trials=tuple(row.line for row in layout.rows) if is_wide else (),
        typed_width=typed_width,
    )


def read_judgements(
    source: Source,
    *,
    task: Task | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> Judgements:
    """Read human data, with columns `wug` and `form`, and `rating`, `count` or `chosen`.

    A forced choice may instead have `option1`, `option2` and so on, with a `response` or with
    `count1`, `count2`. Exports from Qualtrics and jsPsych are read as they stand.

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
    return _read_table(source, task, columns, encoding)
