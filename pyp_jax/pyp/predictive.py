"""What the posterior says of classes and of the next word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.pyp.corpus import Posterior

if TYPE_CHECKING:
    from jaxtyping import Float, Int


def class_prior(posterior: Posterior) -> Float[np.ndarray, "chains draws classes"]:
    """The collapsed P(c) of each draw: (tables of c + alpha) / (tables + C alpha)."""
    weights = posterior.class_tables + posterior.smoothing
    return weights / weights.sum(-1, keepdims=True)


def watched(posterior: Posterior, names: Sequence[str]) -> dict[str, np.ndarray]:
    """The draws on which convergence is judged, given the names of the classes.

    The discount must always move. The others may rightly be constant, as P(c) is when there is
    one class or no word has a second table, and are then left out.
    """
    others = {"concentration": posterior.concentration, "tables": posterior.class_tables.sum(-1)}
    for name, draws in zip(names, np.moveaxis(class_prior(posterior), -1, 0), strict=True):
        others[f"class_prior[{name}]"] = draws
    varying = {name: draws for name, draws in others.items() if np.ptp(draws) != 0}
    return {"discount": posterior.discount} | varying


def _opening(posterior: Posterior) -> Float[np.ndarray, "chains draws"]:
    return posterior.concentration + posterior.discount * posterior.class_tables.sum(-1)


def log_opening(posterior: Posterior) -> float:
    """The log of b + K a, the mean weight of opening a table."""
    return float(np.log(_opening(posterior).mean()))


def log_reuse(
    posterior: Posterior, counts: Int[np.ndarray, " types"], known: Int[np.ndarray, "*words"]
) -> Float[np.ndarray, "*words"]:
    """The log of n - t a, the mean weight of a type's tables. `known` is -1 for unheard types."""
    return np.append(np.log(counts - posterior.discounted_tables), -np.inf)[known]


def log_next(
    posterior: Posterior,
    counts: Int[np.ndarray, " types"],
    log_known: Float[np.ndarray, "words classes"],
    log_base: Float[np.ndarray, "words classes"],
) -> Float[np.ndarray, "words classes"]:
    """The log probability that the next token is each word in each class.

    Args:
        posterior: The draws.
        counts: Tokens of each type in the corpus.
        log_known: From `log_reuse`.
        log_base: log P(f | c).
    """
    fresh = (_opening(posterior)[..., None] * class_prior(posterior)).mean((0, 1))
    # Add in log space: base probabilities of long words underflow.
    log_weight = np.logaddexp(log_known, np.log(fresh) + log_base)
    return log_weight - np.log(posterior.concentration.mean() + counts.sum())
