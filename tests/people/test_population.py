import numpy as np
import pytest
from scipy.special import expit, softmax

from pyp_jax.people.acceptability import Judged
from pyp_jax.people.population import fit_population

WEIGHTS = np.array([0.0, 0.8, 0.3])


def simulated(rng, weights, rated, wugs=150):
    """Two forms for each wug, with a liking for one class that no weight should learn."""
    wug, kind = np.repeat(np.arange(wugs), 2), np.tile([0, 1], wugs)
    sources = np.column_stack([np.ones(2 * wugs), rng.normal(size=(2 * wugs, 2))])
    sources[:, 2] += kind
    log_odds = sources @ weights
    if rated:
        values = 0.3 + 0.4 * expit(log_odds) + 0.1 * kind + rng.normal(0, 0.03, 2 * wugs)
    else:
        values = (
            rng.multinomial(20, softmax((np.log(expit(log_odds)) + kind).reshape(-1, 2), 1)).ravel()
            * 1.0
        )
    return Judged(sources, np.arange(2 * wugs), wug, values, wug, kind, rated)


def test_weights_are_recovered_and_a_study_that_is_left_out_has_no_say():
    rng = np.random.default_rng(0)
    studies = [simulated(rng, WEIGHTS, rated) for rated in (True, False) * 3]
    contrary = simulated(rng, WEIGHTS * [1, 1, -3], True)
    without, whole = fit_population([*studies, contrary], [[True] * 6 + [False], [True] * 7])
    errors = np.sqrt(np.diag(without["covariance"]))
    assert (abs(without["weights"] - WEIGHTS) < 2 * errors).all()
    assert errors.max() < 0.2
    assert without["decisiveness"].item() == pytest.approx(1.3, abs=0.3)
    assert whole["weights"][2] < without["weights"][2] - 0.1
