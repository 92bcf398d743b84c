"""Nonce words: as users give them, and in a lexicon's segments."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pyp_jax.lexicon.english import is_transcribed, pronounce, pronounce_past
from pyp_jax.lexicon.entries import bare
from pyp_jax.lexicon.headers import Columns, find_layout, set_aside
from pyp_jax.lexicon.lexicon import MAX_LENGTH, Lexicon
from pyp_jax.lexicon.numbers import MISSING
from pyp_jax.lexicon.tables import Source, read_table
from pyp_jax.phonology.notation import Piece, Word, looks_spaced
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log


class Wug(NamedTuple):
    """A nonce word as typed.

    Attributes:
        text: The word.
        form: A candidate to score, or None to list every form that the model derives.
        values: Pairs of a name and a value, for its cell and attributes.
    """

    text: str
    form: str | None = None
    values: tuple[tuple[str, str], ...] = ()


Wugs = Any
"""One wug, a list of them, a DataFrame with a `wug` column, or a `pathlib.Path` to a table."""


def read_wugs(source: Source, columns: Columns = None, encoding: str | None = None) -> list[Wug]:
    """Read a table with a `wug` column, and optionally `form`, `cell` and attributes."""
    layout = find_layout(read_table(source, encoding), ["wug"], ["form", "cell"], columns)
    roles, rows = layout.roles, layout.rows
    if not layout.header and columns is None and any(row.get(1) for row in rows):
        roles = roles | {"form": 1}
    if lacking := [row for row in rows if row.get(roles["wug"]) in MISSING]:
        layout.notes.append(set_aside(lacking, "without a wug"))
    for note in layout.notes:
        log.info("%s: %s", layout.table.name, note)
    named = layout.others | {name: roles[name] for name in ["cell"] if name in roles}
    wugs = [
        Wug(
            row.get(roles["wug"]),
            None if row.get(roles.get("form")) in MISSING else row.get(roles["form"]),
            tuple((name, row.get(column)) for name, column in named.items()),
        )
        for row in rows
        if row.get(roles["wug"]) not in MISSING
    ]
    if not wugs:
        raise InputError(f"{layout.table.name} has no wugs.")
    return wugs


def as_wugs(wugs: Wugs) -> list[Wug]:
    """Any of the ways of giving wugs, as a list."""
    if isinstance(wugs, os.PathLike) or hasattr(wugs, "columns"):
        return read_wugs(wugs)
    items: Iterable[Any] = [wugs] if isinstance(wugs, str | Wug | Mapping) else wugs
    return [_as_wug(item) for item in items]


def _as_wug(item: Wug | str | Mapping[str, Any]) -> Wug:
    if isinstance(item, Mapping):
        values = tuple((k, str(v)) for k, v in item.items() if k not in ("wug", "form"))
        return Wug(item["wug"], item.get("form"), values)
    return item if isinstance(item, Wug) else Wug(str(item))


def read_wug(text: str, lexicon: Lexicon) -> tuple[Word, list[Piece]]:
    """A wug's segments, and its pieces as typed. The error says why it cannot be scored."""
    text = text.strip()
    if not bare(text).strip("/[] "):
        raise InputError("A wug is empty.")
    if len(text) > (1 if lexicon.spelled and not is_transcribed(text) else 10) * MAX_LENGTH:
        raise InputError(f"The wug {text[:20]!r}... is over the limit of {MAX_LENGTH} segments.")
    if lexicon.spelled:
        word, pieces = pronounce(text), []
    else:
        pieces = _pieces(text, lexicon)
        word = tuple(segment for _, segment in pieces if segment)
    if not 0 < len(word) <= MAX_LENGTH:
        raise InputError(f"The wug {text[:20]!r} is not 1 to {MAX_LENGTH} segments long.")
    if not lexicon.code.covers(word):
        known = lexicon.features.with_segments(word).rows
        if lacking := [repr(segment) for segment in dict.fromkeys(word) if segment not in known]:
            raise InputError(
                f"The wug {text!r} has {', '.join(lacking)}, which the lexicon lacks and which "
                "has no features."
            )
    return word, pieces


def _pieces(text: str, lexicon: Lexicon) -> list[Piece]:
    notation = lexicon.notation
    text = text if notation.alphabet == "characters" and lexicon.code.covers(text) else bare(text)
    spaced = notation.spaced or (
        " " in text and (" " not in lexicon.features.rows or looks_spaced(text))
    )
    return notation.pieces(text, spaced)


def form_key(text: str, wug: str, lexicon: Lexicon) -> str:
    """A given candidate's segments run together, so that how it was cut up does not matter."""
    if lexicon.spelled:
        return "".join(pronounce_past(text.strip(), wug.strip()))
    return "".join(segment for _, segment in _pieces(text.strip(), lexicon))
