"""Wugs and forms as people type them: when two texts are one word, and what a form changes."""

import unicodedata
from difflib import SequenceMatcher

from pyp_jax.phonology.notation import VARIANTS


def plain(text: str) -> str:
    """Text without the differences that nobody means: Unicode form, g for ɡ, runs of spaces.

    >>> plain("ɡa:  ʧ") == plain("gaː t͡ʃ")
    True
    """
    return " ".join(unicodedata.normalize("NFD", text).translate(VARIANTS).split())


def loose(text: str) -> str:
    """`plain` text without spaces or capitals, which only some notations give a meaning."""
    return plain(text).replace(" ", "").casefold()


def change_of(wug: str, form: str) -> str:
    """What a form does to its wug, letter by letter.

    >>> change_of("Bral", "Bräle"), change_of("v d i b", "s o v d i b"), change_of("pind", "pind")
    ('a → ä, -e', 'so-', 'no change')
    """
    before, after = (
        unicodedata.normalize("NFC", text).replace(" ", "").strip("/").lower()
        for text in (wug, form)
    )
    edits = []
    for action, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        old, new = before[start:end], after[first:last]
        if action == "insert" and start in (0, len(before)):
            edits.append(f"-{new}" if start else f"{new}-")
        elif action != "equal":
            edits.append(f"{old or '∅'} → {new or '∅'}")
    return ", ".join(edits) or "no change"
