"""Running many networks' training: one by one on a CPU, and stacked over devices elsewhere."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from pyp_jax.lm.network import PADDING
from pyp_jax.lm.training import Job, T, Work, descend, descend_stack

_MOST_PER_DEVICE = 64
_HOST_MEMORY = 2**31  # For devices that do not say how much they have.


def stacks_by_default() -> bool:
    """Whether there is an accelerator or several devices. One CPU is fastest unstacked."""
    return jax.default_backend() != "cpu" or jax.local_device_count() > 1


def _lanes(work: Work, jobs: int, devices: Sequence[Any]) -> int:
    """How many networks to train at once: no more than there are, in half of the memory."""
    _, steps, batch = work.batches.shape
    # The tape, and a few copies of the weights for the gradient and the optimiser.
    needed = 4 * (steps * batch * 3 * len(work.params["start"]) + 8 * work.params["kernel"].size)
    memory = (devices[0].memory_stats() or {}).get("bytes_limit", _HOST_MEMORY)
    fitting = max(1, memory // 2 // (needed + work.batches.nbytes))
    wanted = 1 << (-(-jobs // len(devices)) - 1).bit_length()
    return len(devices) * min(wanted, fitting, _MOST_PER_DEVICE)


def _steps(batches: np.ndarray) -> np.ndarray:
    return (batches != PADDING).any(-1).sum(-1, dtype=np.int32)


def _together(works: list[Work], lanes: int, devices: Sequence[Any]) -> list[Any]:
    idle = works[0]._replace(batches=np.full_like(works[0].batches, PADDING))
    stack = jax.tree.map(lambda *parts: np.stack(parts), *works, *[idle] * (lanes - len(works)))
    sharding = NamedSharding(Mesh(np.array(devices), ("networks",)), PartitionSpec("networks"))
    steps = _steps(stack.batches).max(0)
    done = jax.device_get(descend_stack(jax.device_put(stack, sharding), steps))
    return [jax.tree.map(lambda part, i=i: part[i].copy(), done) for i in range(len(works))]


def run_jobs(jobs: Sequence[Job[T]], devices: Sequence[Any] | None = None) -> list[T]:
    """The result of each job. Stacking changes results only by rounding.

    Args:
        jobs: From `Trainer`. Those whose arrays have the same shapes can share a stack.
        devices: To stack over; none, to train one network at a time. By default, all local
            devices if `stacks_by_default`.
    """
    if devices is None:
        devices = jax.local_devices() if stacks_by_default() else []
    results: dict[int, T] = {}
    running: dict[int, Work] = {}

    def resume(index: int, reply: Any) -> None:
        try:
            running[index] = jobs[index].send(reply)
        except StopIteration as finished:
            results[index] = finished.value
            running.pop(index, None)

    def shapes(index: int) -> list[tuple[int, ...]]:
        return list(map(np.shape, jax.tree.leaves(running[index])))

    waiting, lanes = iter(range(len(jobs))), 1
    while len(results) < len(jobs):
        for index in islice(waiting, max(0, lanes - len(running))):
            resume(index, None)
        if not running:
            continue
        first, work = next(iter(running.items()))
        if not devices:
            resume(first, jax.device_get(descend(work, _steps(work.batches))))
        elif (room := _lanes(work, len(jobs), devices)) != lanes:
            lanes = room  # The first job shows how many fit, and the next turn starts them.
        else:
            alike = [index for index in running if shapes(index) == shapes(first)][:lanes]
            for index, reply in zip(
                alike, _together([running[i] for i in alike], lanes, devices), strict=True
            ):
                resume(index, reply)
    return [results[index] for index in range(len(jobs))]
