"""From the typed pairs of a table to a `Lexicon` of segments."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pyp_jax.lexicon.entries import Entry
from pyp_jax.lexicon.feature_table import check_coverage
from pyp_jax.lexicon.lexicon import MAX_LENGTH, MAX_SEGMENTS, Lexicon
from pyp_jax.phonology.conventions import infer_notation
from pyp_jax.phonology.features import UNSPECIFIED, Features
from pyp_jax.phonology.notation import Alphabet, Notation
from pyp_jax.phonology.prosody import SYLLABLE_BREAK, Prosody
from pyp_jax.phonology.stress import STRESS, unstressed
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.layout import Layout
from pyp_jax.tables.numbers import is_number

_MOST_IN_A_LANGUAGE = 300
_PHOIBLE_AFFRICATES = {"tʃ": "t\u0320ʃ", "dʒ": "d\u0320ʒ"}
ALPHABETS = {"ipa": "IPA or spelling", "arpabet": "ARPAbet", "x-sampa": "X-SAMPA"}


def is_universal(features: Features) -> bool:
    """Whether a table is of the world's sounds, as PHOIBLE's is, and not of one language's."""
    return len(features.rows) > _MOST_IN_A_LANGUAGE


def in_segments(features: Features, notation: Notation) -> Features:
    """A feature table with its symbols read as the lexicon's are."""
    rows: dict[str, tuple[float, ...]] = {}
    prosody = Prosody("digit" if notation.alphabet == "arpabet" else "")
    plain = Notation(notation.alphabet, prosody=prosody)
    for symbol, values in features.rows.items():
        segment = "".join(plain.read(symbol))
        if rows.setdefault(segment, values) != values and not is_universal(features):
            raise InputError(f"The feature table has two different rows for {segment!r}.")
    if notation.alphabet == "arpabet":  # A row for AH or ER also serves for AH0 or ER0.
        rows = {weak: rows[full] for weak, full in ("əʌ", "ɚɝ") if full in rows} | rows
    if is_universal(features):
        rows = {usual: rows[s] for usual, s in _PHOIBLE_AFFRICATES.items() if s in rows} | rows
    return replace(features, rows=dict(sorted(rows.items())))


def fitted_to(given: Features, notation: Notation, segments: Collection[str]) -> Features:
    """A user's table with the stressed vowels that these segments call for.

    A universal table is cut down to these segments and the plain letters.
    """
    if notation.alphabet == "characters":
        return given
    rows = {segment: row for segment, row in given.rows.items() if segment not in tuple(STRESS)}
    if is_universal(given):
        used = set(map(unstressed, segments))
        rows = {s: row for s, row in rows.items() if s in used or len(s) == 1}
    plain = {unstressed(segment): row for segment, row in rows.items()}
    table = replace(given, rows=dict(sorted((plain | rows).items())))
    return table.with_stress(segments, notation.prosody.is_vowel)


def _on_marks(notation: Notation, whole: str, keep_stress: bool | None) -> list[str]:
    signs = {"ipa": "[ˈˌ]", "x-sampa": '(?<!_)"|%', "arpabet": "[12]"}[notation.alphabet]
    stress = "Stress, typed as an accent," if notation.prosody.accents else "Stress"
    notes = []
    if notation.prosody.stress:
        notes.append(f"{stress} is a feature of its vowel; --ignore-stress sets it aside.")
    elif notation.prosody.accents or re.search(signs, whole):
        notes.append(f"{stress} is set aside for learning.")
    elif keep_stress is not None:
        notes.append("No stress was found: neither ˈ, nor one acute accent to a word.")
    if SYLLABLE_BREAK in whole and SYLLABLE_BREAK in notation.ignored:
        role = "separate segments" if notation.separator != " " else "are set aside for learning"
        notes.append(f"Dots {role}.")
    return notes


def _how_read(lexicon: Lexicon, texts: Iterable[str], keep_stress: bool | None) -> list[str]:
    notation, features = lexicon.notation, lexicon.features
    example = max(lexicon.bases[:50], key=lambda base: (max(map(len, base)), len(base)))
    label = lexicon.labels[lexicon.bases.index(example)][0]
    notes = [
        f"Words are read as {'spaced' if notation.spaced else 'unspaced'} "
        f"{ALPHABETS.get(notation.alphabet, 'characters')}, with "
        f"{'automatic' if features.automatic else 'your'} features: "
        f"{label} is {' '.join(example)}."
    ]
    notes += _on_marks(notation, "".join(texts), keep_stress)
    if blank := [s for s, row in features.rows.items() if set(row) <= {UNSPECIFIED}]:
        notes.append(f"These segments have no features: {' '.join(map(repr, blank[:40]))}.")
    alike = defaultdict(list)
    for segment in sorted(set().union(*lexicon.bases, *lexicon.forms) - set(blank)):
        alike[features.rows[segment]].append(segment)
    if ties := ["=".join(segments) for segments in alike.values() if len(segments) > 1]:
        notes.append(f"The features do not tell these segments apart: {', '.join(ties[:20])}.")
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
    # A universal table has st, nd and ia, which are seldom segments of the language at hand.
    inventory = None if given and is_universal(given) else given
    notation, words = infer_notation(pairs, alphabet, inventory, keep_stress, table.segmented)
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
        given = fitted_to(given, notation, segments)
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
    used = ["class", "cell", *(name for name, i in layout.others.items() if i in layout.spread)]
    if others := [name for name in lexicon.columns if name not in used]:
        layout.notes.append(f"Used only if named by --condition or --columns: {', '.join(others)}.")
    return replace(lexicon, notes=(*layout.notes, *_how_read(lexicon, words, keep_stress)))


def _label(text: str, notation: Notation) -> str:
    return text if notation.alphabet == "characters" else unicodedata.normalize("NFC", text)
