"""The one error that users are expected to meet."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, word or setting cannot be used. The message says why."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the likeliest intended."""
    known = list(known)
    close = get_close_matches(name, known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}.")
