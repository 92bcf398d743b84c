"""Notices and progress bars, both on standard error."""

import logging
import sys
from typing import Any

log = logging.getLogger("pyp_jax")


def progress(description: str, total: int | None, unit: str, quiet: bool = False) -> Any:
    """A tqdm bar that appears once the work proves slow. Logs get a line, unless `quiet`."""
    from tqdm import tqdm

    visible = sys.stderr.isatty() or "ipykernel" in sys.modules
    if not visible and not quiet:
        log.info("%s ...", description)
    return tqdm(
        desc=description, total=total, unit=f" {unit}", disable=not visible, leave=False, delay=0.3
    )
