"""The order of a sweep's work: each shared stage once, and then its runs."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from pyp_jax.runtime.arithmetic import Arithmetic, arithmetic
from pyp_jax.runtime.cache import code_digest
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.sweeps import tasks
from pyp_jax.sweeps.pools import Pool
from pyp_jax.sweeps.spec import Run
from pyp_jax.sweeps.store import Store

_LEARNERS_AT_ONCE = 64
_SECONDS_BETWEEN_CHECKS = 1


def _reason(error: BaseException) -> str:
    return (
        str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".strip()
    )


def arithmetic_of(pool: Pool) -> Arithmetic:
    """How a cluster's workers compute, once they have this process's JAX settings."""
    while True:
        future = pool.submit(tasks.adopt, code_digest(), arithmetic().settings)
        while not future.done():
            pool.size()  # Which notices a cluster that is lost.
            wait([future], timeout=_SECONDS_BETWEEN_CHECKS)
        if not future.cancelled():
            return future.result()


def share_here(runs: Mapping[str, Run], store: Store) -> None:
    """If this machine has an accelerator or several devices, run the shared stages on them."""
    groups = {key: run for run in runs.values() if (key := run.shared_key)}
    if not groups:
        return
    from pyp_jax.runtime.devices import stacking_devices

    keys = [key for key in groups if bool(stacking_devices()) and store.shared(key) is None]
    for start in range(0, len(keys), _LEARNERS_AT_ONCE):
        some = keys[start : start + _LEARNERS_AT_ONCE]
        try:
            finished = tasks.share([groups[key] for key in some])
        except (InputError, RuntimeError) as error:
            # One by one on the workers, only the runs at fault will fail.
            log.warning("Training %d learners together failed (%s).", len(some), _reason(error))
            continue
        for key, shared in zip(some, finished, strict=True):
            store.keep_shared(key, shared)


def perform(
    runs: Mapping[str, Run], store: Store, pool: Pool, expected: Arithmetic
) -> Iterator[tuple[str, str]]:
    """Do runs into the store, yielding each one's key with why it failed, or with nothing."""
    groups: dict[str | None, list[str]] = defaultdict(list)
    # The largest go first, so that no worker is left alone with a long task at the end.
    for key in sorted(runs, key=lambda key: -(runs[key].tokens or 0)):
        groups[runs[key].shared_key].append(key)
    ready = deque(groups.pop(None, []))
    unshared = deque[str]()
    for group in filter(None, groups):
        ready.extend(groups[group]) if store.shared(group) else unshared.append(group)

    running: dict[Future, str] = {}
    while ready or unshared or running:
        for _ in range(min(pool.size() - len(running), len(ready) + len(unshared))):
            if unshared:
                key = unshared.popleft()
                call: tuple[Any, ...] = tasks.share, [runs[groups[key][0]]]
            else:
                run = runs[key := ready.popleft()]
                call = tasks.fit, run, store.shared(run.shared_key or "")
            running[pool.submit(tasks.in_worker, code_digest(), expected, *call)] = key
        for future in wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
            key = running.pop(future)
            if future.cancelled():  # As when Dask loses its scheduler, which the pool will report.
                (unshared if key in groups else ready).append(key)
            elif error := future.exception():
                yield from ((lost, _reason(error)) for lost in groups.get(key, [key]))
            elif key in groups:
                store.keep_shared(key, future.result()[0])
                ready.extend(groups[key])
            else:
                store.keep_result(key, future.result())
                yield key, ""
