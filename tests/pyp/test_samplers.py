"""Samplers are compared in Monte Carlo standard errors. At 4.5, a false alarm has odds of 1e-5."""

from itertools import product
from math import prod

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC
from scipy import stats
from scipy.special import gammaln

import pyp_jax as pj
from pyp_jax.pyp.convergence import complaint, r_hat_and_ess
from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.pyp.mcmc import GibbsKernel, sample_posterior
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


DISCOUNTS = (np.arange(400) + 0.5) / 400


def enumerate_posterior(corpus, b, alpha, density=1.0):
    """Posterior means over every seating, from the paper's formulas.

    `density` is the prior's, over `DISCOUNTS` and any column of concentrations.
    """
    a, alpha = DISCOUNTS, np.broadcast_to(alpha, 2)
    density = density * np.exp(gammaln(b) - gammaln(b + corpus.counts.sum()))
    totals, evidence = {}, 0.0
    for seating in product(*(list(seatings(count)) for count in corpus.counts)):
        tables = np.array([len(sizes) for sizes in seating])
        by_class, count = np.bincount(corpus.classes, tables), tables.sum()
        weight = density * prod(b + k * a for k in range(count))
        weight = weight * prod(j - a for sizes in seating for n in sizes for j in range(1, n))
        log_classes = gammaln(by_class + alpha).sum() - gammaln(count + alpha.sum())
        weight = weight * np.exp(log_classes + tables @ corpus.log_base)
        first_class = (by_class[0] + alpha[0]) / (count + alpha.sum())
        fresh = (b + count * a) * first_class * np.exp(corpus.log_base[0])
        again = (fresh + corpus.counts[0] - a * tables[0]) / (b + corpus.counts.sum())
        values = {"a": a, "a2": a**2, "class": first_class, "tables": count, "next": again}
        values["log b"] = np.log(b)
        totals = {k: totals.get(k, 0) + np.sum(weight * v) for k, v in values.items()}
        evidence += weight.sum()
    return {name: total / evidence for name, total in totals.items()}


def assert_exact(posterior, exact):
    drawn = {
        "a": posterior.discount,
        "a2": posterior.discount**2,
        "class": class_prior(posterior)[..., 0],
        "tables": posterior.class_tables.sum(-1),
    }
    if np.ptp(posterior.concentration):
        drawn["log b"] = np.log(posterior.concentration)
    for name, draws in drawn.items():
        assert abs(draws.mean() - exact[name]) < 4.5 * error(draws), name


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("prior", [Prior(), Prior(0.05, 2.0), Prior(40.0, 0.01)])
def test_kernels_match_exact_enumeration(kernel, prior):
    exact = enumerate_posterior(TINY, prior.concentration, prior.class_smoothing)
    posterior = sample_posterior(TINY, prior, 1, kernel=kernel, num_samples=10_000)
    assert_exact(posterior, exact)
    known = log_reuse(posterior, TINY.counts, np.array([[0, -1]]))
    again = log_next(posterior, TINY.counts, known, np.full((1, 2), TINY.log_base[0]))
    assert np.exp(again[0, 0]) == pytest.approx(exact["next"], rel=0.01)


def edited(prior, classes, data=None):
    """Every prior is changed, and that of b depends on a."""
    discount = numpyro.sample("discount", dist.Beta(2, 5))
    concentration = numpyro.sample("concentration", dist.Gamma(3, 0.1 + discount))
    weights = numpyro.sample("class_weights", dist.Dirichlet(np.array([0.3, 4])))
    total_rate = numpyro.sample("total_rate", dist.Gamma(concentration / discount))
    if data is not None:
        rates = total_rate * weights
        numpyro.factor("counts", data.likelihood.log_probability(discount, concentration, rates))


@pytest.mark.parametrize("kernel", [*KERNELS, "nuts"])
def test_every_kernel_reads_an_edited_model(kernel):
    b = np.geomspace(1e-3, 500, 150)[:, None]
    density = stats.beta.pdf(DISCOUNTS, 2, 5) * stats.gamma.pdf(b, 3, 0, 1 / (0.1 + DISCOUNTS)) * b
    posterior = sample_posterior(TINY, Prior(), 0, model=edited, kernel=kernel, num_samples=3000)
    assert_exact(posterior, enumerate_posterior(TINY, b, [0.3, 4], density))


