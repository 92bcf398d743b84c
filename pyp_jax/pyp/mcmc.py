"""The collapsed samplers as NumPyro kernels, and a run of any kernel."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer import MCMC
from numpyro.infer.mcmc import MCMCKernel
from numpyro.util import is_prng_key

from pyp_jax.pyp import priors, seating, table_counts
from pyp_jax.pyp.corpus import ChainMethod, Corpus, KernelName, Posterior, Prior
from pyp_jax.pyp.model import pitman_yor
from pyp_jax.pyp.nuts import run_nuts
from pyp_jax.pyp.plan import plan
from pyp_jax.pyp.priors import NumPyroModel
from pyp_jax.runtime.devices import QUICK_COMPILING, float64
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import progress

if TYPE_CHECKING:
    from jaxtyping import Array, Float

_MOVES = {"tables": table_counts, "seating": seating}
_SITES = "discount", "concentration", "class_weights", "total_rate"
_DRAWS_PER_CALL = 50


class ChainState(NamedTuple):
    """A sampler's state, with what NumPyro needs around it.

    Attributes:
        z: The model's sites, and `class_tables`.
        accept_prob: The chance that the last move of the discount had of being accepted.
        inner: The sampler's own state.
        discounted_tables: The discount times `inner.tables`, summed since warm-up.
        draws: The draws since warm-up; negative during it.
        rng_key: The chain's key, into which each step folds its number.
    """

    z: dict[str, Array]
    accept_prob: Float[Array, ""]
    inner: Any
    discounted_tables: Float[Array, " types"]
    draws: Array
    rng_key: Array


def _kept(inner: Any, classes: int) -> dict[str, Array]:
    sites = {name: getattr(inner, name) for name in (*_SITES, "class_tables")}
    return {name: value[:classes] if value.ndim else value for name, value in sites.items()}


class GibbsKernel(MCMCKernel):
    """A collapsed Gibbs kernel, which takes its prior from a NumPyro model.

    `init_params` may give any of the model's sites, as they appear in the draws.

    Example:
        >>> corpus = Corpus(np.array([9, 2, 1]), np.array([0, 0, 1]), np.log([0.1, 0.2, 0.1]))
        >>> kernel = GibbsKernel(pitman_yor)
        >>> mcmc = MCMC(kernel, num_warmup=10, num_samples=20, progress_bar=False)
        >>> with float64():
        ...     mcmc.run(jax.random.key(0), *kernel.prepare(corpus, Prior()))
        >>> mcmc.get_samples()["class_weights"].shape
        (20, 2)
    """

    sample_field = "z"
    default_fields = ("z", "accept_prob")

    def __init__(self, model: NumPyroModel = pitman_yor, moves: str = "tables") -> None:
        """`moves` is "tables", or "seating" for the paper's sampler."""
        if moves not in _MOVES:
            raise unknown("kernel", moves, _MOVES)
        self.model, self._name, self._moves = model, moves, _MOVES[moves]

    def prepare(self, corpus: Corpus, prior: Prior) -> tuple[Prior, int, Any]:
        """The model's arguments, with the corpus laid out. NUTS can take them too."""
        prior, classes = jax.tree.map(float, prior), len(corpus.class_sizes)
        with float64():
            reading = priors.read(self.model, prior, classes)
            planned = (seating.plan if self._moves is seating else plan)(corpus, reading)
            return prior, classes, jax.device_put(planned)

    def init(
        self, rng_key: Array, num_warmup: int, init_params: Any, model_args: Any, model_kwargs: Any
    ) -> ChainState:
        """Start one chain, or one for each of several keys."""
        if jnp.result_type(float) != np.float64:
            raise InputError(
                "This kernel needs double precision. Run it inside "
                "`with pyp_jax.runtime.devices.float64():`, or call `numpyro.enable_x64()` first."
            )
        given = {name: jnp.asarray(value, float) for name, value in (init_params or {}).items()}
        for name in given.keys() - {*_SITES, "class_tables"}:
            raise unknown("site", name, _SITES)
        _, classes, planned = model_args
        return _start(self._name, classes, rng_key, num_warmup, given, planned)

    def sample(self, state: ChainState, model_args: Any, model_kwargs: Any) -> ChainState:
        """Advance one chain, or several."""
        if not is_prng_key(state.rng_key):  # NumPyro leaves batching to the kernel.
            return jax.lax.map(lambda one: self.sample(one, model_args, model_kwargs), state)
        prior, classes, planned = model_args
        log_prior = partial(priors.log_density, self.model, prior, classes)
        rng_key = jax.random.fold_in(state.rng_key, state.draws.astype(jnp.uint32))
        inner, accept_prob = self._moves.step(rng_key, state.inner, planned, log_prior)
        total = state.discounted_tables + (state.draws >= 0) * inner.discount * inner.tables
        kept = _kept(inner, classes)
        return ChainState(kept, accept_prob, inner, total, state.draws + 1, state.rng_key)


