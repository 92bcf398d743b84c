"""Natural classes as bit masks: generalising is AND, and containing is having every bit.

What a context says of the next place outward is a *code*: twice the number of a class, plus
one if the word must end just after it. Class 0 is anything or nothing, class 1 is the end of the
word, class s + 1 is segment s itself, and the rest are what several segments share.
"""

import numpy as np

from pyp_jax.mgl.backend import Backend
from pyp_jax.mgl.kernels import contains, joined, shared
from pyp_jax.runtime.arrays import distinct, number_rows

ANYTHING, END = 0, 2
_CLOSED_BIT = 1


def segment_code(segments: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The code of each segment, given whether it is the word's last. Segment 0 is the end."""
    return 2 * (segments + 1) + (last & (segments > 0))


def pack(bits: np.ndarray) -> np.ndarray:
    """Rows of truth values as rows of 64-bit words."""
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, 1, bitorder="little")).view("<u8")


def with_ends(class_masks: np.ndarray) -> np.ndarray:
    """The mask of every code, from the mask of every class."""
    masks = np.repeat(class_masks, 2, 0)
    masks[1::2, 0] |= np.uint64(_CLOSED_BIT)
    return masks


def number_masks(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`number_rows` for masks."""
    return number_rows(*np.ascontiguousarray(masks).view("<u4").astype(np.int64).T)


class NaturalClasses:
    """The classes that generalising has reached, out of the very many that features allow.

    Attributes:
        masks: Shape (classes, words).
        edges: Whether a context can require the word to end just beyond a class.
        backend: Joins the classes, and matches and counts the rules that are made of them.
    """

    def __init__(
        self, segment_bits: np.ndarray, edges: bool = True, backend: Backend | None = None
    ) -> None:
        self.edges, self.backend = edges, backend or Backend()
        self.segments, self._width = segment_bits.shape
        bits = np.zeros((self.segments + 2, self._width + 2), bool)
        bits[1, 1], bits[2:, 2:] = True, segment_bits
        self.masks = pack(bits)
        self._numbers = {mask.tobytes(): number for number, mask in enumerate(self.masks[:2])}
        # Row `_rows[k]` of `_hulls` has what class k shares with each single segment.
        self._rows = np.full(len(self.masks), -1)
        self._hulls = np.zeros((0, self.segments + 2), np.int32)

    def adopt(self, masks: np.ndarray) -> None:
        """Take on the `masks` of earlier classes of the same segments, before any joining."""
        self.masks, self._rows = masks, np.full(len(masks), -1)
        general = range(self.segments + 2, len(masks))
        self._numbers |= {masks[number].tobytes(): number for number in general}

    def is_literal(self, codes: np.ndarray) -> np.ndarray:
        """Whether each code stands for one particular segment."""
        return (codes >= 4) & (codes < 2 * (self.segments + 2))

    def _tabulate(self, classes: np.ndarray) -> None:
        singles = np.arange(self.segments + 2)
        pairs = np.repeat(classes, len(singles)), np.tile(singles, len(classes))
        common = self.backend.bind(shared, self.masks)(*pairs).view(np.uint64)
        kept, inverse = number_masks(common)
        known = len(self.masks)
        numbers = np.array(
            [
                self._numbers.setdefault(mask.tobytes(), len(self._numbers) + self.segments)
                for mask in common[kept]
            ]
        )
        self.masks = np.vstack([self.masks, common[kept[numbers >= known]]])
        hulls = numbers[inverse].reshape(len(classes), -1).astype(np.int32)
        single = np.flatnonzero(classes < self.segments + 2)
        hulls[single, classes[single]] = classes[single]
        self._rows = np.pad(self._rows, (0, len(self.masks) - known), constant_values=-1)
        self._rows[classes] = len(self._hulls) + np.arange(len(classes))
        self._hulls = np.vstack([self._hulls, hulls])

    def join(self, codes: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The least general code that admits a code and what one word has in that place."""
        classes = codes >> 1
        if len(missing := classes[self._rows[classes] < 0]):
            self._tabulate(distinct(missing))
        starts, edges = self._rows * self._hulls.shape[1], np.array(self.edges, np.int32)
        join = self.backend.bind(joined, starts, self._hulls.ravel(), edges)
        return join(codes, seen).astype(np.int64, copy=False)

    def feature_bits(self, number: int) -> np.ndarray:
        """A class's bits, in the layout of the segments'."""
        return np.unpackbits(self.masks[number].view(np.uint8), bitorder="little")[2:][
            : self._width
        ]

    def members(self, number: int) -> str:
        """The segments of a class, coded; none for anything and for the end."""
        inside = contains(self.masks[number], self.masks[2 : self.segments + 2]) & (number > 1)
        return "".join(map(chr, np.flatnonzero(inside) + 1))
