"""A sweep's folder, where each finished piece of work is kept at once under its content's key."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from pyp_jax.runtime.cache import read_arrays, write_arrays
from pyp_jax.runtime.files import write_text
from pyp_jax.sweeps.tasks import Result, Shared


class Store:
    """Finished cells, and the shared stages of cells still to come."""

    def __init__(self, folder: Path) -> None:
        self._cells, self._shared = folder / "cells", folder / "cells" / "shared"
        self._cells.mkdir(parents=True, exist_ok=True)

    def result(self, key: str) -> Result | None:
        """A cell's result, if it is there and whole."""
        with suppress(OSError, ValueError):
            return json.loads((self._cells / f"{key}.json").read_text("utf-8"))
        return None

    def keep_result(self, key: str, result: Result) -> None:
        """Keep a cell's result."""
        write_text(self._cells / f"{key}.json", json.dumps(result))

    def shared(self, key: str) -> Shared | None:
        """A shared stage, if it is there and whole."""
        if (arrays := read_arrays(self._shared / f"{key}.npz")) is None:
            return None
        found = Shared({}, float(arrays.pop("seconds")))
        for name, array in arrays.items():
            stage, part = name.split(".", 1)
            found.stages.setdefault(stage, {})[part] = array
        return found

    def keep_shared(self, key: str, shared: Shared) -> None:
        """Keep a shared stage."""
        arrays = {
            f"{stage}.{part}": a for stage, own in shared.stages.items() for part, a in own.items()
        }
        write_arrays(self._shared / f"{key}.npz", arrays | {"seconds": np.array(shared.seconds)})

    def drop_shared(self) -> None:
        """Delete the shared stages, which are large, once no cell needs them."""
        for path in self._shared.glob(f"{'[0-9a-f]' * 32}.npz"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._shared.rmdir()
