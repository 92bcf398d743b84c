"""Which sites non-local rules fit. Sites are bits, so a rule is tried on many at a stroke."""

from collections.abc import Iterator, Sequence

import numpy as np

from pyp_jax.mgl.natural_classes import pack
from pyp_jax.mgl.patterns import ONE, REPEATED, SLOTS, UNUSED, Inventory, Patterns, Sides
from pyp_jax.morphology.change import Change, Sites, find_sites
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import ranges_of

_WORDS_AT_ONCE = 1 << 16  # Of 64 sites each, over all the rules and places in a chunk.


def unpack(sets: np.ndarray, size: int) -> np.ndarray:
    """Sets of sites, as a truth value for each."""
    return np.unpackbits(sets.view(np.uint8), -1, size, "little").view(bool)


def count(sets: np.ndarray) -> np.ndarray:
    """The sites in each set."""
    return np.bitwise_count(sets).sum(-1, int)


class Stretches:
    """What lies on one side of some sites, read outward.

    Attributes:
        segments: Shape (sites, places), padded with zeros.
    """

    def __init__(self, segments: np.ndarray, inventory: Inventory) -> None:
        self.segments, self._inventory = segments, inventory
        self._ends = pack((segments > 0).sum(1) == np.arange(segments.shape[1] + 1)[:, None])
        # A place's segments have disjoint sets of sites, so their union is a sum, and a class's
        # sites a matrix product. Single precision holds 16 bits exactly.
        site, place = np.nonzero(segments)
        shape = len(inventory.masks), segments.shape[1], 4 * self._ends.shape[1]
        cells = (
            np.ravel_multi_index((segments[site, place] - 1, place, site >> 4), shape)
            if len(site)
            else site
        )
        table = np.bincount(cells, 1 << (site & 15), int(np.prod(shape)))
        self._table = table.astype(np.float32).reshape(shape[0], -1)

    def _fit(self, sides: Sides) -> np.ndarray:
        places, width = len(self._ends) - 1, self._ends.shape[1]
        # Row t has the sites at which the slots so far can take just t segments.
        reach = np.zeros((len(sides.open), places + 1, width), np.uint64)
        reach[:, 0], depth = np.bitwise_or.reduce(self._ends), 0
        for slot in range(SLOTS):
            if not len(rules := np.flatnonzero(sides.kinds[:, slot] != UNUSED)):
                break
            kinds = sides.kinds[rules, slot]
            repeated = np.flatnonzero(kinds == REPEATED)
            depth = places if len(repeated) else min(depth + 1, places)
            members = self._inventory.members(sides.slots[rules, slot]).astype(np.float32)
            sums = (members @ self._table[:, : 4 * depth * width]).astype(np.uint16)
            taken = sums.view(np.uint64).reshape(len(rules), depth, width)
            before = reach[rules, : depth + 1]
            after = before * (kinds != ONE)[:, None, None]
            after[:, 1:] |= before[:, :-1] & taken
            for place in range(1, depth if len(repeated) else 0):
                after[repeated, place + 1] |= after[repeated, place] & taken[repeated, place]
            reach[rules, : depth + 1] = after
        reach = reach[:, : depth + 1]
        reach[~sides.open] &= self._ends[: depth + 1]
        return np.bitwise_or.reduce(reach, 1)

    def fit(self, sides: Sides) -> np.ndarray:
        """The set of sites that each side admits."""
        found = np.empty((len(sides.open), self._ends.shape[1]), np.uint64)
        # Rules without repetition look at few places, so they go together.
        order = np.argsort((sides.kinds == REPEATED).any(1), kind="stable")
        step = max(16, _WORDS_AT_ONCE // self._ends.size)
        for start in range(0, len(order), step):
            some = order[start : start + step]
            found[some] = self._fit(sides.take(some))
        return found


class Surroundings:
    """The sites of one target, with what lies to either side.

    Attributes:
        rows: The word of each site.
        positions: Where in that word it is.
    """

    def __init__(self, text: Text, sites: Sites, inventory: Inventory) -> None:
        self.rows, self.positions = sites.row, sites.start - text.starts[sites.row]

        def stretches(first: np.ndarray, lengths: np.ndarray, way: int) -> Stretches:
            places = np.arange(lengths.max())
            segments = text.segments.take(first[:, None] + way * places, mode="clip")
            return Stretches(segments * (places < lengths[:, None]), inventory)

        self.left = stretches(sites.start - 1, self.positions, -1)
        self.right = stretches(sites.stop, text.stops[sites.row] - sites.stop, 1)

    def fit(self, rules: Patterns) -> np.ndarray:
        """The set of sites that each rule fits."""
        return self.left.fit(rules.left) & self.right.fit(rules.right)


def surroundings(
    text: Text, targets: Sequence[Change], inventory: Inventory
) -> Iterator[tuple[int, Surroundings]]:
    """The number and the surroundings of each target that occurs in a text."""
    sites = find_sites(targets, text)
    starts, sizes = ranges_of(np.arange(len(targets)), sites.target)
    for number in np.flatnonzero(sizes).tolist():
        some = sites.take(slice(starts[number], starts[number] + sizes[number]))
        yield number, Surroundings(text, some, inventory)
