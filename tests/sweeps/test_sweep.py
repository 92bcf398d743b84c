import os
import re
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest
import xarray as xr

import pyp_jax as pj
from pyp_jax.sweeps import schedule

TIMINGS = ["seconds", "shared_seconds", "memory_mb"]
WUGS = ["splɪŋ", "blɔk"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "sweep-cache"))


def spec(verbs, **grid):
    return {"lexicon": str(verbs), "model": "mgl", "wugs": WUGS, "grid": grid}


def assert_same(first, second):
    xr.testing.assert_equal(first.drop_vars(TIMINGS), second.drop_vars(TIMINGS))


def test_cells_are_single_fits_whatever_the_order_or_the_workers(verbs, tmp_path):
    results = pj.sweep(spec(verbs, tokens=[20, 500], seed=[0, 1]), tmp_path, workers=2)
    assert results["score"].dims == ("tokens", "seed", "candidate")
    for tokens, seed in [(20, 1), (500, 0)]:
        alone = pj.MinimalGeneralization().fit(pj.read_lexicon(verbs).sample(tokens, seed), seed)
        cell = results["score"].sel(tokens=tokens, seed=seed).to_dataframe().query("score != 0")
        expected = alone.predict(WUGS).dropna(subset="score").set_index("form")["score"]
        assert cell.set_index("form")["score"].to_dict() == expected.to_dict()
    other = pj.sweep(spec(verbs, seed=[1, 0], tokens=[500, 20]), workers=1)
    assert_same(other.sortby(["tokens", "seed"]).transpose("tokens", "seed", ...), results)
    xr.testing.assert_identical(pj.load_sweep(tmp_path), results)
    table = pd.read_csv(tmp_path / "results.csv")
    assert list(table)[:5] == ["tokens", "seed", "wug", "form", "score"]
    assert len(table) == results["score"].size


@pytest.mark.parametrize("stacked", [False, True])
def test_lstms_are_trained_once_for_all_sampler_settings(verbs, tmp_path, monkeypatch, stacked):
    submitted, run_cells = [], schedule.run_cells

    def spying(cells, store, pool):
        spy = pool._replace(submit=lambda *call: submitted.append(call) or pool.submit(*call))
        return run_cells(cells, store, spy)

    monkeypatch.setattr("pyp_jax.sweeps.run.run_cells", spying)
    monkeypatch.setattr("pyp_jax.lm.stacking.stacks_by_default", lambda: stacked)
    ratings = pd.DataFrame({"wug": "splɪŋ", "form": ["splɪŋd", "splæŋ", "x"], "rating": [5, 4, 1]})
    grid = spec(verbs, concentration=[0.5, 1, 2], seed=[0, 1])
    results = pj.sweep(
        grid | {"model": "pyp", "units": 16, "judgements": ratings}, tmp_path, workers=1
    )
    assert [call[2].__name__ for call in submitted] == ["share"] * (0 if stacked else 2) + [
        "run"
    ] * 6
    assert all(len(call[4].stages) == 1 for call in submitted[-6:])

    model = pj.PitmanYor(units=16, concentration=2).fit(pj.read_lexicon(verbs), 1)
    cell = results.sel(concentration=2, seed=1)
    expected = model.predictive("splɪŋ").set_index("class")["log_base"].to_dict()
    assert cell["log_base"].sel(nonce="splɪŋ").to_series().to_dict() == pytest.approx(
        expected, abs=1e-3
    )
    assert cell["discount"].item() == pytest.approx(model.arrays["discount"].mean(), abs=0.01)
    assert (results["r_hat"] < 1.01).all()
    assert cell["fit"].sel(group="all", item_class="all", metric="spearman") > 0
    pj.write_sweep_report(tmp_path / "sweep.html", tmp_path)
    assert (tmp_path / "sweep.html").read_text("utf-8").count("<img") == 4


