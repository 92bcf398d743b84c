"""The search for non-local rules, which keeps their number in hand.

Generalising every rule with every word would never end. So each round generalises a sample of a
change's rules with words that they miss, and then keeps only the rules that are best at something.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from pyp_jax.mgl.alignment import generalise
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.matching import Surroundings, count, surroundings
from pyp_jax.mgl.natural_classes import pack
from pyp_jax.mgl.patterns import CONSONANTS, ONE, REPEATED, SLOTS, Inventory, Patterns, Sides
from pyp_jax.mgl.training import Training
from pyp_jax.runtime.arrays import run_starts

_LEVEL = 75
_COMMON = 0.05  # The share of words from which a change may apply anywhere, as a default.
_TRIALS_IN_ALL = 5000  # In a round, shared among the changes, but never more than `trials` each.


class Effort(NamedTuple):
    """The rounds of search, and for each change the trials in a round and the rules kept."""

    rounds: int = 0
    trials: int = 0
    kept: int = 60


class Found(NamedTuple):
    """Rules, sorted by change, and how they do.

    Attributes:
        rules: The patterns.
        hits: The sites that each gets right.
        scope: The sites that each fits.
        generality: The share of its change's right sites that each fits.
        widest: Whether each is its change's widest rule.
    """

    rules: Patterns
    hits: np.ndarray
    scope: np.ndarray
    generality: np.ndarray
    widest: np.ndarray


def information(hits: np.ndarray, scope: np.ndarray, base_rate: np.ndarray) -> np.ndarray:
    """The log likelihood ratio of a rule's reliability against its change's, if it is higher."""
    expected = base_rate * scope
    ratio = rel_entr(hits, expected) + rel_entr(scope - hits, scope - expected)
    return np.where(hits > expected, ratio, 0)


def _champions(order: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The rules in an order that are the first to get some site right."""
    return order[run_starts(count(np.bitwise_or.accumulate(right[order])))]


def _survivors(
    rules: Patterns, right: np.ndarray, scope: np.ndarray, base_rate: np.ndarray, kept: int
) -> np.ndarray:
    """Of one change's rules: the widest, each word's surest and most telling, and the surest."""
    hits, complexity = count(right), rules.complexity()
    sure, telling = lower_limit(hits, scope, _LEVEL), information(hits, scope, base_rate)
    # Of rules that fit the same words, the simplest carries furthest and the fullest says most.
    fullest = np.lexsort((-rules.size(), rules.slots_of_kind(REPEATED), -sure))
    _, distinct = np.unique(right[fullest].view(f"V{right[0].nbytes}"), return_index=True)
    lists = [
        np.lexsort((complexity, -hits))[:1],
        *(_champions(np.lexsort((complexity, -score)), right)[:kept] for score in (sure, telling)),
        fullest[np.sort(distinct)][: 2 * kept],
    ]
    chosen = np.unique(np.concatenate(lists))
    return chosen[hits[chosen] > 1]


def _at_a_distance(segments: np.ndarray, inventory: Inventory, rng: np.random.Generator) -> Sides:
    """A random segment of each stretch, beyond any amount of what comes before it.

    In a third of them any consonants may come before it too, and in a third anything.
    """
    sides, lengths = Sides.blank(len(segments), inventory), (segments > 0).sum(1)
    far = np.flatnonzero(lengths > 1)
    at, width = rng.integers(1, lengths[far]), rng.integers(3, size=len(far))
    before = segments[far] * (np.arange(segments.shape[1]) < at[:, None])
    between = np.bitwise_and.reduce(inventory.slots[before], 1)
    between[width == 1, CONSONANTS], between[width == 2] = 0, 0
    sides.slots[far, 0], sides.slots[far, 1] = between, inventory.slots[segments[far, at]]
    sides.kinds[far, :2] = REPEATED, ONE
    return sides


