"""Which column of a table of judgements holds people's answers, and each row's as a number."""

import math
import re
from collections import defaultdict
from typing import Literal

from pyp_jax.people.side_by_side import OPTION
from pyp_jax.people.wording import plain
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.layout import Layout, sample_of
from pyp_jax.tables.numbers import is_missing, read_numbers
from pyp_jax.tables.reading import Row

Task = Literal["rating", "production", "choice"]

_ANSWERS = ("rating", "chosen", "count")
_CHOSEN = {"1": 1.0, "true": 1.0, "yes": 1.0, "y": 1.0, "x": 1.0, "1.0": 1.0}
_CHOSEN |= {"0": 0.0, "false": 0.0, "no": 0.0, "n": 0.0, "": 0.0, "0.0": 0.0}
# Numbers that experiments and exports record beside the answers.
_BOOKKEEPING = re.compile(
    r"rt|rt_ms|reaction_time|response_time|time_elapsed|timestamp|age|seed|width|height"
    r"|(trial|item|list|block|session|run|study)(_(id|index|number|num|no))?|id|order"
    r"|internal_node_id|plugin_version|question_order|status|progress|finished"
    r"|duration(_in_seconds)?|location(latitude|longitude)"
    r"|chose_target|is_target|.*_log_odds(_\d+)?"
)


def _unheaded(layout: Layout, task: Task | None) -> dict[str, int]:
    """Without a header, the first column of numbers after the form."""
    following = [column for column in layout.unnamed if column > layout.roles["form"]]
    column = next(filter(layout.has_numbers, following), None)
    if column is None and following and task is None:
        raise layout.table.error(
            layout.rows[0],
            f"there is no header, and no column of numbers. Name the columns in order, as in "
            f"{OPTION} participant,wug,form. This row has: {', '.join(layout.rows[0].cells)}.",
        )
    if column is None:
        return {}
    if task is None and all(map(str.isdigit, sample_of(layout.rows, column))):
        raise layout.table.error(
            layout.rows[0],
            "these whole numbers could be ratings or counts. Add a header, or say which "
            "with --task.",
        )
    return {"rating" if task in (None, "rating") else "count": column}


def _beside_forms(layout: Layout, task: Task | None) -> dict[str, int]:
    """What a `response` is, in a table that also has a column of forms."""
    column = layout.roles["response"]
    name, cells = layout.heading(column), sample_of(layout.rows, column)
    is_binary = all(cell.lower() in _CHOSEN or is_missing(cell) for cell in cells)
    if task == "rating" or (task is None and layout.has_numbers(column) and not is_binary):
        role = "rating"
    elif task == "choice" or (task and is_binary):
        role = "count" if layout.has_numbers(column) and not is_binary else "chosen"
    else:
        other = "rating" if is_binary else "count" if layout.has_numbers(column) else "form"
        raise InputError(
            f"{layout.table.name} has forms in {layout.heading(layout.roles['form'])!r}, and also "
            f"{name!r}. Pass {OPTION} 'chosen={name}' if that says which form was chosen, or "
            f"'{other}={name}'."
        )
    layout.notes.append(f"Column {name!r} is the {role}.")
    return {role: column}


def _named(layout: Layout, task: Task | None) -> dict[str, int]:
    """The column headed `rating`, `chosen` or `count` that suits the task."""
    suitable = ["rating"] if task == "rating" else ["chosen", "count"] if task else _ANSWERS
    found = [
        (role, layout.roles[role])
        for role in suitable
        if role in layout.roles and sample_of(layout.rows, layout.roles[role])
    ]
    names = [layout.heading(column) for _, column in found]
    is_mean_with_n = [name.lower() for name in names[1:]] == ["n"]
    if len(found) > 1 and found[0][0] == "rating" and not is_mean_with_n:
        raise InputError(
            f"{layout.table.name} has both {names[0]!r} and {names[1]!r}. Say which to use with "
            "--task."
        )
    return dict(found[:1])


