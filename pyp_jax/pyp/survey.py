"""A survey of the posterior before sampling: where the discount lies, and the rates with it.

It is Laplace's approximation at each node of a grid of discounts. The sampler uses it to propose
moves and to decide how many table counts each word needs. Its shapes vary, so it runs in NumPy.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import expit, gammaln, log_expit

from pyp_jax.pyp.contour import MIN_COUNT
from pyp_jax.pyp.corpus import Prior
from pyp_jax.pyp.likelihood import Grid, Groups, integrate, log_table_weights
from pyp_jax.pyp.stirling import MAX_WIDTH, log_seatings

if TYPE_CHECKING:
    from jaxtyping import Float

_NEGLIGIBLE = 20.0  # How far below its peak the log density must be at the edges of the survey.
_WHOLE_RANGE = Grid(-18.0, 28.0, 15)
_NARROW = 8
_LARGEST_SPACING = 0.25


class Ridge(NamedTuple):
    """The conditional mode of the rates and the spread around it, for each node.

    Attributes:
        log_density: The approximate log posterior of the logit of the discount.
        log_rates: The mode.
        log_spread: The log standard deviation of each log rate, given the others.
        log_total_spread: That of the log of their sum.
    """

    log_density: Float[Any, " nodes"]
    log_rates: Float[Any, "nodes classes"]
    log_spread: Float[Any, "nodes classes"]
    log_total_spread: Float[Any, " nodes"]


class Survey(NamedTuple):
    """The ridge over a grid, and how many table counts each group needs (inf if too many)."""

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


class _Surveyor:
    """Lists table counts up to a width for some groups, and integrates for the others."""

    def __init__(self, groups: Groups, prior: Prior, width: int, listed: np.ndarray) -> None:
        self.prior, self.width = prior, min(width, int(groups.counts.max()))
        self.listed = groups.take(listed)
        self.crowded = None if listed.all() else groups.take(~listed).padded()
        self.class_sizes = np.bincount(groups.classes, groups.sizes)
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
            groups, own = self.listed.take(pending), seatings[self.rows[pending], :width]
            log_weights = np.ascontiguousarray(log_table_weights(groups, own, log_rates).T)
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

    def climb(self, logit: float, seatings: np.ndarray, log_rates: np.ndarray) -> tuple:
        """One node of the ridge: Newton's method on the fixed point of the EM update."""
        shape, smoothing = self.prior.concentration / expit(logit), self.prior.class_smoothing
        excess = shape - smoothing * len(log_rates)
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
            + (smoothing * log_rates.sum() + excess * np.log(total) - total - gammaln(shape))
            + (log_expit(logit) + log_expit(-logit))
            - (np.log(information).sum() + np.log(stiffening)) / 2
        )
        precision = np.maximum(information + excess * share**2, information / 20)
        return log_density, log_rates, -np.log(precision) / 2, np.log(looseness / stiffening) / 2

    def walk(self, grid: Grid) -> tuple[np.ndarray, Ridge]:
        """The seatings at each node, and the ridge."""
        nodes, seatings = grid.nodes(), self.seatings(grid)
        shapes = self.prior.concentration / expit(nodes)
        sizes, found, offset = self.class_sizes, [], 0.0
        for logit, table, shape in zip(nodes, seatings, shapes, strict=True):
            guess = np.log(sizes * (1 + shape / sizes.sum()))
            found.append(self.climb(logit, table, guess + offset))
            offset = found[-1][1] - guess
        return seatings, Ridge(*map(np.array, zip(*found, strict=True)))

    def survey(self) -> Survey:
        """Zoom in on the discounts that matter; `needs` covers the listed groups only."""
        grid = _WHOLE_RANGE
        while True:
            nodes, ridge = grid.nodes(), self.walk(grid)[1]
            kept = np.flatnonzero(ridge.log_density > ridge.log_density.max() - _NEGLIGIBLE)
            grid = Grid(
                nodes[max(kept[0] - 1, 0)], nodes[min(kept[-1] + 1, len(nodes) - 1)], grid.size
            )
            if kept[-1] - kept[0] >= grid.size // 3:
                break
        grid = grid._replace(size=max(int((grid.high - grid.low) / _LARGEST_SPACING) + 2, 32))
        seatings, ridge = self.walk(grid)
        return Survey(grid, ridge, self.needs(seatings, ridge))

    def needs(self, seatings: np.ndarray, ridge: Ridge) -> Float[np.ndarray, " groups"]:
        """The table counts that matter at rates as high as the posterior allows."""
        room = _NEGLIGIBLE + ridge.log_density - ridge.log_density.max()
        needs = np.ones(len(self.rows))
        for node in np.flatnonzero(room > 0):
            spread = np.hypot(np.exp(ridge.log_spread[node]), np.exp(ridge.log_total_spread[node]))
            reach = np.sqrt(2 * room[node]) * spread
            # The upper quantile of a gamma distribution, which is how rates are spread.
            highest = ridge.log_rates[node] + np.log1p(reach + reach**2 / 3)
            for chosen, _, odds in self.table_odds(seatings[node], highest):
                needs[chosen] = np.maximum(needs[chosen], len(odds) - (odds[::-1] > 1e-6).argmax(0))
        return np.where((needs == self.width) & (self.listed.counts > self.width), np.inf, needs)


def survey(groups: Groups, prior: Prior) -> Survey:
    """Survey with every table count listed; again with integrals if some group has too many."""
    wide = _Surveyor(groups, prior, MAX_WIDTH, np.ones(len(groups.counts), bool))
    if np.isfinite((result := wide.survey()).needs).all():
        return result
    grid, ridge, _ = _Surveyor(groups, prior, MIN_COUNT, groups.counts <= MIN_COUNT).survey()
    return Survey(grid, ridge, wide.needs(wide.seatings(grid), ridge))
