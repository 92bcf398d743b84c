"""Several models in one table, and wugs in any number."""

import json
import tracemalloc
from itertools import count, islice

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.learners import model as model_module
from pyp_jax.morphology import analysis
from pyp_jax.runtime.repeats import without_repeats

WUGS = ["splɪŋ", "blɔk", "splɪŋ", "???", "fɹɪt"]


@pytest.fixture(scope="module")
def models(verbs):
    lexicon = pj.read_lexicon(verbs)
    return [pj.learner(name).fit(lexicon) for name in ("mgl", "gcm")]


@pytest.mark.parametrize("at_once", [2, 100])
def test_one_table_has_each_model_s_rows(models, monkeypatch, caplog, at_once):
    monkeypatch.setattr(model_module, "WUGS_AT_ONCE", at_once)
    table = pj.predict(models, iter(WUGS))
    assert caplog.text.count("Not scored") == 1
    assert table["wug"].drop_duplicates().tolist() == ["splɪŋ", "blɔk", "???", "fɹɪt"]
    assert (table["wug"] != table["wug"].shift()).sum() == 4
    for model in models:
        rows = table[table["model"] == model.learner.name].drop(columns="model")
        pd.testing.assert_frame_equal(rows.reset_index(drop=True), model.predict(WUGS))


def test_models_of_one_kind_need_names(models):
    with pytest.raises(pj.InputError, match="Name them"):
        pj.predict([models[0]] * 2, "blɔk")
    assert set(pj.predict({"a": models[0], "b": models[0]}, "blɔk")["model"]) == {"a", "b"}


def test_the_command_analyses_the_lexicon_once(command, verbs, monkeypatch, tmp_path):
    analysed, analyse = [], analysis._analyse
    monkeypatch.setattr(analysis, "_analyse", lambda *given: analysed.append(0) or analyse(*given))
    line = "wug", "blɔk", "--lexicon", verbs, "--model", "ending", "--model", "gcm,tolerance"
    rows = json.loads(command(*line, "--format", "json"))
    assert len(analysed) == 1
    assert list(dict.fromkeys(row["model"] for row in rows)) == ["ending", "gcm", "tolerance"]
    command(*line, "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["form"].tolist() == [row["form"] for row in rows]


def test_repeats_are_dropped_without_holding_the_wugs():
    tracemalloc.start()
    kept = sum(1 for _ in without_repeats(f"wug{n % 20_000}" for n in islice(count(), 30_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert kept == 20_000
    assert peak < 200_000


def test_rows_are_written_before_all_the_wugs_are_read(models, monkeypatch):
    monkeypatch.setattr(model_module, "WUGS_AT_ONCE", 3)
    endless = ("blɔk" + "ɪ" * (n % 50) for n in count())
    assert next(models[0].records(endless))["wug"] == "blɔk"
