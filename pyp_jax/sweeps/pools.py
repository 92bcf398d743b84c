"""Where tasks run: single-threaded processes on this machine, or a Dask cluster."""

import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

import loky

from pyp_jax.runtime.errors import InputError

# One thread for each process is fastest on a CPU, and any accelerator is left to the client.
_ONE_CORE = {"PJRT_NPROC": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ONE_CORE |= {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "1", "XLA_FLAGS": ""}
# JAX and its programs alone pass the growth at which loky would suspect a leak and restart.
_ONE_CORE |= {"LOKY_MAX_MEMORY_LEAK_SIZE": "3e9"}
_IDLE_SECONDS = 30  # After which the workers of a killed sweep go away.


class Pool(NamedTuple):
    """A way to submit a task, and to ask how many can run at once."""

    submit: Callable[..., Future]
    size: Callable[[], int]


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """Each worker has an executor of its own, so that one that is killed spoils only its task.

    Workers leave Ctrl-C to the client, which then stops them.
    """
    executors: list[Any] = []
    tasks: dict[Any, Future] = {}

    def submit(*call: Any) -> Future:
        for executor in [e for e in executors if tasks[e].done()]:
            if not isinstance(tasks[executor].exception(), loky.BrokenProcessPool):
                break
            executors.remove(executor)
        else:
            executor = loky.ProcessPoolExecutor(
                1,
                timeout=_IDLE_SECONDS,
                initializer=signal.signal,
                initargs=(signal.SIGINT, signal.SIG_IGN),
                env=_ONE_CORE,
            )
            executors.append(executor)
        tasks[executor] = executor.submit(*call)
        return tasks[executor]

    try:
        yield Pool(submit, lambda: workers)
    finally:
        for executor in executors:
            executor.shutdown(kill_workers=not tasks[executor].done())


def cores() -> int:
    """The cores that this process may use."""
    return loky.cpu_count()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """Dask itself runs a task again if its worker dies."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install pyp-jax with its extra: pyp-jax[cluster]."
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        # Some tasks wait in the queue, which also tells an adaptive cluster to grow.
        yield Pool(
            client.get_executor(pure=False).submit, lambda: 2 * sum(client.nthreads().values()) + 2
        )
