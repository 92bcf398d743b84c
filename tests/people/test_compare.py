import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

import pyp_jax as pj
from pyp_jax.people.response.laplace import find_mode, laplace
from pyp_jax.people.response.nuts import nuts
from pyp_jax.people.response.options import scored_options
from pyp_jax.people.response.terms import observations, terms_of
from pyp_jax.people.response.unseen import unseen

SLOPE = {"rating": 2.0, "choice": 0.8}


def planted(task, seed=0, options=2, wugs=30, people=20, slopes=None, item_spread=0.5):
    """Two models' scores, and a row for each participant and form. People follow `right`."""
    rng = np.random.default_rng(seed)
    shape, suffixes = (people, wugs, options), list("aoue"[:options])
    right, wrong = softmax(rng.normal(size=(2, wugs, options)), -1)
    scores = pd.DataFrame({"wug": np.repeat([f"w{i}" for i in range(wugs)], options)})
    scores = scores.assign(form=scores["wug"] + suffixes * wugs, right=right.ravel())
    scores["wrong"] = wrong.ravel()
    slope = np.resize(SLOPE[task] if slopes is None else slopes, people) + rng.normal(
        0, 0.2, people
    )
    predictor = right if task == "rating" else np.log(0.99 * right + 0.01 / options)
    strength = slope[:, None, None] * predictor - 0.7 * np.arange(options)
    strength += rng.normal(0, item_spread, shape[1:]) + rng.normal(0, 0.5, (people, 1, options))
    trials = pd.DataFrame({"participant": range(people)}).merge(
        scores[["wug", "form"]], how="cross"
    )
    if task == "rating":
        trials["rating"] = (4 + strength + rng.normal(size=shape)).ravel()
    else:
        noisy = strength + rng.gumbel(size=shape)
        trials["chosen"] = (noisy == noisy.max(-1, keepdims=True)).ravel().astype(int)
    return scores, trials


def terms_for(scores, trials, **options):
    entrants = {"right": pj.read_scores(scores)[0]}
    return terms_of(scored_options(entrants, pj.read_study(trials, **options), 0)[0])


def slope_of(terms, fit=laplace):
    data = observations(terms, ["right"])[0]
    contrast = np.eye(data.predictors.shape[-1])[-1] * terms.scale / terms.units["right"]
    return fit(data).estimate(contrast)


@pytest.mark.parametrize(("task", "options"), [("rating", 2), ("choice", 3)])
def test_intervals_cover_planted_slopes(task, options):
    runs = 30
    found = np.array([slope_of(terms_for(*planted(task, seed, options))) for seed in range(runs)])
    covered = (found[:, 1] < SLOPE[task]) & (SLOPE[task] < found[:, 2])
    # Each bound would fail by chance about once in 300 sets of seeds.
    assert covered.sum() >= runs - 5
    assert abs(found[:, 0].mean() - SLOPE[task]) < 3 * found[:, 0].std() / np.sqrt(runs)
    assert np.mean(found[:, 2] - found[:, 1]) < 1.6 * 2 * 1.96 * found[:, 0].std()


def test_laplace_agrees_with_nuts():
    terms = terms_for(*planted("choice", wugs=20, people=12))
    quick, exact = slope_of(terms), slope_of(terms, lambda data: nuts(data, 0))
    np.testing.assert_allclose(quick, exact, atol=0.08 * (exact[2] - exact[1]))


def test_elpd_is_that_of_leaving_each_wug_out():
    """For ratings, that is a conditional of one multivariate normal."""
    terms = terms_for(*planted("rating", people=3))
    data = observations(terms, ["right"], habits=np.zeros(terms.item.shape))[0]
    item, wug, noise = find_mode(data).spreads
    x, y = data.predictors[:, 0], data.values[:, 0]
    covariance = 25 * x @ x.T + noise**2 * np.eye(len(y))
    covariance += item**2 * (terms.item == terms.item.T) + wug**2 * (
        terms.wug == terms.wug[:, None]
    )
    whole = stats.multivariate_normal(cov=covariance).logpdf(y)
    exact = [
        whole - stats.multivariate_normal(cov=covariance[rest][:, rest]).logpdf(y[rest])
        for rest in terms.wug != np.arange(30)[:, None]
    ]
    np.testing.assert_allclose(unseen(data, 0).elpd, exact, atol=0.05)


