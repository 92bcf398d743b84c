import logging

import numpy as np
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.learners.pitman_yor.lstm_training import folds, pretraining_words

PAPER = {"units": 16, "ensemble": "none", "likelihood": "whole", "broad_rules": 0}


@pytest.fixture(scope="module")
def model(verbs):
    return pj.PitmanYor(**PAPER).fit(pj.read_lexicon(verbs))


@pytest.fixture(scope="module")
def frequency(verbs):
    return pj.PitmanYorFrequency().fit(pj.read_lexicon(verbs))


def test_class_probabilities_are_the_paper_s(model):
    prior = model.posterior["class_prior"].to_numpy().reshape(-1, 3)
    likelihood = np.exp(model.predictive("splɪŋ")["log_base"].to_numpy())
    found = (
        model.predict_classes("splɪŋ").set_index("class").loc[model.posterior["class"].to_numpy()]
    )
    weights = prior.mean(0) * likelihood
    drawn = prior * likelihood / (prior @ likelihood)[:, None]
    np.testing.assert_allclose(found["score"], weights / weights.sum())
    np.testing.assert_allclose(
        found[["low", "high"]].T, np.quantile(drawn, [0.025, 0.975], 0), rtol=0.1
    )


def test_without_lstms_a_new_word_gets_the_class_prior(frequency):
    found = frequency.predict_classes("splɪŋ").set_index("class")["score"]
    assert found.to_dict() == pytest.approx(
        frequency.class_prior().set_index("class")["score"].to_dict()
    )


def test_the_next_token_is_some_word_in_some_class(frequency):
    table = frequency.predictive(frequency.lexicon.to_frame()["base"].tolist())
    assert table["known"].sum() == 18
    assert np.exp(table["log_probability"]).sum() == pytest.approx(1, abs=1e-9)


def test_forms_renormalise_the_classes_that_apply(model):
    forms = model.predict("splɪŋ").set_index("form")
    classes = model.predict_classes("splɪŋ").set_index("class")["score"].drop("level")
    assert forms["class"].to_dict() == {"splɪŋd": "regular", "splæŋ": "ablaut"}
    assert forms.loc["splæŋ", "score"] == pytest.approx(classes["ablaut"] / classes.sum())
    assert "sɪŋ → sæŋ" in forms.loc["splæŋ", "why"]


def test_a_known_word_keeps_its_form_but_can_be_regularised(model):
    found = model.predict("sɪŋ")
    assert found["form"].tolist() == ["sæŋ", "sɪŋd"]
    assert 0 < found["score"][1] < 0.1


def test_english_suffixes_fit_their_stems_at_every_size():
    for tokens in (1000, 100_000):
        fitted = pj.PitmanYorFrequency().fit(pj.read_lexicon("english").sample(tokens))
        found = fitted.predict(["splink", "plit", "blad", "nurg"])
        regular = found[found["class"] == "Regular"]["form"].tolist()
        assert regular == ["splɪŋkt", "plɪtəd", "blædəd", "nɝɡd"]


def test_the_seed_decides_the_fit(verbs, model):
    again, other = (model.learner.fit(pj.read_lexicon(verbs), seed) for seed in (0, 1))
    pd.testing.assert_frame_equal(again.predict("splɪŋ"), model.predict("splɪŋ"))
    assert not other.predict("splɪŋ").equals(model.predict("splɪŋ"))


def test_a_short_run_says_that_it_has_not_converged(verbs, caplog):
    with caplog.at_level(logging.WARNING):
        short = pj.PitmanYorFrequency(draws=20).fit(pj.read_lexicon(verbs))
    assert not short.converged
    assert "NOT converged" in caplog.text
    assert not pj.diagnose(short, 5).converged


def test_diagnostics_agree_with_the_fit(model):
    result = pj.diagnose(model, 10)
    assert result.converged
    assert result.summary["ess_bulk"].min() == pytest.approx(
        model.arrays["convergence"][1], rel=0.25
    )
    assert result.spectrum["observed"].sum() == 18


@pytest.mark.parametrize("prior", [False, True])
def test_simulated_corpora_have_the_size_asked_for(model, frequency, prior):
    for fitted in (model, frequency):
        corpus = fitted.simulate(500, prior=prior)
        assert corpus["count"].sum() == 500
        assert not corpus.duplicated(["base", "class"]).any()
    assert set(corpus["base"]) <= set(frequency.lexicon.to_frame()["base"])


def test_zero_counts_are_unheard_and_fractions_are_sampled(write):
    unheard = pj.read_lexicon(write("a.csv", "base,form,count\npa,pat,3\nta,tat,0\nka,kat,1\n"))
    relative = pj.read_lexicon(write("b.csv", "base,form,count\npa,pat,.75\nta,tat,.25\n"))
    assert len(pj.PitmanYor().hear(unheard, 0)) == 2
    assert pj.PitmanYor().hear(relative, 0).counts == pytest.approx((75_000, 25_000), rel=0.02)


