"""Nonce words: as users give them, and in a lexicon's segments."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

from pyp_jax.lexicon.doublets import bare
from pyp_jax.lexicon.english import is_transcribed, pronounce, pronounce_past
from pyp_jax.lexicon.lexicon import MAX_LENGTH, Lexicon
from pyp_jax.lexicon.tags import features_of, without_gender
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.phonology.restoring import with_stress_of
from pyp_jax.phonology.stress import stress_of, unstressed
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.headers import find_layout
from pyp_jax.tables.layout import Layout, joined_cell, set_aside
from pyp_jax.tables.numbers import is_missing
from pyp_jax.tables.reading import SUFFIXES, Source, as_text, stream_table
from pyp_jax.tables.requests import Columns

Values = tuple[tuple[str, str], ...]


class Wug(NamedTuple):
    """A nonce word as typed.

    Attributes:
        text: The word.
        form: A candidate to score, or None to list every form that the model derives.
        values: Pairs of a name and a value, for its cell and attributes.
    """

    text: str
    form: str | None = None
    values: Values = ()


Wugs = Any
"""One wug, a list of them, or a DataFrame or the path of a table with a `wug` column."""


def _form_column(layout: Layout) -> int | None:
    """Without a header, the words that follow the wug are its forms."""
    if layout.header or layout.others or "form" in (*layout.roles, *layout.declined):
        return layout.roles.get("form")
    wug = layout.roles["wug"]
    # The column may be blank in the first rows, which are all that have been read.
    form = wug + 2 if layout.roles.get("cell") == wug + 1 else wug + 1
    form = next((column for column in layout.unnamed if column > wug), form)
    pairs = {(row.get(wug), row.get(form)) for row in layout.rows if not is_missing(row.get(form))}
    are_labels = len(pairs) > 3 and 2 * len({text for _, text in pairs}) <= len(pairs)
    if layout.has_numbers(wug) or (are_labels and not layout.has_numbers(form)):
        raise layout.table.error(
            layout.rows[0], "these are not a wug and its form. Add a header, as in wug,gender."
        )
    return None if layout.has_numbers(form) else form


def stream_wugs(
    source: Source, columns: Columns = None, encoding: str | None = None
) -> Iterator[Wug]:
    """`read_wugs`, a row at a time."""
    table, rest = stream_table(source, encoding)
    layout = find_layout(table, ["wug"], ["form", "cell"], columns)
    wug, form = layout.roles["wug"], _form_column(layout)
    if unused := [str(c + 1) for c in layout.unnamed if c > wug and c != form]:
        layout.notes.append(f"Columns without a header are not used: {', '.join(unused[:10])}.")
    for note in layout.notes:
        log.info("%s: %s", table.name, note)
    lacking, found = [], False
    for row in chain(layout.rows, rest):
        if is_missing(row.get(wug)):
            lacking.append(row)
        elif row.cells != layout.header:
            found = True
            candidate = None if is_missing(row.get(form)) else row.get(form)
            yield Wug(row.get(wug), candidate, tuple(layout.attributes(row).items()))
    if lacking:
        log.warning("%s: %s", table.name, set_aside(lacking, "without a wug"))
    if not found:
        raise InputError(f"{table.name} has no wugs.")


def read_wugs(source: Source, columns: Columns = None, encoding: str | None = None) -> list[Wug]:
    """Read a table with a `wug` column, and optionally `form`, `cell` and attributes."""
    return list(stream_wugs(source, columns, encoding))


def _names_file(text: str) -> bool:
    """Whether a text is a file's name and no wug. A bare word is a wug, whatever files exist."""
    if text.lower().endswith(SUFFIXES):
        return True
    return any(mark in text for mark in "./\\") and os.path.isfile(text)  # noqa: PTH113


def as_wugs(wugs: Wugs, lexicon: Lexicon | None = None) -> Iterator[Wug]:
    """Any of the ways of giving wugs, one at a time.

    Given a lexicon, they get the cell and the gender that their other values imply in it.
    """
    is_file = isinstance(wugs, os.PathLike) or (isinstance(wugs, str) and _names_file(wugs))
    if is_file or hasattr(wugs, "columns"):
        found = stream_wugs(wugs)
    else:
        found = map(_as_wug, [wugs] if isinstance(wugs, str | Wug | Mapping) else wugs)
    if lexicon is None or "cell" not in lexicon.columns:
        return found
    implied = partial(_with_implied, cell_columns(lexicon), "gender" in lexicon.columns)
    complete = lru_cache(maxsize=10_000)(implied)
    return (Wug(wug.text, wug.form, complete(wug.values)) for wug in found)


def _as_wug(item: Wug | str | Mapping[str, Any]) -> Wug:
    if isinstance(item, Wug):
        return item
    if isinstance(item, Mapping):
        values = tuple((k, str(v)) for k, v in item.items() if k not in ("wug", "form"))
        form = item.get("form")
        return Wug(_as_wug(item["wug"]).text, form and _as_wug(form).text, values)
    text = item if isinstance(item, str) else as_text(item)
    if text.lower().endswith(SUFFIXES):
        raise InputError(
            f"{text} looks like a file, not a wug. Pass it with --wugs or, in Python, by itself."
        )
    return Wug(text)


def cell_columns(lexicon: Lexicon) -> tuple[str, ...]:
    """The columns that a lexicon's cells were made of, such as person and number."""
    features = cache(lambda cell: set(features_of(cell)))
    cells = lexicon.columns.get("cell", ())
    return tuple(
        name
        for name, values in lexicon.columns.items()
        if cells
        and name not in ("cell", "class")
        and all(
            is_missing(value) or features(value) <= features(cell)
            for value, cell in set(zip(values, cells, strict=True))
        )
    )


def _with_implied(parts: Sequence[str], has_gender: bool, values: Values) -> Values:
    """A wug's values, with the cell that several of them make, and the gender in its tag."""
    given = dict(values)
    cell = given.get("cell") or joined_cell(given.get(name, "") for name in parts)
    gender = (given.get("gender") or without_gender(cell)[1]) if has_gender else ""
    implied = {name: value for name, value in [("cell", cell), ("gender", gender)] if value}
    return tuple((given | implied).items())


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
    vocalic = [set(map(notation.prosody.is_vowel, notation.read(token))) for token in tokens]
    return 2 * single > len(tokens) and all(len(kinds) < 2 for kinds in vocalic)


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
