"""The wug test: for each new word and change, the strongest rule that fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyp_jax.mgl.contexts import gathered
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.mgl.kernels import lookup
from pyp_jax.mgl.natural_classes import NaturalClasses, with_ends
from pyp_jax.morphology.change import find_sites
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import distinct, number_rows, run_starts


class Outputs(NamedTuple):
    """One row for each wug, change and site at which some rule fits, in that order.

    Attributes:
        wug: Its position among the wugs.
        change: The change's number.
        position: Where in the wug the change is made.
        rule: Shape (rows, weightings): the rule that makes this output, or -1 if the change has
            no rule in force for the wug, or its best applies at another site.
    """

    wug: np.ndarray
    change: np.ndarray
    position: np.ndarray
    rule: np.ndarray


def best_rules(
    grammar: Grammar,
    text: Text,
    segment_bits: np.ndarray,
    in_force: np.ndarray,
    preferences: Sequence[np.ndarray],
) -> Outputs:
    """Choose a rule for each wug and change, under every weighting at once.

    Args:
        grammar: The rules.
        text: The wugs.
        segment_bits: As for the grammar, then rows for any segments that only wugs have.
        in_force: Shape (rules, weightings).
        preferences: Arrays of that shape. Larger wins, the first decides, and the next breaks
            ties. Remaining ties go to the earlier rule.
    """
    training, reduce = grammar.training, grammar.training.backend.reduce
    sites = find_sites(training.targets, text)
    owners, views = training.tries.views_for_rules(text, sites, grammar.rules)
    kept, bins = views.distinct()
    masks, wug_masks = (
        with_ends(training.classes.masks),
        with_ends(NaturalClasses(segment_bits).masks),
    )
    rules, matched = gathered(
        training.tries.matches(grammar.rules, masks, views.take(kept), wug_masks)
    )

    # Each weighting ranks the rules that matter, after which choosing is taking a maximum.
    used = distinct(rules)
    keys = [-used[:, None], *(values[used] for values in reversed(preferences))]
    by_rank = np.lexsort(np.broadcast_arrays(*keys), axis=0)
    ranks = np.where(in_force[used], np.argsort(by_rank, axis=0), -1).astype(np.int32)
    order = np.argsort(matched)
    pairs = matched[order], np.searchsorted(used, rules[order])
    in_bins = reduce("max", lookup, *pairs, len(kept), ranks)

    live = np.flatnonzero(in_bins.max(1)[bins] >= 0)
    wug, change = sites.row[owners[live]], views.change[live]
    position = sites.start[owners[live]] - text.starts[wug]
    first, numbers = number_rows(wug, change, position)
    order = np.argsort(numbers)
    best = reduce("max", lookup, numbers[order], bins[live[order]], len(first), in_bins)
    wug, change, position = wug[first], change[first], position[first]

    # A change gives one output: that of its best rule, at the leftmost site.
    starts = run_starts(wug * len(training.changes) + change)
    groups = starts.cumsum() - 1
    key = best.astype(np.int64) * len(first) - np.arange(len(first))[:, None]
    top = np.maximum.reduceat(key, np.flatnonzero(starts))[groups] if len(first) else key
    rule = used[np.take_along_axis(by_rank, best.clip(0), 0)]
    return Outputs(wug, change, position, np.where((key == top) & (best >= 0), rule, -1))
