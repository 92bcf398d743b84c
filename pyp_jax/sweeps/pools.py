"""Where tasks run: single-threaded processes on this machine, or a Dask cluster."""

import logging
import math
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

import loky

from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, quietly

# One thread for each process is fastest on a CPU, and any accelerator is left to the client.
_ONE_CORE = {"PJRT_NPROC": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ONE_CORE |= {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "1"}
# JAX and its programs alone pass the growth at which loky would suspect a leak and restart.
_ONE_CORE |= {"LOKY_MAX_MEMORY_LEAK_SIZE": "3e9"}
_IDLE_SECONDS = 30  # After which the workers of a killed sweep go away.


class ClusterLostError(InputError):
    """A cluster can do no more work: its scheduler or all its workers are gone."""


class Pool(NamedTuple):
    """A way to submit a task, and to ask how many can run at once.

    Either may raise `ClusterLostError`.
    """

    submit: Callable[..., Future]
    size: Callable[[], int]


@contextmanager
def local_pool(workers: int, xla_flags: str) -> Iterator[Pool]:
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
                env=_ONE_CORE | {"XLA_FLAGS": xla_flags},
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


class _Cluster:
    """A Dask client, watched for the loss of its scheduler or of its workers."""

    def __init__(self, client: Any, address: str, minutes: float) -> None:
        self._client, self._address, self._minutes = client, address, minutes
        self._executor = client.get_executor(pure=False)
        self._deadline = math.inf

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = ClusterLostError(f"The Dask scheduler at {self._address} was lost.")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:  # Dask raises several kinds, by how far it had got.
            if isinstance(error, OSError) or self._client.status != "running":
                raise lost from None
            raise

    def submit(self, *call: Any) -> Future:
        with self._connected():
            return self._executor.submit(*call)

    def size(self) -> int:
        with self._connected():
            threads = sum(self._client.nthreads().values())
        idle = f"The Dask scheduler at {self._address} has no workers"
        if threads:
            self._deadline = math.inf
        elif self._deadline == math.inf:
            self._deadline = time.monotonic() + 60 * self._minutes
            log.warning("%s. Waiting up to %g minutes (--wait) for one.", idle, self._minutes)
        elif time.monotonic() > self._deadline:
            raise ClusterLostError(f"{idle}, after {self._minutes:g} minutes (--wait).")
        # Some tasks wait in the queue, which also tells an adaptive cluster to grow.
        return 2 * threads + 2


@contextmanager
def cluster_pool(address: str, minutes: float) -> Iterator[Pool]:
    """Dask itself runs a task again if its worker dies. With none, we wait for some `minutes`."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A cluster needs Dask. In a clone of pyp-jax, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    cluster = _Cluster(client, address, minutes)
    # The client would log the loss of its scheduler, which we report, as several tracebacks.
    with quietly(logging.CRITICAL, "distributed.client", "distributed.batched"), client:
        yield Pool(cluster.submit, cluster.size)
