"""Dropping repeats from a stream of any length, without holding it in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")


def without_repeats(items: Iterable[Item]) -> Iterator[Item]:
    """The first of the items that have each `repr`, as they come.

    >>> list(without_repeats(["wug", "dax", "wug"]))
    ['wug', 'dax']
    """
    # A database without a name keeps 2 MB in memory, and the rest in a file that nothing outlives.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("PRAGMA journal_mode = OFF")
        seen.execute("CREATE TABLE seen (item TEXT PRIMARY KEY) WITHOUT ROWID")
        for item in items:
            try:
                added = seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", [repr(item)])
            except sqlite3.OperationalError as error:
                raise OSError(0, f"Cannot keep a temporary file ({error})", "TMPDIR") from None
            if added.rowcount:
                yield item
