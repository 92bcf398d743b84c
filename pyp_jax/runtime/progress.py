"""Notices and progress bars, both on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

log = logging.getLogger("pyp_jax")


@contextmanager
def quietly(least: int, *names: str) -> Iterator[None]:
    """Drop the named loggers' messages below a level."""
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(least)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@cache
def _bar() -> type:
    from tqdm import tqdm

    # Its own lock is a semaphore, which a sweep's worker would leak if it were stopped.
    return type("Bar", (tqdm,), {"_lock": RLock()})


def progress(description: str, total: int | None, unit: str, quiet: bool = False) -> Any:
    """A tqdm bar that appears once the work proves slow. Logs get a line, unless `quiet`."""
    visible = sys.stderr.isatty() or "ipykernel" in sys.modules
    if not visible and not quiet:
        log.info("%s ...", description)
    return _bar()(
        desc=description, total=total, unit=f" {unit}", disable=not visible, leave=False, delay=0.3
    )
