"""Samplers are compared in Monte Carlo standard errors. At 4.5, a false alarm has odds of 1e-5."""

from itertools import product
from math import lgamma, prod

import jax
import numpy as np
import pytest
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS

import pyp_jax as pj
from pyp_jax.pyp.convergence import complaint, r_hat_and_ess
from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.pyp.mcmc import GibbsKernel, sample_posterior
from pyp_jax.pyp.model import pitman_yor
from pyp_jax.pyp.predictive import class_prior, log_next, log_reuse
from pyp_jax.pyp.simulate import table_sizes
from pyp_jax.runtime.devices import float64

KERNELS = ["tables", "seating"]
TINY = Corpus(np.array([4, 1, 3, 2]), np.array([0, 0, 1, 1]), np.log([0.5, 0.1, 0.6, 0.3]))


def error(draws):
    return draws.std() / np.sqrt(effective_sample_size(draws))


def assert_agree(first, second):
    """In the mean and in the spread."""
    centre = first.mean()
    for a, b in ((first, second), ((first - centre) ** 2, (second - centre) ** 2)):
        assert abs(a.mean() - b.mean()) < 4.5 * np.hypot(error(a), error(b))


def seatings(tokens):
    """The table sizes of every partition of labelled tokens."""
    if not tokens:
        yield ()
        return
    for sizes in seatings(tokens - 1):
        yield (*sizes, 1)
        for table in range(len(sizes)):
            yield (*sizes[:table], sizes[table] + 1, *sizes[table + 1 :])


def enumerate_posterior(corpus, prior):
    """Posterior means over every seating, from the paper's formulas."""
    a, (b, alpha) = (np.arange(2000) + 0.5) / 2000, prior
    totals, evidence = {}, 0.0
    for seating in product(*(list(seatings(count)) for count in corpus.counts)):
        tables = np.array([len(own) for own in seating])
        by_class, count = np.bincount(corpus.classes, tables), tables.sum()
        weight = prod(b + k * a for k in range(count))
        weight = weight * prod(j - a for own in seating for size in own for j in range(1, size))
        log_classes = sum(lgamma(t + alpha) for t in by_class) - lgamma(
            count + len(by_class) * alpha
        )
        weight = weight * np.exp(log_classes + tables @ corpus.log_base)
        first_class = (by_class[0] + alpha) / (count + len(by_class) * alpha)
        fresh = (b + count * a) * first_class * np.exp(corpus.log_base[0])
        again = (fresh + corpus.counts[0] - a * tables[0]) / (b + corpus.counts.sum())
        values = {"a": a, "a2": a**2, "class": first_class, "tables": count, "next": again}
        totals = {k: totals.get(k, 0) + np.sum(weight * v) for k, v in values.items()}
        evidence += weight.sum()
    return {name: total / evidence for name, total in totals.items()}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("prior", [Prior(), Prior(0.05, 2.0), Prior(40.0, 0.01)])
def test_kernels_match_exact_enumeration(kernel, prior):
    exact = enumerate_posterior(TINY, prior)
    posterior = sample_posterior(TINY, prior, 1, kernel=kernel, num_samples=10_000)
    drawn = {
        "a": posterior.discount,
        "a2": posterior.discount**2,
        "class": class_prior(posterior, prior)[..., 0],
        "tables": posterior.class_tables.sum(-1),
    }
    for name, draws in drawn.items():
        assert abs(draws.mean() - exact[name]) < 4.5 * error(draws), name
    known = log_reuse(posterior, TINY.counts, np.array([[0, -1]]))
    again = log_next(posterior, prior, TINY.counts, known, np.full((1, 2), TINY.log_base[0]))
    assert np.exp(again[0, 0]) == pytest.approx(exact["next"], rel=0.01)


def uniform(counts, classes):
    counts = np.array(counts, int)
    return Corpus(counts, np.array(classes), np.full(len(counts), -np.log(len(counts))))


def zipfian():
    counts = 150 // np.arange(1, 151)
    log_base = np.log(np.random.default_rng(0).dirichlet(np.ones(150)))
    return Corpus(counts, np.minimum(np.arange(150) % 7, 2), log_base)


LARGE = {
    "zipfian": zipfian(),
    "flat": uniform([12] * 60, [0] * 57 + [1] * 3),
    # So many tables that the default kernel integrates over them.
    "crowded": uniform([260, 240, 230, 200, 190], [0] * 5),
}


