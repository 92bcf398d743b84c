import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import pyp_jax as pj

STEMS = [a + b + c for a in "ptkbdmsfvz" for b in "aiu" for c in "nl"]


@pytest.fixture(scope="module")
def choices():
    """A model's scores, and one row for each answer. People follow it, but favour the other form."""
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"wug": STEMS, "share": expit(rng.normal(2, 0.7, len(STEMS)))})
    scores = pd.concat(
        items[["wug"]].assign(form=items["wug"] + suffix, score=share)
        for suffix, share in (("a", items["share"]), ("o", 1 - items["share"]))
    )
    trials = items.merge(pd.DataFrame({"participant": range(40)}), how="cross")
    first = rng.random(len(trials)) < expit(logit(trials.pop("share")) - 3)
    trials["form"] = trials["wug"] + np.where(first, "a", "o")
    return items, pj.evaluate(pj.read_scores(scores), pj.read_study(trials, task="choice"), 200)


def test_the_export_does_not_betray_the_answer(choices):
    items, result = choices
    table = result.trials.merge(items)
    assert "scores" not in table
    assert (table["target"] == table["wug"] + "a").all()
    assert (table["chose_target"] == (table["form"] == table["target"])).all()
    np.testing.assert_allclose(table["scores_log_odds"], logit(0.99 * table["share"] + 0.005))


def test_two_complementary_options_are_one_item(choices):
    items, result = choices
    shares = result.trials.groupby("wug")["chose_target"].mean()[items["wug"]].to_numpy(float)
    rows = result.summary.query("model == 'scores' and metric in ('pearson', 'within_class_r')")
    assert set(rows["n"]) == {len(STEMS)}
    np.testing.assert_allclose(rows["value"], np.corrcoef(shares, items["share"])[0, 1])
    (axes,) = pj.plot_fit(result).axes
    assert sum(len(line.get_xdata()) for line in axes.lines) == len(STEMS)


def test_the_ceiling_of_choices_covers_the_true_correlation(choices):
    items, result = choices
    ceiling = result.summary.query("model == 'noise ceiling'").iloc[0]
    table = result.items.query("counted").merge(items)
    assert ceiling["low"] < table["human"].corr(expit(logit(table["share"]) - 3)) < ceiling["high"]


@pytest.mark.parametrize(("every", "classes"), [(2, {"-a", "-o"}), (10, {"regular", "irregular"})])
def test_half_of_an_even_split_is_not_irregular(every, classes):
    pairs = [(stem, stem + ("a" if i % every else "o")) for i, stem in enumerate(STEMS)]
    model = pj.Ending().fit(pj.read_lexicon(pd.DataFrame(pairs, columns=["base", "form"])))
    rated = [(wug, wug + suffix, 1) for wug in ("nan", "lil") for suffix in "ao"]
    table = pd.DataFrame(rated, columns=["wug", "form", "rating"])
    assert set(pj.evaluate(model, table, 1).items["class"]) == classes


def test_answers_that_a_model_scores_zero_are_counted():
    table = pd.DataFrame({"wug": ["pan", "pan", "til"], "form": ["pana", "pano", "tila"]})
    scores = pj.read_scores(table.assign(bold=[1, 0, 1], timid=[0.5, 0.5, 1]))
    summary = pj.evaluate(scores, table.assign(count=[5, 3, 4]), 1).summary
    assert summary.query("metric == 'scored_zero'")["value"].tolist() == [3, 0]


def test_tuning_finds_the_setting_that_people_follow():
    rng = np.random.default_rng(0)
    pairs = [(stem, stem + rng.choice(["a", "o"])) for stem in STEMS]
    lexicon = pj.read_lexicon(pd.DataFrame(pairs, columns=["base", "form"]))
    wugs = [stem + last for stem in STEMS[:20] for last in "nl"]
    truth = pj.GeneralizedContext(sensitivity=0.1).fit(lexicon).predict(wugs)
    study = pj.read_study(truth[["wug", "form"]].assign(rating=truth["score"]), lexicon=lexicon)
    result = pj.evaluate(pj.Tuned(pj.GeneralizedContext(), {"sensitivity": [5, 0.1]}), study, 1)
    assert result.settings[["settings", "folds"]].iloc[0].tolist() == ["sensitivity=0.1", 5]
    assert result.summary["value"][0] == pytest.approx(1)
