"""The device policy: what runs where, in what precision, and with which compiler options.

Batches of float32 arithmetic run on JAX's default devices. Serial loops and float64 run on
`serial_device`. The manual's page on devices gives the reasons.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax

from pyp_jax.runtime.errors import InputError

# These options are private to XLA, and `benchmarks/compiler.py` measures what each is worth.
_TUNED = jax.__version_info__ < (0, 11) and os.environ.get("PYP_JAX_TUNE_COMPILER") != "0"

_LIGHT = {"xla_backend_optimization_level": 1, "xla_cpu_prefer_vector_width": 512}
_PLAIN_LOOPS = {"xla_cpu_use_fusion_emitters": False}

LIGHT_COMPILING: dict[str, Any] = _LIGHT if _TUNED else {}
"""Compiler options that skip passes which gain us nothing, and use AVX-512 where there is any."""

QUICK_COMPILING: dict[str, Any] = _LIGHT | _PLAIN_LOOPS if _TUNED else {}
"""Those, and one that compiles many small operations sooner on a CPU but slows training."""


def serial_device() -> Any:
    """The CPU if JAX has one, or else its default device; `PYP_JAX_SERIAL` may name a platform."""
    chosen = os.environ.get("PYP_JAX_SERIAL")
    try:
        return jax.local_devices(backend=chosen or "cpu")[0]
    except RuntimeError:
        if chosen:
            raise InputError(f"PYP_JAX_SERIAL is {chosen}, but JAX has no such device.") from None
        return jax.local_devices()[0]


def float64_device() -> Any:
    """`serial_device`, unless it lacks double precision. Ask before any long work that needs it."""
    device = serial_device()
    if device.platform == "tpu":
        raise InputError("This needs double precision, which TPUs lack: set JAX_PLATFORMS=tpu,cpu.")
    return device


@contextmanager
def serial() -> Iterator[None]:
    """Run loops of small steps, at which accelerators are slow, on `serial_device`."""
    with jax.default_device(serial_device()):
        yield


@contextmanager
def float64() -> Iterator[None]:
    """Compute in double precision, on `float64_device`.

    Convert results to NumPy inside the block: later JAX operations would truncate them.
    """
    with jax.enable_x64(True), jax.default_device(float64_device()):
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
