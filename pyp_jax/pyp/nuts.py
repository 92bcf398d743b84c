"""NumPyro's own NUTS on the model, followed by a draw of the table counts for each of its draws."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer import MCMC, NUTS, init_to_value

from pyp_jax.pyp import table_counts
from pyp_jax.pyp.corpus import ChainMethod, Prior
from pyp_jax.pyp.plan import Plan
from pyp_jax.pyp.priors import NumPyroModel
from pyp_jax.runtime.progress import log

_LEAST_WARMUP = 400


def _mode(plan: Plan, classes: int) -> dict[str, Any]:
    """The model's sites at the survey's best node."""
    ridge, concentrations, grid = jax.device_get((plan.ridge, plan.grid, plan.likelihood.grid))
    row, node = np.unravel_index(ridge.log_density.argmax(), ridge.log_density.shape)
    rates = np.exp(ridge.log_rates[row, node, :classes])
    # An end of a range is infinitely far away in NUTS's coordinates.
    logit = grid.nodes()[np.clip(node, 1, grid.size - 2)]
    log_concentration = concentrations.nodes()[np.clip(row, 1, concentrations.size - 2)]
    return {
        "discount": jax.nn.sigmoid(logit),
        "concentration": np.exp(log_concentration),
        "class_weights": rates / rates.sum(),
        "total_rate": rates.sum(),
    }


@jax.jit
def _tables(keys: jax.Array, draws: dict[str, jax.Array], plan: Plan) -> tuple[Any, Any]:
    """The sum of the discount times each type's extra tables, and each draw's class tables."""

    def one(total: jax.Array, turn: tuple) -> tuple[jax.Array, jax.Array]:
        state = table_counts.with_tables(turn[0], table_counts.init(turn[0], plan, turn[1]), plan)
        return total + state.discount * state.tables, state.class_tables

    return jax.lax.scan(one, jnp.zeros(len(plan.types)), (keys, draws))


def run_nuts(
    model: NumPyroModel,
    arguments: tuple[Prior, int, Plan],
    seed: int,
    sizes: tuple[int, int, int],
    chain_method: ChainMethod,
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The draws, and the mean of the discount times each planned type's extra tables.

    `sizes` are the chains, warm-up and draws. NUTS tunes itself, so it warms up for at least 400.
    """
    (_, classes, plan), (num_chains, num_warmup, num_samples) = arguments, sizes
    mcmc = MCMC(
        NUTS(model, init_strategy=init_to_value(values=_mode(plan, classes)), dense_mass=True),
        num_warmup=max(num_warmup, _LEAST_WARMUP),
        num_samples=num_samples,
        num_chains=num_chains,
        chain_method=chain_method,
        progress_bar=False,
    )
    log.info("Sampling %s chains with NUTS ...", num_chains)
    chain_key, table_key = jax.random.split(jax.random.key(seed % 2**63))
    mcmc.run(chain_key, *arguments, extra_fields=("accept_prob",))
    keys = jax.random.split(table_key, num_chains * num_samples)
    sums, class_tables = jax.device_get(_tables(keys, mcmc.get_samples(), plan))
    draws = jax.device_get(mcmc.get_samples(True) | mcmc.get_extra_fields(True))
    draws["class_tables"] = class_tables.reshape(num_chains, num_samples, -1)
    return draws, sums / len(keys)
