"""The set-up of the table-count sampler: a corpus laid out as fixed-shape arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.pyp.likelihood import Block, Likelihood, group
from pyp_jax.pyp.stirling import MAX_WIDTH
from pyp_jax.pyp.survey import Ridge, seatings_on, survey
from pyp_jax.runtime.devices import padded_size

if TYPE_CHECKING:
    from jaxtyping import Float, Int

NO_RATE = -1000.0
"""The log rate of a class that is only padding."""

_CELLS = 256
_SMALL = 256
_NARROW_WIDTHS = (8, 16, 32)
_IMPOSSIBLE = -1e30  # Stands for -inf, which cannot be interpolated.


class Plan(NamedTuple):
    """All that the table-count kernel reads.

    Attributes:
        likelihood: The corpus.
        prior: The hyperparameters.
        ridge: Where to propose rates.
        cell_odds: The chance of proposing a discount in each equal part of the grid.
        cell_starts: The sum of those chances before each part.
        types: The corpus position of each member of each block, or -1 for padding.
        classes: Their classes, or one past the last for padding.
    """

    likelihood: Likelihood
    prior: Prior
    ridge: Ridge
    cell_odds: Float[Any, " cells"]
    cell_starts: Float[Any, " cells"]
    types: Int[Any, " members"]
    classes: Int[Any, " members"]

    @property
    def real(self) -> Any:
        """Whether each class has words, and is not padding."""
        return self.likelihood.class_sizes > 0


def plan(corpus: Corpus, prior: Prior) -> Plan:
    """Survey the posterior, then give every word room for as many tables as it may have.

    Call this, and sample, under `pyp_jax.runtime.devices.float64`.
    """
    groups, group_of_type = group(corpus)
    grid, ridge, needs = survey(groups, prior)
    # Compiling takes far longer than sampling a small corpus, so all of those share one shape.
    small = max(len(groups.counts), (corpus.counts > 1).sum()) <= _SMALL
    small = small and needs.max() <= _NARROW_WIDTHS[-1]
    least, owners = _SMALL if small else 128, []
    more_nodes = 0, padded_size(grid.size, _SMALL if small else 32) - grid.size

    def block(chosen: np.ndarray, width: int) -> Block:
        kept = groups.take(chosen).padded(least)
        types = np.flatnonzero(chosen[group_of_type] & (corpus.counts > 1))
        members = (np.cumsum(chosen) - 1)[group_of_type[types]]
        counts, rows = np.unique(kept.counts, return_inverse=True)
        seatings = np.zeros((grid.size + more_nodes[1], padded_size(len(counts), 64), width))
        if width:
            found = seatings_on(grid, tuple(counts.tolist()), width)
            seatings[: grid.size, : len(counts)] = np.maximum(found, _IMPOSSIBLE)
        padding = 0, padded_size(len(types), least) - len(types)
        owners.append(np.pad(types, padding, constant_values=-1))
        return Block(kept, rows, seatings, np.pad(members, padding))

    listed = np.isfinite(needs)
    wide = min(MAX_WIDTH, 1 << int(needs.max(initial=1, where=listed) - 1).bit_length())
    # A second block has overheads, worth about 2,000 terms.
    narrow = min(
        (*_NARROW_WIDTHS, max(wide, _NARROW_WIDTHS[0])),
        key=lambda width: (
            np.where(needs <= width, width, wide)[listed].sum() + 2000 * (width < wide)
        ),
    )
    narrow = max(wide, 16) if small else narrow
    layout = (needs <= narrow, narrow), (listed & (needs > narrow), wide)
    blocks = tuple(block(chosen, width) for chosen, width in layout if chosen.any())
    crowded = None if listed.all() else block(~listed, 0)

    centres = grid.logit_at((np.arange(_CELLS) + 0.5) / _CELLS)
    odds = np.exp(
        PchipInterpolator(grid.nodes(), ridge.log_density - ridge.log_density.max())(centres)
    )
    # The uniform share keeps the chain from sticking where the approximation is too low.
    cell_odds = 0.98 * odds / odds.sum() + 0.02 / _CELLS
    sizes = corpus.class_sizes
    more_classes = 0, max(32 if small else 8, 1 << (len(sizes) - 1).bit_length()) - len(sizes)
    likelihood = Likelihood(grid, blocks, crowded, np.pad(sizes, more_classes))
    ridge = Ridge(
        np.pad(ridge.log_density, more_nodes, constant_values=_IMPOSSIBLE),
        np.pad(ridge.log_rates, (more_nodes, more_classes), constant_values=NO_RATE),
        np.pad(ridge.log_spread, (more_nodes, more_classes)),
        np.pad(ridge.log_total_spread, more_nodes),
    )
    types = np.concatenate(owners)
    classes = np.append(corpus.classes, len(likelihood.class_sizes))[types]
    return Plan(
        likelihood,
        Prior(*map(np.float64, prior)),
        ridge,
        cell_odds,
        cell_odds.cumsum() - cell_odds,
        types,
        classes,
    )
