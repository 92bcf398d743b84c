"""Contexts as places in two tries, read outward from a change to the left and to the right.

A *nest* is a change with a node on each side. A rule lives in one nest, with a code for what
comes next on each side. A site in a word shows itself to every nest along its two paths.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyp_jax.mgl.backend import Backend
from pyp_jax.mgl.kernels import admitted
from pyp_jax.mgl.natural_classes import END, segment_code
from pyp_jax.morphology.change import Sites
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import (
    CHUNK,
    number_rows,
    ranges_of,
    run_starts,
    spread,
    spread_in_chunks,
)

_RADIX = 1 << 21  # More than any character.


class Contexts(NamedTuple):
    """Rules, or what sites show to nests: a column for each part."""

    change: np.ndarray
    left_node: np.ndarray
    right_node: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Contexts":
        """The chosen rows."""
        return Contexts(*(column[chosen] for column in self))

    def followed_by(self, *others: "Contexts") -> "Contexts":
        """These rows, then those."""
        return Contexts(*map(np.concatenate, zip(self, *others, strict=True)))

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """`number_rows`, in the order of nests."""
        return number_rows(self.left_node, self.right_node, self.change, self.left, self.right)


class Path(NamedTuple):
    """The nodes that each of some owners passes on one side, and what it shows there."""

    owner: np.ndarray
    node: np.ndarray
    code: np.ndarray


def _by_owner(levels: Sequence[tuple[np.ndarray, ...]]) -> Path:
    owner, node, code = map(np.concatenate, zip(*levels, strict=True))
    order = np.argsort(owner, kind="stable")
    return Path(owner[order], node[order], code[order])


class Trie:
    """The stretches that two or more sites share on one side. Node t is the root of target t."""

    def __init__(self, text: Text, sites: Sites, roots: int, direction: int) -> None:
        self.roots, self.direction = roots, direction
        edges, size = [np.full(roots, -1)], roots
        nodes, places = sites.target, self._first_places(sites)
        while len(nodes):
            segments = text.segments[places]
            keys, inverse, counts = np.unique(
                nodes * _RADIX + segments, return_inverse=True, return_counts=True
            )
            shared = (counts > 1) & (keys % _RADIX > 0)
            edges.append(keys[shared])
            going = shared[inverse]
            nodes, places = (size - 1 + shared.cumsum())[inverse[going]], places[going] + direction
            size += len(edges[-1])
        # Nodes are numbered level by level, so their edges from their parents are ascending.
        self._edges = np.concatenate(edges)
        self.parents, self.segments = np.divmod(self._edges, _RADIX)

    def _first_places(self, sites: Sites) -> np.ndarray:
        return sites.stop if self.direction > 0 else sites.start - 1

    def descend(self, text: Text, sites: Sites) -> Path:
        """Follow each site outward for as long as the trie goes."""
        owners, nodes, places = np.arange(len(sites.row)), sites.target, self._first_places(sites)
        levels = []
        while True:
            segments = text.segments[places]
            places = places + self.direction
            levels.append((owners, nodes, segment_code(segments, text.segments[places] == 0)))
            keys = nodes * _RADIX + segments
            nodes = np.searchsorted(self._edges, keys)
            going = np.flatnonzero(self._edges.take(nodes, mode="clip") == keys)
            if not len(going):
                return _by_owner(levels)
            owners, nodes, places = owners[going], nodes[going], places[going]

    def ascend(self, nodes: np.ndarray, codes: np.ndarray) -> Path:
        """Follow each side of a rule back to its root."""
        owners, levels = np.arange(len(nodes)), []
        while True:
            levels.append((owners, nodes, codes))
            going = np.flatnonzero(nodes >= self.roots)
            if not len(going):
                return _by_owner(levels)
            codes = segment_code(self.segments[nodes[going]], codes[going] == END)
            owners, nodes = owners[going], self.parents[nodes[going]]

    def literals(self) -> list[str]:
        """The coded stretch that each node stands for, in reading order."""
        found = [""] * self.roots
        links = zip(self.parents.tolist(), self.segments.tolist(), strict=True)
        for parent, segment in list(links)[self.roots :]:
            inner, outer = found[parent], chr(segment)
            found.append(inner + outer if self.direction > 0 else outer + inner)
        return found


class Tries(NamedTuple):
    """Both sides' tries, for some number of changes, and the backend that matches masks."""

    left: Trie
    right: Trie
    changes: int
    backend: Backend

    def nests(self, contexts: Contexts) -> np.ndarray:
        """A key for each context's nest, ascending in the order of `Contexts.distinct`."""
        nodes = contexts.left_node * len(self.right.parents) + contexts.right_node
        return nodes * self.changes + contexts.change

    def _cross(self, left: Path, right: Path, change: np.ndarray) -> tuple[np.ndarray, Contexts]:
        lengths = np.bincount(right.owner, minlength=len(change))
        i, j = spread((lengths.cumsum() - lengths)[left.owner], lengths[left.owner])
        owners = left.owner[i]
        views = Contexts(change[owners], left.node[i], right.node[j], left.code[i], right.code[j])
        return owners, views

    def views_of_sites(
        self, text: Text, sites: Sites, change: np.ndarray
    ) -> tuple[np.ndarray, Contexts]:
        """What each site shows to the nests of a given change, and which site it is."""
        return self._cross(self.left.descend(text, sites), self.right.descend(text, sites), change)

    def views_of_rules(self, rules: Contexts) -> tuple[np.ndarray, Contexts]:
        """What each rule shows to its own nest and those above it, and which rule it is."""
        left = self.left.ascend(rules.left_node, rules.left)
        return self._cross(left, self.right.ascend(rules.right_node, rules.right), rules.change)

    def views_for_rules(
        self, text: Text, sites: Sites, rules: Contexts
    ) -> tuple[np.ndarray, Contexts]:
        """What each site shows to every nest that has one of the rules, and which site it is."""
        owners, views = self.views_of_sites(text, sites, np.zeros_like(sites.row))
        nests = np.sort(self.nests(rules))
        nodes, changes = np.divmod(nests[run_starts(nests)], self.changes)
        i, j = spread(*ranges_of(self.nests(views) // self.changes, nodes))
        return owners[i], views.take(i)._replace(change=changes[j])

    def matches(
        self, rules: Contexts, masks: np.ndarray, views: Contexts, view_masks: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each rule with each view in its nest that it admits, by rule, in chunks.

        Args:
            rules: In any order.
            masks: The mask of each of their codes.
            views: In the order of `Contexts.distinct`.
            view_masks: The mask of each of their codes.
        """
        nests = self.nests(views)
        # Views that are alike on the left are tested there as one.
        firsts = np.flatnonzero(run_starts(nests) | run_starts(views.left))
        sizes = np.diff(firsts, append=len(nests))
        left = _admitted(self.backend, masks[rules.left], view_masks[views.left[firsts]])
        right = _admitted(self.backend, masks[rules.right], view_masks[views.right])
        for pairs in spread_in_chunks(*ranges_of(self.nests(rules), nests[firsts])):
            i, runs = left(*pairs)
            if len(firsts) == len(nests):
                yield right(i, runs)
                continue
            # Each rule's views stay in one chunk.
            totals = np.bincount(i - i[:1].sum(), sizes[runs]).cumsum()
            cuts = np.searchsorted(i, i[:1].sum() + np.flatnonzero(np.diff(totals // CHUNK)) + 1)
            for part, some in zip(np.split(i, cuts), np.split(runs, cuts), strict=True):
                owners, j = spread(firsts[some], sizes[some])
                yield right(part[owners], j)


def _admitted(
    backend: Backend, general: np.ndarray, specific: np.ndarray
) -> Callable[..., tuple[np.ndarray, np.ndarray]]:
    """A filter of pairs of rows, which keeps those whose general mask admits the specific one."""
    # Few pairs pass the first word of a mask, so the words are tried in turn.
    words = [
        backend.bind(admitted, needed[:, None].copy(), had[:, None].copy())
        for needed, had in zip(general.T, specific.T, strict=True)
        if needed.any()
    ]

    def kept(i: np.ndarray, j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        for admits in words:
            chosen = np.flatnonzero(admits(i, j))
            i, j = i.take(chosen), j.take(chosen)
        return i, j

    return kept


def gathered(chunks: Iterator[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """Join chunks of index columns, as 32-bit integers because there can be very many."""
    # A buffer grows in place, where joining a list of arrays would need the room twice.
    buffers: dict[int, bytearray] = defaultdict(bytearray)
    for chunk in chunks:
        for number, column in enumerate(chunk):
            buffers[number].extend(column.astype(np.int32).data)
    return tuple(np.frombuffer(buffer, np.int32) for buffer in buffers.values())
