"""The likelihood with seating and table counts summed out.

Give class c the rate r_c = zeta * theta_c, where theta is the class prior and zeta is drawn
from Gamma(b / a). Given the discount a and the rates, types are independent, and a type with n
tokens has t tables with weight S(n, t; a) (a r_c P(f | c))^t. The likelihood sums those weights.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln, logit

from pyp_jax.pyp.contour import log_sum_over_tables
from pyp_jax.pyp.corpus import Corpus
from pyp_jax.runtime.devices import padded_size
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from jaxtyping import Array, Float, Int

_MOST_POWERS = 16  # Polynomials with more terms could overflow.
_STENCIL = 8
_OTHERS = np.array([np.delete(np.arange(_STENCIL), k) for k in range(_STENCIL)])
_DENOMINATORS = (np.arange(_STENCIL)[:, None] - _OTHERS).prod(1)


class Groups(NamedTuple):
    """Exchangeable types: those that share a count, a class and a base probability."""

    counts: Int[Any, " groups"]
    classes: Int[Any, " groups"]
    log_base: Float[Any, " groups"]
    sizes: Int[Any, " groups"]

    def take(self, chosen: np.ndarray) -> Groups:
        """The chosen groups."""
        return Groups(*(column[chosen] for column in self))

    def padded(self, least: int = 128) -> Groups:
        """These groups, then some with no members, up to a common size."""
        extra = padded_size(len(self.sizes), least) - len(self.sizes)
        filled = (np.pad(column, (0, extra), "edge") for column in self[:-1])
        return Groups._make((*filled, np.pad(self.sizes, (0, extra))))


def group(corpus: Corpus) -> tuple[Groups, Int[np.ndarray, " types"]]:
    """The corpus's groups, and the group of each type."""
    # A type heard once has one table, so its base probability is a constant factor.
    log_base = np.where(corpus.counts > 1, corpus.log_base, 0)
    keys = np.rec.fromarrays([corpus.counts, corpus.classes, log_base])
    _, first, inverse, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    return Groups(corpus.counts[first], corpus.classes[first], log_base[first], sizes), inverse


def log_table_weights(groups: Groups, seatings: Any, log_rates: Any) -> Float[Any, "groups width"]:
    """The weight of each table count from 1, given each group's row of `log_seatings`."""
    tables = np.arange(1, seatings.shape[1] + 1)
    return seatings + tables * (log_rates[groups.classes] + groups.log_base)[:, None]


def integrate(groups: Groups, logit_discount: Any, log_rates: Any) -> Float[Array, " groups"]:
    """The log of each group's summed weights, without listing them."""
    log_means = log_rates[groups.classes] + groups.log_base
    return log_sum_over_tables(groups.counts.astype(float), logit_discount, log_means)


