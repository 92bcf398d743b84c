"""Making a `Lexicon` from a name, a file or a DataFrame."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pyp_jax.lexicon.datasets import LEXICONS
from pyp_jax.lexicon.entries import Entry, bare, choose_cells, read_counts, read_entries
from pyp_jax.lexicon.feature_table import check_coverage, read_features
from pyp_jax.lexicon.headers import Columns, Layout, find_layout
from pyp_jax.lexicon.java import read_task
from pyp_jax.lexicon.lexicon import MAX_LENGTH, MAX_SEGMENTS, Lexicon
from pyp_jax.lexicon.numbers import is_number
from pyp_jax.lexicon.tables import Source, check_named, read_table
from pyp_jax.phonology.features import UNSPECIFIED, Features
from pyp_jax.phonology.notation import Alphabet, Notation, Word, infer_notation
from pyp_jax.runtime.errors import InputError, unknown

_ALPHABETS = {"ipa": "IPA or spelling", "arpabet": "ARPAbet", "x-sampa": "X-SAMPA"}


def _is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def _in_segments(features: Features, notation: Notation) -> Features:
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
        f"{_ALPHABETS.get(notation.alphabet, 'characters')}, with "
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


def _from_table(
    layout: Layout,
    entries: Sequence[Entry],
    alphabet: Alphabet,
    given: Features | None,
    keep_stress: bool | None,
) -> Lexicon:
    table = layout.table
    if not entries:
        raise InputError(f"{table.name} has no pairs of words. {' '.join(layout.notes)}".strip())
    if all(is_number(entry.base) for entry in entries) or all(is_number(e.form) for e in entries):
        raise table.error(entries[0].row, "these are numbers, not words. See --columns.")
    for entry in entries:
        if max(len(entry.base), len(entry.form)) > 10 * MAX_LENGTH:
            raise table.error(entry.row, f"a word is over the limit of {MAX_LENGTH} segments.")
    pairs = [(entry.base, entry.form) for entry in entries]
    given = given and _in_segments(given, Notation(alphabet))
    try:
        notation, words = infer_notation(pairs, alphabet, given.rows if given else (), keep_stress)
    except InputError as error:
        culprit = next(
            (e for e in entries if str(error.args[0]).split("'")[1] in e.base + e.form), entries[0]
        )
        raise table.error(culprit.row, str(error)) from None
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
    return replace(lexicon, notes=(*layout.notes, *_how_read(lexicon, words)))


def _label(text: str, notation: Notation) -> str:
    return text if notation.alphabet == "characters" else unicodedata.normalize("NFC", text)


def _with_words(lexicon: Lexicon, source: Source, encoding: str | None) -> Lexicon:
    layout = find_layout(read_table(source, encoding), ["word"], ["count"])
    rows = [row for row in layout.rows if row.get(layout.roles["word"])]
    unheaded = 1 if not layout.header and is_number(layout.rows[-1].get(1)) else None
    counts = read_counts(layout, rows, layout.roles.get("count", unheaded))
    texts = [bare(row.get(layout.roles["word"])) for row in rows]
    located = [(row.line, t, lexicon.notation.read(t)) for row, t in zip(rows, texts, strict=True)]
    features = lexicon.features
    if features.automatic:
        features = Features.from_ipa(set(features.rows).union(*(word for *_, word in located)))
    check_coverage(features, layout.table.name, located)
    words = tuple((word, count) for (*_, word), count in zip(located, counts, strict=True))
    notes = (*lexicon.notes, *layout.notes, f"{len(words):,} words to pre-train on.")
    return replace(lexicon, words=words, features=features, notes=notes)


def _sequences(
    lexicon: Lexicon, illegal: Source | Sequence[str], encoding: str | None
) -> list[Word]:
    if _is_path(illegal) and (Path(illegal).suffix or Path(illegal).exists()):  # type: ignore[arg-type]
        illegal = [row.cells[0] for row in read_table(illegal, encoding).rows]
    elif isinstance(illegal, str):
        illegal = illegal.split(",")
    return [lexicon.notation.read(text.strip(), spaced=True) for text in illegal if text.strip()]


def read_lexicon(
    source: Source | Lexicon = "english",
    *,
    columns: Columns = None,
    encoding: str | None = None,
    alphabet: Alphabet = "ipa",
    features: Source | None = None,
    keep_stress: bool | None = None,
    illegal: Source | Sequence[str] | None = None,
    words: Source | None = None,
    source_cell: str | None = None,
    target_cell: str | None = None,
) -> Lexicon:
    """Read a lexicon. Its `notes` say how, and what was set aside.

    Args:
        source: "english", another data set's name, a DataFrame, or the path of a CSV, TSV, XLSX,
            UniMorph, Paralex or .in file.
        columns: Which columns are `base`, `form`, `count`, `class` and `cell`, if the header
            does not say: `{"base": "Infinitiv", "form": 3}`.
        encoding: Of all the text files, if they are not UTF-8 or UTF-16.
        alphabet: "ipa" (also for spelling and your own symbols), "arpabet" or "x-sampa".
        features: Your feature table. By default features come from IPA.
        keep_stress: Whether stress marks are segments. By default, only if inflection moves them.
        illegal: Forbidden sequences, or a file with one per line, to discover phonology from.
        words: A word list, with counts if you have them, for the LSTMs to pre-train on.
        source_cell: In a paradigm, the cell that serves as the base. By default, the lemma.
        target_cell: The cell to predict. By default, every cell.
    """
    if alphabet not in _ALPHABETS:
        raise unknown("alphabet", alphabet, _ALPHABETS)
    given = None if features is None else read_features(features, encoding)
    if dataset := check_named(source, LEXICONS):
        source = dataset.load()
    if isinstance(source, Lexicon):
        lexicon = source
    elif _is_path(source) and Path(source).suffix.lower() == ".in":
        lexicon = read_task(source, encoding, use_features=given is None).lexicon
    else:
        layout = find_layout(
            read_table(source, encoding), ["base", "form"], ["count", "class", "cell"], columns
        )
        entries = read_entries(
            layout, "[/,;]" if alphabet == "x-sampa" else r"[/,;|]|\s~\s|(?<=\w\w)~(?=\w\w)"
        )
        entries = choose_cells(layout, entries, source_cell, target_cell)
        lexicon, given = _from_table(layout, entries, alphabet, given, keep_stress), None
    if given is not None:
        given = _in_segments(given, lexicon.notation)
        located = [
            (n, label[0], base + form)
            for n, (label, base, form) in enumerate(
                zip(lexicon.labels, lexicon.bases, lexicon.forms, strict=True), 1
            )
        ]
        check_coverage(
            given, lexicon.name, located + [(0, "the word list", word) for word, _ in lexicon.words]
        )
        lexicon = replace(lexicon, features=given)
    if dataset and dataset.credit:
        lexicon = replace(lexicon, notes=(*lexicon.notes, f"Please cite {dataset.credit}."))
    if words is not None:
        lexicon = _with_words(lexicon, words, encoding)
    if illegal is not None:
        lexicon = replace(
            lexicon, illegal=(*lexicon.illegal, *_sequences(lexicon, illegal, encoding))
        )
    return lexicon