@partial(jax.jit, static_argnums=(0, 1), compiler_options=QUICK_COMPILING)
def _first_states(
    moves: str, classes: int, rng_key: Array, num_warmup: int, planned: Any
) -> ChainState:
    return _start(moves, classes, rng_key, num_warmup, {}, planned)


def _start(
    moves: str, classes: int, rng_key: Array, num_warmup: int, given: dict, planned: Any
) -> ChainState:
    def one(rng_key: Array, given: dict[str, Array]) -> ChainState:
        inner, draws = _MOVES[moves].init(rng_key, planned, given), jnp.asarray(-num_warmup, int)
        sums = jnp.zeros(len(inner.tables))
        return ChainState(_kept(inner, classes), jnp.zeros(()), inner, sums, draws, rng_key)

    return (one if is_prng_key(rng_key) else jax.vmap(one))(rng_key, given)


def _advance(
    model: NumPyroModel,
    moves: str,
    chain_method: ChainMethod,
    length: int,
    state: ChainState,
    prior: Prior,
    planned: Any,
) -> tuple[ChainState, dict[str, Array]]:
    """Continue every chain with NumPyro's driver."""
    mcmc = MCMC(
        GibbsKernel(model, moves),
        num_warmup=0,
        num_samples=length,
        num_chains=state.draws.size,
        chain_method=chain_method,
        progress_bar=False,
    )
    mcmc.post_warmup_state = state
    mcmc.run(state.rng_key, prior, state.z["class_tables"].shape[-1], planned)
    return mcmc.last_state, mcmc.get_samples(True) | mcmc.get_extra_fields(True)


# `MCMC.run` compiles afresh on each call. This compiles once for runs of any length.
advance_chains = jax.jit(_advance, static_argnums=(0, 1, 2, 3), compiler_options=QUICK_COMPILING)


def _run_gibbs(
    model: NumPyroModel,
    moves: str,
    arguments: tuple[Prior, int, Any],
    seed: int,
    sizes: tuple[int, int, int],
    chain_method: ChainMethod,
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The draws, and the mean of the discount times each planned type's extra tables."""
    (prior, classes, planned), (num_chains, num_warmup, num_samples) = arguments, sizes
    if model is pitman_yor:  # Its priors on a and b ignore the classes, so lexicons share programs.
        classes = len(planned.smoothing)
    words: Any = np.random.default_rng(seed).integers(
        1 << 32, size=(num_chains, 2), dtype=np.uint32
    )
    keys = jax.random.wrap_key_data(words if num_chains > 1 else words[0], impl="threefry2x32")
    state = _first_states(moves, classes, keys, num_warmup, planned)
    total, parts = num_warmup + num_samples, []
    advance: Callable[..., Any] = advance_chains if chain_method == "vectorized" else _advance
    length = _DRAWS_PER_CALL if chain_method == "vectorized" else total
    with progress(f"Sampling {num_chains} chains", total, "sweeps") as bar:
        for done in range(0, total, length):
            state, draws = advance(model, moves, chain_method, length, state, prior, planned)
            parts.append(jax.device_get(draws))
            bar.update(min(length, total - done))
    joined = jax.tree.map(lambda *part: np.concatenate(part, 1)[:, num_warmup:total], *parts)
    sums, counts = jax.device_get((state.discounted_tables, state.draws))
    return joined, sums.reshape(num_chains, -1).sum(0) / counts.sum()


def sample_posterior(
    corpus: Corpus,
    prior: Prior,
    seed: int,
    *,
    model: NumPyroModel = pitman_yor,
    kernel: KernelName = "tables",
    num_chains: int = 4,
    num_warmup: int = 100,
    num_samples: int = 500,
    chain_method: ChainMethod = "vectorized",
) -> Posterior:
    """Draw the discount, the concentration and the table counts, under a model's prior."""
    moves, sizes = "tables" if kernel == "nuts" else kernel, (num_chains, num_warmup, num_samples)
    if chain_method == "parallel" and jax.default_backend() != "cpu":
        chain_method = "vectorized"  # NumPyro would send parallel chains to the accelerators.
    arguments = GibbsKernel(model, moves).prepare(corpus, prior)
    _, classes, planned = arguments
    with float64():
        if kernel == "nuts":
            draws, means = run_nuts(model, arguments, seed, sizes, chain_method)
        else:
            draws, means = _run_gibbs(model, moves, arguments, seed, sizes, chain_method)
    extra = np.zeros(len(corpus.counts) + 1)  # The last entry collects the padding.
    extra[jax.device_get(planned.types)] = means
    return Posterior(
        discount=draws["discount"],
        class_tables=draws["class_tables"][..., :classes].astype(float),
        discounted_tables=draws["discount"].mean() + extra[:-1],
        concentration=draws["concentration"],
        smoothing=jax.device_get(planned.smoothing)[:classes],
        acceptance_rate=draws["accept_prob"],
        diverging=draws.get("diverging", np.zeros_like(draws["discount"])).astype(np.int8),
    )
