"""Folders in which pyp-jax, and not the user, chooses the names of files."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import PathLike, check_output, readable, replacing

RECORD = ".pyp-jax"
"""A hidden file with a line for each file written beside it: its SHA-256 and its name."""


def _line(contents: Path, name: str) -> bytes:
    with contents.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {readable(name)}".encode()


class Folder:
    """A folder in which we replace or delete only what we wrote, and nobody has edited since."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(os.path.realpath(path))

    def is_ours(self, name: str) -> bool:
        """Whether there is a file of this name, as we wrote it."""
        record, file = self.path / RECORD, self.path / name
        if not record.is_file() or not file.is_file():
            return False
        return _line(file, name) in record.read_bytes().splitlines()

    def adopt(self, name: str, contents: Path | None = None) -> None:
        """Record a file as ours: as it is now, or with the contents that it is about to get."""
        with (self.path / RECORD).open("ab") as record:
            record.write(_line(contents or self.path / name, name) + b"\n")

    def claim(self, names: Iterable[str], kind: str = "") -> None:
        """Refuse, before any work, unless every one of these files can be written safely."""
        names = list(names)
        for name in names:
            check_output(self.path / name, kind)
        taken = [name for name in names if (self.path / name).exists() and not self.is_ours(name)]
        if taken:
            raise InputError(
                f"{readable(self.path)} has files that would be replaced, and that "
                f"pyp-jax has no record of writing as they are: {readable(', '.join(taken))}. "
                "Move them, or write somewhere else."
            )

    @contextmanager
    def writing(self, name: str, kind: str = "") -> Iterator[Path]:
        """As `replacing`, for a file in this folder."""
        self.claim([name], kind)
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / name, kind) as temporary:
            yield temporary
            # Recorded first, so that a crash cannot leave a file of ours that looks foreign.
            self.adopt(name, temporary)

    def discard(self, name: str) -> None:
        """Delete a file that is out of date, if it is ours."""
        with suppress(InputError):  # It is an input.
            if self.is_ours(name):
                check_output(self.path / name)
                (self.path / name).unlink()
