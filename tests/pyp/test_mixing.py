import numpy as np
import pytest
from scipy.special import softmax

from pyp_jax.pyp.mixing import POWERS, Evidence, Mixer, Shares, power_posterior

ENDS, PRIOR = (0.025, 0.975), np.array([0.7, 0.2, 0.1])
HALF = np.eye(len(POWERS))[50]


def each_class(words):
    word, number = np.divmod(np.arange(3 * words), 3)
    return Shares(word, np.arange(3 * words), number, np.ones(3 * words))


def unheard(log_base):
    return Evidence(log_base, np.full(log_base.shape[1:], -np.inf), np.full(log_base.shape[1], 4))


@pytest.mark.parametrize("likelihood", ["whole", "per-symbol", "tempered"])
def test_scores_follow_the_formula(likelihood):
    log_base = np.random.default_rng(0).normal(-900, 2, (5, 200, 3))
    mixer = Mixer(PRIOR[None], likelihood, HALF if likelihood == "tempered" else None)
    found = mixer.mix(unheard(log_base), each_class(200), 600, ENDS)
    whole = np.log(np.exp(log_base + 900).mean(0))
    logs = {"whole": whole, "per-symbol": whole / 4, "tempered": POWERS[50] * log_base.mean(0)}
    assert found.scores == pytest.approx(softmax(np.log(PRIOR) + logs[likelihood], 1).ravel())


def test_a_power_leaves_a_heard_word_its_chance_of_a_new_table():
    log_base, log_known = np.log([[[0.01, 0.2, 0.05]]]), np.array([[-np.inf, 0, -np.inf]])
    table = Shares(*np.array([[0, 0, 0], [0, 1, 2], [0, 1, 1]]), np.array([1, 0.75, 0.25]))
    evidence = Evidence(log_base, log_known, np.array([4]))
    found = Mixer(PRIOR[None], "tempered", HALF).mix(evidence, table, 4, ENDS)
    fresh = 0.7 * 0.01 + 0.2 * 0.2
    regular = softmax(np.log(PRIOR[:2]) + POWERS[50] * log_base[0, 0, :2])[0] * fresh / (1 + fresh)
    assert found.scores == pytest.approx([regular, 0.75 * (1 - regular), 0.25 * (1 - regular), 0])
    assert (found.bounds[:, 0] <= found.scores).all()
    assert (found.scores <= found.bounds[:, 1]).all()


@pytest.mark.parametrize("members", [3, 5, 10])
def test_intervals_hold_a_fresh_ensemble_s_score_95_times_in_100(members):
    rng, mixer = np.random.default_rng(0), Mixer(PRIOR[None], "tempered", HALF)
    truth = rng.normal(-20, 1, (2000, 3))
    first, second = (
        mixer.mix(unheard(rng.normal(truth, 1, (members, 2000, 3))), each_class(2000), 6000, ENDS)
        for _ in range(2)
    )
    low, high = first.bounds.T
    assert 0.92 < np.mean((low <= second.scores) & (second.scores <= high)) < 0.98


def test_held_out_words_reveal_their_power():
    rng = np.random.default_rng(0)
    log_base = rng.normal(-20, 3, (4000, 3))
    classes = (np.log(PRIOR) + 0.4 * log_base + rng.gumbel(size=(4000, 3))).argmax(1)
    assert power_posterior(log_base, classes, PRIOR) @ POWERS == pytest.approx(0.4, abs=0.05)
    assert power_posterior(log_base[:0], classes[:0], PRIOR) == pytest.approx(0.01)
