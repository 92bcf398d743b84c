"""From the typed pairs of a table to a `Lexicon` of segments."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pyp_jax.lexicon.entries import Entry
from pyp_jax.lexicon.feature_table import check_coverage
from pyp_jax.lexicon.lexicon import MAX_LENGTH, MAX_SEGMENTS, Lexicon
from pyp_jax.phonology.conventions import infer_notation
from pyp_jax.phonology.features import UNSPECIFIED, Features
from pyp_jax.phonology.notation import Alphabet, Notation
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.headers import Layout
from pyp_jax.tables.numbers import is_number

ALPHABETS = {"ipa": "IPA or spelling", "arpabet": "ARPAbet", "x-sampa": "X-SAMPA"}


def in_segments(features: Features, notation: Notation) -> Features:
    """A feature table with its symbols read as the lexicon's are."""
    rows: dict[str, tuple[float, ...]] = {}
    for symbol, values in features.rows.items():
        segment = "".join(replace(notation, ignored="").read(symbol))
        if rows.setdefault(segment, values) != values:
            raise InputError(f"The feature table has two different rows for {segment!r}.")
    return replace(features, rows=dict(sorted(rows.items())))


def _how_read(lexicon: Lexicon, texts: Iterable[str]) -> list[str]:
    notation, features = lexicon.notation, lexicon.features
    example = max(lexicon.bases[:50], key=lambda base: (max(map(len, base)), len(base)))
    label = lexicon.labels[lexicon.bases.index(example)][0]
    notes = [
        f"Words are read as {'spaced' if notation.spaced else 'unspaced'} "
        f"{ALPHABETS.get(notation.alphabet, 'characters')}, with "
        f"{'automatic' if features.automatic else 'your'} features: "
        f"{label} is {' '.join(example)}."
    ]
    whole = "".join(texts).replace('"', "ˈ" if notation.alphabet == "x-sampa" else '"')
    if marks := [mark for mark in notation.ignored if mark in whole]:
        notes.append(f"Stress and syllable marks ({' '.join(marks)}) are set aside for learning.")
    if blank := [s for s, row in features.rows.items() if set(row) <= {UNSPECIFIED}]:
        notes.append(f"These segments have no features: {' '.join(map(repr, blank[:40]))}.")
    return notes


def _columns(layout: Layout, entries: Sequence[Entry]) -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys(name for entry in entries for name in entry.values)
    columns = {}
    for name in names:
        values = [entry.values.get(name, "") for entry in entries]
        # "Regular" and "regular" are one class, written as it first appears in sorted order.
        folded = {v: unicodedata.normalize("NFC", v) for v in sorted(set(values))}
        first = {v.casefold(): v for v in reversed(folded.values())} if name == "class" else {}
        clean = {
            v: first.get(text.casefold(), text) if len(text) > 2 else text
            for v, text in folded.items()
        }
        if any(values):
            columns[name] = tuple(clean[value] for value in values)
    for name in ("class", "cell"):
        if "" in columns.get(name, ()):
            raise layout.table.error(entries[columns[name].index("")].row, f"the {name} is blank.")
    return columns


def build_lexicon(
    layout: Layout,
    entries: Sequence[Entry],
    alphabet: Alphabet,
    given: Features | None,
    keep_stress: bool | None,
) -> Lexicon:
    """Read the entries' words, with a given feature table or automatic features."""
    table = layout.table
    if not entries:
        raise InputError(f"{table.name} has no pairs of words. {' '.join(layout.notes)}".strip())
    if all(is_number(entry.base) for entry in entries) or all(is_number(e.form) for e in entries):
        raise table.error(entries[0].row, "these are numbers, not words. See --columns.")
    plain = Notation(alphabet, spaced=True)
    for entry in entries:
        if max(len(entry.base), len(entry.form)) > 10 * MAX_LENGTH:
            raise table.error(entry.row, f"a word is over the limit of {MAX_LENGTH} segments.")
        try:
            if alphabet != "ipa":  # Only these have symbols that can be wrong.
                plain.pieces(f"{entry.base} {entry.form}")
        except InputError as error:
            raise table.error(entry.row, str(error)) from None
    pairs = [(entry.base, entry.form) for entry in entries]
    given = given and in_segments(given, Notation(alphabet))
    notation, words = infer_notation(pairs, alphabet, given.rows if given else (), keep_stress)
    located = [(e.row.line, text, words[text]) for e in entries for text in (e.base, e.form)]
    for line, text, word in located:
        if not 0 < len(word) <= MAX_LENGTH:
            raise InputError(
                f"{table.name}, line {line}: {text!r} is not 1 to {MAX_LENGTH} segments long."
            )
    segments = set().union(*words.values())
    if len(segments) > MAX_SEGMENTS:
        raise InputError(f"{table.name} has more than the limit of {MAX_SEGMENTS:,} segments.")
    if given:
        check_coverage(given, table.name, located)
    lexicon = Lexicon(
        name=Path(table.name).name,
        bases=tuple(words[base] for base, _ in pairs),
        forms=tuple(words[form] for _, form in pairs),
        counts=tuple(entry.frequency for entry in entries),
        labels=tuple((_label(base, notation), _label(form, notation)) for base, form in pairs),
        columns=_columns(layout, entries),
        notation=notation,
        features=given or Features.from_ipa(segments),
    )
    if others := [name for name in lexicon.columns if name not in ("class", "cell")]:
        layout.notes.append(f"Used only if named by --condition or --columns: {', '.join(others)}.")
    return replace(lexicon, notes=(*layout.notes, *_how_read(lexicon, words)))


def _label(text: str, notation: Notation) -> str:
    return text if notation.alphabet == "characters" else unicodedata.normalize("NFC", text)