def test_a_spread_gives_the_concentration_a_log_normal_prior():
    b = np.geomspace(1e-3, 1e4, 150)[:, None]
    posterior = sample_posterior(TINY, Prior(3, 0.1, 1.5), 0, num_samples=5000)
    density = stats.norm.pdf(np.log(b), np.log(3), 1.5)
    assert_exact(posterior, enumerate_posterior(TINY, b, 0.1, density))


def test_a_model_that_the_kernels_cannot_sample_is_refused():
    def extended(prior, classes, data=None):
        numpyro.sample("other", dist.Normal())
        edited(prior, classes, data)

    with pytest.raises(pj.InputError, match="but not other"):
        GibbsKernel(extended).prepare(TINY, Prior())


def test_a_kernel_refuses_single_precision():
    kernel = GibbsKernel()
    with pytest.raises(pj.InputError, match="double precision"):
        MCMC(kernel, num_warmup=5, num_samples=8).run(
            jax.random.key(0), *kernel.prepare(TINY, Prior())
        )


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("moves", KERNELS)
def test_a_kernel_starts_where_it_is_told_and_arviz_reads_its_run(moves):
    import arviz as az

    kernel, start = GibbsKernel(moves=moves), {"discount": np.array([0.01, 0.99])}
    options = {"num_chains": 2, "chain_method": "vectorized", "progress_bar": False}
    mcmc, arguments = (
        MCMC(kernel, num_warmup=0, num_samples=30, **options),
        kernel.prepare(TINY, Prior()),
    )
    with float64():
        first = kernel.init(jax.random.split(jax.random.key(0)), 0, start, arguments, {})
        mcmc.run(jax.random.key(0), *arguments, init_params=start)
    assert np.array(first.z["discount"]) == pytest.approx(start["discount"])
    found = az.from_numpyro(mcmc)
    assert found.posterior["class_weights"].shape == (2, 30, 2)
    assert 0.5 < found.sample_stats["acceptance_rate"].mean() <= 1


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
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pyp_jax.pyp.plan._SMALL", 0)  # So the padding is checked as well.
        return sample_posterior(corpus, Prior(), 0, kernel="nuts", num_chains=1, num_samples=1200)


@pytest.mark.parametrize("name", LARGE)
def test_kernels_match_each_other_and_nuts(name):
    corpus = LARGE[name]
    fast = sample_posterior(corpus, Prior(), 0, num_samples=1000)
    slow = sample_posterior(corpus, Prior(), 0, kernel="seating", num_warmup=300, num_samples=1500)
    smooth = nuts(corpus)
    assert_agree(fast.discount, slow.discount)
    assert_agree(fast.discount, smooth.discount)
    for other in (slow, smooth):
        tables = fast.class_tables.sum(-1), other.class_tables.sum(-1)
        assert abs(tables[0].mean() - tables[1].mean()) < 4.5 * np.hypot(*map(error, tables))
        if len(corpus.class_sizes) > 1:
            assert_agree(class_prior(fast)[..., 0], class_prior(other)[..., 0])


def test_the_crowded_corpus_is_integrated():
    assert GibbsKernel().prepare(LARGE["crowded"], Prior())[2].likelihood.crowded is not None


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_chain_method_gives_the_same_draws(kernel):
    def run(method):
        sampler = GibbsKernel(moves=kernel)
        mcmc = MCMC(
            sampler,
            num_warmup=5,
            num_samples=20,
            num_chains=2,
            chain_method=method,
            progress_bar=False,
        )
        with float64():
            mcmc.run(jax.random.PRNGKey(0), *sampler.prepare(TINY, Prior()))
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


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("fault", ["shifted", "wide", "narrow", "stuck", "nan"])
def test_failed_chains_are_reported_as_arviz_reports_them(fault):
    import arviz as az

    draws = np.random.default_rng(0).normal(size=(4, 1000, 2))
    assert complaint(*r_hat_and_ess(draws)) is None
    first = draws[0, :, 1]
    if fault == "stuck":
        draws[..., 1] = 0.5
    elif fault == "nan":
        first[7] = np.nan
    else:
        first[:] = {"shifted": first + 0.5, "wide": first * 4, "narrow": first / 5}[fault]
        assert r_hat_and_ess(draws)[0] == pytest.approx(float(az.rhat(draws[..., 1])))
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
