"""What the rows of predictions gain when their words are in English spelling."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from pyp_jax.lexicon.english import is_transcribed, pronounce_past, real_pasts, spell
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.phonology.notation import Word


def add_spellings(rows: Sequence[dict[str, Any]], wug: Wug, forms: Sequence[Word]) -> None:
    """Give a wug's rows a `spelling`. Add to `why` how a form is read, and whether it is real."""
    text, given = wug.text.strip(), (wug.form or "").strip()
    is_spelled, pasts = bool(given) and not is_transcribed(given), real_pasts(text).values()
    for row, derived in zip(rows, forms, strict=True):
        if math.isnan(row["score"]) or (is_transcribed(text) and not is_spelled):
            row["spelling"] = ""
            continue
        form = pronounce_past(given, text) if given else derived
        notes = [f"read as /{''.join(form)}/"] if is_spelled else []
        if pasts:
            notes.append("the real past" if form in pasts else "not the real past")
        row["spelling"] = given if is_spelled else spell(form, text)
        row["why"] = "; ".join(filter(None, [*notes, row["why"]]))


def without_idle_spelling(columns: Sequence[str], wugs: Iterable[str]) -> list[str]:
    """The columns, but without `spelling` if every one of these wugs is in IPA."""
    is_idle = all(is_transcribed(wug.strip()) for wug in wugs)
    return [name for name in columns if name != "spelling" or not is_idle]
