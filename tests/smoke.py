"""Every dependency is used once. `.ci/run` runs this on the oldest and the newest of each."""

from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS

WUGS = ["splɪŋ", "blɔk"]
RATINGS = pd.DataFrame(
    {
        "wug": ["splɪŋ", "splɪŋ", "blɔk", "blɔk"],
        "form": ["splɪŋd", "splæŋ", "blɔkt", "bluk"],
        "rating": [5, 4, 7, 1],
    }
)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_fitted_saved_and_opened(name, verbs, tmp_path):
    model = pj.learner(name, {"units": 16} if name == "pyp" else {}).fit(pj.read_lexicon(verbs))
    model.save(tmp_path / "model.nc")
    predicted = model.predict(WUGS)
    assert "blɔkt" in predicted["form"].tolist()
    pd.testing.assert_frame_equal(pj.load(tmp_path / "model.nc").predict(WUGS), predicted)


def test_an_old_model_is_diagnosed_and_reported_on(tmp_path):
    model = pj.load(Path(__file__).parent / "fixtures/version-1/pyp-frequency.nc")
    assert (pj.diagnose(model).summary["r_hat"] < 1.1).all()
    pj.write_report(tmp_path / "report.html", model, judgements=RATINGS)
    assert "<h2>Diagnostics</h2>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_simulated_study_is_compared():
    model = pj.Ending().fit(pj.read_lexicon("english"))
    wugs = [onset + rhyme for onset in ("spl", "z") for rhyme in ("ing", "ink", "eed", "ipe")]
    summary = pj.compare(model, pj.simulate_trials(wugs, 20, model, effect=0.9)).summary
    assert summary.loc[0, ["low", "gain"]].min() > 0


def test_a_workbook_is_read_and_the_second_answer_is_cached(cli, verbs, tmp_path):
    pj.write_table(pd.read_csv(verbs), tmp_path / "verbs.xlsx")
    line = "wug", "blɔk", "--lexicon", tmp_path / "verbs.xlsx", "--model", "pyp-frequency"
    first, second = cli(*line), cli(*line)
    assert "blɔkt" in first.stdout
    assert second.stdout == first.stdout
    assert set(second.stderr.splitlines()) <= set(first.stderr.splitlines())


def test_a_sweep_here_and_on_dask(verbs, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    spec = {"model": "ending", "lexicon": verbs, "wugs": WUGS, "grid": {"tokens": [20, 200]}}
    pj.sweep(spec, tmp_path / "out", workers=1)
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        results = pj.sweep(spec, scheduler=cluster.scheduler_address)
    assert results["score"].equals(pj.load_sweep(tmp_path / "out")["score"])


def test_a_study_is_designed_simulated_and_analysed():
    lexicon = pj.read_lexicon("english").take(range(400))
    items = pj.design(8, ["ending"], lexicon, pool=300)
    model = pj.Ending().fit(lexicon)
    trials = pj.simulate_trials(items["wug"].unique().tolist(), 6, model)
    assert pj.compare([model], trials).summary["elpd"].notna().all()
