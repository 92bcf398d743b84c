"""The order of a sweep's work: each shared stage once, and then its cells."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait

from pyp_jax.runtime.cache import code_digest
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.sweeps import tasks
from pyp_jax.sweeps.pools import Pool
from pyp_jax.sweeps.spec import Cell
from pyp_jax.sweeps.store import Store

_LEARNERS_AT_ONCE = 64


def _reason(error: BaseException) -> str:
    return (
        str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".strip()
    )


def share_here(cells: Mapping[str, Cell], store: Store) -> None:
    """If this machine has an accelerator or several devices, run the shared stages on them."""
    groups = {key: cell for cell in cells.values() if (key := cell.shared_key)}
    if not groups:
        return
    from pyp_jax.lm.stacking import stacks_by_default

    keys = [key for key in groups if stacks_by_default() and store.shared(key) is None]
    for start in range(0, len(keys), _LEARNERS_AT_ONCE):
        some = keys[start : start + _LEARNERS_AT_ONCE]
        try:
            finished = tasks.share([groups[key] for key in some])
        except (InputError, RuntimeError) as error:
            # One by one on the workers, only the cells at fault will fail.
            log.warning("Training %d learners together failed (%s).", len(some), _reason(error))
            continue
        for key, shared in zip(some, finished, strict=True):
            store.keep_shared(key, shared)


def run_cells(cells: Mapping[str, Cell], store: Store, pool: Pool) -> Iterator[tuple[str, str]]:
    """Run cells into the store, yielding each one's key with why it failed, or with nothing."""
    groups: dict[str | None, list[str]] = defaultdict(list)
    # The largest go first, so that no worker is left alone with a long task at the end.
    for key in sorted(cells, key=lambda key: -(cells[key].tokens or 0)):
        groups[cells[key].shared_key].append(key)
    ready = deque(groups.pop(None, []))
    unshared = deque[str]()
    for group in filter(None, groups):
        ready.extend(groups[group]) if store.shared(group) else unshared.append(group)

    running: dict[Future, str] = {}
    while ready or unshared or running:
        for _ in range(min(pool.size() - len(running), len(ready) + len(unshared))):
            if unshared:
                key = unshared.popleft()
                call: tuple = tasks.share, [cells[groups[key][0]]]
            else:
                cell = cells[key := ready.popleft()]
                call = tasks.run, cell, store.shared(cell.shared_key or "")
            running[pool.submit(tasks.in_worker, code_digest(), *call)] = key
        for future in wait(running, timeout=10, return_when=FIRST_COMPLETED).done:
            key = running.pop(future)
            if error := future.exception():
                yield from ((lost, _reason(error)) for lost in groups.get(key, [key]))
            elif key in groups:
                store.keep_shared(key, future.result()[0])
                ready.extend(groups[key])
            else:
                store.keep_result(key, future.result())
                yield key, ""
