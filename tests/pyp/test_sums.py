import jax
import numpy as np
import pytest
from scipy.special import expit, gammaln, logsumexp

from pyp_jax.pyp.contour import log_sum_over_tables
from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.pyp.mcmc import GibbsKernel
from pyp_jax.pyp.stirling import log_seatings
from pyp_jax.runtime.devices import float64

LOGITS = np.array([-15, -3, 0, 1.5, 4, 9, 25.0])


def recurrence(count, logits):
    """log(a^t S(n, t; a) / n!) for every t, a token at a time."""
    slack, tables = expit(-logits)[:, None], np.arange(1, count + 1)
    row = np.where(tables == 1, 0, -np.inf) + 0 * slack
    for n in range(1, count):
        opened = np.pad(row[:, :-1], ((0, 0), (1, 0)), constant_values=-np.inf)
        row = np.logaddexp(opened, row + np.log(np.maximum(n - tables + tables * slack, 1e-300)))
    return row + tables * np.log(expit(logits))[:, None] - gammaln(count + 1)


def test_leaps_match_the_recurrence():
    counts = np.array([1, 2, 17, 130, 131, 1500])
    table = log_seatings(counts, LOGITS, 32)
    for index, count in enumerate(counts):
        np.testing.assert_allclose(
            table[:, index, :count], recurrence(count, LOGITS)[:, :32], atol=1e-8
        )
        assert np.isneginf(table[:, index, count:]).all()


@pytest.mark.parametrize("count", [65, 900])
def test_the_integral_matches_the_recurrence_from_one_table_to_all(count):
    for logit, row in zip(LOGITS, recurrence(count, LOGITS), strict=True):
        typical = expit(logit) * np.log(count) - np.log(expit(logit))
        log_rates = typical + np.r_[np.linspace(-25, 3, 60), np.linspace(-0.3, 0.3, 40)]
        expected = logsumexp(row + log_rates[:, None] * np.arange(1, count + 1), 1)
        with float64():
            found = np.array(
                jax.jit(log_sum_over_tables)(np.full(100, count * 1.0), logit, log_rates)
            )
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


def test_leaps_and_the_integral_agree_at_a_billion_tokens():
    log_rates = np.linspace(-10, 3, 100)
    for logit, (row,) in zip(LOGITS, log_seatings(np.array([10**9]), LOGITS, 128), strict=True):
        expected = logsumexp(row + log_rates[:, None] * np.arange(1, 129), 1)
        with float64():
            found = np.array(jax.jit(log_sum_over_tables)(np.full(100, 1e9), logit, log_rates))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("counts", [[1, 2, 3], [20] * 30, [300] * 12, [400, 90, 30, 9, 3, 1, 1, 1]])
def test_the_planned_likelihood_is_the_full_sum_wherever_the_posterior_is(counts):
    counts = np.array(counts)
    corpus = Corpus(counts, 0 * counts, np.full(len(counts), -np.log(len(counts))))
    with float64():
        plan = GibbsKernel().prepare(corpus, Prior())[2]
        likelihood, ridge = plan.likelihood, jax.tree.map(lambda rows: rows[0], plan.ridge)
        nodes = likelihood.grid.nodes()
        likely = np.flatnonzero(ridge.log_density > ridge.log_density.max() - 8)
        for node in likely[[0, len(likely) // 2, -1]]:
            logit, log_rate = (
                nodes[node] + 0.37 * (nodes[1] - nodes[0]),
                float(ridge.log_rates[node, 0]),
            )
            logit = min(logit, nodes[-1])
            rows = {n: recurrence(n, np.array([logit]))[0] for n in set(counts)}
            # A type heard once has its base probability left out, as a constant.
            expected = sum(
                logsumexp(rows[n] + np.arange(1, n + 1) * (log_rate + (n > 1) * corpus.log_base[0]))
                for n in counts
            )
            found = jax.jit(type(likelihood).by_class)(likelihood, logit, np.array([log_rate]))
            assert float(found[0]) == pytest.approx(expected, abs=1e-4)
