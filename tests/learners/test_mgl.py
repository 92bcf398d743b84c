from typing import get_args

import numpy as np
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.mgl.strengths import Score

PLAIN = {"phonology": False, "impugnment": False}


def tutorial(data, **settings):
    return pj.MinimalGeneralization(**settings).fit(
        pj.read_lexicon(data / "mgl/celex200/CELEXTop200.in")
    )


@pytest.mark.parametrize(
    ("phonology", "suffix", "hits", "scope", "confidence"),
    [
        (False, "d", 80, 134, 0.568),
        (False, "t", 31, 142, 0.197),
        (False, "əd", 24, 45, 0.482),
        (True, "d", 134, 200, 0.647),
        (True, "t", 79, 142, 0.528),
        (True, "əd", 24, 45, 0.482),
    ],
)
def test_the_tutorial_s_most_general_rules(data, phonology, suffix, hits, scope, confidence):
    rules = tutorial(data, phonology=phonology, impugnment=False).rules()
    own = rules[rules["change"] == f"∅ → {suffix} / _#"]
    widest = own.loc[own["scope"].idxmax()]
    assert (widest["hits"], widest["scope"], round(widest["confidence"], 3)) == (
        hits,
        scope,
        confidence,
    )


@pytest.mark.parametrize(
    ("change", "hits", "scope", "words"),
    [
        ("∅ → t / _#", 14, 14, ["pˈæs", "lˈæf"]),
        ("i → ɛ", 3, 3, ["rˈid", "lˈid", "fˈid"]),
        ("d → t / _#", 2, 3, ["sˈɛnd", "spˈɛnd"]),
        ("no change", 2, 2, ["sˈɛt", "lˈɛt"]),
    ],
)
def test_the_tutorial_s_islands(data, change, hits, scope, words):
    rules = tutorial(data, **PLAIN).rules(examples=20)
    same = rules[(rules["change"] == change) & (rules["hits"] == hits) & (rules["scope"] == scope)]
    assert any(all(word in examples for word in words) for examples in same["examples"])


def test_the_best_island_of_the_full_lexicon_is_voiceless_fricatives(data):
    lexicon = pj.read_lexicon(data / "mgl/celex4253/CELEXFull.in")
    islands = pj.MinimalGeneralization(**PLAIN).fit(lexicon).islands()
    best = islands[islands["change"] == "∅ → t / _#"].iloc[0]
    assert (best["hits"], best["scope"]) == (352, 352)
    assert (islands["gain"] > 0).all()
    assert islands["confidence"].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("impugnment", "expected"), [(False, [0.729, 0.310, 0.528]), (True, [0.700, 0.310, 0.089])]
)
def test_the_tutorial_s_spling(data, impugnment, expected):
    found = tutorial(data, impugnment=impugnment).predict("splˈɪŋ").set_index("form")
    found = found.loc[["splˈɪŋd", "splˈæŋ", "splˈɪŋt"]]
    assert found["score"].round(3).tolist() == expected
    counts = [why.rpartition("; ")[2] for why in found["why"]]
    assert counts[1:] == ["2/4)", "79/142)"]
    assert impugnment or counts[0] == "50/65)"


@pytest.mark.parametrize("score", get_args(Score))
def test_a_weighting_predicts_what_its_sample_predicts(verbs, score):
    lexicon, wugs = pj.read_lexicon(verbs), ["splɪŋ", "blɔk", "ɡɪt"]
    learner = pj.MinimalGeneralization(
        score=score, phonology=False, alignment="literal", tiers=False
    )
    model = learner.fit(lexicon)
    weights = model.bootstrap_weights(4)
    batch = model.predict_weighted(wugs, weights)
    for column, counts in enumerate(weights.T.astype(int)):
        sample = lexicon.take(np.repeat(np.arange(len(lexicon)), counts))
        alone = learner.fit(sample).predict(wugs).query("score > 0")
        alone = alone[~alone["why"].str.contains("broad rule")]
        expected = dict(
            zip(zip(alone["wug"], alone["form"], strict=True), alone["score"], strict=True)
        )
        assert batch[column][batch[column] > 0].to_dict() == pytest.approx(expected)


def test_intervals_and_reasons_do_not_depend_on_row_order(verbs):
    lexicon = pj.read_lexicon(verbs)
    first, second = (
        pj.MinimalGeneralization().fit(lexicon.take(rows)).predict(["splɪŋ", "blɔk"])
        for rows in (range(len(lexicon)), range(len(lexicon))[::-1])
    )
    pd.testing.assert_frame_equal(first, second)
    assert (first["low"] < first["high"]).all()


def test_illegal_sequences_merge_the_suffixes(verbs):
    model = pj.MinimalGeneralization(repairs="anywhere").fit(
        pj.read_lexicon(verbs, illegal="kd,pd,sd,td,dd")
    )
    assert {("kd", "kt"), ("td", "təd")} <= set(model.repairs)
    assert not any(form.endswith("kd") for form in model.predict("blɔk")["form"])


def test_a_learning_curve_is_separate_fits(verbs):
    lexicon, learner = pj.read_lexicon(verbs), pj.MinimalGeneralization()
    curve = learner.fit(lexicon).learning_curve("blɔk", every=7)
    assert curve["pairs"].unique().tolist() == [7, 14, 18]
    expected = learner.fit(lexicon.take(range(7))).predict("blɔk")
    assert curve[curve["pairs"] == 7]["score"].tolist() == expected["score"].tolist()


def test_wug_time_learning_reaches_beyond_the_rules(verbs):
    lexicon = pj.read_lexicon(verbs)
    plain, keen = (
        pj.MinimalGeneralization(wug_time=on).fit(lexicon).predict("bɪt") for on in (False, True)
    )
    assert "broad rule" in plain.set_index("form").loc["bæt", "why"]
    assert "wug itself" in keen.set_index("form").loc["bæt", "why"]


def test_phonology_that_never_settles_names_the_rule_and_the_word(write):
    write("loop.phon", "np npp\n")
    path = write("loop.in", "Input forms:\nan anp\nen enp\nTest forms:\nin\n")
    with pytest.raises(pj.InputError, match=r"np → npp never settles on .np"):
        pj.MinimalGeneralization().fit(pj.read_lexicon(path))
