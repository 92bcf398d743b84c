"""What the samplers are given, and what they return."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Float, Int


KernelName = Literal["tables", "seating"]
ChainMethod = Literal["vectorized", "sequential", "parallel"]


class Prior(NamedTuple):
    """The fixed hyperparameters. The discount is uniform on (0, 1).

    Attributes:
        concentration: The process's b.
        class_smoothing: The alpha of the symmetric Dirichlet over classes.
    """

    concentration: float = 1.0
    class_smoothing: float = 0.1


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
    """

    discount: Float[np.ndarray, "chains draws"]
    class_tables: Float[np.ndarray, "chains draws classes"]
    discounted_tables: Float[np.ndarray, " types"]
