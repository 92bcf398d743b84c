"""Nonce words: as users give them, and in a lexicon's segments."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from pyp_jax.lexicon.english import is_transcribed, pronounce, pronounce_past
from pyp_jax.lexicon.entries import bare
from pyp_jax.lexicon.lexicon import MAX_LENGTH, Lexicon
from pyp_jax.phonology.conventions import looks_spaced
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.headers import Columns, find_layout, set_aside
from pyp_jax.tables.numbers import MISSING
from pyp_jax.tables.reading import Source, stream_table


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


def stream_wugs(
    source: Source, columns: Columns = None, encoding: str | None = None
) -> Iterator[Wug]:
    """`read_wugs`, a row at a time."""
    table, rest = stream_table(source, encoding)
    layout = find_layout(table, ["wug"], ["form", "cell"], columns)
    roles, lacking, found = layout.roles, [], False
    if (
        not layout.header
        and columns is None
        and any(row.get(roles["wug"] + 1) for row in layout.rows)
    ):
        roles = roles | {"form": roles["wug"] + 1}
    for note in layout.notes:
        log.info("%s: %s", table.name, note)
    named = layout.others | {name: roles[name] for name in ["cell"] if name in roles}
    for row in chain(layout.rows, rest):
        text, form = row.get(roles["wug"]), row.get(roles.get("form"))
        if text in MISSING:
            lacking.append(row)
        else:
            found = True
            values = tuple((name, row.get(column)) for name, column in named.items())
            yield Wug(text, None if form in MISSING else form, values)
    if lacking:
        log.warning("%s: %s", table.name, set_aside(lacking, "without a wug"))
    if not found:
        raise InputError(f"{table.name} has no wugs.")


def read_wugs(source: Source, columns: Columns = None, encoding: str | None = None) -> list[Wug]:
    """Read a table with a `wug` column, and optionally `form`, `cell` and attributes."""
    return list(stream_wugs(source, columns, encoding))


def as_wugs(wugs: Wugs) -> Iterator[Wug]:
    """Any of the ways of giving wugs, one at a time."""
    if isinstance(wugs, os.PathLike) or hasattr(wugs, "columns"):
        return stream_wugs(wugs)
    return map(_as_wug, [wugs] if isinstance(wugs, str | Wug | Mapping) else wugs)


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


def transcriptions(wugs: Iterable[Wug], lexicon: Lexicon) -> dict[str, str]:
    """The IPA of each wug that is given in English spelling and can be read."""
    found = {}
    for text in dict.fromkeys(wug.text for wug in wugs if lexicon.spelled):
        with suppress(InputError):
            if not is_transcribed(text.strip()):
                found[text] = lexicon.notation.write(read_wug(text, lexicon)[0])
    return found


def _pieces(text: str, lexicon: Lexicon) -> list[Piece]:
    notation = lexicon.notation
    text = text if notation.alphabet == "characters" and lexicon.code.covers(text) else bare(text)
    spaced = notation.spaced or (
        " " in text and (" " not in lexicon.features.rows or looks_spaced(text))
    )
    pieces, known = [], lexicon.features.rows
    for typed, segment in notation.pieces(text, spaced):
        # What the lexicon writes as two segments is two, however the wug is spaced.
        parts = notation.pieces(typed) if len(segment) > 1 and segment not in known else []
        pieces += parts if parts and all(s in known for _, s in parts) else [(typed, segment)]
    return pieces


def read_form(text: str, wug: str, lexicon: Lexicon) -> Word:
    """The segments of a given candidate."""
    if len(text) > 10 * MAX_LENGTH:
        raise InputError(f"The form {text[:20]!r}... is over the limit of {MAX_LENGTH} segments.")
    if lexicon.spelled:
        return pronounce_past(text.strip(), wug.strip())
    return tuple(segment for _, segment in _pieces(text.strip(), lexicon) if segment)


def form_key(text: str, wug: str, lexicon: Lexicon) -> str:
    """A given candidate's segments run together, so that how it was cut up does not matter."""
    return "".join(read_form(text, wug, lexicon))
