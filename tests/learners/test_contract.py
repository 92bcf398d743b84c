"""What holds for every model."""

from itertools import count

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS

WUGS = ["splɪŋ", "blɔk", "ɡɪt"]


def small(name, **settings):
    return pj.learner(name, {"units": 16} | settings if name == "pyp" else settings)


@pytest.fixture(scope="module", params=MODELS)
def model(request, verbs):
    return small(request.param).fit(pj.read_lexicon(verbs))


def test_predictions_have_one_row_per_wug_and_form(model):
    found = model.predict(WUGS)
    assert list(found) == ["wug", "form", "class", "score", "low", "high", "why"]
    assert found["wug"].unique().tolist() == WUGS
    assert not found.duplicated(["wug", "form"]).any()
    assert (found["low"] <= found["high"]).all()
    slack = 0 if model.learner.name.startswith("pyp") else 0.01
    assert found["score"].between(found["low"] - slack, found["high"] + slack).all()
    assert found["why"].str.len().all()
    assert found[found["wug"] == "blɔk"]["form"].iloc[0] == "blɔkt"
    if model.probabilistic:
        assert found.groupby("wug")["score"].sum().tolist() == pytest.approx([1, 1, 1])


def test_a_wug_s_scores_do_not_depend_on_its_company(model):
    together = model.predict(WUGS).query("wug == 'blɔk'").reset_index(drop=True)
    pd.testing.assert_frame_equal(model.predict("blɔk"), together, rtol=1e-5)


def test_given_candidates_stay_as_typed_and_score_zero_if_underived(model):
    found = model.predict(pd.DataFrame({"wug": "blɔk", "form": ["b l ɔ k t", "zzz"]}))
    assert found["form"].tolist() == ["b l ɔ k t", "zzz"]
    assert found["score"].tolist() == [model.predict("blɔk")["score"][0], 0]


def test_a_new_segment_is_scored_by_its_features_or_refused_by_name(model, caplog):
    found = model.predict(["ʒɔk", "жɔk"])
    assert found["form"][0] == "ʒɔkt"
    assert pd.isna(found["score"].iloc[-1])
    assert "'ж'" in caplog.text
    with pytest.raises(pj.InputError, match="'ж'"):
        model.predict("жɔk")


def test_a_saved_model_predicts_the_same(model, tmp_path):
    model.save(tmp_path / "model.nc")
    loaded = pj.load(tmp_path / "model.nc")
    assert (loaded.learner, loaded.lexicon) == (model.learner, model.lexicon)
    pd.testing.assert_frame_equal(loaded.predict(WUGS), model.predict(WUGS))
    if hasattr(model, "posterior"):
        stored = xr.load_dataset(tmp_path / "model.nc", group="posterior", engine="h5netcdf")
        assert stored["class_prior"].dims == ("chain", "draw", "class")
        assert stored.equals(model.posterior)


@pytest.mark.parametrize("name", MODELS)
def test_a_lexicon_of_one_row_gives_an_answer(name, write):
    found = small(name).fit(pj.read_lexicon(write("one.csv", "base,form\npa,pat\n"))).predict("ta")
    assert found["form"].tolist() == ["tat"]
    assert found["why"][0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chian": 2}, "Did you mean 'chains'"),
        ({"chains": "two"}, "chains must be a whole number"),
        ({"chains": 0}, "from 1 to 256"),
        ({"concentration": "nan"}, "concentration must be"),
        ({"kernel": "seat"}, "Did you mean 'seating'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(pj.InputError, match=message):
        pj.learner("pyp", settings)


def test_damaged_foreign_and_newer_files_are_refused(verbs, tmp_path):
    path = tmp_path / "model.nc"
    pj.MinimalGeneralization().fit(pj.read_lexicon(verbs)).save(path)
    whole = path.read_bytes()
    newer = {"format": "pyp-jax model", "format_version": 99, "pyp_jax_version": "9"}
    for contents, message in [
        (whole[: len(whole) // 2], "damaged"),
        (b"base,form", "not a pyp-jax model"),
        (xr.Dataset({"x": 1}).to_netcdf(engine="h5netcdf"), "not a pyp-jax model"),
        (xr.Dataset(attrs=newer).to_netcdf(engine="h5netcdf"), "newer format"),
    ]:
        path.write_bytes(contents)
        with pytest.raises(pj.InputError, match=message):
            pj.load(path)


def test_prediction_streams(model):
    endless = ("b" + "".join("aɪɔk"[int(digit)] for digit in np.base_repr(n, 4)) for n in count())
    assert next(model.records(endless, explain=False))["wug"] == "ba"