class Grid(NamedTuple):
    """Evenly spaced values, such as logits of the discount, over all but 1e-8 of a posterior."""

    low: Float[Any, ""]
    high: Float[Any, ""]
    size: Int[Any, ""]

    def nodes(self) -> Float[np.ndarray, " nodes"]:
        """The values."""
        return np.linspace(self.low, self.high, self.size)

    def share(self, value: Any) -> Any:
        """How far along a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def centres(self, cells: int) -> Float[np.ndarray, " cells"]:
        """The middles of so many equal parts."""
        return self.value_at((np.arange(cells) + 0.5) / cells)

    def value_at(self, share: Any) -> Any:
        """Undo `share`."""
        return self.low + (self.high - self.low) * share

    def interpolate(self, values: Float[Any, "nodes ..."], logit_discount: Any) -> Array:
        """Read off a smooth function, by the polynomial through the nearest eight nodes."""
        position = self.share(logit_discount) * (self.size - 1)
        first = jnp.clip(position.astype(int) + 1 - _STENCIL // 2, 0, self.size - _STENCIL)
        weights = (position - first - _OTHERS).prod(1) / _DENOMINATORS
        rows = (jax.lax.dynamic_index_in_dim(values, first + k, 0, False) for k in range(_STENCIL))
        return jnp.asarray(sum(weights[k] * row for k, row in enumerate(rows)))


class Seatings(NamedTuple):
    """A block's `log_seatings` at one discount.

    In a narrow block, a group's summed weights are a polynomial that needs no exponential for each
    term. There the `values` are its coefficients over the largest, whose log is in `peaks`.
    """

    values: Float[Array, "counts width"]
    peaks: Float[Array, " counts"]


class Block(NamedTuple):
    """Groups whose table counts are listed up to one width.

    Attributes:
        groups: Padded with groups that have no members.
        rows: Each group's row in `seatings`.
        seatings: `log_seatings` at the grid's nodes, with a huge negative number for -inf.
        members: The group of each type that can have several tables, then padding.
    """

    groups: Groups
    rows: Int[Any, " groups"]
    seatings: Float[Any, "nodes counts width"]
    members: Int[Any, " members"]

    def at(self, grid: Grid, logit_discount: Any) -> Seatings:
        """The block's seatings at one discount."""
        logs = grid.interpolate(self.seatings, logit_discount)
        if logs.shape[1] > _MOST_POWERS:
            return Seatings(logs, jnp.zeros(len(logs)))
        peaks = logs.max(1)
        return jax.lax.optimization_barrier(Seatings(jnp.exp(logs - peaks[:, None]), peaks))

    def log_sums(self, seatings: Seatings, log_rates: Any) -> Float[Array, " groups"]:
        """The log of each group's summed weights."""
        rows = seatings.values[self.rows]
        if rows.shape[1] > _MOST_POWERS:
            return jax.nn.logsumexp(log_table_weights(self.groups, rows, log_rates), 1)
        log_means = log_rates[self.groups.classes] + self.groups.log_base
        means, total = jnp.exp(log_means), rows[:, -1]
        for power in reversed(range(rows.shape[1] - 1)):
            total = total * means + rows[:, power]
        return seatings.peaks[self.rows] + log_means + jnp.log(total)

    def at_most(self, seatings: Seatings, log_rates: Any) -> Float[Array, "groups width"]:
        """The chance that a member of each group has no more than each number of tables."""
        rows = seatings.values[self.rows]
        if rows.shape[1] > _MOST_POWERS:
            odds = jax.nn.softmax(log_table_weights(self.groups, rows, log_rates))
        else:
            means = jnp.exp(log_rates[self.groups.classes] + self.groups.log_base)[:, None]
            odds = rows
            for bit in 2 ** np.arange(4):
                odds *= jnp.where(np.arange(rows.shape[1]) & bit, means ** int(bit), 1)
        # A product with a triangle is much faster than a cumulative sum.
        sums = odds @ np.tri(odds.shape[1]).T
        return sums / sums[:, -1:]


class Likelihood(NamedTuple):
    """A corpus, laid out so that one evaluation costs about one term per plausible table count.

    Attributes:
        grid: The discounts for which the blocks hold.
        blocks: Most groups are in a narrow one, and a few may need a wide one.
        crowded: Groups with too many tables to list, if there are any.
        class_sizes: Types in each class, then zeros for classes that are only padding.
        tokens: How many were heard.
    """

    grid: Grid
    blocks: tuple[Block, ...]
    crowded: Block | None
    class_sizes: Int[Any, " classes"]
    tokens: Float[Any, ""]

    def log_probability(self, discount: Any, concentration: Any, rates: Any) -> Float[Array, ""]:
        """The log likelihood, up to a constant; -inf for a discount outside the grid.

        It is computed in double precision, whatever JAX's setting.
        """
        if self.tokens.dtype != np.float64:
            raise InputError("The corpus has lost its double precision: run under `float64()`.")
        with jax.enable_x64(True):
            place = logit(jnp.asarray(discount, float))
            inside = jnp.clip(place, self.grid.low, self.grid.high)
            total = self.by_class(inside, jnp.log(jnp.asarray(rates, float))).sum()
            total += self.log_scale(jnp.asarray(concentration, float))
            return jnp.where(inside == place, total, -jnp.inf).astype(jnp.result_type(rates))

    def log_scale(self, concentration: Any) -> Float[Array, ""]:
        """The log of the one factor that depends on b, Gamma(b) Gamma(N) / Gamma(b + N)."""
        return gammaln(concentration) + (
            gammaln(self.tokens) - gammaln(concentration + self.tokens)
        )

    def seatings(self, logit_discount: Any) -> list[Seatings]:
        """Each block's seatings at one discount."""
        return [block.at(self.grid, logit_discount) for block in self.blocks]

    def by_class(
        self, logit_discount: Any, log_rates: Any, seatings: list[Seatings] | None = None
    ) -> Float[Array, " classes"]:
        """The log likelihood of each class's types, which depends on no other class's rate."""
        terms = [
            (block.groups, block.log_sums(rows, log_rates))
            for block, rows in zip(
                self.blocks, seatings or self.seatings(logit_discount), strict=True
            )
        ]
        if self.crowded is not None:
            groups = self.crowded.groups
            terms.append((groups, integrate(groups, logit_discount, log_rates)))
        total = jnp.zeros_like(log_rates)
        for groups, log_sums in terms:
            total = total.at[groups.classes].add(groups.sizes * log_sums)
        return total
