"""A sweep's results as tidy tables, and its files."""

import json
import tempfile
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
import xarray as xr

from pyp_jax.learners.storage import opened, write_tree
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import PathLike
from pyp_jax.runtime.folders import Folder
from pyp_jax.tables.writing import write_table

FORMAT_VERSION = 1


def grid_of(dataset: xr.Dataset) -> list[str]:
    """The dimensions that were keys of the grid."""
    return [name for name in json.loads(dataset.attrs["grid"]) if name in dataset.dims]


def scalars_of(dataset: xr.Dataset) -> list[str]:
    """The variables that have one value for each run."""
    grid = set(grid_of(dataset))
    return [str(name) for name, values in dataset.items() if set(values.dims) <= grid]


def tidy(dataset: xr.Dataset, names: Sequence[str]) -> pd.DataFrame:
    """Some variables as a table, with a row for each run and each of their further labels."""
    chosen = dataset[list(names)].expand_dims("_row")
    order = [*grid_of(dataset), *(d for d in chosen.dims if d not in grid_of(dataset))]
    table = (
        chosen.to_dataframe(order)
        .reset_index()
        .drop(columns=["_row", "candidate"], errors="ignore")
    )
    return table[[*(column for column in table if column not in names), *names]]


def _tables(dataset: xr.Dataset) -> dict[str, pd.DataFrame]:
    scores = [name for name in ("score", "low", "high") if name in dataset]
    tables = {"results.csv": tidy(dataset, [*scores, *scalars_of(dataset)])}
    if "fit" in dataset:
        tables["fit.csv"] = tidy(dataset, ["fit", "fit_low", "fit_high"]).dropna(subset="fit")
    return tables


def _adopt_unrecorded(folder: Folder) -> None:
    """Results that were copied here, or written before there were records, are ours too."""
    with suppress(InputError), tempfile.TemporaryDirectory() as scratch:
        tables = _tables(load_sweep(folder.path))
        folder.adopt("results.nc")
        for name, table in tables.items():
            write_table(table, expected := Path(scratch, name))
            found = folder.path / name
            text = expected.read_bytes()
            if found.is_file() and found.read_bytes() in (text, text.removeprefix(BOM_UTF8)):
                folder.adopt(name)


def claim(folder: Folder, judged: bool) -> None:
    """Refuse a folder in which `save` would replace a file of the user's."""
    if (folder.path / "results.nc").is_file() and not folder.is_ours("results.nc"):
        _adopt_unrecorded(folder)
    folder.claim(["results.nc"], "sweep")
    folder.claim(["results.csv", "fit.csv"] if judged else ["results.csv"])


def save(dataset: xr.Dataset, folder: Folder) -> None:
    """Write results.nc, results.csv and, if there were judgements, fit.csv."""
    with folder.writing("results.nc", "sweep") as temporary:
        write_tree(xr.DataTree(dataset), temporary)
    for name, table in _tables(dataset).items():
        with folder.writing(name) as temporary:
            write_table(table, temporary)
    if "fit" not in dataset:
        folder.discard("fit.csv")


def load_sweep(path: PathLike) -> xr.Dataset:
    """Open a sweep's folder, or its results.nc."""
    file = Path(path, "results.nc") if Path(path).is_dir() else path
    with opened(file, "sweep", FORMAT_VERSION) as tree:
        return tree.to_dataset().load()
