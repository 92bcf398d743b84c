"""Wug-time learning: a wug, taken as one more example of a change, suggests rules of its own."""

from typing import NamedTuple

import numpy as np

from pyp_jax.mgl.closure import are_rules
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.contexts import Contexts
from pyp_jax.mgl.grammar import Grammar, Scores
from pyp_jax.mgl.impugnment import impugn
from pyp_jax.mgl.tally import Tally
from pyp_jax.mgl.wug_test import Outputs
from pyp_jax.morphology.change import find_sites
from pyp_jax.morphology.places import ANYWHERE
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import ranges_of, run_starts, spread


class Inventions(NamedTuple):
    """The new rules that beat the old, one for each of some wugs and changes.

    Attributes:
        outputs: Where each applies; `rule` numbers the rows of `rules`.
        rules: Every rule that was tried.
        scores: Theirs, counted on the training rows and impugned by the old rules.
        tally: Counts them.
    """

    outputs: Outputs
    rules: Contexts
    scores: Scores
    tally: Tally


def invent(grammar: Grammar, text: Text, ordinary: Outputs) -> Inventions:
    """Join each wug with the rules of each change, at the ordinary site or else the first.

    The wugs must have only the grammar's segments.
    """
    training, (hits, _, confidence) = grammar.training, grammar.scores
    sites, changes = find_sites(training.targets, text), len(training.changes)
    at, change = spread(*ranges_of(sites.target, training.target_of))
    wug, position = sites.row[at], (sites.start - text.starts[sites.row])[at]

    made = np.flatnonzero(ordinary.rule[:, 0] >= 0)
    keys = wug * changes + change
    row, found = ranges_of(keys, ordinary.wug[made] * changes + ordinary.change[made])
    old_position = np.append(ordinary.position[made], -1)[np.where(found, row, -1)]
    to_beat = np.append(confidence[ordinary.rule[made, 0], 0], 0)[np.where(found, row, -1)]
    first = np.zeros(len(keys), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    infix = np.array([c.focus.place == ANYWHERE for c in training.changes], bool)[change]
    inside = (position > 0) & (sites.stop[at] < text.stops[wug])
    tried = np.flatnonzero(np.where(found, position == old_position, first & (inside | ~infix)))

    tries, old = training.tries, grammar.rules.take(hits[:, 0] > 0)
    owners, seen = tries.views_of_sites(text, sites.take(at[tried]), change[tried])
    views = tries.views_of_rules(old)[1]
    views = views.take(views.distinct()[0])
    i, j = spread(*ranges_of(tries.nests(seen), tries.nests(views)))
    join = training.classes.join
    joined = views.take(j)._replace(
        left=join(views.left[j], seen.left[i]), right=join(views.right[j], seen.right[i])
    )
    kept = are_rules(joined, tries, training.classes)
    joined, owners = joined.take(kept), tried[owners[i[kept]]]
    unique, numbers = grammar.in_order(joined)
    rules = joined.take(unique)

    tally = Tally(training, rules)
    new_hits, new_scope = tally.count(grammar.weights[:, None])
    limits = lower_limit(new_hits, new_scope, grammar.levels.confidence)
    if (level := grammar.levels.impugnment) is not None:
        alive = hits[:, 0] > 0
        # The old rules come first, as the only ones that may impugn.
        parts = zip(grammar.scores, (new_hits, new_scope, limits), strict=True)
        all_hits, all_scope, lower = (np.vstack([before[alive], new]) for before, new in parts)
        everything, count = old.followed_by(rules), len(old.change)
        limits = impugn(training, everything, all_hits, all_scope, lower, level, count)[count:]

    order = np.lexsort((numbers, -new_scope[numbers, 0], -limits[numbers, 0], keys[owners]))
    best = order[run_starts(owners[order])]
    best = best[
        (limits[numbers[best], 0] > to_beat[owners[best]]) & (new_hits[numbers[best], 0] > 0)
    ]
    outputs = Outputs(
        wug[owners[best]], change[owners[best]], position[owners[best]], numbers[best, None]
    )
    return Inventions(outputs, rules, Scores(new_hits, new_scope, limits), tally)
