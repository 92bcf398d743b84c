"""Forced choices with a trial's options on one row, unfolded to a row for each option."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pyp_jax.lexicon.doublets import bare
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.headers import HEADER_WITHIN, find_layout
from pyp_jax.tables.layout import Layout
from pyp_jax.tables.names import key_of
from pyp_jax.tables.numbers import is_missing, is_number
from pyp_jax.tables.reading import Row, Table, as_text
from pyp_jax.tables.requests import Columns, requested
from pyp_jax.tables.surveys import json_in, without_html

OPTION = "--judgement-columns"
_OPTIONS = "option|opt|form|variant|choice|candidate|alternative"
_VALUES = {"rating": "rating", "count": "count|counts|n|freq|votes|resp|response|responses"}
_LISTED = "choices"


def _numbered(keys: Iterable[str], names: str) -> dict[str, str]:
    """The headers such as option1, option_b and left_option, by their labels."""
    found: dict[str, str] = {}
    for key in keys:
        match = re.fullmatch(rf"(?:{names})_?(\d+|[a-f]|left|right)", key)
        if match := match or re.fullmatch(rf"(left|right)_(?:{names})", key):
            found.setdefault(match[1], key)
    return found


def has_options(table: Table, columns: Columns) -> bool:
    """Whether a table has columns of options, or jsPsych's `choices`, and none of forms."""
    asked = requested(columns)
    if "form" in asked:
        return False
    for row in table.rows[:HEADER_WITHIN]:
        keys = [*asked, *map(key_of, row.cells)]
        if "form" in keys and "response" not in asked:
            return False
        if len(_numbered(keys, _OPTIONS)) > 1 or {_LISTED, "response"} <= set(keys):
            return True
    return False


def _offered(layout: Layout, row: Row, options: dict[str, int]) -> dict[str, str]:
    """The forms that a row offers, by their labels."""
    if options:
        forms = {label: row.get(column) for label, column in options.items()}
    else:
        listed = json_in(row.get(layout.others.get(_LISTED)))
        items = listed if isinstance(listed, list) else []
        forms = {str(number): as_text(item) for number, item in enumerate(items, 1)}
    return {label: without_html(form) for label, form in forms.items() if not is_missing(form)}


def _counts_from_zero(layout: Layout, answered: Sequence[tuple[Row, str, int]]) -> bool:
    """Whether numbers are jsPsych's buttons, given each row's response and number of options."""
    numbers = [(row, int(text), size) for row, text, size in answered if text.isdecimal()]
    if any(number == 0 for _, number, _ in numbers):
        return True
    if not numbers or any(number == size for _, number, size in numbers):
        return False
    if "trial_type" in layout.others:
        return True
    raise layout.table.error(
        numbers[0][0],
        "the responses may count the options from 0 or from 1. Give the chosen form instead.",
    )


def _chosen_label(response: str, forms: dict[str, str], from_zero: bool) -> str | None:
    """The option that a response names by its form, its label or its place."""

    def same(text: str) -> str:
        return unicodedata.normalize("NFC", bare(text))

    for fold in (same, lambda text: same(text).casefold()):
        for label, form in forms.items():
            if fold(form) == fold(response):
                return label
    if response.isdecimal():
        return dict(enumerate(forms, 0 if from_zero else 1)).get(int(response))
    names = _numbered([key_of(response)], _OPTIONS)
    label = next(iter(names), key_of(response))
    return label if label in forms else None


def _responses(layout: Layout, offered: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    """For each row and option, 0 or else the row's count, which is 1 by default."""
    column = layout.roles.get("chosen", layout.roles.get("response"))
    if column is None:
        raise InputError(
            f"{layout.table.name} has options, but neither a response nor count1, count2 and so "
            f"on. Name one, as in {OPTION} response=NAME."
        )
    texts = [without_html(row.get(column)) for row in layout.rows]
    trials = [
        (row, text, len(forms))
        for row, text, forms in zip(layout.rows, texts, offered, strict=True)
        if len(forms) > 1 and not is_missing(row.get(layout.roles["wug"]))
    ]
    from_zero, lines = _counts_from_zero(layout, trials), {row.line for row, _, _ in trials}
    if any(is_number(text) for _, text, _ in trials):
        layout.notes.append(f"Responses count the options from {0 if from_zero else 1}.")
    values: list[dict[str, str]] = []
    for row, text, forms in zip(layout.rows, texts, offered, strict=True):
        if row.line not in lines or is_missing(text):
            values.append({})
        elif (chosen := _chosen_label(text, forms, from_zero)) is None:
            raise layout.table.error(
                row, f"the response {text!r} is none of the options: {', '.join(forms.values())}."
            )
        else:
            count = row.get(layout.roles["count"]) if "count" in layout.roles else "1"
            values.append({label: count if label == chosen else "0" for label in forms})
    return values


def _columns_named(layout: Layout, names: str) -> dict[str, int]:
    return {label: layout.others[key] for label, key in _numbered(layout.others, names).items()}


def _values(
    layout: Layout, offered: Sequence[dict[str, str]], task: str | None
) -> tuple[str, list[dict[str, str]]]:
    """Whether values are a `rating`, a `count` or `chosen`; and each row's, by option."""
    options = _columns_named(layout, _OPTIONS).keys()
    given = {role: _columns_named(layout, names) for role, names in _VALUES.items()}
    given = {role: found for role, found in given.items() if options and found.keys() >= options}
    if not given or layout.roles.keys() & {"chosen", "response"}:
        return "count" if "count" in layout.roles else "chosen", _responses(layout, offered)
    if len(given) > 1 and task is None:
        raise InputError(f"{layout.table.name} has both ratings and counts. Say which with --task.")
    role = "rating" if task == "rating" or "count" not in given else "count"
    columns = given.get(role) or given["count"]
    values = [
        {label: row.get(columns[label]) for label in forms}
        for row, forms in zip(layout.rows, offered, strict=True)
    ]
    if role == "count":  # One unknown count leaves every share unknown.
        values = [{} if any(map(is_missing, counts.values())) else counts for counts in values]
    return role, values


def unfolded(table: Table, columns: Columns, task: str | None) -> Layout:
    """A row for each option, with new columns for its `form`, its value and any `class`.

    Each keeps the line and the cells of its trial. A trial without an answer stays one row.
    """
    answers = ["chosen", "response", "count"]
    optional = [*answers, "participant", "group", "cell"]
    layout = find_layout(table, ["wug"], optional, columns, OPTION)
    options, classes = _columns_named(layout, _OPTIONS), _columns_named(layout, "class")
    offered = [_offered(layout, row, options) for row in layout.rows]
    role, values = _values(layout, offered, task)
    width = max([len(layout.header), *(len(row.cells) for row in layout.rows)])
    rows = []
    for row, forms, by_option in zip(layout.rows, offered, values, strict=True):
        typed = list(map(row.get, range(width)))
        for label, value in by_option.items():
            option_class = [row.get(classes.get(label))] if classes else []
            rows.append(Row(row.line, [*typed, forms[label], value, *option_class]))
        if not by_option:
            rows.append(Row(row.line, typed))
    added = ["form", role, "class"] if classes else ["form", role]
    roles = {name: column for name, column in layout.roles.items() if name not in answers}
    roles |= {name: column for column, name in enumerate(added, width)}
    header = [*map(Row(0, layout.header).get, range(width)), *added]
    return layout._replace(rows=rows, header=header, roles=roles)
