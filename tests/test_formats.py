"""Files of every released format version must keep opening. Never regenerate the fixtures."""

from pathlib import Path

import pandas as pd
import pytest

import pyp_jax as pj

FOLDER = Path(__file__).parent / "fixtures/version-1"
EXPECTED = pd.read_csv(FOLDER / "predictions.csv")


@pytest.mark.parametrize("name", EXPECTED["file"].unique())
def test_saved_models(name):
    expected = EXPECTED[EXPECTED["file"] == name]
    found = pj.load(FOLDER / name).predict(expected["wug"].unique().tolist())
    assert found["form"].tolist() == expected["form"].tolist()
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), rel=1e-4)


def test_a_saved_sweep(tmp_path):
    results = pj.load_sweep(FOLDER / "sweep.nc")
    assert results["score"].dims == ("tokens", "seed", "candidate")
    assert results["score"].sum("candidate").to_numpy() == pytest.approx(1)
    pj.save_figure(pj.plot_sweep(results, "discount"), tmp_path / "discount.svg")
    assert "<svg" in (tmp_path / "discount.svg").read_text("utf-8")
