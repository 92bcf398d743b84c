import os
import subprocess
import sys

import jax
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.runtime.cache import digest, files_digest

BEFORE_AND_AFTER = """
import sys
from pyp_jax.runtime.arithmetic import arithmetic
before = arithmetic()
assert "jax" not in sys.modules
import jax
assert repr(before) == repr(arithmetic()), (before, arithmetic())
print(before.attributes())
"""
CHANGED = {
    "JAX_ENABLE_X64": "1",
    "JAX_DEFAULT_MATMUL_PRECISION": "highest",
    "JAX_RANDOM_SEED_OFFSET": "3",
    "JAX_THREEFRY_PARTITIONABLE": "false",
    "XLA_FLAGS": "--xla_force_host_platform_device_count=2",
}


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ({}, "'cpu', 'precision': 'float32', 'jax_settings': 'default'"),
        (CHANGED, "'2 x cpu', 'precision': 'float64'"),
    ],
)
def test_the_environment_tells_what_jax_would(given, shown):
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("JAX_", "XLA_"))}
    environment = plain | {"JAX_PLATFORMS": "cpu"} | given
    command = [sys.executable, "-c", BEFORE_AND_AFTER]
    assert shown in subprocess.check_output(command, env=environment, text=True)


def test_a_saved_model_keeps_the_precision_of_its_training(verbs, tmp_path):
    with jax.enable_x64(True):
        model = pj.Ending().fit(pj.read_lexicon(verbs))
    model.save(tmp_path / "model.nc")
    assert pj.load(tmp_path / "model.nc").computed == model.computed
    assert model.computed["precision"] == "float64"


def test_keys_follow_every_data_file_but_not_line_ends(tmp_path, write):
    (tmp_path / "data").mkdir()

    def key(code, weights):
        write("code.py", code)
        write("data/weights.json", weights)
        return files_digest(tmp_path)

    assert key("a\nb\n", "[1]\n") == key("a\r\nb\r\n", "[1]\r\n") != key("a\nb\n", "[2]\n")


def test_keys_follow_the_middle_of_a_long_table():
    table = pd.DataFrame({"x": range(1000)})
    assert digest({"rows": table}) != digest({"rows": table.replace(500, 0)})
