import os

import jax
import numpy as np
import pytest

from pyp_jax.runtime.cache import keep_stages, stage
from pyp_jax.runtime.files import replacing


@pytest.fixture
def folder(tmp_path):
    keep_stages(tmp_path / "stages")
    yield tmp_path / "stages"
    keep_stages(None)


def counting():
    calls = []
    return calls, lambda: calls.append(1) or {"x": np.array([len(calls)])}


def test_a_stage_runs_once_for_each_content(folder):
    calls, compute = counting()
    long = np.zeros(10_000)
    changed = long.copy()
    changed[5000] = 1  # Where an array's repr has only an ellipsis.
    results = [stage("s", (inputs, 1), compute)["x"][0] for inputs in (long, long.copy(), changed)]
    assert results == [1, 1, 2]
    assert len(calls) == 2


def test_a_damaged_entry_is_computed_again(folder):
    _, compute = counting()
    stage("s", (), compute)
    (entry,) = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:50])
    assert stage("s", (), compute)["x"] == 2
    assert stage("s", (), compute)["x"] == 2


def test_an_unwritable_cache_only_warns(folder, caplog):
    folder.write_text("a file is in the way")
    assert stage("s", (), counting()[1])["x"] == 1
    assert "Could not write" in caplog.text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("kept.txt", "old")]


def test_the_oldest_entries_make_room(folder, monkeypatch):
    calls, compute = counting()
    stage("s", (0,), compute)
    (first,) = folder.iterdir()
    os.utime(first, (0, 0))
    monkeypatch.setattr("pyp_jax.runtime.cache.MAX_BYTES", 2 * first.stat().st_size)
    assert [stage("s", (n,), compute)["x"][0] for n in (1, 2, 1, 2, 0)] == [2, 3, 2, 3, 4]
    assert len(calls) == 4


def test_a_stage_is_not_reused_at_another_precision_or_on_another_device(folder, monkeypatch):
    _, compute = counting()
    assert stage("s", (), compute)["x"] == 1
    with jax.enable_x64(True):
        assert stage("s", (), compute)["x"] == 2
    assert stage("s", (), compute)["x"] == 1
    monkeypatch.setattr("pyp_jax.runtime.arithmetic._device", lambda: "NVIDIA H100")
    assert stage("s", (), compute)["x"] == 3
