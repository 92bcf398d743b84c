"""Writing files so that nothing is lost: never by halves, and never over an input.

Every reader of users' files calls `protect`, and every writer goes through `replacing`. A command
names its outputs first, with `writing_to`, so that a clash is refused before any work.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyp_jax.runtime.errors import InputError

PathLike = str | os.PathLike[str]

_inputs: set[Path] = set()
_outputs: list[Path] = []
_results: dict[tuple[int, ...], str] = {}
"""The kind of each file that is known to be a result of ours, by its `_stamp`."""


def _same(first: PathLike, second: PathLike) -> bool:
    """Whether two paths lead to one ordinary file, by any spelling or link."""
    one, other = Path(os.path.realpath(first)), Path(os.path.realpath(second))
    return one.is_file() and other.is_file() and one.samefile(other)


def _stamp(path: PathLike) -> tuple[int, ...]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _clash(output: PathLike, source: PathLike) -> InputError:
    return InputError(
        f"Writing {readable(output)} would replace the input {readable(source)}. "
        "Choose another name."
    )


def protect(path: PathLike, kind: str = "") -> None:
    """Note that a file is an input, which this process must then never replace.

    Args:
        path: The file, which is about to be read.
        kind: "model" or "sweep" if it is one. Python may save a newer one in its place.
    """
    for output in _outputs:
        if _same(output, path):
            raise _clash(output, path)
    if Path(path).is_file():
        _inputs.add(Path(path).resolve())
        if kind:
            _results[_stamp(path)] = kind


def _standard_stream(path: PathLike) -> int | None:
    """The descriptor of standard output or error, if that is where a path leads."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(Path(path).stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: PathLike) -> bool:
    """Whether a path is a pipe, a device or standard output, which cannot be replaced."""
    special = Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()
    return special or _standard_stream(path) is not None


def check_output(path: PathLike, kind: str = "") -> None:
    """Refuse a path that is an input, or at which nothing could be written. See `replacing`."""
    target = Path(os.path.realpath(path))
    if target.is_file() and _results.get(_stamp(target)) != kind:
        for source in tuple(_inputs):
            if _same(path, source):
                raise _clash(path, source)
    if is_stream(path):
        return
    folder = target if target.is_dir() else next(p for p in target.parents if p.exists())
    if not folder.is_dir():
        raise NotADirectoryError(0, f"{readable(folder)} is not a folder", os.fspath(path))
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(0, "No permission to write", os.fspath(path))


@contextmanager
def writing_to(outputs: Iterable[PathLike]) -> Iterator[None]:
    """Run a command that will write these paths: to read one of them is refused at once."""
    _inputs.clear()
    _outputs[:] = map(Path, outputs)
    try:
        for output in _outputs:
            check_output(output)
        yield
    finally:
        _outputs.clear()


@contextmanager
def _into_stream(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        temporary = Path(folder, f"output{path.suffix}")
        yield temporary
        descriptor = _standard_stream(path)
        sys.stdout.flush()
        # Opening standard output afresh would empty a file that it appends to.
        stream = os.fdopen(os.dup(descriptor), "wb") if descriptor else path.open("wb")
        with stream, temporary.open("rb") as contents:
            shutil.copyfileobj(contents, stream)


@contextmanager
def _into_file(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays because writers choose their format by it.
    temporary = target.with_name(f".pyp-jax-{os.urandom(6).hex()}{path.suffix}")
    try:
        if target.exists():
            temporary.touch()
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(temporary, -1, target.stat().st_gid)
                    os.chown(temporary, target.stat().st_uid, -1)
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing(path: PathLike, kind: str = "") -> Iterator[Path]:
    """Yield a temporary path, whose contents become those of `path` if the block succeeds.

    A link is followed, a replaced file keeps its mode, and a pipe gets the bytes.

    Args:
        path: Where to write. It must not be an input.
        kind: "model", "sweep" or "table". A result of ours may give way to one of its own kind,
            even if it has been read back.
    """
    check_output(path, kind)
    try:
        with (_into_stream if is_stream(path) else _into_file)(Path(path)) as temporary:
            yield temporary
    except OSError as error:
        error.filename, error.filename2 = str(path), None  # Users never named the temporary file.
        raise
    if kind and not is_stream(path):
        _results[_stamp(os.path.realpath(path))] = kind


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically, with the same line ends on every system."""
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def readable(name: object) -> str:
    """A path or an argument as text, even if an ASCII locale could not decode it."""
    return str(name).encode(errors="surrogateescape").decode(errors="replace")
