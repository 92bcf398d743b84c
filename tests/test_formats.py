"""Files of every released format version must keep opening. Never regenerate the fixtures."""

from pathlib import Path

import pandas as pd
import pytest

import pyp_jax as pj

FIXTURES = Path(__file__).parent / "fixtures"
FOLDER = FIXTURES / "version-1"
EXPECTED = {
    f"{table.parent.name}/{name}": rows
    for table in sorted(FIXTURES.glob("version-*/predictions.csv"))
    for name, rows in pd.read_csv(table).groupby("file")
}


@pytest.mark.parametrize("name", EXPECTED)
def test_saved_models_predict_what_they_did_also_when_saved_again(name, tmp_path):
    expected = EXPECTED[name]
    wugs = expected[expected.columns.intersection(["wug", "cell"])].dropna(axis=1).drop_duplicates()
    (model := pj.load(FIXTURES / name)).save(tmp_path / "again.nc")
    for opened in (model, pj.load(tmp_path / "again.nc")):
        found = opened.predict(wugs, explain=False)
        assert found["form"].tolist() == expected["form"].tolist()
        assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), rel=1e-4)


def test_a_saved_model_is_neither_analysed_nor_generalised_again(monkeypatch):
    monkeypatch.setattr("pyp_jax.morphology.analysis._analyse", None)
    monkeypatch.setattr("pyp_jax.mgl.grammar.Grammar._learn", None)
    assert pj.load(FIXTURES / "version-2/mgl-copies.nc").predict("nupal")["form"][0] == "nunupalin"


def test_a_saved_sweep(tmp_path):
    results = pj.load_sweep(FOLDER / "sweep.nc")
    assert results["score"].dims == ("tokens", "seed", "candidate")
    assert results["score"].sum("candidate").to_numpy() == pytest.approx(1)
    pj.save_figure(pj.plot_sweep(results, "discount"), tmp_path / "discount.svg")
    assert "<svg" in (tmp_path / "discount.svg").read_text("utf-8")