class _Search:
    """For the rival changes of one target."""

    def __init__(
        self, sites: Surroundings, right: dict[int, np.ndarray], inventory: Inventory, seed: int
    ) -> None:
        self._sites, self._inventory, self._rng = sites, inventory, np.random.default_rng(seed)
        self._right = {change: pack(is_right[None])[0] for change, is_right in right.items()}
        self._words = {change: np.flatnonzero(is_right) for change, is_right in right.items()}

    def _select(self, rules: Patterns, fits: np.ndarray, kept: int) -> tuple[Patterns, np.ndarray]:
        scope, chosen = count(fits), [np.zeros(0, int)]
        for change, right in self._right.items():
            if len(rows := np.flatnonzero(rules.change == change)):
                rate = count(right) / len(self._sites.rows)
                chosen.append(
                    rows[_survivors(rules.take(rows), fits[rows] & right, scope[rows], rate, kept)]
                )
        return rules.take(np.concatenate(chosen)), fits[np.concatenate(chosen)]

    def _draw(self, change: int, rules: Patterns, fits: np.ndarray, trials: int) -> np.ndarray:
        """For each trial of a change: the change, a rule or -1 to start afresh, and two words."""
        words, parents = self._words[change], np.flatnonzero(rules.change == change)
        size = min(trials, len(words) ** 3)
        parent, tried = np.full(size, -1), self._rng.choice(words, (size, 16))
        if len(parents):  # The first word is one that the rule misses, if any of these is.
            parent[size // 3 :] = self._rng.choice(parents, size - size // 3)
            fitted = fits[parent[:, None], tried >> 6] >> (tried & 63).astype(np.uint64) & 1
            tried[:, 0] = tried[np.arange(size), fitted.argmin(1) * (parent >= 0)]
        return np.array([np.full(size, change), parent, tried[:, 0], tried[:, -1]])

    def _trials(self, rules: Patterns, fits: np.ndarray, trials: dict[int, int]) -> Patterns:
        """Some generalisations: whole, cut short, and with one segment at a distance."""
        rng, inventory = self._rng, self._inventory
        drawn = [self._draw(change, rules, fits, size) for change, size in trials.items()]
        change, parent, first, second = np.hstack(drawn)
        old, fresh, sides = np.flatnonzero(parent >= 0), np.flatnonzero(parent < 0), []
        for stretches, known in zip((self._sites.left, self._sites.right), rules[1:], strict=True):
            start = Sides.literal(stretches.segments[second], inventory)
            for column, values in zip(start, known.take(parent[old]), strict=True):
                column[old] = values
            whole = generalise(start, stretches.segments[first], inventory)
            # What only a prefix or two put at the far end is seldom worth keeping.
            used = (whole.kinds > 0).sum(1)
            trailing = whole.kinds[np.arange(len(used)), used - 1] == REPEATED
            whole = whole.cut(
                np.where(trailing & (rng.random(len(used)) < 0.7), used - 1, SLOTS + 1)
            )
            near = whole.cut(rng.integers(SLOTS + 1, size=len(change)))
            sides.append(
                (whole, near, _at_a_distance(stretches.segments[first[fresh]], inventory, rng))
            )
        (left, near_left, far_left), (right, near_right, far_right) = sides
        return Patterns(change, left, right).followed_by(
            Patterns(change, near_left, near_right),
            Patterns(change[fresh], far_left, near_right.take(fresh)),
            Patterns(change[fresh], near_left.take(fresh), far_right),
        )

    def run(self, rules: Patterns, effort: Effort, trials: dict[int, int]) -> Found:
        """Search, starting from some rules."""
        rules, fits = self._select(rules, self._sites.fit(rules), effort.kept)
        for _ in range(effort.rounds):
            rules = rules.followed_by(self._trials(rules, fits, trials))
            new = (firsts := rules.firsts())[firsts >= len(fits)]
            pool = rules.take(np.append(np.arange(len(fits)), new))
            fits = np.vstack([fits, self._sites.fit(rules.take(new))])
            rules, fits = self._select(pool, fits, effort.kept)
        right = np.array([self._right[c] for c in rules.change.tolist()], np.uint64).reshape(
            fits.shape
        )
        hits, scope = count(fits & right), count(fits)
        order = np.lexsort((rules.complexity(), -hits, rules.change))
        widest = np.zeros(len(hits), bool)
        widest[order] = run_starts(rules.change[order])
        return Found(rules, hits, scope, hits / count(right), widest)


def search(
    training: Training, starts: Patterns, inventory: Inventory, effort: Effort, seed: int
) -> Found:
    """The rules of every change that two or more words have, starting from some known ones."""
    words = np.bincount(training.attested_changes, minlength=len(training.changes))
    shares = np.sqrt(words * (words > 1)).clip(max=4)
    trials = np.minimum(effort.trials, np.ceil(_TRIALS_IN_ALL * shares / max(shares.sum(), 1)))
    common = np.flatnonzero(words > _COMMON * len(training.pairs))
    anywhere = Sides.blank(len(common), inventory)
    starts, nothing = starts.followed_by(Patterns(common, anywhere, anywhere)), np.zeros(0, int)
    parts = [
        Found(starts.take(nothing), nothing, nothing, nothing.astype(float), nothing.astype(bool))
    ]
    for target, sites in surroundings(training.text, training.targets, inventory):
        changes = np.flatnonzero((training.target_of == target) & (words > 1))
        right = training.are_right(
            np.tile(sites.rows, len(changes)),
            np.repeat(changes, len(sites.rows)),
            np.tile(sites.positions, len(changes)),
        ).reshape(len(changes), -1)
        by_change = {
            c: is_right
            for c, is_right in zip(changes.tolist(), right, strict=True)
            if is_right.sum() > 1
        }
        if by_change:
            known = starts.take(np.flatnonzero(np.isin(starts.change, changes)))
            budget = {change: int(trials[change]) for change in by_change}
            parts.append(_Search(sites, by_change, inventory, seed).run(known, effort, budget))
    rules, *counts = zip(*parts, strict=True)
    return Found(rules[0].followed_by(*rules[1:]), *map(np.concatenate, counts))