def nuts(corpus):
    with float64(), pytest.MonkeyPatch.context() as patch:
        patch.setattr("pyp_jax.pyp.plan._SMALL", 0)  # So the padding is checked as well.
        likelihood = GibbsKernel().plan(corpus, Prior()).likelihood
        mcmc = MCMC(
            NUTS(pitman_yor, dense_mass=True), num_warmup=300, num_samples=1200, progress_bar=False
        )
        mcmc.run(jax.random.PRNGKey(0), Prior(), len(corpus.class_sizes), likelihood)
        return jax.device_get(mcmc.get_samples(group_by_chain=True))


@pytest.mark.parametrize("name", LARGE)
def test_kernels_match_each_other_and_nuts(name):
    corpus = LARGE[name]
    fast = sample_posterior(corpus, Prior(), 0, num_samples=1000)
    slow = sample_posterior(corpus, Prior(), 0, kernel="seating", num_warmup=300, num_samples=1500)
    smooth = nuts(corpus)
    assert_agree(fast.discount, slow.discount)
    assert_agree(fast.discount, smooth["discount"])
    tables = fast.class_tables.sum(-1), slow.class_tables.sum(-1)
    assert abs(tables[0].mean() - tables[1].mean()) < 4.5 * np.hypot(*map(error, tables))
    if len(corpus.class_sizes) > 1:
        collapsed, theta = class_prior(fast, Prior())[..., 0], smooth["class_weights"][..., 0]
        assert_agree(collapsed, class_prior(slow, Prior())[..., 0])
        assert abs(collapsed.mean() - theta.mean()) < 4.5 * np.hypot(error(collapsed), error(theta))


def test_the_crowded_corpus_is_integrated():
    with float64():
        assert GibbsKernel().plan(LARGE["crowded"], Prior()).likelihood.crowded is not None


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_chain_method_gives_the_same_draws(kernel):
    def run(method):
        sampler = GibbsKernel(kernel)
        mcmc = MCMC(
            sampler,
            num_warmup=5,
            num_samples=20,
            num_chains=2,
            chain_method=method,
            progress_bar=False,
        )
        with float64():
            mcmc.run(jax.random.PRNGKey(0), sampler.plan(TINY, Prior()))
            return np.array(mcmc.get_samples(group_by_chain=True)["discount"])

    first, *others = map(run, ["vectorized", "parallel", "sequential"])
    assert not np.allclose(*first)
    for draws in others:
        np.testing.assert_allclose(draws, first, rtol=1e-9)


@pytest.mark.parametrize("method", ["sequential", "parallel"])
def test_a_run_does_not_depend_on_its_chain_method(method):
    options = {"num_chains": 2, "num_warmup": 30, "num_samples": 70}
    found = sample_posterior(TINY, Prior(), 0, chain_method=method, **options)
    np.testing.assert_allclose(
        found.discount, sample_posterior(TINY, Prior(), 0, **options).discount
    )


@pytest.mark.parametrize("tokens", [100, 10**4, 10**7])
def test_the_defaults_converge_on_english(tokens):
    assert pj.PitmanYorFrequency().fit(pj.read_lexicon("english").sample(tokens)).converged


@pytest.mark.parametrize(
    "counts", [[1], [10**9, *1000 // np.arange(1, 500)], 10**9 // np.arange(1, 40), [5000] * 30]
)
def test_the_defaults_converge_on_extreme_counts(counts):
    posterior = sample_posterior(uniform(counts, [0] * len(counts)), Prior(), 0)
    assert complaint(*r_hat_and_ess(posterior.discount[..., None])) is None


def test_chains_that_disagree_are_reported():
    draws = np.random.default_rng(0).normal(size=(4, 1000, 1))
    assert complaint(*r_hat_and_ess(draws)) is None
    draws[0] += 0.5
    assert "NOT converged" in complaint(*r_hat_and_ess(draws))


def test_simulation_opens_the_expected_number_of_tables():
    tokens, a, b, rng = 200, 0.6, 2.0, np.random.default_rng(0)
    expected = 0.0
    for seated in range(tokens):
        expected += (b + a * expected) / (b + seated)
    drawn = [table_sizes(tokens, a, b, rng) for _ in range(1000)]
    tables = np.array(list(map(len, drawn)))
    assert all(sizes.sum() == tokens for sizes in drawn)
    assert abs(tables.mean() - expected) < 4.5 * tables.std() / np.sqrt(len(tables))
