"""Scope and hits: which training rows each rule applies to, and which it gets right."""

from collections.abc import Iterator

import numpy as np

from pyp_jax.mgl.contexts import Contexts, gathered
from pyp_jax.mgl.kernels import admitted, lookup
from pyp_jax.mgl.natural_classes import with_ends
from pyp_jax.mgl.training import Training
from pyp_jax.morphology.change import find_sites
from pyp_jax.runtime.arrays import number_rows, ranges_of, run_starts, spread, spread_in_chunks


def _bins(views: Contexts, rows: np.ndarray, nests: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number views so that those with one number count for just the same rules.

    A rule applies at the leftmost site that fits, so a view is told apart by what it shows and
    by what its row's earlier sites showed to the same nest.

    Returns:
        The number of each view, and the view that its row showed before it, or -1.
    """
    numbers = views.distinct()[1]
    earlier = np.full(len(rows), -1)
    groups = number_rows(nests, rows)[1]
    repeated = np.flatnonzero(np.bincount(groups)[groups] > 1)
    repeated = repeated[np.argsort(groups[repeated], kind="stable")]
    later = np.flatnonzero(~run_starts(groups[repeated]))
    if not len(later):
        return numbers, earlier
    earlier[repeated[later]] = repeated[later - 1]
    ranks = later - np.searchsorted(groups[repeated], groups[repeated[later]])
    history, size = np.zeros_like(numbers), 1
    for rank in range(1, ranks.max() + 1):
        here = repeated[later[ranks == rank]]
        kept, fresh = number_rows(numbers[earlier[here]], history[earlier[here]])
        history[here], size = size + fresh, size + len(kept)
    return number_rows(numbers, history)[1], earlier


class Tally:
    """A sparse map from training rows, through bins of like sites, to rules.

    Counts are linear in the rows' weights, so one tally serves any number of weightings.
    """

    def __init__(self, training: Training, rules: Contexts) -> None:
        text, tries = training.text, training.tries
        sites = find_sites(training.targets, text)
        owners, views = tries.views_for_rules(text, sites, rules)
        rows = sites.row[owners]

        # Whether a change is right at a site does not depend on the rule.
        kept, cases = number_rows(owners, views.change)
        positions = sites.start[owners[kept]] - text.starts[rows[kept]]
        right = training.are_right(rows[kept], views.change[kept], positions)

        bins, earlier = _bins(views, rows, tries.nests(views))
        order = np.argsort(bins)
        self._bins, self._rows, self._right = bins[order], rows[order], right[cases[order]]
        samples = order[run_starts(self._bins)]
        self._sizes = len(samples), len(rules.change)
        masks = with_ends(training.classes.masks)
        self._backend = training.backend
        admits = self._backend.bind(admitted, masks, masks)

        def leftmost() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for i, j in tries.matches(rules, masks, views.take(samples), masks):
                keep, rivals = np.ones(len(i), bool), earlier[samples[j]]
                pending = np.flatnonzero(rivals >= 0)
                while len(pending):
                    rule, view = i[pending], rivals[pending]
                    fits = admits(rules.left[rule], views.left[view])
                    fits &= admits(rules.right[rule], views.right[view])
                    keep[pending[fits]], rivals[pending] = False, earlier[view]
                    pending = pending[~fits & (earlier[view] >= 0)]
                yield i[keep], j[keep]

        self._rules, self._matched = gathered(leftmost())

    def count(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Hits and scope, each of shape (rules, weightings), from (rows, weightings)."""
        bins, rules = self._sizes
        # Whole weights are counted as integers, which any device adds exactly.
        is_whole = (weights == weights.round()).all() and weights.sum(0).max(initial=0) < 1 << 31
        weights, totals = weights.astype(np.int32 if is_whole else float, copy=False), []
        for chosen in (self._right, slice(None)):
            owners = self._bins[chosen]
            in_bins = self._backend.reduce("add", lookup, owners, self._rows[chosen], bins, weights)
            pairs = self._rules, self._matched
            if len(owners) < len(self._bins) and weights.shape[1] > 1:
                used = (np.bincount(owners, minlength=bins) > 0)[self._matched]
                pairs = self._rules[used], self._matched[used]
            totals.append(self._backend.reduce("add", lookup, *pairs, rules, in_bins))
        return totals[0].astype(float, copy=False), totals[1].astype(float, copy=False)

    def examples(
        self, rules: np.ndarray, right: bool, limit: int, order: np.ndarray
    ) -> list[list[int]]:
        """Up to `limit` hits or exceptions of each rule, as rows, the earliest in `order` first."""
        size = len(order)
        ranks = np.argsort(order)
        chosen = self._right == right
        listed, listed_ranks = np.divmod(
            np.sort(self._bins[chosen] * size + ranks[self._rows[chosen]]), size
        )
        starts, lengths = ranges_of(np.arange(self._sizes[0]), listed)
        found: list[list[int]] = []
        # With wider keys, searching would first copy the whole tally.
        for owners, pairs in spread_in_chunks(*ranges_of(rules.astype(np.int32), self._rules)):
            bins = self._matched[pairs]
            i, j = spread(starts[bins], np.minimum(lengths[bins], limit))
            owner, rank = np.divmod(np.sort(owners[i] * size + listed_ranks[j]), size)
            wanted = np.arange(len(found), owners[-1] + 1 if len(owners) else 0)
            firsts, counts = ranges_of(wanted, owner)
            counts = np.minimum(counts, limit)
            rows = order[rank[spread(firsts, counts)[1]]].tolist()
            ends = counts.cumsum().tolist()
            found += [rows[a:b] for a, b in zip([0, *ends], ends, strict=False)]
        return found + [[] for _ in range(len(rules) - len(found))]
