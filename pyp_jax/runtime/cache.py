"""Results of fitting stages, kept on disk under the hash of all that determines them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from pyp_jax.runtime.arithmetic import arithmetic
from pyp_jax.runtime.files import replacing
from pyp_jax.runtime.progress import log

Arrays = dict[str, np.ndarray]

MAX_BYTES = 5_000_000_000

_stages: Path | None = None


def cache_folder() -> Path:
    """The user's cache folder for pyp-jax, which follows `XDG_CACHE_HOME`."""
    from platformdirs import user_cache_path

    return user_cache_path("pyp-jax", appauthor=False)


def keep_stages(folder: Path | None) -> None:
    """Keep stage results in `folder` from now on, or nowhere."""
    global _stages
    _stages = folder


def digest(*parts: object) -> str:
    """Hash arrays and tables by their contents, and plain Python values by their `repr`."""
    result = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype != object:
            result.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        elif isinstance(part, np.ndarray):
            result.update(digest(part.tolist()).encode())
        elif isinstance(part, dict):
            result.update(digest(*chain.from_iterable(part.items())).encode())
        elif hasattr(part, "to_csv"):  # The repr of a long DataFrame leaves out most of it.
            result.update(digest(part.to_csv()).encode())
        else:
            result.update(repr(part).encode() + b"\0")
    return result.hexdigest()


def files_digest(package: Path) -> str:
    """Changes with any of a package's code or data, but not with the system that checked it out."""
    result = hashlib.sha256()
    paths = [*package.rglob("*.py"), *package.glob("data/**/[!.]*.*")]
    for name in sorted(path.relative_to(package).as_posix() for path in paths):
        result.update(name.encode() + b"\0" + (package / name).read_bytes().replace(b"\r\n", b"\n"))
    return result.hexdigest()


@cache
def code_digest() -> str:
    """Changes with any edit to the package or upgrade of a numerical library."""
    from importlib.metadata import version

    libraries = ("jax", "jaxlib", "numpy", "numpyro", "optax", "flax", "scipy")
    return digest(files_digest(Path(__file__).parents[1]), *map(version, libraries))


def json_array(value: object) -> np.ndarray:
    """A value as the bytes of its JSON, to stand among arrays."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def read_arrays(path: Path) -> Arrays | None:
    """The arrays in a file, unless it is missing or damaged."""
    # A damaged archive can raise nearly anything.
    with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        return dict(stored)
    return None


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Write arrays atomically, without pickle."""
    with replacing(path) as temporary:
        np.savez(temporary, allow_pickle=False, **arrays)


def _evict(folder: Path) -> None:
    """Delete the oldest entries, down to `MAX_BYTES`."""
    with suppress(FileNotFoundError):  # Another run may be doing the same.
        entries, size = [(path.stat(), path) for path in folder.glob("*.npz")], 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            if (size := size + status.st_size) > MAX_BYTES:
                path.unlink()


def stages(
    name: str, inputs: Sequence[tuple[object, ...]], compute: Callable[[list[int]], list[Arrays]]
) -> list[Arrays]:
    """A stage's result for each of several inputs. `compute` gets the positions of the new ones.

    A cache that is damaged, full or read-only costs time and nothing else.
    """
    known: dict[str, Arrays] = {}
    keys = [f"{name}-{digest(code_digest(), *parts)[:32]}" for parts in inputs]
    ending = f"-{digest(arithmetic())[:16]}.npz" if _stages else ""
    for key in keys:
        if _stages and key not in known and (stored := read_arrays(_stages / (key + ending))):
            known[key] = stored
    missing = {key: position for position, key in enumerate(keys) if key not in known}
    for key, arrays in zip(
        missing, compute(list(missing.values())) if missing else [], strict=True
    ):
        known[key] = arrays
        try:
            if _stages:
                write_arrays(_stages / (key + ending), arrays)
                _evict(_stages)
        except OSError as error:
            log.warning("Could not write to the cache in %s: %s.", _stages, error.strerror)
    return [known[key] for key in keys]


def stage(name: str, inputs: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """`stages`, for one input."""
    return stages(name, [inputs], lambda _: [compute()])[0]
