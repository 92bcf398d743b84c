from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.learners.baselines.similarity import EditDistance, natural_class_similarity

words = st.lists(st.text("\1\2\3", min_size=1, max_size=9), min_size=1, max_size=40)


def distance(wug, word, costs, gap):
    row = [gap * j for j in range(len(word) + 1)]
    for i, a in enumerate(wug, 1):
        new = [gap * i]
        for j, b in enumerate(word):
            new.append(min(row[j + 1] + gap, new[j] + gap, row[j] + costs[ord(a) - 1, ord(b) - 1]))
        row = new
    return row[-1]


@settings(max_examples=25)
@given(words, words)
def test_edit_distances_match_the_textbook(wugs, lexicon):
    costs = np.random.default_rng(0).random((3, 3))
    expected = [[distance(wug, word, costs, 0.6) for word in lexicon] for wug in wugs]
    np.testing.assert_allclose(EditDistance(lexicon, 0.6)(wugs, costs), expected, atol=1e-5)


def test_similarity_counts_natural_classes():
    # The classes are pbm, pb, bm, p, b and m.
    bits = np.array([[1, 0], [1, 1], [0, 1]], bool)
    assert natural_class_similarity(bits)[0].tolist() == [1, 2 / 5, 1 / 5]


def test_gcm_is_the_share_of_summed_similarity(verbs):
    lexicon = pj.read_lexicon(verbs).take(range(12))
    costs = 1 - natural_class_similarity(lexicon.features.bits())
    wug, weights = lexicon.code.encode("blɔk"), {}
    for base, form in lexicon.coded_pairs():
        name = "blɔk" + "".join(lexicon.code.decode(form[len(base) :]))
        weights[name] = weights.get(name, 0) + np.exp(-distance(wug, base, costs, 0.6) / 0.4)
    found = pj.GeneralizedContext().fit(lexicon).predict("blɔk").set_index("form")["score"]
    assert found.to_dict() == pytest.approx(
        {k: v / sum(weights.values()) for k, v in weights.items()}, rel=1e-4
    )


def test_ending_takes_the_best_literal_ending(verbs):
    model = pj.Ending(phonology=False).fit(pj.read_lexicon(verbs))
    found = model.predict("blɔk").set_index("form")["score"]
    assert found[["blɔkt", "blɔkd"]].tolist() == [2 / 3, 5 / 19]


@pytest.mark.parametrize(("exceptions", "form"), [(21, "ssan"), (22, "ssas")])
def test_tolerance_divides_the_words_once_there_are_too_many_exceptions(exceptions, form):
    stems = ["".join(sounds) for sounds in product("ptkbdmlrsv", repeat=2)]
    pairs = [
        (f"{s}a", f"{s}as") if i < exceptions else (f"{s}o", f"{s}on") for i, s in enumerate(stems)
    ]
    found = pj.Tolerance().fit(pj.read_lexicon(pd.DataFrame(pairs))).predict("ssa")
    assert found[["form", "score"]].to_numpy().tolist() == [[form, 1]]
