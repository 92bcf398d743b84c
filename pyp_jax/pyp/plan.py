"""The set-up of the table-count sampler: a corpus laid out as fixed-shape arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import softmax

from pyp_jax.pyp.corpus import Corpus
from pyp_jax.pyp.likelihood import Block, Grid, Likelihood, group
from pyp_jax.pyp.priors import Reading
from pyp_jax.pyp.stirling import MAX_WIDTH
from pyp_jax.pyp.survey import Ridge, Survey, seatings_on, survey
from pyp_jax.runtime.devices import padded_size

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

NO_RATE = -1000.0
"""The log rate of a class that is only padding."""

_CELLS = 256
_CELL_ROWS = 96
_SMALL = 256
_NARROW_WIDTHS = (8, 16, 32)
_IMPOSSIBLE = -1e30  # Stands for -inf, which cannot be interpolated.


class Plan(NamedTuple):
    """All that the table-count kernel reads.

    A *point* is the logit of the discount and the log of the concentration.

    Attributes:
        likelihood: The corpus.
        smoothing: The parameters of the Dirichlet over classes; 0 for padding.
        grid: The log concentrations of the ridge's rows. Its discounts are the likelihood's.
        ridge: Where to propose rates.
        cell_odds: The chance of proposing a point in each equal part of the two grids.
        cell_starts: The sum of those chances before each part.
        types: The corpus position of each member of each block, or -1 for padding.
        classes: Their classes, or one past the last for padding.
    """

    likelihood: Likelihood
    smoothing: Float[Any, " classes"]
    grid: Grid
    ridge: Ridge
    cell_odds: Float[Any, "rows columns"]
    cell_starts: Float[Any, " cells"]
    types: Int[Any, " members"]
    classes: Int[Any, " members"]

    @property
    def real(self) -> Any:
        """Whether each class has words, and is not padding."""
        return self.likelihood.class_sizes > 0

    @property
    def infers_concentration(self) -> bool:
        """Whether the concentration has a prior."""
        return len(self.cell_odds) > 1

    def point_at(self, shares: Any) -> Float[Array, 2]:
        """The point that lies so far along each grid, from 0 to 1."""
        return jnp.stack([self.likelihood.grid.value_at(shares[0]), self.grid.value_at(shares[1])])

    def nearest(self, point: Array) -> Float[Array, 2]:
        """The nearest point within the grids."""
        grids = self.likelihood.grid, self.grid
        return jnp.stack([jnp.clip(x, g.low, g.high) for x, g in zip(point, grids, strict=True)])

    def propose(self, uniforms: Float[Array, 3]) -> Float[Array, 2]:
        """A point, anywhere in a cell that is drawn by `cell_odds`."""
        rows, columns = self.cell_odds.shape
        row, column = jnp.divmod((self.cell_starts[1:] < uniforms[0]).sum(), columns)
        return self.point_at([(column + uniforms[1]) / columns, (row + uniforms[2]) / rows])

    def log_odds(self, point: Array) -> Float[Array, ""]:
        """The log density of proposing a point, up to a constant."""
        rows, columns = self.cell_odds.shape
        row = (self.grid.share(point[1]) * rows).astype(int) if self.infers_concentration else 0
        column = (self.likelihood.grid.share(point[0]) * columns).astype(int)
        return jnp.log(self.cell_odds[row, column])

    def ridge_at(self, point: Array) -> Ridge:
        """The ridge between its nodes: straight along the concentrations, smooth along a."""
        weights: Any = np.ones(1)
        if self.infers_concentration:
            nodes = np.arange(len(self.ridge.log_density))
            weights = jnp.maximum(1 - jnp.abs(self.grid.share(point[1]) * nodes[-1] - nodes), 0)

        def between(values: Array) -> Array:
            by_row = self.likelihood.grid.interpolate(jnp.moveaxis(values, 0, -1), point[0])
            return (by_row * weights).sum(-1)

        return jax.tree.map(between, self.ridge)


def _cell_odds(found: Survey, prior: Reading) -> Float[np.ndarray, "rows columns"]:
    """The survey's density in each cell. The prior is exact there, and the rest interpolated."""
    rows, grid = found.concentrations, found.grid
    fit = found.ridge.log_density - prior.log_density(grid.nodes(), rows.nodes()[:, None])
    logits, logs = grid.centres(_CELLS), rows.centres(_CELL_ROWS if rows.size > 1 else 1)
    fit = PchipInterpolator(grid.nodes(), fit, 1)(logits)
    if rows.size > 1:
        fit = PchipInterpolator(rows.nodes(), fit)(logs)
    odds = softmax(fit + prior.log_density(logits, logs[:, None]))
    # The uniform share keeps the chain from sticking where the approximation is too low.
    return 0.98 * odds + 0.02 / odds.size


def plan(corpus: Corpus, prior: Reading) -> Plan:
    """Survey the posterior, then give every word room for as many tables as it may have.

    Call this, and sample, under `pyp_jax.runtime.devices.float64`.
    """
    groups, group_of_type = group(corpus)
    concentrations, grid, ridge, needs = surveyed = survey(groups, prior)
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

    cell_odds = _cell_odds(surveyed, prior)
    sizes = corpus.class_sizes
    more_classes = 0, max(32 if small else 8, 1 << (len(sizes) - 1).bit_length()) - len(sizes)
    tokens = np.float64(corpus.counts.sum())
    likelihood = Likelihood(grid, blocks, crowded, np.pad(sizes, more_classes), tokens)
    nodes = (0, 0), more_nodes
    ridge = Ridge(
        np.pad(ridge.log_density, nodes, constant_values=_IMPOSSIBLE),
        np.pad(ridge.log_rates, (*nodes, more_classes), constant_values=NO_RATE),
        np.pad(ridge.log_spread, (*nodes, more_classes)),
        np.pad(ridge.log_total_spread, nodes),
    )
    types = np.concatenate(owners)
    classes = np.append(corpus.classes, len(likelihood.class_sizes))[types]
    return Plan(
        likelihood,
        np.pad(prior.smoothing, more_classes),
        concentrations,
        ridge,
        cell_odds,
        cell_odds.cumsum() - cell_odds.ravel(),
        types,
        classes,
    )
