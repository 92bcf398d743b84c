"""Running a sweep."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import xarray as xr

from pyp_jax.pyp.convergence import complaint
from pyp_jax.runtime.arithmetic import Arithmetic, arithmetic
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import PathLike
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.progress import log, progress
from pyp_jax.sweeps.assembly import assemble
from pyp_jax.sweeps.pools import ClusterLostError, Pool, cluster_pool, cores, local_pool
from pyp_jax.sweeps.results import claim, save
from pyp_jax.sweeps.schedule import arithmetic_of, perform, share_here
from pyp_jax.sweeps.spec import Run, Spec
from pyp_jax.sweeps.store import Store
from pyp_jax.sweeps.tasks import Result


def _warn(results: list[Result], errors: list[str]) -> None:
    for reason, count in Counter(filter(None, errors)).most_common(10):
        log.warning("%d of %d runs failed: %s", count, len(errors), reason)
    figures = [result["scalars"] for result in results if "r_hat" in result.get("scalars", {})]
    if short := sum(complaint(one["r_hat"], one["ess"]) is not None for one in figures):
        log.warning("%d of %d runs have NOT converged: see r_hat and ess.", short, len(results))
    rows = [row for result in results for row in result.get("predictions", [])]
    scored = {row["wug"] for row in rows if row["score"] == row["score"]}
    if unscored := list(dict.fromkeys(row["wug"] for row in rows if row["wug"] not in scored)):
        log.warning("No run could score %d wugs: %s.", len(unscored), ", ".join(unscored[:10]))


def _finish(
    todo: Mapping[str, Run], store: Store, pool: Pool, expected: Arithmetic
) -> dict[str, str]:
    """Do the runs, showing progress. Return why each one failed, or nothing."""
    failures: dict[str, str] = {}
    with progress("Running", len(todo), "runs", quiet=True) as bar:
        try:
            for done, (key, reason) in enumerate(perform(todo, store, pool, expected), 1):
                failures[key] = reason
                bar.update()
                if bar.disable and done * 10 // len(todo) > (done - 1) * 10 // len(todo):
                    log.info("%d of %d runs are done.", done, len(todo))
        except ClusterLostError as error:
            reason = f"{error} Finished runs are kept: sweep into the same folder to do the rest."
            return dict.fromkeys(todo, reason) | failures
    return failures


def sweep(
    spec: Mapping[str, Any] | PathLike,
    output: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    wait: float = 10,
) -> xr.Dataset:
    """Run a learner over a grid. A run that fails has its reason in `error`; the rest finish.

    Args:
        spec: A TOML file, or a mapping of the same shape.
        output: The folder for the results. Running again there does only what is not yet done.
        workers: Processes on this machine. By default, one for each core.
        scheduler: The address of a Dask scheduler to use instead.
        wait: The minutes for which that scheduler may have no workers, before the sweep stops.
    """
    if workers is not None and (workers < 1 or scheduler):
        raise InputError("Give either a number of workers from 1, or a scheduler.")
    described = Spec.read(spec)
    runs = described.runs()
    if output:
        claim(Folder(output), any(run.inputs.judgements is not None for run in runs))
    for inputs in {run.inputs.digest: run.inputs for run in runs}.values():
        log.info("\n  ".join([inputs.lexicon.summary(), *inputs.lexicon.notes]))
    with ExitStack() as stack:
        if scheduler:
            pool = stack.enter_context(cluster_pool(scheduler, wait))
            in_workers = in_shared = arithmetic_of(pool)
        else:
            here = arithmetic()
            pool = stack.enter_context(local_pool(workers or cores(), here.xla_flags))
            in_workers = here._replace(device="cpu")
            in_shared = here if any(run.shared_key for run in runs) else in_workers
        folder = Path(output or stack.enter_context(tempfile.TemporaryDirectory()))
        store, keys = Store(folder, (in_workers, in_shared)), [run.key for run in runs]
        todo = {key: run for key, run in zip(keys, runs, strict=True) if store.result(key) is None}
        log.info("%d runs, of which %d are to be done.", len(runs), len(todo))
        if not scheduler:
            share_here(todo, store)
        failures = _finish(todo, store, pool, in_workers)
        results = [store.result(key) or {} for key in keys]
        errors = [failures.get(key, "") for key in keys]
        _warn(results, errors)
        dataset = assemble(described, runs, results, errors)
        dataset.attrs |= in_workers.attributes() | {"shared_device": in_shared.device}
        if output:
            save(dataset, Folder(output))
        if not any(errors):
            store.drop_shared()
    return dataset
