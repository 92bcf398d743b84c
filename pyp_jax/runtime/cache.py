"""Results of fitting stages, kept on disk under the hash of all that determines them."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from pyp_jax.runtime.files import replacing
from pyp_jax.runtime.progress import log

Arrays = dict[str, np.ndarray]

_stages: Path | None = None


def cache_folder() -> Path:
    """The user's cache folder for pyp-jax, which follows `XDG_CACHE_HOME`."""
    return user_cache_path("pyp-jax", appauthor=False)


def keep_stages(folder: Path | None) -> None:
    """Keep stage results in `folder` from now on, or nowhere."""
    global _stages
    _stages = folder


def digest(*parts: object) -> str:
    """Hash arrays by their bytes and plain Python values by their `repr`."""
    result = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            result.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            result.update(repr(part).encode() + b"\0")
    return result.hexdigest()


@cache
def _code_digest() -> str:
    """Changes with any edit to the package or upgrade of a numerical library."""
    from importlib.metadata import version

    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    libraries = ("jax", "jaxlib", "numpy", "numpyro", "optax", "flax")
    return digest(*(path.read_text("utf-8") for path in sources), *map(version, libraries))


def stage(name: str, inputs: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """Return `compute()`, from the cache if it has been run on the same `inputs`.

    A cache that is damaged, full or read-only costs time and nothing else.
    """
    if _stages is None:
        return compute()
    path = _stages / f"{name}-{digest(_code_digest(), *inputs)[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = compute()
    try:
        with replacing(path) as temporary:
            np.savez(temporary, allow_pickle=False, **arrays)
    except OSError as error:
        log.warning("Could not write to the cache in %s: %s.", _stages, error.strerror)
    return arrays
