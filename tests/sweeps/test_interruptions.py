"""Sweeps that are killed, and clusters, all on this machine, that lose a worker or more."""

import os
import socket
import subprocess
import sys
import time

import pytest
import xarray as xr

import pyp_jax as pj

RUNS = 100
TIMINGS = ["seconds", "shared_seconds", "memory_mb"]


@pytest.fixture
def spec(verbs, write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "1")
    text = f'model = "ending"\nlexicon = "{verbs}"\ntokens = 50\nwugs = ["splɪŋ"]\n'
    return write("spec.toml", f"{text}[grid]\nseed = {list(range(RUNS))}")


@pytest.fixture
def start(tmp_path):
    """Start a module, with a folder and a cache of its own, as on another machine."""
    processes = []

    def start(*arguments, stderr=subprocess.DEVNULL):
        (folder := tmp_path / f"machine{len(processes)}").mkdir()
        processes.append(
            subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                cwd=folder,
                env=os.environ | {"XDG_CACHE_HOME": str(folder)},
                stderr=stderr,
                encoding="utf-8",
            )
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


class Cluster:
    def __init__(self, start):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
        quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        self._dask = lambda *arguments: start("dask", *arguments, *quiet)
        self.scheduler = self._dask("scheduler", "--host", self.address)

    def worker(self):
        return self._dask(
            "worker", self.address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"
        )


def finished(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("cells/[!.]*.json")}


def wait_for_runs(folder, count):
    deadline = time.monotonic() + 120
    while len(finished(folder)) < count:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def resumed(spec, folder, caplog):
    """Finish a sweep here, and check that nothing is done twice."""
    before = finished(folder)
    assert 0 < len(before) < RUNS
    caplog.set_level("INFO", "pyp_jax")
    results = pj.sweep(spec, folder, workers=1)
    assert f"{RUNS - len(before)} are to be done" in caplog.text
    assert before.items() <= finished(folder).items()
    assert (results["error"] == "").all()
    return results


def test_a_killed_sweep_resumes(spec, start, tmp_path, caplog):
    process = start("pyp_jax", "sweep", spec, "-o", tmp_path / "out", "--workers", 1)
    wait_for_runs(tmp_path / "out", 1)
    process.kill()
    process.wait()
    resumed(spec, tmp_path / "out", caplog)


def test_a_cluster_that_loses_a_worker_and_then_its_scheduler(spec, start, tmp_path, caplog):
    cluster, out = Cluster(start), tmp_path / "out"
    worker = cluster.worker()
    options = "-o", out, "--scheduler", cluster.address
    process = start("pyp_jax", "sweep", spec, *options, stderr=subprocess.PIPE)
    wait_for_runs(out, 1)
    worker.kill()
    cluster.worker()
    wait_for_runs(out, len(finished(out)) + 8)
    cluster.scheduler.kill()
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "was lost. Finished runs are kept" in messages
    assert "Traceback" not in messages, messages
    errors = pj.load_sweep(out)["error"].to_series()
    assert (errors == "").sum() == len(finished(out))
    assert all("was lost" in error for error in errors if error)
    xr.testing.assert_equal(
        resumed(spec, out, caplog).drop_vars(TIMINGS), pj.sweep(spec, workers=2).drop_vars(TIMINGS)
    )


def test_a_cluster_without_workers_says_so(spec, start, caplog):
    with pytest.raises(pj.InputError, match="has no workers, after 0 minutes"):
        pj.sweep(spec, scheduler=Cluster(start).address, wait=0)
    assert "has no workers. Waiting" in caplog.text