def test_the_command_finds_the_right_model_and_the_groups_difference(command, tmp_path):
    scores, trials = planted("choice", wugs=40, people=40, slopes=[1.2, 0.4], item_spread=0.3)
    trials["group"] = np.where(trials["participant"] % 2, "learner", "native")
    trials["participant"] //= 2
    scores.assign(flat=1).to_csv(tmp_path / "scores.csv", index=False)
    trials.to_csv(tmp_path / "trials.csv", index=False)
    arguments = ["compare", tmp_path / "trials.csv", "--scores", tmp_path / "scores.csv"]
    outputs = ["--export", tmp_path / "out.csv", "--figure", tmp_path / "slopes.png"]
    rows = pd.DataFrame(json.loads(command(*arguments, *outputs, "--format", "json")))
    summary = rows.query("group == 'all'").set_index("model")
    assert list(summary.index) == ["right", "wrong", "flat", "chance", "all"]
    right, wrong, flat = (summary.loc[name] for name in summary.index[:3])
    assert right["low"] < 0.8 < right["high"] and wrong["low"] < 0 < wrong["high"]
    assert right["adds"] > 2 * right["adds_se"] and wrong["adds"] < 2
    assert wrong["behind"] == pytest.approx(right["elpd"] - wrong["elpd"])
    assert np.isnan(flat["slope"]) and flat["gain"] == pytest.approx(0, abs=1e-6)
    difference = rows.query("model == 'right' and versus == 'native'").iloc[0]
    assert difference["low"] < -0.8 < difference["high"] < 0
    assert "right_log_odds" in pd.read_csv(tmp_path / "out.csv")
    assert "| right | slope | learner − native | -0." in command(*arguments, "--format", "markdown")


@pytest.mark.parametrize(("task", "options"), [("production", 4), ("choice", 2)])
def test_listing_only_the_answers_changes_nothing(task, options):
    scores, trials = planted("choice", options=options, people=6)
    answers = trials.query("chosen == 1").drop(columns="chosen")
    assert answers["form"].nunique() < len(scores)
    listed, whole = terms_for(scores, answers, task=task), terms_for(scores, trials)
    np.testing.assert_array_equal(listed.values, whole.values)
    np.testing.assert_allclose(listed.scores, whole.scores)


def test_forms_that_no_model_proposes_are_one_option():
    model = pj.Ending().fit(pj.read_lexicon("english"))
    wugs = ["splink", "plal", "gleed", "spling", "blafe"]
    given = [(wug, wug + end) for wug in wugs for end in ("ed", "ed", "oot")]
    answers = pd.DataFrame(
        [*given, ("splink", "splank"), ("splink", "went")], columns=["wug", "form"]
    )
    terms = terms_of(scored_options({"ending": model}, pj.read_study(answers), 0)[0])
    counts = terms.values[terms.wugs.index("splink")]
    assert sorted(counts[counts > 0]) == [1, 2, 2]
    assert terms.values.sum() == len(answers)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.query("wug < 'w11'"), "3 usable wugs"),
        (lambda t: t.assign(rating=4), "Every rating"),
        (lambda t: t.rename(columns={"rating": "count"}).assign(count=0.5), "whole counts"),
    ],
)
def test_what_cannot_be_fitted_is_refused(change, message):
    scores, trials = planted("rating")
    with pytest.raises(pj.InputError, match=message):
        pj.compare(pj.read_scores(scores), change(trials))


def test_a_wug_whose_options_are_of_one_class_is_predicted_too():
    scores, trials = planted("choice")
    trials["class"] = trials["form"].str[-1].where(trials["wug"] != "w0", "a")
    assert np.isfinite(pj.compare(pj.read_scores(scores), trials).wugs["chance"]).all()
