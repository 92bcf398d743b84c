"""Running many networks' updates: one by one on a CPU, and stacked over devices elsewhere."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from pyp_jax.lm.descent import Block, Progress, RMSProp, descend, descend_stack
from pyp_jax.lm.network import PADDING, FormModel
from pyp_jax.runtime.devices import stacking_devices

UPDATES_PER_CALL = 128
_MOST_PER_DEVICE = 64
_HOST_MEMORY = 2**31  # For devices that do not say how much they have.


class Stretch(NamedTuple):
    """Some updates that one network is to make.

    Attributes:
        model: Its shape.
        progress: Where it stands.
        features: The input vector of each symbol.
        batch_shape: The steps and words in a batch.
        updates: Batches, each with its words' weights and the optimiser's settings.
        count: How many of those to take.
    """

    model: FormModel
    progress: Progress
    features: np.ndarray
    batch_shape: tuple[int, int]
    updates: Iterator[tuple[np.ndarray, np.ndarray, RMSProp]]
    count: int  # type: ignore[assignment]

    def block(self, done: int) -> Block:
        """The block that follows so many updates."""
        batches = np.full((UPDATES_PER_CALL, *self.batch_shape), PADDING, np.int32)
        weights = np.zeros((UPDATES_PER_CALL, self.batch_shape[1]), np.float32)
        settings = np.zeros((UPDATES_PER_CALL, len(RMSProp._fields)), np.float32)
        wanted = np.clip(self.count - done, 0, UPDATES_PER_CALL)
        for index, update in enumerate(islice(self.updates, wanted)):
            batches[index], weights[index], settings[index] = update
        return Block(self.features, batches, weights, RMSProp(*settings.T))


def _lengths(block: Block) -> np.ndarray:
    return (block.batches != PADDING).any(-1).sum(-1, dtype=np.int32)


def _words(block: Block) -> int:
    return int((block.batches[..., 0, :] != PADDING).sum())


def _alone(stretch: Stretch, advance: Callable[[int], object]) -> Progress:
    progress = jax.device_put(stretch.progress)
    for done in range(0, stretch.count, UPDATES_PER_CALL):
        block = stretch.block(done)
        arguments = jax.device_put((block, _lengths(block)))
        progress = jax.block_until_ready(descend(stretch.model, progress, *arguments))
        advance(_words(block))
    return jax.device_get(progress)


def _lanes(stretch: Stretch, networks: int, devices: Sequence[Any]) -> int:
    """How many networks to train at once: no more than there are, in half of the memory."""
    model, positions = stretch.model, int(np.prod(stretch.batch_shape))
    weights = sum(leaf.size for leaf in jax.tree.leaves(stretch.progress.params))
    # The tape, the batches, and a few copies of the weights for the gradient and the optimiser.
    numbers = positions * (12 * model.units * model.layers + UPDATES_PER_CALL) + 8 * weights
    memory = (devices[0].memory_stats() or {}).get("bytes_limit", _HOST_MEMORY)
    fitting = max(1, memory // 2 // (4 * numbers))
    wanted = 1 << (-(-networks // len(devices)) - 1).bit_length()
    return len(devices) * min(wanted, fitting, _MOST_PER_DEVICE)


def _stacked(trees: Sequence[Any]) -> Any:
    return jax.tree.map(lambda *parts: np.stack(parts), *trees)


def _together(
    stretches: list[Stretch], lanes: int, devices: Sequence[Any], advance: Callable[[int], object]
) -> list[Progress]:
    """The weights stay on the devices until the longest stretch is done."""
    filled = stretches + [stretches[0]._replace(count=0)] * (lanes - len(stretches))
    mesh = Mesh(np.array(devices), ("networks",))
    sharding, everywhere = (
        NamedSharding(mesh, PartitionSpec(*axes)) for axes in (["networks"], [])
    )
    progress = jax.device_put(_stacked([stretch.progress for stretch in filled]), sharding)
    for done in range(0, max(stretch.count for stretch in stretches), UPDATES_PER_CALL):
        blocks = _stacked([stretch.block(done) for stretch in filled])
        lengths = jax.device_put(_lengths(blocks).max(0), everywhere)
        arguments = progress, jax.device_put(blocks, sharding), lengths
        progress = jax.block_until_ready(descend_stack(stretches[0].model, *arguments))
        advance(_words(blocks))
    leaves, tree = jax.tree.flatten(jax.device_get(progress))
    return [
        jax.tree.unflatten(tree, [leaf[lane].copy() for leaf in leaves])
        for lane in range(len(stretches))
    ]


def run_stretches(
    stretches: Sequence[Stretch],
    advance: Callable[[int], object],
    devices: Sequence[Any] | None = None,
) -> list[Progress]:
    """Where each network stands afterwards. Stacking changes that only by rounding.

    Args:
        stretches: Those whose arrays have the same shapes can share a stack.
        advance: Told how many words have just been trained on.
        devices: To stack over; none, to train one network at a time. By default,
            `stacking_devices`.
    """
    if devices is None:
        devices = stacking_devices()
    if not devices:
        return [_alone(stretch, advance) for stretch in stretches]
    alike: dict[tuple, list[int]] = defaultdict(list)
    # Stretches of like length share a stack, so that few lanes are idle.
    for index, stretch in sorted(enumerate(stretches), key=lambda item: -item[1].count):
        alike[stretch.model, stretch.features.shape, stretch.batch_shape].append(index)
    results: dict[int, Progress] = {}
    for indices in alike.values():
        lanes = _lanes(stretches[indices[0]], len(indices), devices)
        for first in range(0, len(indices), lanes):
            chosen = indices[first : first + lanes]
            done = _together([stretches[index] for index in chosen], lanes, devices, advance)
            results.update(zip(chosen, done, strict=True))
    return [results[index] for index in range(len(stretches))]
