"""What the samplers are given, and what they return."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Float, Int


KernelName = Literal["tables", "seating", "nuts"]
ChainMethod = Literal["vectorized", "sequential", "parallel"]


class Prior(NamedTuple):
    """The hyperparameters of `pyp_jax.pyp.model.pitman_yor`.

    Attributes:
        concentration: The process's b, or the median of its prior.
        class_smoothing: The alpha of the symmetric Dirichlet over classes.
        concentration_spread: The prior standard deviation of log b, or None to fix b.
    """

    concentration: float = 1.0
    class_smoothing: float = 0.1
    concentration_spread: float | None = None


class Corpus(NamedTuple):
    """Word types, each heard at least once, in classes numbered from 0 without gaps.

    Attributes:
        counts: Tokens of each type.
        classes: The class of each type.
        log_base: log P(f | c) of each type.
    """

    counts: Int[np.ndarray, " types"]
    classes: Int[np.ndarray, " types"]
    log_base: Float[np.ndarray, " types"]

    @property
    def class_sizes(self) -> Int[np.ndarray, " classes"]:
        """Types in each class."""
        return np.bincount(self.classes)


class Posterior(NamedTuple):
    """Draws, and the one expectation per type that prediction needs.

    Attributes:
        discount: The process's a.
        class_tables: Tables that serve each class.
        discounted_tables: The posterior mean of a times each type's number of tables.
        concentration: The process's b.
        smoothing: The parameters of the model's Dirichlet over classes.
        acceptance_rate: The chance that each draw's move had of being accepted.
        diverging: 1 where NUTS diverged.
    """

    discount: Float[np.ndarray, "chains draws"]
    class_tables: Float[np.ndarray, "chains draws classes"]
    discounted_tables: Float[np.ndarray, " types"]
    concentration: Float[np.ndarray, "chains draws"]
    smoothing: Float[np.ndarray, " classes"]
    acceptance_rate: Float[np.ndarray, "chains draws"]
    diverging: Int[np.ndarray, "chains draws"]

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], prior: Prior) -> Posterior:
        """From a saved model's arrays. Older ones had a fixed prior, and kept no statistics."""
        shape = arrays["class_tables"].shape
        unstated = {
            "concentration": np.full(shape[:2], prior.concentration),
            "smoothing": np.full(shape[2], prior.class_smoothing),
            "acceptance_rate": np.full(shape[:2], np.nan),
            "diverging": np.zeros(shape[:2], np.int8),
        }
        return cls._make(arrays[name] if name in arrays else unstated[name] for name in cls._fields)
