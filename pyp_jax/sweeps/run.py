"""Running a sweep."""

import os
import tempfile
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import xarray as xr

from pyp_jax.pyp.convergence import complaint
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.progress import log, progress
from pyp_jax.sweeps.pools import cluster_pool, cores, local_pool
from pyp_jax.sweeps.results import assemble, claim, save
from pyp_jax.sweeps.schedule import run_cells, share_here
from pyp_jax.sweeps.spec import Spec
from pyp_jax.sweeps.store import Store
from pyp_jax.sweeps.tasks import Result


def _warn(results: list[Result], errors: list[str]) -> None:
    for reason, count in Counter(filter(None, errors)).most_common(10):
        log.warning("%d of %d cells failed: %s", count, len(errors), reason)
    figures = [result["scalars"] for result in results if "r_hat" in result.get("scalars", {})]
    if short := sum(complaint(own["r_hat"], own["ess"]) is not None for own in figures):
        log.warning("%d of %d cells have NOT converged: see r_hat and ess.", short, len(results))
    rows = [row for result in results for row in result.get("predictions", [])]
    scored = {row["wug"] for row in rows if row["score"] == row["score"]}
    if unscored := list(dict.fromkeys(row["wug"] for row in rows if row["wug"] not in scored)):
        log.warning("No cell could score %d wugs: %s.", len(unscored), ", ".join(unscored[:10]))


def sweep(
    spec: Mapping[str, Any] | str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> xr.Dataset:
    """Run a learner over a grid. A cell that fails has its reason in `error`; the rest finish.

    Args:
        spec: A TOML file, or a mapping of the same shape.
        output: The folder for the results. Running again there does only what is not yet done.
        workers: Processes on this machine. By default, one for each core.
        scheduler: The address of a Dask scheduler to use instead.
    """
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("Give either a number of workers from 1, or a scheduler.")
    described = Spec.read(spec)
    cells = described.cells()
    if output:
        claim(Folder(output), any(cell.inputs.judgements is not None for cell in cells))
    keys = [cell.key for cell in cells]
    for inputs in {cell.inputs.digest: cell.inputs for cell in cells}.values():
        log.info("\n  ".join([inputs.lexicon.summary(), *inputs.lexicon.notes]))
    with ExitStack() as stack:
        folder = Path(output or stack.enter_context(tempfile.TemporaryDirectory()))
        store, failures = Store(folder), {}
        todo = {
            key: cell for key, cell in zip(keys, cells, strict=True) if store.result(key) is None
        }
        log.info("%d cells, of which %d are to be run.", len(cells), len(todo))
        if todo:
            if not scheduler:
                share_here(todo, store)
            pool = stack.enter_context(
                cluster_pool(scheduler) if scheduler else local_pool(workers or cores())
            )
            with progress("Running", len(todo), "cells", quiet=True) as bar:
                for done, (key, reason) in enumerate(run_cells(todo, store, pool), 1):
                    failures[key] = reason
                    bar.update()
                    if bar.disable and done * 10 // len(todo) > (done - 1) * 10 // len(todo):
                        log.info("%d of %d cells are done.", done, len(todo))
        results, errors = (
            [store.result(key) or {} for key in keys],
            [failures.get(key, "") for key in keys],
        )
        _warn(results, errors)
        dataset = assemble(described, cells, results, errors)
        if output:
            save(dataset, Folder(output))
        if not any(errors):
            store.drop_shared()
    return dataset
