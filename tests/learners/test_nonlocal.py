import pytest

import pyp_jax as pj
from experiments.harmony import LANGUAGES, accuracy, words
from experiments.nonlocal_rules import BYBEE_MODER


@pytest.mark.parametrize("weighting", ["maxent", "gla"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_harmony_reaches_further_than_any_training_word(language, weighting):
    lexicon = pj.read_lexicon(words(LANGUAGES[language], 200, (0, 1, 2), 7))
    test = words(LANGUAGES[language], 200, (3, 4, 5), 7)
    far, local = (
        accuracy(
            learner(weighting=weighting, replicates=0, tiers=False)
            .fit(lexicon)
            .predict(test["base"].tolist()),
            test,
        )
        for learner in (pj.NonLocalGeneralization, pj.MinimalGeneralization)
    )
    assert far >= 0.98
    assert local < 0.8


def test_accidentally_exceptionless_rules_are_found_and_pruned():
    lexicon = pj.read_lexicon(words(LANGUAGES["sibilant harmony"], 300, (0, 1, 2), 7))
    rules = pj.NonLocalGeneralization(replicates=0, tiers=False).fit(lexicon).rules()
    assert (rules["hits"] == rules["scope"]).sum() > 50
    assert rules.query("weight > 0.1")["rule"].tolist() == [
        "∅ → ʃ i / C[+distr] (X)* _",
        "∅ → s i / _",
    ]


def test_english_has_bybee_and_moder_s_context(data):
    model = pj.NonLocalGeneralization(replicates=0).fit(pj.read_lexicon("albright-hayes-2003"))
    assert model.rules()["rule"].str.match(BYBEE_MODER).any()
    assert "s p l ʌ ŋ k" in model.predict("splɪŋk")["form"][:3].tolist()


def test_the_order_of_rows_makes_no_difference(verbs):
    lexicon = pj.read_lexicon(verbs)
    first, second = (
        pj.NonLocalGeneralization().fit(own).predict("splɪŋ")
        for own in (lexicon, lexicon.take(range(len(lexicon))[::-1]))
    )
    assert first.equals(second)
