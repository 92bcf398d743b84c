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
    source: Posterior | Prior, classes: int, rng: np.random.Generator
) -> tuple[float, float, Float[np.ndarray, " classes"]]:
    """A discount, a concentration and theta, from a posterior or from the model's prior."""
    if isinstance(source, Prior):
        from pyp_jax.pyp.model import pitman_yor
        from pyp_jax.pyp.priors import draw

        return draw(pitman_yor, source, classes, int(rng.integers(2**31)))
    index = tuple(rng.integers(source.discount.shape))
    weights = rng.dirichlet(source.class_tables[index] + source.smoothing)
    return float(source.discount[index]), float(source.concentration[index]), weights
