"""Keeping text from being run as a formula by a spreadsheet, and getting it back unchanged.

A spreadsheet takes `-ed` and `=SUM(A1)` for formulas, unless an apostrophe leads. But an
apostrophe can be a sound too, as in X-SAMPA's `'@U`, so it is removed only where we put it.
"""

import codecs
import re

_FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)
_CALL = re.compile(r"'*\s*[=+\-@].*(\w\(|\|.*!)", re.DOTALL)  # Of a function, or of a program.
_NUMBER = re.compile(r"[+-]([\d.,]*\d[\d.,]*(e[+-]?\d+)?\s?%?|inf)", re.IGNORECASE)
_SAMPLED = 65_536
# Plain text and whole quoted cells, of which the last may be cut short.
_AS_WE_WRITE = re.compile(rb'(?:[^"\r]++|(?<![^\t,\n])"(?:[^"]|"")*+(?:"(?![^\t,\n])|\Z))*+')


def _needs_escape(text: str, in_file: bool) -> bool:
    if not _FORMULA.match(text) or _NUMBER.fullmatch(text.lstrip("'")):
        return False
    return in_file or bool(_CALL.match(text))


def escaped(text: str, in_file: bool = True) -> str:
    """Text for a spreadsheet. A pipe leads to a program, so there only calls are escaped.

    >>> [escaped(text) for text in ("-ed", "'-ed", "-0.5", "ta-ka")]
    ["'-ed", "''-ed", '-0.5', 'ta-ka']
    >>> [escaped(text, in_file=False) for text in ("-ed", "=SUM(A1)")]
    ['-ed', "'=SUM(A1)"]
    """
    return f"'{text}" if _needs_escape(text, in_file) else text


def unescaped(text: str, in_file: bool) -> str:
    """The inverse of `escaped`. `in_file` is whether the text comes from a file that `is_ours`.

    >>> unescaped("'-ed", True), unescaped("'@U", False), unescaped("'=SUM(A1)", False)
    ('-ed', "'@U", '=SUM(A1)')
    """
    return text[1:] if text.startswith("'") and _needs_escape(text, in_file) else text


def is_ours(data: bytes) -> bool:
    """Whether a file starts as our tables do: a byte-order mark, LF alone, and paired quotes.

    Excel and Notepad, which also write the mark, end their lines in CR LF.
    """
    start = data[len(codecs.BOM_UTF8) : _SAMPLED]
    return data.startswith(codecs.BOM_UTF8) and bool(_AS_WE_WRITE.fullmatch(start))
