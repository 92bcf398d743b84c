import subprocess
import sys
from types import SimpleNamespace

import jax
import pytest

import pyp_jax as pj
from pyp_jax.runtime import devices

WITHOUT_A_CPU = """
import jax
from jax._src import xla_bridge
import pyp_jax as pj

xla_bridge.register_backend_factory("mock", xla_bridge.make_cpu_client)
jax.config.update("jax_platforms", "mock")
assert "cpu" not in xla_bridge.backends()
print(pj.PitmanYorFrequency().fit(pj.read_lexicon(sys.argv[1])).converged)
"""


def test_the_sampler_runs_where_jax_has_no_cpu(verbs):
    command = [sys.executable, "-c", "import sys" + WITHOUT_A_CPU, verbs]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "True\n", result.stderr


def test_a_tpu_alone_is_refused_before_any_training(verbs, monkeypatch):
    monkeypatch.setattr(devices, "serial_device", lambda: SimpleNamespace(platform="tpu"))
    monkeypatch.setattr("pyp_jax.lm.training.run_stretches", None)
    with pytest.raises(pj.InputError, match="JAX_PLATFORMS=tpu,cpu"):
        pj.PitmanYor(units=3).fit(pj.read_lexicon(verbs))


def test_a_missing_platform_is_named(monkeypatch):
    monkeypatch.setenv("PYP_JAX_SERIAL", "abacus")
    with pytest.raises(pj.InputError, match="abacus"):
        devices.serial_device()


def test_networks_are_stacked_on_cpus_only_if_asked_and_on_the_chosen_device(monkeypatch):
    assert devices.stacking_devices() == []
    monkeypatch.setenv("PYP_JAX_STACK", "1")
    assert devices.stacking_devices() == jax.local_devices()
    with jax.default_device(jax.devices()[2]):
        assert devices.stacking_devices() == [jax.devices()[2]]
