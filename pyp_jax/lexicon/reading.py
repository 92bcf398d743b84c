"""Making a `Lexicon` from a name, a file or a DataFrame."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pyp_jax.lexicon import paralex
from pyp_jax.lexicon.building import ALPHABETS, build_lexicon, fitted_to, in_segments
from pyp_jax.lexicon.datasets import LEXICONS
from pyp_jax.lexicon.doublets import bare
from pyp_jax.lexicon.entries import read_counts, read_entries
from pyp_jax.lexicon.feature_table import check_coverage, read_features
from pyp_jax.lexicon.java import read_task
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.paradigms import cells_of, choose_cells
from pyp_jax.lexicon.tags import with_spread_cell
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Alphabet, Word
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.headers import find_layout
from pyp_jax.tables.layout import Layout, set_aside
from pyp_jax.tables.numbers import is_missing
from pyp_jax.tables.reading import Source, check_named, has_suffix, is_path, read_table
from pyp_jax.tables.requests import Columns


def _with_features(lexicon: Lexicon, given: Features) -> Lexicon:
    notation = lexicon.notation
    features = fitted_to(in_segments(given, notation), notation, lexicon.features.rows)
    rows = enumerate(zip(lexicon.labels, lexicon.bases, lexicon.forms, strict=True), 1)
    located = [(line, label, base + form) for line, ((label, _), base, form) in rows]
    listed = [(line, "the word list", word) for line, (word, _) in enumerate(lexicon.words, 1)]
    check_coverage(features, lexicon.name, located + listed)
    return replace(lexicon, features=features)


def _with_words(lexicon: Lexicon, source: Source, encoding: str | None) -> Lexicon:
    layout = find_layout(read_table(source, encoding), ["word"], ["count"])
    rows = [row for row in layout.rows if not is_missing(row.get(layout.roles["word"]))]
    if lacking := [row for row in layout.rows if is_missing(row.get(layout.roles["word"]))]:
        layout.notes.append(set_aside(lacking, f"of {layout.table.name} without a word"))
    if not rows:
        raise InputError(f"{layout.table.name} has no words.")
    unheaded = next(filter(layout.has_numbers, layout.unnamed), None)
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
    if is_path(illegal) and (Path(illegal).suffix or Path(illegal).exists()):
        illegal = [row.cells[0] for row in read_table(illegal, encoding).rows]
    elif isinstance(illegal, str):
        illegal = illegal.split(",")
    return [lexicon.notation.read(text.strip(), spaced=True) for text in illegal if text.strip()]


def _layout_of(source: Source, columns: Columns, encoding: str | None) -> Layout:
    files = paralex.package_files(source, encoding)
    table = paralex.read_parts(files["forms"], encoding) if files else read_table(source, encoding)
    layout = find_layout(table, ["base", "form"], ["count", "class", "cell"], columns, "--columns")
    if paralex.is_paralex(layout):
        return paralex.joined(layout, files or paralex.files_beside(source), encoding)
    return with_spread_cell(layout)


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
    doublets: str | None = None,
) -> Lexicon:
    """Read a lexicon. Its `notes` say how, and what was set aside.

    Args:
        source: "english", another data set's name, a DataFrame, or the path of a table, a
            UniMorph file, a Paralex package or a .in file.
        columns: Which columns are `base`, `form`, `count`, `class` and `cell`, if the header
            does not say: `{"base": "Infinitiv", "form": 3, "cell": ["person", "number"]}`.
        encoding: Of all the text files, if they are not UTF-8 or UTF-16.
        alphabet: "ipa" (also for spelling and your own symbols), "arpabet" or "x-sampa".
        features: Your feature table. By default features come from IPA.
        keep_stress: False sets stress aside. True also reads an acute accent as stress.
        illegal: Forbidden sequences, or a file with one per line, to discover phonology from.
        words: A word list, with counts if you have them, for the LSTMs to pre-train on.
        source_cell: In a paradigm, the cell that serves as the base. By default, the lemma.
        target_cell: The cell to predict. By default, every cell.
        doublets: The marks that separate rival forms in one row, such as "/,", or "none". By
            default they are found from the words.
    """
    if alphabet not in ALPHABETS:
        raise unknown("alphabet", alphabet, ALPHABETS)
    given = None if features is None else read_features(features, encoding)
    if dataset := check_named(source, LEXICONS):
        source = dataset.load()
    if has_suffix(source, ".in"):
        source = read_task(source, encoding, use_features=given is None).lexicon
    if isinstance(source, Lexicon):
        if columns or source_cell or target_cell or doublets or alphabet != "ipa":
            raise InputError(
                f"Columns, cells, doublets and alphabets apply to tables, not to {source.name}."
            )
        lexicon = source if given is None else _with_features(source, given)
    else:
        layout = _layout_of(source, columns, encoding)
        is_paralex = paralex.is_paralex(layout)
        sounds = {*(given.rows if given else ()), *("|~" if alphabet == "x-sampa" else "")}
        entries = read_entries(layout, "none" if is_paralex else doublets, sounds)
        if is_paralex and not source_cell and layout.heading(layout.roles["base"]) == "lexeme":
            raise InputError(
                f"{layout.table.name} lists paradigms by lexeme. Choose the base with "
                f"--source-cell: {', '.join(cells_of(entries)[:60])}."
            )
        entries = choose_cells(layout, entries, source_cell, target_cell)
        lexicon = build_lexicon(layout, entries, alphabet, given, keep_stress)
    if dataset and dataset.credit:
        lexicon = replace(lexicon, notes=(*lexicon.notes, f"Please cite {dataset.credit}."))
    if words is not None:
        lexicon = _with_words(lexicon, words, encoding)
    if illegal is not None:
        lexicon = replace(
            lexicon, illegal=(*lexicon.illegal, *_sequences(lexicon, illegal, encoding))
        )
    return lexicon
