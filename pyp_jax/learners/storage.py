"""Saved models: one netCDF file with the settings, the lexicon, its analysis and arrays."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import xarray as xr

from pyp_jax import __version__
from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.archive import to_json
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import protect, replacing

FORMAT_VERSION = 2
_NOTICE = (
    "This file holds its whole lexicon, and may be shared only on that lexicon's terms. The "
    "built-in English tables are under CC BY-SA 4.0 and derive from wordfreq (Robyn Speer, with "
    "SUBTLEX), CMUdict, LemmInflect and Brill's lexicon: pass on pyp-jax's NOTICE.md with them."
)


class Saved(NamedTuple):
    """What a model's file holds. The fields are those of `Model`."""

    learner: Settings
    lexicon: Lexicon
    cells: dict[str, Analysis]
    seed: int
    arrays: Arrays
    computed: dict[str, str]


def _text(text: str) -> xr.Dataset:
    return xr.Dataset({"json": ("utf8", np.frombuffer(text.encode(), np.uint8))})


def save(model: Saved, extras: dict[str, xr.Dataset], path: str | os.PathLike[str]) -> None:
    """Write a model, with further groups for other programs, atomically."""
    attributes = {
        "format": "pyp-jax model",
        "format_version": FORMAT_VERSION,
        "pyp_jax_version": __version__,
        "model": model.learner.name,
        "settings": json.dumps(asdict(model.learner)),
        "seed": str(model.seed),
        "lexicon": model.lexicon.summary(),
        "notice": _NOTICE,
        **model.computed,
    }
    state = {
        name: ([f"{name}_axis{axis}" for axis in range(array.ndim)], array)
        for name, array in model.arrays.items()
    }
    groups = {
        "/": xr.Dataset(attrs=attributes),
        "lexicon": _text(model.lexicon.to_json()),
        "analysis": _text(to_json(model.cells)),
        "state": xr.Dataset(state),
    }
    tree = xr.DataTree.from_dict(groups | extras)
    checksums = {
        name: {"fletcher32": True}
        for name, array in model.arrays.items()
        if array.dtype.kind in "iuf"
    }
    packed = {"json": {"zlib": True}}
    encoding = {"/lexicon": packed, "/analysis": packed, "/state": checksums}
    write_tree(tree, path, encoding)


def write_tree(
    tree: xr.DataTree, path: str | os.PathLike[str], encoding: dict | None = None
) -> None:
    """Write a netCDF file atomically."""
    # HDF5 does not recover from a failed write, so the file is made in memory.
    contents = tree.to_netcdf(engine="h5netcdf", encoding=encoding)
    with replacing(path, tree.attrs["format"].removeprefix("pyp-jax ")) as temporary:
        temporary.write_bytes(contents)


@contextmanager
def opened(path: str | os.PathLike[str], kind: str, newest: int) -> Iterator[xr.DataTree]:
    """A model's or a sweep's file, with one clear error for whatever can be wrong with it."""
    if not Path(path).is_file():
        raise InputError(f"Cannot read {path}: there is no such file.")
    try:
        # The attributes are checked first, since a newer layout may not open at all.
        with h5py.File(path) as file:
            attributes = {name: np.ravel(value)[0] for name, value in file.attrs.items()}
        if attributes.get("format") != f"pyp-jax {kind}":
            raise InputError(f"{path} is not a pyp-jax {kind}.")
        protect(path, kind)
        if attributes["format_version"] > newest:
            raise InputError(
                f"{path} was saved by pyp-jax {attributes['pyp_jax_version']}, in a newer "
                "format. Upgrade pyp-jax to open it."
            )
        with xr.open_datatree(path, engine="h5netcdf", phony_dims="sort") as tree:
            yield tree
    except (OSError, KeyError, RuntimeError):
        raise InputError(f"{path} is damaged, or is not a pyp-jax {kind}.") from None
