"""Cells that list rival forms, as in dreamed/dreamt, and words in which such marks are sounds."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import Literal

from pyp_jax.tables.layout import Layout
from pyp_jax.tables.numbers import is_missing
from pyp_jax.tables.reading import Row

MARKS = ("/", ",", ";", "|", " ~ ")
_TRANSCRIPTION = re.compile(r"/[^/]+/|\[[^\[\]]+\]")
_SEGMENT_LIST = re.compile(r"""\[(['"])[^'"\\]+\1(, ?(['"])[^'"\\]+\3)*\]""")
Pair = tuple[str, str]


def bare(text: str) -> str:
    """A transcription without the slashes or brackets around it. A list of segments is spaced.

    >>> bare("/wʌɡ/"), bare("['w', 'ʌ', 'ɡ']")
    ('wʌɡ', 'w ʌ ɡ')
    """
    if len(text) <= 2 or text[0] + text[-1] not in ("//", "[]"):
        return text
    if _SEGMENT_LIST.fullmatch(text) and text.isprintable():
        return " ".join(ast.literal_eval(text))
    return text[1:-1].strip()


def _transcriptions(text: str) -> list[str]:
    """The forms in a cell such as "/a/, /b/", whose slashes or brackets leave no doubt."""
    found = _TRANSCRIPTION.findall(text) if text[0] in "/[" else []
    is_list = len(found) > 1 and not _TRANSCRIPTION.sub("", text).strip(",;|~/ ")
    return list(map(bare, found)) if is_list else []


def _alike(one: str, other: str) -> bool:
    return len(one) > 1 and SequenceMatcher(None, one[:100], other[:100]).ratio() >= 0.5


def _evidence(mark: str, base: str, form: str) -> Literal["sound", "doublet", "unclear"]:
    """What one row suggests. The rival forms of a word resemble it, or each other."""
    bases, forms = ([part.strip() for part in text.split(mark)] for text in (base, form))
    if not all(bases + forms):
        return "sound"
    if len(bases) > 1:
        are_variants = all(len(b) > 2 and b != bases[0] and _alike(b, bases[0]) for b in bases[1:])
        return "doublet" if are_variants else "sound"
    forms = [part for part in forms if not is_missing(part)]
    share_onset = len({part[0] for part in forms}) == 1
    is_suppletive = mark == "/" and all(len(part) > 2 for part in forms)  # As in went/goed.
    if is_suppletive or share_onset or all(_alike(part, base) for part in forms):
        return "doublet"
    return "unclear"


def _separates(layout: Layout, mark: str, rows: Sequence[Row], pairs: Sequence[Pair]) -> bool:
    """Whether a mark separates forms, by the evidence of all the rows that have it."""
    evidence = {
        row.line: (row, _evidence(mark, *pair))
        for row, pair in zip(rows, pairs, strict=True)
        if mark in pair[0] or mark in pair[1]
    }
    votes = Counter(kind for _, kind in evidence.values())
    if not votes or votes["sound"] > 2 * votes["doublet"]:
        return False
    if votes["doublet"] > votes["sound"] and 2 * votes["doublet"] >= votes["unclear"]:
        return True
    row = next(row for row, kind in evidence.values() if kind != "sound")
    raise layout.table.error(
        row,
        f"{mark.strip()!r} may separate rival forms, or be part of a word. Pass --doublets "
        f"'{mark.strip()}' if it separates them, or --doublets none.",
    )


def _split(text: str, marks: Sequence[str]) -> list[str]:
    parts = re.split("|".join(map(re.escape, marks)), text) if marks else [text]
    return [bare(part.strip()) for part in parts if not is_missing(part.strip())]


def _crossed(bases: Sequence[str], forms: Sequence[str]) -> list[Pair]:
    """Two bases with two forms are paired in order, as in colour/color, coloured/colored."""
    if len(bases) == len(forms):
        return list(zip(bases, forms, strict=True))
    return [(base, form) for base in bases for form in forms]


def read_pairs(
    layout: Layout, rows: Sequence[Row], doublets: str | None, sounds: Collection[str] = ()
) -> list[list[Pair]]:
    """The pairs of a base and a form in each row. What is decided is noted in the layout.

    Args:
        layout: Of the table.
        rows: Those that have a base and a form.
        doublets: The marks that separate forms, or "none". By default, those of `MARKS` that
            stand between similar words, and are neither in bases nor at the edges of words.
        sounds: Symbols that are known to be sounds.
    """
    typed = [(row.get(layout.roles["base"]), row.get(layout.roles["form"])) for row in rows]
    listed = [_transcriptions(form) for _, form in typed]
    pairs = [
        (bare(base), "" if forms else bare(form))
        for (base, form), forms in zip(typed, listed, strict=True)
    ]
    whole = "\n".join(text for pair in pairs for text in pair)
    if doublets is None:
        possible = [mark for mark in MARKS if mark in whole and mark.strip() not in sounds]
        marks = [mark for mark in possible if _separates(layout, mark, rows, pairs)]
        if "~" in whole.replace(" ~ ", "") and "~" not in sounds:
            possible.append("~")
        if kept := "".join(mark.strip() for mark in possible if mark not in marks):
            layout.notes.append(
                f"{' '.join(kept)} in a word is read as part of it. If it separates rival forms, "
                f"pass --doublets '{kept}'."
            )
    else:
        marks = [] if doublets.lower() == "none" else list(doublets.replace(" ", ""))
    found = []
    for (base, form), forms in zip(pairs, listed, strict=True):
        present = [mark for mark in marks if mark in base or mark in form]
        if present and doublets is None:  # And/or is one word, even beside dreamed/dreamt.
            present = [m for m in present if m not in base or _evidence(m, base, form) != "sound"]
        if present or forms:
            found.append(_crossed(_split(base, present), forms or _split(form, present)))
        else:
            found.append([(base, form)])
    for row, row_pairs in zip(rows, found, strict=True):
        for base, form in row_pairs[1:]:
            if form.startswith("-") and not base.startswith("-"):
                raise layout.table.error(row, f"{form!r} is an ending. Write the whole form.")
    if several := [index for index, row_pairs in enumerate(found) if len(row_pairs) > 1]:
        layout.notes.append(
            f"{len(several):,} rows have several forms, such as {typed[several[0]][1]}, which "
            "share the row's count; --doublets none keeps them whole."
        )
    return found
