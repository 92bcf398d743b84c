"""Refusing, before any work, a command whose output is one of its inputs."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from pyp_jax.runtime.files import protect, writing_to

OUTPUTS = ("output", "export", "figure", "figures")
"""What a command calls its parameters that name a file or a folder to write."""


def _names_a_file(value: Any) -> bool:
    """A bare word may be a wug or a model. If it is a file, it is protected when it is read."""
    if isinstance(value, str):
        return "." in value and os.path.isfile(value)  # noqa: PTH113 (Path raises if too long.)
    return isinstance(value, Path)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with every file that it is given or reads kept safe from its `OUTPUTS`."""

    @wraps(command)
    def run(**options: Any) -> None:
        given = [
            (name in OUTPUTS, value)
            for name, values in options.items()
            for value in (values if isinstance(values, list) else [values])
        ]
        with writing_to(value for written, value in given if written and value):
            for written, value in given:
                if not written and _names_a_file(value):
                    protect(value)
            command(**options)

    return run
