import re

import jax
import numpy as np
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


def test_runs_are_single_fits_whatever_the_order_or_the_workers(verbs, tmp_path):
    results = pj.sweep(spec(verbs, tokens=[20, 500], seed=[0, 1]), tmp_path, workers=2)
    assert results["score"].dims == ("tokens", "seed", "candidate")
    for tokens, seed in [(20, 1), (500, 0)]:
        alone = pj.MinimalGeneralization().fit(pj.read_lexicon(verbs).sample(tokens, seed), seed)
        run = results["score"].sel(tokens=tokens, seed=seed).to_dataframe().query("score != 0")
        expected = alone.predict(WUGS).dropna(subset="score").set_index("form")["score"]
        assert run.set_index("form")["score"].to_dict() == expected.to_dict()
    other = pj.sweep(spec(verbs, seed=[1, 0], tokens=[500, 20]), workers=1)
    assert_same(other.sortby(["tokens", "seed"]).transpose("tokens", "seed", ...), results)
    xr.testing.assert_identical(pj.load_sweep(tmp_path), results)
    table = pd.read_csv(tmp_path / "results.csv")
    assert list(table)[:5] == ["tokens", "seed", "wug", "form", "score"]
    assert len(table) == results["score"].size


def test_english_forms_are_spelled(tmp_path):
    pj.sweep({"model": "ending", "tokens": 500, "wugs": ["plit"], "grid": {}}, tmp_path, workers=1)
    table = pd.read_csv(tmp_path / "results.csv").set_index("form")
    assert table["spelling"]["plɪtəd"] == "plitted"


@pytest.mark.parametrize("stacked", [False, True])
def test_lstms_are_trained_once_for_all_sampler_settings(verbs, tmp_path, monkeypatch, stacked):
    submitted, perform = [], schedule.perform

    def spying(runs, store, pool, expected):
        spy = pool._replace(submit=lambda *call: submitted.append(call) or pool.submit(*call))
        return perform(runs, store, spy, expected)

    monkeypatch.setattr("pyp_jax.sweeps.run.perform", spying)
    monkeypatch.setenv("PYP_JAX_STACK", str(int(stacked)))
    ratings = pd.DataFrame({"wug": "splɪŋ", "form": ["splɪŋd", "splæŋ", "x"], "rating": [5, 4, 1]})
    grid = spec(verbs, concentration=[0.5, 1, 2], seed=[0, 1])
    results = pj.sweep(
        grid | {"model": "pyp", "units": 16, "judgements": ratings}, tmp_path, workers=1
    )
    assert [call[3].__name__ for call in submitted] == ["share"] * (0 if stacked else 2) + [
        "fit"
    ] * 6
    assert all(len(call[5].parts) == 1 for call in submitted[-6:])

    model = pj.PitmanYor(units=16, concentration=2).fit(pj.read_lexicon(verbs), 1)
    run = results.sel(concentration=2, seed=1)
    expected = model.predictive("splɪŋ").set_index("class")["log_base"].to_dict()
    assert run["log_base"].sel(nonce="splɪŋ").to_series().to_dict() == pytest.approx(
        expected, abs=1e-3
    )
    assert run["discount"].item() == pytest.approx(model.arrays["discount"].mean(), abs=0.01)
    assert (results["r_hat"] < 1.01).all()
    assert run["fit"].sel(group="all", item_class="all", metric="spearman") > 0
    pj.write_sweep_report(tmp_path / "sweep.html", tmp_path)
    assert (tmp_path / "sweep.html").read_text("utf-8").count("<img") == 4


def test_a_failing_run_is_reported_and_the_rest_finish(cli, command, verbs, write, tmp_path):
    text = f'lexicon = "{verbs}"\nmodel = "ending"\nwugs = ["blɔk"]\n[grid]\ncondition = ["", "gendre"]'
    result = cli("sweep", write("spec.toml", text), "-o", tmp_path / "out", status=1)
    assert "1 of 2 runs failed: Unknown attribute 'gendre'" in result.stderr
    scores = pj.load_sweep(tmp_path / "out")["score"]
    assert scores[0].notnull().all()
    assert scores[1].isnull().all()
    command("report", "--sweep", tmp_path / "out", "-o", tmp_path / "page.html")
    assert "gendre" in (tmp_path / "page.html").read_text("utf-8")


def test_a_changed_lexicon_or_setting_reuses_nothing(verbs, write, tmp_path):
    def scores(text, **settings):
        return pj.sweep(
            spec(write("v.csv", text), seed=[0]) | settings, tmp_path / "out", workers=1
        )["score"]

    text = verbs.read_text("utf-8")
    first = scores(text)
    assert not first.equals(scores(text.replace("tɔkt", "tuk")))
    assert not first.equals(scores(text, confidence=90))


NOUNS = """base,form,gender
Hund,Hunde,m
Tag,Tage,m
Baum,Bäume,m
Frau,Frauen,f
Tür,Türen,f
Kind,Kinder,n
"""


def test_a_run_that_ignores_an_attribute_scores_the_wug_for_each_value(write):
    nouns, wugs = write("de.csv", NOUNS), write("w.csv", "wug,gender\nBral,m\nBral,f\n")
    grid = {"condition": [[], ["gender"]]}
    results = pj.sweep({"model": "ending", "lexicon": nouns, "wugs": wugs, "grid": grid}, workers=1)
    for index, condition in enumerate(grid["condition"]):
        model = pj.Ending(condition=condition).fit(pj.read_lexicon(nouns))
        table = results["score"][index].to_dataframe().query("score != 0")
        for gender in "mf":
            alone = model.predict([{"wug": "Bral", "gender": gender}])
            found = table[table["context"] == gender]
            assert dict(found[["form", "score"]].values) == dict(alone[["form", "score"]].values)


def test_a_wug_that_a_run_was_not_asked_or_could_not_read_has_no_score():
    def pairs(*words):
        return pd.DataFrame({"base": words, "form": [word + "t" for word in words]})

    grid = {
        "lexicon": [pairs("pa", "ta", "7a"), pairs("pa", "ta")],
        "wugs": [["ka", "77a"], ["ma"], [{"wug": "ka", "form": "kan"}]],
    }
    scores = pj.sweep({"model": "ending", "grid": grid}, workers=1)["score"]
    assert scores["form"].to_numpy().tolist() == ["kan", "kat", "77at", "mat"]
    assert np.sign(scores).fillna(-1).to_numpy().tolist() == [
        [[0, 1, 1, -1], [-1, -1, -1, 1], [0, -1, -1, -1]],
        [[0, 1, -1, -1], [-1, -1, -1, 1], [0, -1, -1, -1]],
    ]


def test_workers_take_the_client_s_precision_and_nothing_is_reused_across_it(
    verbs, tmp_path, caplog
):
    caplog.set_level("INFO")
    described = spec(verbs) | {"model": "ending"}
    assert pj.sweep(described, tmp_path, workers=1).attrs["precision"] == "float32"
    with jax.enable_x64(True):
        results = pj.sweep(described, tmp_path, workers=1)
    assert (results.attrs["precision"], results.attrs["device"]) == ("float64", "cpu")
    assert results["error"] == ""
    assert caplog.text.count("of which 1 are to be done") == 2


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
