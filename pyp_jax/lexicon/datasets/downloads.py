"""The files of the named data sets, which cannot be shipped and so are fetched on first use."""

import os
from pathlib import Path
from typing import NamedTuple

from pyp_jax.lexicon.datasets.records import as_records
from pyp_jax.runtime.cache import cache_folder
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.tables.reading import read_table, read_text

HOST = "https://raw.githubusercontent.com"


def downloaded(name: str) -> Path:
    """Where a data file is kept in the user's cache."""
    return cache_folder() / "data" / name


def provided(name: str) -> Path | None:
    """A file in the folder `PYP_JAX_DATA`, where it may be gzipped, if it is there."""
    if folder := os.environ.get("PYP_JAX_DATA"):
        for path in (Path(folder, name), Path(folder, f"{name}.gz")):
            if path.is_file():
                return path
    return None


class Pin(NamedTuple):
    """A file at one commit of a repository.

    Attributes:
        name: Its path under `PYP_JAX_DATA`, which ends with its name upstream.
        folder: The repository, the commit and the folder that hold it.
        sha256: Of its bytes.
    """

    name: str
    folder: str
    sha256: str

    def fetch(self) -> Path:
        """The file from `PYP_JAX_DATA`, or else downloaded and checked."""
        if path := provided(self.name):
            return path
        import pooch

        target = downloaded(self.name)
        url = f"{HOST}/{self.folder}/{target.name}"
        pooch.get_logger().setLevel("WARNING")
        if not target.exists():
            log.info("Downloading %s ...", url)
        try:
            return Path(pooch.retrieve(url, self.sha256, target.name, target.parent))
        except (OSError, ValueError) as error:
            wrong = isinstance(error, ValueError)
            cause = "its checksum is wrong" if wrong else type(error).__name__
            raise InputError(
                f"Could not download {url} ({cause}). Save it as {self.name} in a folder, and "
                "set PYP_JAX_DATA to that folder."
            ) from None

    def rows(self) -> list[list[str]]:
        """The cells of each line of a tab-separated file."""
        lines = read_text(self.fetch()).splitlines()
        return [[cell.strip() for cell in line.split("\t")] for line in lines if line.strip()]

    def records(self) -> list[dict[str, str]]:
        """The rows of a table with a header."""
        return as_records(read_table(self.fetch()))
