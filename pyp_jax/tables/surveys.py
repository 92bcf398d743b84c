"""What Qualtrics and jsPsych put around people's answers."""

import html
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pyp_jax.tables.names import key_of
from pyp_jax.tables.reading import Row, Table, as_text

_IMPORT_ID = '{"ImportId"'
_QUALTRICS_LABELS = {
    ("responseid", "response_id"),
    ("startdate", "start_date"),
    ("recordeddate", "recorded_date"),
}
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def label_rows(header: Row, below: Sequence[Row]) -> int:
    """How many rows under a header are the questions' texts and ids that Qualtrics adds."""
    for count, row in enumerate(below[:2], 1):
        if any(cell.startswith(_IMPORT_ID) for cell in row.cells):
            return count
    labels = map(key_of, below[0].cells if below else [])
    pairs = zip(map(key_of, header.cells), labels, strict=False)
    return int(not _QUALTRICS_LABELS.isdisjoint(pairs))


def json_in(text: str) -> Any:
    """The JSON object or list that a cell holds; None if it holds anything else."""
    if text[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _only_answer(text: str) -> str:
    if not text.startswith(("{", '["')) or text.startswith(_IMPORT_ID):
        return text
    answers = json_in(text)
    if answers and len(answers) == 1:
        (answer,) = answers.values() if isinstance(answers, dict) else answers
        if not isinstance(answer, dict | list):
            return as_text(answer)
    return text


def unwrapped(table: Table) -> Table:
    """A table with jsPsych's `{"Q0": "blicked"}` as blicked, and its `null` as a blank."""
    header = table.rows[0].cells
    blanks = ("null", "undefined") if "trial_type" in header else ()
    if not blanks and not any('"' in cell for row in table.rows for cell in row.cells):
        return table
    rows = [
        Row(row.line, ["" if cell in blanks else _only_answer(cell) for cell in row.cells])
        for row in table.rows
    ]
    if "trial_type" in header and "response" not in header:  # As before jsPsych 6.3.
        names = ["response" if name == "responses" else name for name in header]
        rows[0] = rows[0]._replace(cells=names)
    return table._replace(rows=rows)


def without_html(text: str) -> str:
    """A stimulus as people saw it. An infix in angle brackets has no closing tag, and stays.

    >>> without_html("<p class='big'>bl&auml;k</p>"), without_html("s<um>ulat")
    ('bläk', 's<um>ulat')
    """
    return html.unescape(_HTML_TAG.sub("", text)).strip() if "</" in text else text