def test_pretraining_follows_the_paper():
    lexicon = pj.read_lexicon("english").sample(100)
    training, validation = pretraining_words(lexicon, pj.PitmanYor(), np.random.default_rng(0))
    assert 200 < len(training) < 1000
    assert not set(training) & set(validation)
    assert max(map(len, training + validation)) == 9


@pytest.mark.parametrize("ensemble", ["snapshots", "seeds"])
def test_an_ensemble_averages_its_members_and_widens_the_intervals(verbs, ensemble, tmp_path):
    lexicon = pj.read_lexicon(verbs)
    single = pj.PitmanYor(**PAPER).fit(lexicon)
    pj.PitmanYor(**PAPER | {"ensemble": ensemble}, members=3).fit(lexicon).save(tmp_path / "a.nc")
    several = pj.load(tmp_path / "a.nc")
    kernels = several.arrays["lstm.readout.kernel"][-1 if ensemble == "snapshots" else 0]
    assert kernels == pytest.approx(single.arrays["lstm.readout.kernel"][0], abs=1e-4)

    def member(index):
        weights = {k: v[index, None] for k, v in several.arrays.items() if "lstm" in k}
        alone = single.learner.build(single.analysis, 0, single.arrays | weights)
        return alone.predictive("splɪŋ")["log_base"]

    mean = np.log(np.mean([np.exp(member(index)) for index in range(3)], 0))
    assert several.predictive("splɪŋ")["log_base"].to_numpy() == pytest.approx(mean, abs=1e-4)
    narrow, wide = (m.predict_classes("splɪŋ").eval("high - low").sum() for m in (single, several))
    assert wide > narrow


def test_rare_verbs_are_regularised_most(verbs):
    model = pj.PitmanYorFrequency().fit(pj.read_lexicon(verbs))
    table = model.regularisation().set_index("base")
    assert table.loc["swɪm", "regularised"] == "swɪmd"
    assert table.loc["sɪŋ", "score"] == pytest.approx(
        model.predict("sɪŋ").set_index("form")["score"]["sɪŋd"], rel=0.05
    )
    assert table.loc["swɪm", "score"] > table.loc["ɹɪŋ", "score"] > table.loc["sɪŋ", "score"]
    with pytest.raises(pj.InputError, match="Did you mean 'regular'"):
        model.regularisation("Regular")


def test_the_default_is_steady_and_its_intervals_hold_another_seed():
    wugs = [onset + rhyme for onset in ("spl", "gl", "shr") for rhyme in ("ing", "eed", "ipe")]
    first, second = (
        pj.PitmanYor().fit(pj.read_lexicon("english"), seed).predict(wugs) for seed in (0, 1)
    )
    both = first.merge(second, on=["wug", "form"])
    assert 0 < both.eval("abs(score_x - score_y)").max() < 0.15
    assert both.eval("low_x <= score_y <= high_x").mean() >= 0.8
    assert both.eval("high_x - low_x").median() < 0.3


def test_folds_part_the_bases_and_leave_every_class_a_word():
    bases = [[(letter,) for letter in letters] for letters in ("abcdefgh", "ai", "j")]
    found = folds(bases, 3, np.random.default_rng(0))
    assert sorted(word for fold in found for word in fold) == [(x,) for x in "abcdefghi"]
    assert not any(fold >= set(words) for fold in found for words in bases)


def test_a_deeper_tempered_model_is_saved_whole(verbs, tmp_path):
    model = pj.PitmanYor(units=8, layers=2, members=2).fit(pj.read_lexicon(verbs))
    model.save(tmp_path / "deep.nc")
    loaded = pj.load(tmp_path / "deep.nc")
    assert "lstm.layer_1.start" in loaded.arrays
    assert 0 < loaded.power == model.power < 1
    pd.testing.assert_frame_equal(loaded.predict("splɪŋ"), model.predict("splɪŋ"))


def test_an_inferred_concentration_is_saved_with_the_sampler_s_statistics(verbs, tmp_path):
    pj.PitmanYorFrequency(concentration_spread=2).fit(pj.read_lexicon(verbs)).save(
        tmp_path / "b.nc"
    )
    model = pj.load(tmp_path / "b.nc")
    assert model.converged
    assert model.posterior["concentration"].median() > 2
    assert 0.5 < model.sample_stats["acceptance_rate"].mean() < 1
    assert "concentration" in pj.diagnose(model, 5).summary["variable"].tolist()


def test_a_lexicon_without_counts_has_a_fixed_class_prior_and_converges(write):
    lexicon = pj.read_lexicon(write("a.csv", "base,form\npa,pat\nta,tat\nka,kan\n"))
    assert pj.PitmanYorFrequency().fit(lexicon).converged


def test_a_power_of_one_on_a_single_network_is_the_whole_likelihood(verbs, model):
    learner = pj.PitmanYor(**PAPER | {"likelihood": "tempered"}, power=1)
    found = learner.fit(pj.read_lexicon(verbs)).predict("splɪŋ")
    pd.testing.assert_frame_equal(found, model.predict("splɪŋ"))
    with pytest.raises(pj.InputError, match="likelihood=tempered"):
        pj.PitmanYor(**PAPER, power=0.5)
