"""A sweep's folder, where each finished piece of work is kept at once under its content's key."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from pyp_jax.learners.partitions import arrays_of, joined_arrays
from pyp_jax.runtime.cache import digest, read_arrays, write_arrays
from pyp_jax.runtime.files import write_text
from pyp_jax.sweeps.tasks import Result, Shared

_KEPT = "cells"  # The documented name of the folder of finished runs.


class Store:
    """Finished runs, and the shared stages of runs still to come.

    Args:
        folder: The sweep's.
        arithmetic: How the work is computed. What was computed in another way is not found.
    """

    def __init__(self, folder: Path, arithmetic: object) -> None:
        self._runs, self._shared = folder / _KEPT, folder / _KEPT / "shared"
        self._arithmetic = digest(arithmetic)
        self._runs.mkdir(parents=True, exist_ok=True)

    def _name(self, key: str, suffix: str) -> str:
        return digest(key, self._arithmetic)[:32] + suffix

    def result(self, key: str) -> Result | None:
        """A run's result, if it is there and whole."""
        with suppress(OSError, ValueError):
            return json.loads((self._runs / self._name(key, ".json")).read_text("utf-8"))
        return None

    def keep_result(self, key: str, result: Result) -> None:
        """Keep a run's result."""
        write_text(self._runs / self._name(key, ".json"), json.dumps(result))

    def shared(self, key: str) -> Shared | None:
        """A shared stage, if it is there and whole."""
        if (arrays := read_arrays(self._shared / self._name(key, ".npz"))) is None:
            return None
        parts = [arrays_of(arrays, index) for index in range(arrays["parts"])]
        return Shared(parts, float(arrays["seconds"]))

    def keep_shared(self, key: str, shared: Shared) -> None:
        """Keep a shared stage."""
        sizes = {"parts": np.array(len(shared.parts)), "seconds": np.array(shared.seconds)}
        write_arrays(self._shared / self._name(key, ".npz"), joined_arrays(shared.parts) | sizes)

    def drop_shared(self) -> None:
        """Delete the shared stages, which are large, once no run needs them."""
        for path in self._shared.glob(f"{'[0-9a-f]' * 32}.npz"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._shared.rmdir()
