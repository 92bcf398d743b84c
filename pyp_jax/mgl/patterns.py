"""Non-local contexts: a row of slots on each side of a change, read outward from it.

A slot has a natural class of consonants and one of vowels, either of which may be empty. It takes
one such segment, one or none, or any number. Since classes are bit masks, generalising is AND.
"""

from typing import NamedTuple, Self

import numpy as np

from pyp_jax.mgl.kernels import contains
from pyp_jax.mgl.natural_classes import pack

SLOTS = 7
"""The most on one side. Whatever lies beyond them is left free."""

UNUSED, ONE, OPTIONAL, REPEATED = range(4)
CONSONANTS, VOWELS = 0, 1
EMPTY = ~np.uint64(0)


class Inventory:
    """Segments as slots.

    Bit 0 is in no segment, so it marks an empty class. A segment that its features do not single
    out has a bit of its own, after theirs.

    Args:
        bits: The features of the lexicon's segments, then of any that only wugs have.
        vowels: Whether each is a vowel.
        known: How many are the lexicon's.

    Attributes:
        slots: Shape (segments + 1, 2, words). Row 0, for no segment, is empty.
    """

    def __init__(self, bits: np.ndarray, vowels: np.ndarray, known: int) -> None:
        self.features, self.vowels = bits.shape[1], vowels.astype(int)
        lacking = bits[:known].astype(np.float32) @ ~bits[:known].T
        vague = np.flatnonzero((lacking == 0).sum(1) > 1)
        singled = np.arange(len(bits))[:, None] == vague
        self.masks = pack(np.hstack([np.zeros((len(bits), 1), bool), bits, singled]))
        self.slots = np.full((len(bits) + 1, 2, self.masks.shape[1]), EMPTY)
        self.slots[1 + np.arange(len(bits)), self.vowels] = self.masks
        self.typical_bits = max(float(np.bitwise_count(self.masks[:known]).sum(1).mean()), 1.0)

    def members(self, slots: np.ndarray) -> np.ndarray:
        """Whether each of some slots takes each segment."""
        return contains(slots[:, self.vowels], self.masks)

    def slot_of(self, bits: np.ndarray) -> np.ndarray:
        """The slot of all the segments that have some features."""
        wide = np.zeros((1, 64 * self.masks.shape[1]), bool)
        wide[0, 1 : 1 + self.features] = bits
        inside = contains(pack(wide), self.masks)
        slot = np.repeat(pack(wide), 2, 0)
        slot[np.bincount(self.vowels[inside], minlength=2) == 0] = EMPTY
        return slot

    def feature_bits(self, mask: np.ndarray) -> np.ndarray:
        """A class's features, in the layout of the segments'."""
        return np.unpackbits(mask.view(np.uint8), bitorder="little")[1 : 1 + self.features]


class Sides(NamedTuple):
    """One side of some rules.

    Attributes:
        slots: Shape (rules, SLOTS, 2, words).
        kinds: Shape (rules, SLOTS).
        open: Whether anything may follow the slots. If not, the word ends there.
    """

    slots: np.ndarray
    kinds: np.ndarray
    open: np.ndarray

    @classmethod
    def blank(cls, size: int, inventory: Inventory) -> Self:
        """Sides with no slots, which ask nothing."""
        slots = np.full((size, SLOTS, *inventory.slots.shape[1:]), EMPTY)
        return cls(slots, np.zeros((size, SLOTS), np.int8), np.ones(size, bool))

    @classmethod
    def literal(cls, segments: np.ndarray, inventory: Inventory) -> Self:
        """Stretches of words, padded with zeros, as they stand."""
        near = np.pad(segments, ((0, 0), (0, SLOTS + 1)))[:, : SLOTS + 1]
        kinds = (near[:, :SLOTS] > 0).astype(np.int8) * ONE
        return cls(inventory.slots[near[:, :SLOTS]], kinds, near[:, SLOTS] > 0)

    def take(self, chosen: np.ndarray) -> "Sides":
        """The chosen rows."""
        return Sides(*(column[chosen] for column in self))

    def cut(self, lengths: np.ndarray) -> "Sides":
        """With only so many slots, and whatever lies beyond them left free."""
        places = np.arange(SLOTS)
        opened = self.open | (lengths <= (self.kinds > 0).sum(1))
        # Before free material, a slot that need not be filled says nothing.
        needed = np.where((self.kinds == ONE) & (places < lengths[:, None]), places + 1, 0).max(1)
        kept = ~opened[:, None] | (places < needed[:, None])
        return Sides(np.where(kept[..., None, None], self.slots, EMPTY), self.kinds * kept, opened)

    def size(self) -> np.ndarray:
        """How much each side says: its slots, their features, and whether the word must end."""
        bits = np.bitwise_count(np.where(self.slots[..., :1] & 1, np.uint64(0), self.slots))
        return bits.sum((1, 2, 3), int) + 4 * (self.kinds > 0).sum(1) + 4 * ~self.open


class Patterns(NamedTuple):
    """Rules: the number of each one's change, and its two sides."""

    change: np.ndarray
    left: Sides
    right: Sides

    @classmethod
    def from_columns(cls, change: np.ndarray, *sides: np.ndarray) -> Self:
        """Undo `columns`."""
        return cls(change, Sides(*sides[:3]), Sides(*sides[3:]))

    def columns(self) -> tuple[np.ndarray, ...]:
        """Every array."""
        return self.change, *self.left, *self.right

    def size(self) -> np.ndarray:
        """How much each rule says."""
        return self.left.size() + self.right.size()

    def slots_of_kind(self, *kinds: int) -> np.ndarray:
        """How many each rule has."""
        return np.isin(np.hstack([self.left.kinds, self.right.kinds]), kinds).sum(1)

    def complexity(self) -> np.ndarray:
        """A point for each slot, more if it need not have just one segment, and a hair for size."""
        return (
            self.slots_of_kind(ONE) + 3 * self.slots_of_kind(OPTIONAL, REPEATED) + self.size() / 100
        )

    def take(self, chosen: np.ndarray) -> "Patterns":
        """The chosen rows."""
        return Patterns.from_columns(*(column[chosen] for column in self.columns()))

    def followed_by(self, *others: "Patterns") -> "Patterns":
        """These rows, then those."""
        parts = zip(self.columns(), *(other.columns() for other in others), strict=True)
        return Patterns.from_columns(*map(np.concatenate, parts))

    def firsts(self) -> np.ndarray:
        """Where each distinct rule first comes, ascending."""
        size = len(self.change)
        rows = np.hstack([column.reshape(size, -1).view(np.uint8) for column in self.columns()])
        return np.sort(np.unique(rows.view(f"V{rows.shape[1]}"), return_index=True)[1])
