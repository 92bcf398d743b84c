"""Precision and shapes for JAX programs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax

WIDE_VECTORS = {"xla_cpu_prefer_vector_width": 512}
"""Compiler options that use AVX-512 where there is any, and change nothing elsewhere."""

LIGHT_OPTIMISING = {"xla_backend_optimization_level": 1}
"""Compiler options that save a quarter of the time on a CPU, and cost our programs no speed."""

QUICK_COMPILING = {"xla_cpu_use_fusion_emitters": False} if jax.__version_info__ < (0, 11) else {}
"""Compiler options that halve the time for many small operations. Later JAX lacks them."""


@contextmanager
def float64() -> Iterator[None]:
    """Compute in double precision, on the CPU because TPUs lack it.

    Convert results to NumPy inside the block: later JAX operations would truncate them.
    """
    with jax.enable_x64(True), jax.default_device(jax.devices("cpu")[0]):
        yield


def stacking_devices() -> list[Any]:
    """The devices over which networks are stacked: the accelerators, or the one that was chosen.

    A CPU is quickest with one network at a time, so it has none, unless `PYP_JAX_STACK` is 1.
    """
    chosen = jax.config.jax_default_device  # type: ignore[attr-defined]
    by_platform = chosen is None or isinstance(chosen, str)
    devices = jax.local_devices(backend=chosen) if by_platform else [chosen]
    stacks = os.environ.get("PYP_JAX_STACK", "0" if devices[0].platform == "cpu" else "1")
    return devices if stacks == "1" else []


def padded_size(size: int, least: int = 16) -> int:
    """Round up to 2^k or 1.5 * 2^k, so that inputs of similar size share a compiled program.

    >>> [padded_size(n) for n in (1, 17, 25, 1000)]
    [16, 24, 32, 1024]
    """
    power = 1 << (max(size, least) - 1).bit_length()
    return power * 3 // 4 if max(size, least) <= power * 3 // 4 else power
