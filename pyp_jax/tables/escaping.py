"""Keeping text as text in a spreadsheet, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*(?![+-][\d.,]*\d([eE][+-]?\d+)?%?\Z)[=+\-@\t\r].", re.DOTALL)


def escaped(text: str) -> str:
    """Text behind an apostrophe, if a spreadsheet would run it or `unescaped` would alter it.

    >>> escaped("-ed"), escaped("'-ed"), escaped("-1.5"), escaped("'tis")
    ("'-ed", "''-ed", '-1.5', "'tis")
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    """Undo `escaped`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
