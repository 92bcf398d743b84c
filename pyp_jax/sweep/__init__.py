"""Grids of runs, on this machine or on Dask.

`pyp_jax.sweep` is both this package and, when it is called, `pyp_jax.sweep.run.sweep`.
"""

import sys
from types import ModuleType
from typing import Any


class _Callable(ModuleType):
    """Importing a subpackage binds its name in the parent, which would hide a function there."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from pyp_jax.sweep.run import sweep

        return sweep(*args, **kwargs)


sys.modules[__name__].__class__ = _Callable
