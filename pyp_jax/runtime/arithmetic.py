"""What decides JAX's results besides the code and the data: its settings, and the device.

A cached answer should not wait for JAX to be imported, so until then the environment is read.
"""

import os
import re
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

_DEFAULTS: dict[str, Any] = {
    "jax_enable_x64": False,
    "jax_default_matmul_precision": None,
    "jax_default_prng_impl": "threefry2x32",
    "jax_threefry_partitionable": True,
    "jax_random_seed_offset": 0,
    "jax_disable_jit": False,
    "jax_disable_most_optimizations": False,
}
_TRUE = ("y", "yes", "t", "true", "on", "1")
_CPU_COUNT = re.compile(r"--xla_force_host_platform_device_count=(\d+)")


class Arithmetic(NamedTuple):
    """How a process computes.

    Attributes:
        device: Its kind, and their number if there are several: "cpu", "4 x NVIDIA H100".
        xla_flags: The compiler's flags.
        settings: JAX's options that change results, by name.
    """

    device: str
    xla_flags: str
    settings: dict[str, Any]

    def attributes(self) -> dict[str, str]:
        """For a saved file. `precision` is the default: the sampler always uses float64."""
        changed = [f"{k}={v}" for k, v in self.settings.items() if v != _DEFAULTS[k]]
        return {
            "device": self.device,
            "precision": "float64" if self.settings["jax_enable_x64"] else "float32",
            "jax_settings": " ".join([*changed, self.xla_flags]).strip() or "default",
        }


def _from_environment(name: str) -> Any:
    default, text = _DEFAULTS[name], os.environ.get(name.upper())
    if text is None:
        return default
    if isinstance(default, bool):
        return text.lower() in _TRUE
    return int(text) if isinstance(default, int) else text


def _settings() -> dict[str, Any]:
    if "jax" not in sys.modules:
        return {name: _from_environment(name) for name in _DEFAULTS}
    values = sys.modules["jax"].config.values
    return {name: values.get(name, default) for name, default in _DEFAULTS.items()}


def only_cpus() -> bool:
    """Whether JAX would use CPUs. Any other device needs a plug-in."""
    if platforms := os.environ.get("JAX_PLATFORMS"):
        return platforms.split(",")[0] == "cpu"
    return not any(map(find_spec, ("jax_plugins", "libtpu")))


def _device() -> str:
    if "jax" not in sys.modules and only_cpus():
        flagged = _CPU_COUNT.search(os.environ.get("XLA_FLAGS", ""))
        kind = "cpu"
        count = int(os.environ.get("JAX_NUM_CPU_DEVICES") or (flagged[1] if flagged else 1))
    else:
        import jax

        chosen = jax.config.values["jax_default_device"]  # A device, a platform's name, or None.
        devices = jax.local_devices(backend=getattr(chosen, "platform", chosen))
        kind, count = devices[0].device_kind, len(devices)
    return f"{count} x {kind}" if count > 1 else kind


def arithmetic() -> Arithmetic:
    """How this process would compute now."""
    flags = _CPU_COUNT.sub("", os.environ.get("XLA_FLAGS", "")).split()
    return Arithmetic(_device(), " ".join(flags), _settings())


def set_options(options: dict[str, Any]) -> None:
    """Change JAX's global options, without importing it."""
    for name, value in options.items():
        if "jax" in sys.modules:
            sys.modules["jax"].config.update(name, value)
        elif value is None:
            os.environ.pop(name.upper(), None)
        else:
            os.environ[name.upper()] = str(value)
