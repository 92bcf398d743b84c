"""Corpora drawn from the process, table by table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.pyp.corpus import Posterior, Prior
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from jaxtyping import Float, Int

MAX_TABLES = 3_000_000


def table_sizes(
    tokens: int, discount: float, concentration: float, rng: np.random.Generator
) -> Int[np.ndarray, " tables"]:
    """Seat the tokens, at a cost for each table rather than each token.

    The first unseated token opens a table, which takes a stick-breaking share of the rest.
    """
    sizes: list[int] = []
    while tokens:
        if len(sizes) >= MAX_TABLES:
            raise InputError(f"The simulation needs over {MAX_TABLES:,} tables: use fewer tokens.")
        opened = len(sizes) + np.arange(1, min(tokens, 4096) + 1)
        for share in rng.beta(1 - discount, concentration + opened * discount).tolist():
            sizes.append(1 + rng.binomial(tokens - 1, share))
            tokens -= sizes[-1]
            if not tokens:
                break
    return np.array(sizes)


def draw_parameters(
    posterior: Posterior | None, prior: Prior, classes: int, rng: np.random.Generator
) -> tuple[float, Float[np.ndarray, " classes"]]:
    """A discount and theta from the posterior, or without one from the prior."""
    if posterior is None:
        return rng.uniform(), rng.dirichlet(np.full(classes, prior.class_smoothing))
    draw = tuple(rng.integers(posterior.discount.shape))
    weights = rng.dirichlet(posterior.class_tables[draw] + prior.class_smoothing)
    return float(posterior.discount[draw]), weights
