"""Which backend runs what, and that the array functions are programs for any device."""

import os
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.mgl import kernels, programs
from pyp_jax.mgl.backend import Backend
from pyp_jax.mgl.confidence import lower_limit_from, student_table, upper_limit_outside

WUGS = ["splɪŋ", "blɪk", "ɡlid"]


def test_the_backend_changes_no_prediction_or_rule(verbs):
    lexicon = pj.read_lexicon(verbs)
    first, second = (
        pj.MinimalGeneralization(backend=name, wug_time=True).fit(lexicon)
        for name in ("numpy", "jax")
    )
    pd.testing.assert_frame_equal(first.predict(WUGS), second.predict(WUGS), check_exact=True)
    pd.testing.assert_frame_equal(first.rules(), second.rules(), check_exact=True)


def test_every_program_lowers_for_cuda_and_tpu_and_only_fractions_need_float64(verbs, monkeypatch):
    modules = {}

    def exporting(make):
        def program(*key):
            def run(*arguments):
                name = " ".join(getattr(part, "__name__", part) for part in key)
                if (case := (name, jax.config.jax_enable_x64)) not in modules:
                    exported = jax.export.export(make(*key), platforms=["cuda", "tpu"])
                    modules[case] = exported(*arguments).mlir_module()
                return make(*key)(*arguments)

            return run

        return program

    for maker in ("compiled", "compiled_update"):
        monkeypatch.setattr(programs, maker, exporting(getattr(programs, maker)))
    lexicon = pj.read_lexicon(verbs)
    model = pj.MinimalGeneralization(backend="jax", repairs="pooled").fit(lexicon)
    model.predict_weighted(WUGS, np.full((len(lexicon), 1), 20.25))

    narrow = {name for name, wide in modules if not wide}
    assert narrow == {"shared", "joined", "admitted", "add lookup", "max lookup"}
    wide = {name for name, wide in modules if wide}
    assert wide == {"add lookup", "lower_limit_from", "min upper_limit_outside"}
    for name in narrow:
        assert not any(f"x{kind}64" in modules[name, False] for kind in ("f", "i", "ui")), name


def _cases():
    """Each function, with a batch of columns and its tables."""
    rng = np.random.default_rng(0)
    i, j = rng.integers(0, 8, (2, 3, 20))
    masks = rng.integers(0, 4, (8, 2)).astype(np.uint32)
    scope = rng.integers(1, 200, (8, 2)).astype(float)
    hits, table = rng.binomial(scope.astype(int), 0.7).astype(float), student_table(75)
    return [
        (kernels.admitted, (i, j), (masks, masks)),
        (kernels.shared, (i, j), (masks,)),
        (kernels.joined, (i, j), (4 * np.arange(4), rng.integers(0, 4, 16), np.array(1))),
        (kernels.lookup, (i, j), (hits,)),
        (lower_limit_from, (hits[i], scope[i]), (table,)),
        (upper_limit_outside, (i, j), (hits, scope, table)),
    ]


@pytest.mark.parametrize(("function", "columns", "tables"), _cases())
def test_jit_and_vmap_take_the_functions_that_numpy_runs(function, columns, tables):
    with np.errstate(invalid="ignore"):
        expected = [function(*some, *tables) for some in zip(*columns, strict=True)]
    with jax.enable_x64(True):
        batched = jax.jit(jax.vmap(function, (0, 0) + (None,) * len(tables)))
        np.testing.assert_array_equal(batched(*columns, *tables), expected)


@pytest.mark.parametrize(
    ("platforms", "small", "large"),
    [
        (("cpu", "cpu"), [False, False], [True, True]),
        (("gpu", "cpu"), [True, False], [True, True]),
        (("gpu", "gpu"), [True, True], [True, True]),
        (("tpu", "cpu"), [True, False], [True, True]),
        (("tpu", "tpu"), [True, False], [True, False]),
    ],
)
def test_auto_takes_jax_for_an_accelerator_or_a_large_job(monkeypatch, platforms, small, large):
    monkeypatch.setattr("pyp_jax.mgl.backend.only_cpus", lambda: False)
    monkeypatch.setattr(programs, "platforms", lambda: platforms)
    assert [Backend().uses_jax(float64) for float64 in (False, True)] == small
    assert [Backend().uses_jax(float64, large=True) for float64 in (False, True)] == large
    assert not Backend("numpy").uses_jax(False, large=True)


def test_the_platforms_are_jax_s():
    assert programs.platforms() == (jax.default_backend(), "cpu")


def test_a_small_job_on_a_cpu_never_imports_jax(verbs):
    script = """import sys, pyp_jax as pj
pj.MinimalGeneralization().fit(pj.read_lexicon(sys.argv[1])).predict("splɪŋ")
assert "jax" not in sys.modules"""
    environment = os.environ | {"JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", script, verbs], check=True, env=environment)


def test_an_accelerator_s_share_of_the_work_changes_no_model(verbs, monkeypatch):
    lexicon = pj.read_lexicon(verbs)
    expected = pj.MinimalGeneralization().fit(lexicon).predict(WUGS)
    asked = []
    monkeypatch.setattr("pyp_jax.mgl.backend.only_cpus", lambda: False)
    monkeypatch.setattr(programs, "platforms", lambda: asked.append(True) or ("gpu", "cpu"))
    found = pj.MinimalGeneralization().fit(lexicon).predict(WUGS)
    assert asked
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