def test_a_failing_cell_is_reported_and_the_rest_finish(cli, verbs, write, tmp_path):
    text = f'lexicon = "{verbs}"\nmodel = "ending"\nwugs = ["blɔk"]\n[grid]\ncondition = ["", "gendre"]'
    result = cli("sweep", write("spec.toml", text), "-o", tmp_path / "out", status=1)
    assert "1 of 2 cells failed: Unknown attribute 'gendre'" in result.stderr
    scores = pj.load_sweep(tmp_path / "out")["score"]
    assert scores[0].notnull().all()
    assert scores[1].isnull().all()
    cli("report", "--sweep", tmp_path / "out", "-o", tmp_path / "page.html")
    assert "gendre" in (tmp_path / "page.html").read_text("utf-8")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


SLOW = f'model = "mgl"\nreplicates = 0\nwugs = ["splink"]\n[grid]\ntokens = [3000]\nseed = {list(range(40))}'


def start_sweep(write, folder, *options):
    command = [
        sys.executable,
        "-m",
        "pyp_jax",
        "sweep",
        write("spec.toml", SLOW),
        "-o",
        folder,
        *options,
    ]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    wait_for(lambda: len(list(folder.glob("cells/[!.]*.json"))) >= 3)
    return process


def test_a_killed_sweep_resumes_with_nothing_redone(cli, write, tmp_path):
    process = start_sweep(write, tmp_path / "out", "--workers", "1")
    process.kill()
    process.wait()
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/cells/[!.]*.json")}
    assert len(before) < 40
    result = cli("sweep", tmp_path / "spec.toml", "-o", tmp_path / "out")
    assert f"{40 - len(before)} are to be run" in result.stderr
    assert before == {path: path.stat().st_mtime_ns for path in before}
    assert pj.load_sweep(tmp_path / "out")["score"].notnull().all()


def test_a_changed_lexicon_or_setting_reuses_nothing(verbs, write, tmp_path):
    def scores(text, **settings):
        return pj.sweep(
            spec(write("v.csv", text), seed=[0]) | settings, tmp_path / "out", workers=1
        )["score"]

    text = verbs.read_text("utf-8")
    first = scores(text)
    assert not first.equals(scores(text.replace("tɔkt", "tuk")))
    assert not first.equals(scores(text, confidence=90))


def test_a_real_cluster_that_loses_a_worker(write, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"

    def dask(name, *arguments):
        (tmp_path / name).mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        # Each has a folder and a cache of its own, as on another machine.
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / name)}
        return subprocess.Popen(
            command, cwd=tmp_path / name, env=environment, stderr=subprocess.DEVNULL
        )

    processes = [dask("scheduler", "scheduler", "--host", address)]
    try:
        for name in ("first", "second"):
            processes.append(
                dask(
                    name, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"
                )
            )
        processes.append(start_sweep(write, tmp_path / "out", "--scheduler", address))
        processes[1].kill()
        assert len(list(tmp_path.glob("out/cells/*.json"))) < 40
        assert processes[-1].wait(240) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert_same(pj.load_sweep(tmp_path / "out"), pj.sweep(tmp_path / "spec.toml", workers=2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grid]\nconcentraton = [1]", "Did you mean 'concentration'"),
        ("[grid]\nseed = 3", "seed must be a list"),
        ("[grid]\nseed = [1, 1]", "different values"),
        ("seed = 1\n[grid]\nseed = [2]", "both"),
        ("[grid]\nchains = [0]", "chains must be"),
        ("[grid]\ntokens = [1.5]", "whole number"),
        ("[grid", "not valid TOML"),
        (f"[grid]\nseed = {list(range(400))}\ntokens = {list(range(1, 400))}", "limit is 100,000"),
    ],
)
def test_a_bad_spec_is_refused_before_any_work(write, tmp_path, text, message):
    with pytest.raises(pj.InputError, match=re.escape(message)):
        pj.sweep(write("spec.toml", text), tmp_path / "out")
    assert not (tmp_path / "out").exists()