def _options_among(layout: Layout) -> list[int]:
    """The columns that between them hold every answer, if no one of them does."""
    if "chose_target" in layout.others:  # An export lists the forms that people produced.
        return []
    form = layout.roles["form"]
    columns = [column for column in layout.others.values() if column != form]
    holding = [{c for c in columns if row.get(c) == row.get(form)} for row in layout.rows]
    return sorted(set().union(*holding)) if all(holding) and not set.intersection(*holding) else []


def answer_roles(layout: Layout, task: Task | None) -> dict[str, int]:
    """The one of `rating`, `chosen` and `count` that holds the answers, if any, and its column."""
    if found := _named(layout, task):
        return found
    if not layout.header and not layout.others:
        return _unheaded(layout, task)
    if "response" in layout.roles and sample_of(layout.rows, layout.roles["response"]):
        return _beside_forms(layout, task)
    if empty := [role for role in _ANSWERS if role in layout.roles and task is None]:
        name = layout.heading(layout.roles[empty[0]])
        raise InputError(
            f"{layout.table.name} has nothing in the column {name!r}. Name another with {OPTION}, "
            "or pass --task production if each row is one answer."
        )
    others = [i for name, i in layout.others.items() if not _BOOKKEEPING.fullmatch(name)]
    unused = list(filter(layout.has_numbers, (*others, *layout.unnamed)))
    if unused and task in (None, "rating"):
        names = ", ".join(repr(layout.heading(column)) for column in unused[:10])
        raise InputError(
            f"{layout.table.name} has no column named rating, count or chosen, but has numbers in "
            f"{names}. Name one, as in {OPTION} 'rating={layout.heading(unused[-1])}', or pass "
            "--task production if each row is one answer."
        )
    if task is None and (options := _options_among(layout)):
        named = ",".join(f"option{n}={layout.heading(c)}" for n, c in enumerate(options, 1))
        raise InputError(
            f"In {layout.table.name}, every answer is also in another column. If those are the "
            f"options of a forced choice, pass {OPTION} "
            f"'{named},response={layout.heading(layout.roles['form'])}'. If not, pass --task "
            "production."
        )
    return {}


def _chosen(layout: Layout, rows: list[Row], column: int) -> list[float]:
    """From a yes or a no, or from the chosen form itself."""
    wug, form = layout.roles["wug"], layout.roles["form"]
    forms = defaultdict(set)
    for row in rows:
        forms[plain(row.get(wug))].add(plain(row.get(form)))
    values = []
    for row in rows:
        text = row.get(column)
        if plain(text) in forms[plain(row.get(wug))]:
            values.append(float(plain(text) == plain(row.get(form))))
        elif text.lower() in _CHOSEN or is_missing(text):
            values.append(_CHOSEN.get(text.lower(), math.nan))
        else:
            raise layout.table.error(row, f"{text!r} is not 1, 0, yes, no or one of the forms.")
    return values


def read_answers(
    layout: Layout, rows: list[Row], roles: dict[str, int], task: Task | None
) -> tuple[Task, list[float]]:
    """The task, and each row's rating or count, from the column that `answer_roles` has found."""
    if "rating" in roles:
        return "rating", read_numbers(layout.table, rows, roles["rating"], "rating")
    if task == "rating":
        raise InputError(f"{layout.table.name} has no column of ratings.")
    if "chosen" in roles:
        return task or "choice", _chosen(layout, rows, roles["chosen"])
    if "count" not in roles:
        layout.notes.append("There is no rating or count, so each row is one answer.")
        return task or "production", [1.0] * len(rows)
    counts = read_numbers(layout.table, rows, roles["count"], "count")
    if negative := [row for row, count in zip(rows, counts, strict=True) if count < 0]:
        raise layout.table.error(negative[0], "the count is negative.")
    return task or "production", counts
