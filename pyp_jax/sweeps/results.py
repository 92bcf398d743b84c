"""A sweep's results as one Dataset, its tidy tables, and its file."""

import json
import os
import platform
import tempfile
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pyp_jax import __version__
from pyp_jax.learners.storage import opened, write_tree
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.folders import Folder
from pyp_jax.sweeps.spec import Cell, Spec
from pyp_jax.sweeps.tasks import Result
from pyp_jax.tables.writing import write_table

FORMAT_VERSION = 1
MAX_VALUES = 200_000_000
_PACKAGES = ("jax", "numpyro", "flax", "optax", "numpy", "xarray")
_CANDIDATE = ("wug", "context", "form")
_DIMENSIONS = {
    "classes": ["class"],
    "wug_classes": ["nonce", "class"],
    "fit": ["group", "item_class", "metric"],
}
# A class that a learner never heard has no share of anything.
_ZERO_IF_ABSENT = (
    "class_prior",
    "class_prior_low",
    "class_prior_high",
    "type_share",
    "token_share",
    "class_probability",
    "score",
    "low",
    "high",
)


def _label(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(getattr(value, "name", value))


def _coordinate(levels: list[Any]) -> list[Any]:
    numeric = all(isinstance(level, int | float) for level in levels)
    labels = levels if numeric else list(map(_label, levels))
    return (
        labels
        if len(set(labels)) == len(labels)
        else [f"{x} ({i})" for i, x in enumerate(labels, 1)]
    )


def _spread(
    tables: Sequence[list[dict] | None], keys: list[str], grid: dict[str, list]
) -> xr.Dataset:
    """Each cell's rows, laid out over the grid and the union of their keys. None is no answer."""
    rows = pd.DataFrame(
        [row | {"_cell": cell} for cell, table in enumerate(tables) for row in table or ()]
    )
    if rows.empty:
        return xr.Dataset()
    codes, labels = (
        zip(*(pd.factorize(rows.pop(key)) for key in keys), strict=True) if keys else ((), ())
    )
    shape, cells = tuple(map(len, labels)), rows.pop("_cell").to_numpy()
    if len(tables) * np.prod(shape) > MAX_VALUES:
        raise InputError(
            f"The results would have over {MAX_VALUES:,} scores. Use fewer wugs or cells."
        )
    variables = {}
    for name, column in rows.items():
        values = np.full((len(tables), *shape), np.nan)
        if name in _ZERO_IF_ABSENT:
            values[[cell for cell, table in enumerate(tables) if table is not None]] = 0
        values[(cells, *codes)] = column.to_numpy(float, na_value=np.nan)
        variables[name] = [*grid, *keys], values.reshape((*map(len, grid.values()), *shape))
    return xr.Dataset(variables, {key: list(own) for key, own in zip(keys, labels, strict=True)})


def _predictions(results: Sequence[Result], grid: dict[str, list]) -> xr.Dataset:
    """A wug without any form keeps a row only if no cell derives one."""
    tables = [result.get("predictions", []) for result in results]
    derived = {row["wug"] for table in tables for row in table if row["form"]}
    order = {
        wug: at for at, wug in enumerate(dict.fromkeys(row["wug"] for t in tables for row in t))
    }
    candidates = sorted(
        {
            tuple(row[k] for k in _CANDIDATE)
            for t in tables
            for row in t
            if row["form"] or row["wug"] not in derived
        },
        key=lambda candidate: (order[candidate[0]], candidate),
    )
    numbers = {candidate: number for number, candidate in enumerate(candidates)}
    numbered = [
        [
            {
                "candidate": numbers[key],
                "score": row["score"],
                "low": row["low"],
                "high": row["high"],
            }
            for row in table
            if (key := tuple(row[k] for k in _CANDIDATE)) in numbers
        ]
        if table
        else None
        for table in tables
    ]
    if not (found := _spread(numbered, ["candidate"], grid)):
        return found
    columns = zip(_CANDIDATE, zip(*candidates, strict=True), strict=True)
    names = {key: ("candidate", list(own)) for key, own in columns if key != "context" or any(own)}
    return found.sortby("candidate").assign_coords(names)


def assemble(
    spec: Spec, cells: Sequence[Cell], results: Sequence[Result], errors: Sequence[str]
) -> xr.Dataset:
    """The Dataset. A failed cell has an empty result, and NaN everywhere."""
    # The mgl setting named score would clash with the variable.
    grid = {"score_setting" if k == "score" else k: _coordinate(v) for k, v in spec.grid.items()}
    parts = [
        _predictions(results, grid),
        _spread([[r["scalars"]] if r else [] for r in results], [], grid),
    ]
    parts += [
        _spread([r.get(name) for r in results], keys, grid) for name, keys in _DIMENSIONS.items()
    ]
    dataset = xr.merge(parts, join="outer", compat="no_conflicts").assign_coords(grid)
    dataset["error"] = list(grid), np.reshape(errors, list(map(len, grid.values())))
    inputs = {cell.inputs.digest: cell.inputs for cell in cells}
    return dataset.assign_attrs(
        format="pyp-jax sweep",
        format_version=FORMAT_VERSION,
        pyp_jax_version=__version__,
        grid=json.dumps(list(grid)),
        spec=json.dumps(spec.fixed | {"grid": spec.grid}, default=_label, ensure_ascii=False),
        defaults=json.dumps({cell.learner.name: vars(type(cell.learner)()) for cell in cells}),
        versions=json.dumps(
            {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES}
        ),
        inputs=json.dumps(
            [
                {
                    "lexicon": own.lexicon.summary(),
                    "wugs": len(own.wugs),
                    "judgements": own.judgements and own.judgements.summary(),
                    "sha256": key,
                }
                for key, own in inputs.items()
            ],
            ensure_ascii=False,
        ),
    )


def grid_of(dataset: xr.Dataset) -> list[str]:
    """The dimensions that were keys of the grid."""
    return [name for name in json.loads(dataset.attrs["grid"]) if name in dataset.dims]


def scalars_of(dataset: xr.Dataset) -> list[str]:
    """The variables that have one value for each cell."""
    grid = set(grid_of(dataset))
    return [str(name) for name, values in dataset.items() if set(values.dims) <= grid]


def tidy(dataset: xr.Dataset, names: Sequence[str]) -> pd.DataFrame:
    """Some variables as a table, with a row for each cell and each of their further labels."""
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


def load_sweep(path: str | os.PathLike[str]) -> xr.Dataset:
    """Open a sweep's folder, or its results.nc."""
    file = Path(path, "results.nc") if Path(path).is_dir() else path
    with opened(file, "sweep", FORMAT_VERSION) as tree:
        return tree.to_dataset().load()
