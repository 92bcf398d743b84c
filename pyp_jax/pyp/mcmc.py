"""Both samplers as NumPyro kernels, and a run of either."""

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

from pyp_jax.pyp import plan, seating, table_counts
from pyp_jax.pyp.corpus import ChainMethod, Corpus, KernelName, Posterior, Prior
from pyp_jax.pyp.uniforms import next_key
from pyp_jax.runtime.devices import LIGHT_OPTIMISING, QUICK_COMPILING, WIDE_VECTORS, float64
from pyp_jax.runtime.progress import progress

if TYPE_CHECKING:
    from jaxtyping import Array, Float

_VMAP_UP_TO = 16_384
_DRAWS_PER_CALL = 50


class Moves(NamedTuple):
    """A sampler's set-up, start and transition."""

    plan: Callable[[Corpus, Prior], Any]
    init: Callable[..., Any]
    step: Callable[..., Any]


KERNELS = {
    "tables": Moves(plan.plan, table_counts.init, table_counts.step),
    "seating": Moves(seating.plan, seating.init, seating.step),
}


class ChainState(NamedTuple):
    """A sampler's state, with what NumPyro needs around it.

    Attributes:
        z: The draw that is kept: `discount` and `class_tables`.
        inner: The sampler's own state.
        discounted_tables: The discount times `inner.tables`, summed since warm-up.
        draws: The draws since warm-up; negative during it.
        rng_key: The key for the next step.
    """

    z: dict[str, Array]
    inner: Any
    discounted_tables: Float[Array, " types"]
    draws: Array
    rng_key: Array


def _kept(inner: Any) -> dict[str, Array]:
    return {"discount": inner.discount, "class_tables": inner.class_tables}


@partial(jax.jit, static_argnums=0)
def _start(moves: Moves, rng_key: Array, num_warmup: int, plan: Any) -> ChainState:
    if not is_prng_key(rng_key):
        return jax.lax.map(lambda key: _start(moves, key, num_warmup, plan), rng_key)
    inner = moves.init(rng_key, plan)
    draws = jnp.asarray(-num_warmup, int)
    return ChainState(_kept(inner), inner, jnp.zeros(len(inner.tables)), draws, next_key(rng_key))


class GibbsKernel(MCMCKernel):
    """A collapsed Gibbs kernel for `pyp_jax.pyp.model.pitman_yor`.

    Run it as `MCMC(kernel, ...).run(rng_key, kernel.plan(corpus, prior))`, under `float64`.
    """

    def __init__(self, name: KernelName = "tables") -> None:
        self.moves = KERNELS[name]

    @property
    def sample_field(self) -> str:
        """The field of `ChainState` that NumPyro collects."""
        return "z"

    def plan(self, corpus: Corpus, prior: Prior) -> Any:
        """The set-up, whose result is the one model argument."""
        return jax.device_put(self.moves.plan(corpus, prior))

    def init(
        self, rng_key: Array, num_warmup: int, init_params: Any, model_args: Any, model_kwargs: Any
    ) -> ChainState:
        """Start one chain, or one for each of several keys."""
        return _start(self.moves, rng_key, num_warmup, *model_args)

    def sample(self, state: ChainState, model_args: Any, model_kwargs: Any) -> ChainState:
        """Advance one chain, or several."""
        if not is_prng_key(state.rng_key):
            # NumPyro leaves batching to the kernel. `vmap` shares each operation's overhead, but
            # a loop is faster once the chains' arrays outgrow the processor's cache.
            one = partial(self.sample, model_args=model_args, model_kwargs=model_kwargs)
            small = self.moves is KERNELS["tables"] and state.discounted_tables.size <= _VMAP_UP_TO
            return jax.vmap(one)(state) if small else jax.lax.map(one, state)
        inner = self.moves.step(state.rng_key, state.inner, *model_args)
        total = state.discounted_tables + (state.draws >= 0) * inner.discount * inner.tables
        return ChainState(_kept(inner), inner, total, state.draws + 1, next_key(state.rng_key))


def _advance(
    kernel: KernelName, chain_method: ChainMethod, length: int, state: ChainState, plan: Any
) -> tuple[ChainState, dict[str, Array]]:
    """Continue every chain with NumPyro's driver."""
    mcmc = MCMC(
        GibbsKernel(kernel),
        num_warmup=0,
        num_samples=length,
        num_chains=state.draws.size,
        chain_method=chain_method,
        progress_bar=False,
        jit_model_args=True,
    )
    mcmc.post_warmup_state = state
    mcmc.run(state.rng_key, plan)
    return mcmc.last_state, mcmc.get_samples(group_by_chain=True)


# `MCMC.run` compiles afresh on each call. This compiles once for runs of any length.
_advance_compiled = jax.jit(
    _advance,
    static_argnums=(0, 1, 2),
    compiler_options=WIDE_VECTORS | LIGHT_OPTIMISING | QUICK_COMPILING,
)


def run_chains(
    kernel: KernelName,
    plan: Any,
    seed: int,
    num_chains: int,
    num_warmup: int,
    num_samples: int,
    chain_method: ChainMethod = "vectorized",
) -> tuple[ChainState, dict[str, np.ndarray]]:
    """The last state and the draws, from a kernel's plan. Call this under `float64`."""
    keys = np.random.default_rng(seed).integers(1 << 32, size=(num_chains, 2), dtype=np.uint32)
    state = _start(KERNELS[kernel], keys if num_chains > 1 else keys[0], num_warmup, plan)
    total = num_warmup + num_samples
    advance: Callable[..., Any] = _advance_compiled if chain_method == "vectorized" else _advance
    length = _DRAWS_PER_CALL if chain_method == "vectorized" else total
    parts = []
    with progress(f"Sampling {num_chains} chains", total, "sweeps") as bar:
        for done in range(0, total, length):
            state, draws = advance(kernel, chain_method, length, state, plan)
            parts.append(jax.device_get(draws))
            bar.update(min(length, total - done))
    joined = jax.tree.map(lambda *part: np.concatenate(part, 1)[:, num_warmup:total], *parts)
    return jax.device_get(state), joined


def sample_posterior(
    corpus: Corpus,
    prior: Prior,
    seed: int,
    *,
    kernel: KernelName = "tables",
    num_chains: int = 4,
    num_warmup: int = 100,
    num_samples: int = 500,
    chain_method: ChainMethod = "vectorized",
) -> Posterior:
    """Draw the discount and the table counts. The chain method does not change the draws."""
    with float64():
        planned = GibbsKernel(kernel).plan(corpus, prior)
        state, draws = run_chains(
            kernel, planned, seed, num_chains, num_warmup, num_samples, chain_method
        )
    extra = np.zeros(len(corpus.counts) + 1)  # The last entry collects the padding.
    sums = state.discounted_tables.reshape(num_chains, -1).sum(0)
    extra[np.asarray(planned.types)] = sums / state.draws.sum()
    discount = draws["discount"]
    class_tables = draws["class_tables"][..., : len(corpus.class_sizes)].astype(float)
    return Posterior(discount, class_tables, discount.mean() + extra[:-1])
