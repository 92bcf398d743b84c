"""Nonce words: as users give them, and in a lexicon's segments."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from pyp_jax.lexicon.english import is_transcribed, pronounce, pronounce_past
from pyp_jax.lexicon.entries import bare
from pyp_jax.lexicon.lexicon import MAX_LENGTH, Lexicon
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.phonology.restoring import with_stress_of
from pyp_jax.phonology.stress import stress_of, unstressed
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
    """A wug's segments, and its pieces as typed. The error says why it cannot be scored.

    One that is typed without stress gets that of most bases of its length.
    """
    text = text.strip()
    if not bare(text).strip("/[] "):
        raise InputError("A wug is empty.")
    if len(text) > (1 if lexicon.spelled and not is_transcribed(text) else 10) * MAX_LENGTH:
        raise InputError(f"The wug {text[:20]!r}... is over the limit of {MAX_LENGTH} segments.")
    if lexicon.spelled:
        word, pieces = pronounce(text), []
    else:
        pieces = _pieces(text, lexicon)
        prosody = lexicon.notation.prosody
        word = prosody.stressed_as_usual([s for _, s in pieces if s], prosody.usual_in_bases)
        stressed = iter(word)
        pieces = [(typed, segment and next(stressed)) for typed, segment in pieces]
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
    """How each wug is read, if it is in English spelling or its stress had to be supplied."""
    notation, found = lexicon.notation, {}
    if not lexicon.spelled and not notation.prosody.usual_in_bases:
        return {}
    for text in dict.fromkeys(wug.text for wug in wugs):
        with suppress(InputError):
            word = read_wug(text, lexicon)[0]
            if lexicon.spelled:
                is_supplied = not is_transcribed(text.strip())
            else:
                is_supplied = len(notation.prosody.vowels(word)) > 1 and word != _word(
                    text, lexicon
                )
            if is_supplied:
                found[text] = notation.write(word)
    return found


def _is_spaced(text: str, lexicon: Lexicon) -> bool:
    """Whether a wug's spaces are between segments, as in "b o p", and not words, as in "bo up"."""
    notation, tokens = lexicon.notation, text.split()
    if notation.spaced or len(tokens) == 1:
        return notation.spaced
    single = sum(len(notation.read(token)) <= 1 for token in tokens)
    if " " in lexicon.features.rows:
        return single == len(tokens) > 2
    return 2 * single > len(tokens)


def _pieces(text: str, lexicon: Lexicon) -> list[Piece]:
    notation, text = lexicon.notation, text.strip()
    text = text if notation.alphabet == "characters" and lexicon.code.covers(text) else bare(text)
    pieces, known = [], lexicon.features.rows
    for typed, segment in notation.pieces(text, _is_spaced(text, lexicon)):
        # What the lexicon writes as two segments is two, however the wug is spaced.
        is_new = len(unstressed(segment)) > 1 and segment not in known
        mark = stress_of(segment) if notation.alphabet == "ipa" else ""
        parts = [part for part in notation.pieces(mark + typed) if part[1]] if is_new else []
        pieces += (
            parts if len(parts) > 1 and all(s in known for _, s in parts) else [(typed, segment)]
        )
    return pieces


def _word(text: str, lexicon: Lexicon) -> Word:
    return tuple(segment for _, segment in _pieces(text, lexicon) if segment)


def read_form(text: str, wug: str, lexicon: Lexicon) -> Word:
    """The segments of a given candidate.

    One that is typed without stress gets its wug's or, if inflection mostly moves the stress, that
    of most forms of its length.
    """
    if len(text) > 10 * MAX_LENGTH:
        raise InputError(f"The form {text[:20]!r}... is over the limit of {MAX_LENGTH} segments.")
    if lexicon.spelled:
        return pronounce_past(text.strip(), wug.strip())
    word, prosody = _word(text, lexicon), lexicon.notation.prosody
    if not prosody.stress or any(map(stress_of, word)):
        return word
    if prosody.usual_in_forms:
        return prosody.stressed_as_usual(word, prosody.usual_in_forms)
    return with_stress_of(read_wug(wug, lexicon)[0], word, prosody)


def form_key(text: str, wug: str, lexicon: Lexicon) -> str:
    """A given candidate's segments run together, so that how it was cut up does not matter."""
    return "".join(read_form(text, wug, lexicon))
