import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import pyp_jax as pj
from pyp_jax.design.analysis import SlopeTest
from pyp_jax.design.noise import CHOICES, RATINGS, noise_of
from pyp_jax.design.stimuli import read_stimuli


def items(wugs=30, options=2, shared=0.5):
    """As `design` writes them. Within classes the two models correlate at about `shared`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"wug": np.repeat([f"w{i}" for i in range(wugs)], options)})
    table["class"] = list("aou"[:options]) * wugs
    table = table.assign(form=table["wug"] + table["class"], condition="high", neighbours=3)
    common, *apart = rng.normal(size=(3, len(table)))
    for name, values in zip(("mgl", "gcm"), apart, strict=True):
        table[name] = expit(np.sqrt(shared) * common + np.sqrt(1 - shared) * values)
    return table


@pytest.mark.parametrize("models", ["mgl", ["mgl", "gcm"]])
@pytest.mark.parametrize(("task", "options"), [("rating", 2), ("choice", 2), ("choice", 3)])
def test_with_no_effect_one_study_in_twenty_finds_one(task, options, models):
    table = pj.power(items(options=options), [10, 60], models, task=task, effect=0)
    # Three standard errors of the 2,000 studies.
    assert table["power"].mean() == pytest.approx(0.05, abs=0.015)


def test_power_grows_with_participants_items_and_contrast():
    few, many = pj.power(items(), [5, 40], replicates=400).itertuples()
    assert few.low < few.power < few.high < many.low
    assert pj.power(items(wugs=60), 5, replicates=400)["low"][0] > few.high
    assert pj.power(items(shared=0.9), 40, replicates=400)["high"][0] < many.low


@pytest.mark.parametrize(("task", "noise"), [("rating", RATINGS), ("choice", CHOICES)])
def test_the_quick_test_agrees_with_compare(task, noise):
    table = items()
    test = SlopeTest(read_stimuli(table, None, task), 20, 0.5, noise)
    quick, full = [], []
    for seed in range(4):
        trials = pj.simulate_trials(table, 20, "mgl", task=task, seed=seed)
        quick += list(test(trials.iloc[:, -1].to_numpy(float).reshape(20, -1))[0])
        rows = pj.compare(pj.read_scores(table), trials).summary[:2]
        full += list(4.05 * rows["slope_in_all"] / (rows["high_in_all"] - rows["low_in_all"]))
    np.testing.assert_allclose(quick, full, rtol=0.1, atol=0.25)


@pytest.mark.parametrize(("task", "noise"), [("rating", RATINGS), ("choice", CHOICES)])
def test_a_pilot_s_noise_is_recovered(task, noise):
    noise = noise._replace(item=noise.item / 2)
    trials = pj.simulate_trials(items(wugs=100), 80, "mgl", effect=0, pilot=noise)
    found, unit = noise_of(trials), trials["rating"].std() if task == "rating" else 1
    for name in ("item", "participant", "preference", "rating"):
        assert unit * getattr(found, name) == pytest.approx(getattr(noise, name), rel=0.25)
    with pytest.raises(pj.InputError, match="another scale"):
        pj.power(items(), task="choice" if task == "rating" else "rating", pilot=found)


def test_the_command_takes_scores_or_plain_wugs(command, verbs, write, tmp_path):
    pj.write_table(items(), tmp_path / "items.csv")
    options = ["--participants", "10,30", "--replicates", 50, "--format", "json"]
    printed = command("power", tmp_path / "items.csv", "--model", "gcm", *options)
    assert json.loads(printed) == pj.power(items(), [10, 30], "gcm", replicates=50).to_dict(
        "records"
    )
    wugs = write("wugs.txt", "splɪŋ\nblɪŋk\nɡɪt\nklɪm\nfɪŋ\nplɪk\nzɪt\nbɹɪŋk\n")
    trained = ["--lexicon", verbs, "--model", "gcm", "--figure", tmp_path / "power.png"]
    rows = json.loads(command("power", wugs, *trained, "--task", "choice", *options))
    assert [list(row) for row in rows] == [["participants", "power", "low", "high"]] * 2
    assert 0 < rows[1]["power"] < 0.6


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (items().assign(gcm=0.5), {}, "can test gcm"),
        (items(shared=1), {}, "can tell mgl from gcm"),
        (items().assign(pyp=np.arange(60)), {}, "Name one model"),
        (items()[1:], {"task": "choice"}, "w0 has one"),
        (items(), {"participants": 1}, "from 2 to"),
        (items(), {"effect": 2}, "correlation"),
        (items(), {"models": "mlg"}, "mgl"),
    ],
)
def test_a_hopeless_study_is_refused(table, options, message):
    with pytest.raises(pj.InputError, match=message):
        pj.power(table, **options)
