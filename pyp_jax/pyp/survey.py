"""A survey of the posterior before sampling: where the discount lies, and the rates with it.

It is Laplace's approximation at each node of a grid of discounts and concentrations. The sampler
uses it to propose moves and to decide how many table counts each word needs. Its shapes vary, so
it runs in NumPy.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import betaln, expit, gammaln

from pyp_jax.pyp.contour import MIN_COUNT
from pyp_jax.pyp.likelihood import Grid, Groups, integrate, log_table_weights
from pyp_jax.pyp.priors import Reading
from pyp_jax.pyp.stirling import MAX_WIDTH, log_seatings

if TYPE_CHECKING:
    from jaxtyping import Float

_NEGLIGIBLE = 20.0  # How far below its peak the log density must be at the edges of the survey.
_COARSE = 15
_CONCENTRATION_NODES = 24
_NARROW = 8
_LARGEST_SPACING = 0.25


class Ridge(NamedTuple):
    """The conditional mode of the rates and the spread around it, for each node.

    Attributes:
        log_density: The approximate log posterior of the logit of a and the log of b.
        log_rates: The mode.
        log_spread: The log standard deviation of each log rate, given the others.
        log_total_spread: That of the log of their sum.
    """

    log_density: Float[Any, "*nodes"]
    log_rates: Float[Any, "*nodes classes"]
    log_spread: Float[Any, "*nodes classes"]
    log_total_spread: Float[Any, "*nodes"]


class Survey(NamedTuple):
    """The ridge, with a row for each concentration and a column for each discount.

    Attributes:
        concentrations: Logs of b; just one if it is fixed.
        grid: Logits of a.
        ridge: At each pair.
        needs: How many table counts each group needs; inf if too many.
    """

    concentrations: Grid
    grid: Grid
    ridge: Ridge
    needs: Float[np.ndarray, " groups"]


@jax.jit
def _integrated_moments(groups: Groups, logit_discount: Any, log_rates: Any) -> tuple:
    def along(function: Any, rates: Any) -> tuple:
        return jax.jvp(function, (rates,), (jnp.ones_like(rates),))

    (log_sum, mean), (_, variance) = along(
        lambda rates: along(lambda r: integrate(groups, logit_discount, r), rates), log_rates
    )
    return log_sum, mean, variance


@lru_cache(maxsize=8)
def seatings_on(grid: Grid, counts: tuple[int, ...], width: int) -> np.ndarray:
    """`log_seatings` on a grid. A sweep over priors asks for the same few again and again."""
    return log_seatings(np.array(counts), grid.nodes(), width)


def _zoomed(ends: tuple[float, float], height: Callable[[Grid], np.ndarray]) -> tuple[Grid, float]:
    """The part of a range in which a log density is not negligible, and about its peak."""
    grid = Grid(*ends, _COARSE)
    while True:
        nodes, heights = grid.nodes(), height(grid)
        kept = np.flatnonzero(heights > heights.max() - _NEGLIGIBLE)
        grid = Grid(nodes[max(kept[0] - 1, 0)], nodes[min(kept[-1] + 1, _COARSE - 1)], _COARSE)
        if kept[-1] - kept[0] >= _COARSE // 3:
            return grid, heights.max()


class _Surveyor:
    """Lists table counts up to a width for some groups, and integrates for the others."""

    def __init__(self, groups: Groups, prior: Reading, width: int, listed: np.ndarray) -> None:
        self.prior, self.width = prior, min(width, int(groups.counts.max()))
        self.listed = groups.take(listed)
        self.crowded = None if listed.all() else groups.take(~listed).padded()
        self.class_sizes = np.bincount(groups.classes, groups.sizes)
        self.tokens = float(groups.counts @ groups.sizes)
        self.counts = np.unique(np.append(self.listed.counts, 1))
        self.rows = np.searchsorted(self.counts, self.listed.counts)

    def seatings(self, grid: Grid) -> np.ndarray:
        """`log_seatings` of the listed groups' counts."""
        return seatings_on(grid, tuple(self.counts.tolist()), self.width)

    def table_odds(self, seatings: np.ndarray, log_rates: np.ndarray) -> list[tuple]:
        """For sets of listed groups: which they are, their log sums, and their normalised weights.

        Most groups are settled by their first few table counts. Only the rest get more.
        """
        found, pending = [], np.arange(len(self.rows))
        for width in sorted({min(_NARROW, self.width), min(4 * _NARROW, self.width), self.width}):
            groups, seated = self.listed.take(pending), seatings[self.rows[pending], :width]
            log_weights = np.ascontiguousarray(log_table_weights(groups, seated, log_rates).T)
            peak = log_weights.max(0)
            weights = np.exp(np.maximum(log_weights - peak, -100))
            done = (weights[-1] < 1e-8) | (groups.counts <= width) | (width == self.width)
            total = weights.sum(0)
            found.append((pending[done], (peak + np.log(total))[done], (weights / total)[:, done]))
            if not len(pending := pending[~done]):
                break
        return found

    def moments(self, logit: float, seatings: np.ndarray, log_rates: np.ndarray) -> np.ndarray:
        """Each class's log likelihood, and the mean and variance of its number of tables."""
        parts = []
        for chosen, log_sum, odds in self.table_odds(seatings, log_rates):
            mean, square = np.arange(1.0, len(odds) + 1) ** np.array([[1], [2]]) @ odds
            parts.append((self.listed.take(chosen), (log_sum, mean, square - mean**2)))
        if self.crowded is not None:
            moments = _integrated_moments(self.crowded, logit, log_rates)
            parts.append((self.crowded, jax.device_get(moments)))
        totals = [
            [np.bincount(groups.classes, groups.sizes * x, len(log_rates)) for x in moments]
            for groups, moments in parts
        ]
        return np.sum(totals, 0)

    def climb(
        self, logit: float, shape: float, seatings: np.ndarray, log_rates: np.ndarray
    ) -> tuple:
        """One node of the ridge: Newton's method on the fixed point of the EM update.

        `shape` is b / a. The density leaves out the factors that do not involve the rates.
        """
        smoothing = self.prior.smoothing
        excess = shape - smoothing.sum()
        reach, previous = np.ones_like(log_rates), np.zeros_like(log_rates)
        for _ in range(100):
            log_likelihood, mean, variance = self.moments(logit, seatings, log_rates)
            weight = mean + smoothing
            information = np.maximum(weight - variance, 1e-3)
            step = (np.log(weight) + np.log1p(excess / weight.sum()) - log_rates) * weight
            coupling = variance * excess / (weight.sum() * (weight.sum() + excess)) / information
            step -= weight * (coupling @ step) / max(1 + coupling @ weight, 0.05)
            step /= information
            if (step**2 * (information + max(excess, 0))).max() < 1e-4:
                break
            # Halving the reach after each overshoot makes this a bisection at worst.
            reach = np.where(step * previous < 0, np.abs(previous) / 2, np.minimum(1.5 * reach, 2))
            previous = np.clip(step, -reach, reach)
            log_rates = log_rates + previous
        total = np.exp(log_rates).sum()
        share = np.exp(log_rates) / total
        looseness = share**2 @ (1 / information)
        stiffening = max(1 + excess * looseness, 0.05)
        log_density = (
            log_likelihood.sum()
            + (smoothing @ log_rates + excess * np.log(total) - total - gammaln(shape))
            - (np.log(information).sum() + np.log(stiffening)) / 2
        )
        precision = np.maximum(information + excess * share**2, information / 20)
        return log_density, log_rates, -np.log(precision) / 2, np.log(looseness / stiffening) / 2

    def walk(self, grid: Grid, log_concentration: float) -> Ridge:
        """The ridge along a grid of discounts, at one concentration."""
        nodes, concentration = grid.nodes(), np.exp(log_concentration)
        shapes, sizes, found, offset = concentration / expit(nodes), self.class_sizes, [], 0.0
        for logit, table, shape in zip(nodes, self.seatings(grid), shapes, strict=True):
            guess = np.log(sizes * (1 + shape / sizes.sum()))
            found.append(self.climb(logit, shape, table, guess + offset))
            offset = found[-1][1] - guess
        log_density, *rest = map(np.array, zip(*found, strict=True))
        log_density += self.prior.log_density(nodes, log_concentration)
        return Ridge(log_density + betaln(concentration, self.tokens), *rest)

    def discounts(self, log_concentration: float) -> tuple[Grid, float]:
        """The discounts that matter at one concentration, and about their peak density."""
        return _zoomed(self.prior.logits, lambda grid: self.walk(grid, log_concentration)[0])

    def survey(self) -> Survey:
        """Zoom in on the values that matter; `needs` covers the listed groups only."""
        rows = Grid(*self.prior.log_concentrations, 1)
        if self.prior.infers_concentration:
            rows = _zoomed(
                self.prior.log_concentrations,
                lambda grid: np.array([self.discounts(node)[1] for node in grid.nodes()]),
            )[0]._replace(size=_CONCENTRATION_NODES)
        ranges = list(map(self.discounts, rows.nodes()))
        least = max(peak for _, peak in ranges) - _NEGLIGIBLE
        lows, highs, _ = zip(*(grid for grid, peak in ranges if peak > least), strict=True)
        size = max(int((max(highs) - min(lows)) / _LARGEST_SPACING) + 2, 32)
        grid = Grid(min(lows), max(highs), size)
        ridge = Ridge(*map(np.array, zip(*(self.walk(grid, x) for x in rows.nodes()), strict=True)))
        return Survey(rows, grid, ridge, self.needs(self.seatings(grid), ridge))

    def needs(self, seatings: np.ndarray, ridge: Ridge) -> Float[np.ndarray, " groups"]:
        """The table counts that matter at rates as high as the posterior allows."""
        room = _NEGLIGIBLE + ridge.log_density - ridge.log_density.max()
        needs = np.ones(len(self.rows))
        for node in map(tuple, np.argwhere(room > 0)):
            spread = np.hypot(np.exp(ridge.log_spread[node]), np.exp(ridge.log_total_spread[node]))
            reach = np.sqrt(2 * room[node]) * spread
            # The upper quantile of a gamma distribution, which is how rates are spread.
            highest = ridge.log_rates[node] + np.log1p(reach + reach**2 / 3)
            for chosen, _, odds in self.table_odds(seatings[node[1]], highest):
                needs[chosen] = np.maximum(needs[chosen], len(odds) - (odds[::-1] > 1e-6).argmax(0))
        return np.where((needs == self.width) & (self.listed.counts > self.width), np.inf, needs)


def survey(groups: Groups, prior: Reading) -> Survey:
    """Survey with every table count listed; again with integrals if some group has too many."""
    wide = _Surveyor(groups, prior, MAX_WIDTH, np.ones(len(groups.counts), bool))
    if np.isfinite((result := wide.survey()).needs).all():
        return result
    found = _Surveyor(groups, prior, MIN_COUNT, groups.counts <= MIN_COUNT).survey()
    return found._replace(needs=wide.needs(wide.seatings(found.grid), found.ridge))
