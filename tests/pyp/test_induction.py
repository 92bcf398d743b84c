from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

import pyp_jax as pj
from experiments.induction import adjusted_rand, planted
from pyp_jax.pyp.induction import CONCENTRATIONS, Events, sample_classes

WORDS = [[(0, 0), (0, 0), (1, 2)], [(0, 0), (1, 2)], [(0, 1), (0, 1), (1, 3)], [(0, 1), (1, 2)]]
FIXED = {0: 0.0, 1: 0.3}


def log_probability(classes, concentration, smoothing):
    """By the chain rule, one event at a time."""
    everything, total, seen = [event for word in WORDS for event in word], 0, []
    for index, (label, word) in enumerate(zip(classes, WORDS, strict=True)):
        total += np.log(classes[:index].count(label) + smoothing)
        for context, outcome in word:
            weight = FIXED[context] or concentration
            share = everything.count((context, outcome)) / sum(c == context for c, _ in everything)
            earlier = [o for k, c, o in seen if (k, c) == (label, context)]
            total += np.log((earlier.count(outcome) + weight * share) / (len(earlier) + weight))
            seen.append((label, context, outcome))
    return total


def test_the_sampler_matches_enumeration():
    states = list(product(range(3), repeat=4))
    exact = np.array(
        [logsumexp([log_probability(s, c, 0.5) for c in CONCENTRATIONS]) for s in states]
    )
    exact = np.exp(exact - logsumexp(exact))
    rows = [(w, c, o, FIXED[c]) for w, word in enumerate(WORDS) for c, o in word]
    events = Events.of(*map(np.array, zip(*rows, strict=True)))
    draws = sample_classes(events, np.zeros(4, int), 3, 1.5, 30, 4000, 0).classes
    for i, j in [(0, 1), (0, 2), (1, 3), (2, 3)]:
        together = draws[:, i] == draws[:, j]
        error = together.reshape(40, -1).mean(1).std(ddof=1) / 40**0.5
        # Four standard errors: a correct sampler fails about once in a thousand seeds.
        assert together.mean() == pytest.approx(
            exact @ [s[i] == s[j] for s in states], abs=4 * error
        )


@pytest.mark.parametrize(
    ("options", "forms"), [({"sounds": False}, True), ({"suffixes": 2}, True), ({}, False)]
)
def test_planted_classes_are_recovered(options, forms):
    found = pj.induce_classes(pj.read_lexicon(planted(4, 500, 11, **options)), forms)
    assert adjusted_rand(found["class"], found["induced"]) >= 0.9


def test_a_learner_uses_and_saves_the_classes_that_it_induces(verbs, tmp_path):
    lexicon = pj.read_lexicon(verbs)
    pj.PitmanYorFrequency(induce="forms").fit(lexicon).save(tmp_path / "model.nc")
    names = pj.load(tmp_path / "model.nc").class_prior()["class"]
    assert set(names) == set(pj.induce_classes(lexicon)["induced"])
    assert "1: wɔk → wɔkt" in set(names)
