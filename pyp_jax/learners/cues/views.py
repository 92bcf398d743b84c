"""The kinds of cue, and finding which cues some words have.

A *view* looks at a few slots, and what it sees of a word is a *context*. A context has one cue or,
if the view blurs a slot, one for each feature of the segment there. Many words share a context, so
the table of words by cues is kept as a product: words by contexts, times contexts by cues.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from pyp_jax.learners.cues.slots import Slots, is_vowel
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.runtime.arrays import number_rows, ranges_of, spread

_MULTIPLIER = 0x2545F4914F6CDD1D  # Any large odd number scatters the keys.


class View(NamedTuple):
    """A kind of cue.

    Attributes:
        slots: Those that it takes as they are.
        blurred: One that it knows only by its features, if any.
        scale: The prior standard deviation of its cues' weights, together.
    """

    slots: tuple[str, ...]
    blurred: str
    scale: float

    @property
    def name(self) -> str:
        """What keeps the keys of its cues apart from those of other views."""
        return f"{' '.join(self.slots)}~{self.blurred}"

    @property
    def all_slots(self) -> tuple[str, ...]:
        """Those that it looks at."""
        return (*self.slots, self.blurred) if self.blurred else self.slots


def _views(scales: Mapping[str, float]) -> list[View]:
    """Views from their slots' names, with `~` before a blurred one."""
    parts = [(*text.partition("~")[::2], scale) for text, scale in scales.items()]
    return [View(tuple(slots.split()), blurred, scale) for slots, blurred, scale in parts]


ANY_WORD = View((), "", 4.0)

WORD_VIEWS = _views(
    {
        "edge1": 0.5,
        "edge1 edge2": 1,
        "edge1 edge2 edge3": 6,
        "edge1 edge2 edge3 edge4": 8,
        "~edge1": 1,
        "edge1 ~edge2": 1,
        "edge1 edge2 ~edge3": 1,
        "~edge2": 1,
        "rime1 rime2 rime3 rime4": 1.5,
        "coda": 1,
        "~onset": 0.5,
        "vowel1": 2,
        "vowel1 vowel2": 2,
        "vowel1 vowel2 vowel3": 2,
        "~vowel1": 2,
        "vowel1 ~vowel2": 2,
        "vowel1 vowel2 ~vowel3": 2,
        "vowel1 ~edge1": 1,
        "syllables": 1,
        "syllables ~edge1": 0.5,
        "stress": 2,
        "answers": 2,
        "~far1": 0.5,
    }
)
"""Each of these cues has a weight for every change."""

SITE_VIEWS = _views(
    {
        "change left": 2,
        "change ~left": 2,
        "change right": 2,
        "change ~right": 2,
        "change earlier": 2,
        "change later": 2,
    }
)
"""These choose among the places where one change could be made, so each has a single weight."""


def keys_of(name: str, *columns: np.ndarray) -> Int[np.ndarray, " rows"]:
    """A 64-bit hash of each row of some columns, which is the same on any machine."""
    keys = np.full(1, crc32(name.encode()), np.int64)
    for column in columns:
        keys = (keys ^ keys >> 31) * _MULTIPLIER + column
    return keys


def segment_features(sounds: Sounds) -> Float[np.ndarray, "codes features"]:
    """Each code's feature bits, then whether it is a vowel, a consonant or no segment at all.

    Every row has unit length.
    """
    bits = np.pad(sounds.bits(), ((1, 0), (0, 0)))
    codes = np.arange(len(bits))
    vowel = is_vowel(sounds, codes)
    table = np.column_stack([bits, vowel, ~vowel & (codes > 0), codes == 0])
    return table / np.sqrt(table.sum(1, keepdims=True))


class Design(NamedTuple):
    """The value of each known cue in each row, as the product of two sparse tables."""

    contexts: csr_array
    cues: csr_array

    def times(self, weights: np.ndarray) -> np.ndarray:
        """Each row's sum of its cues' values times their weights."""
        return self.contexts @ (self.cues @ weights)

    def take(self, rows: Int[np.ndarray, " chosen"]) -> "Design":
        """Some of the rows."""
        return Design(self.contexts[rows], self.cues)


class Sightings:
    """All the cues of some rows, whether or not a model knows them.

    Attributes:
        context: Each row's context in each view, numbered across the views.
        amounts: What the cues of each of those are multiplied by.
        view: Of each context.
        example: A row that has each context.
        owner: The context of each sighting of a cue, ascending.
        feature: Of each sighting; 0 if its view blurs nothing.
        value: Of each sighting.
        key: The name of each sighting's cue.
    """

    def __init__(
        self,
        views: Sequence[View],
        slots: Slots,
        amounts: Mapping[str, Float[np.ndarray, " rows"]],
        size: int,
        sounds: Sounds,
    ) -> None:
        """Look at `size` rows. A slot that has `amounts` scales the cues of any view of it."""
        features = segment_features(sounds)
        holder, held = np.nonzero(features)
        self.context = np.zeros((size, len(views)), int)
        self.amounts = np.ones((size, len(views)), np.float32)
        nothing, total = np.zeros(0, int), 0
        found = [(nothing, nothing, nothing, nothing, np.zeros(0), nothing)]
        for number, view in enumerate(views):
            columns = [slots[name] for name in view.all_slots] or [np.zeros(size, int)]
            examples, context = number_rows(*columns)
            owner, feature = np.arange(len(examples)), np.zeros_like(examples)
            value = np.full(len(examples), view.scale)
            if view.blurred:
                owner, entry = spread(*ranges_of(slots[view.blurred][examples], holder))
                feature, value = held[entry], view.scale * features[holder[entry], held[entry]]
            seen = [slots[name][examples][owner] for name in view.slots]
            key = keys_of(view.name, *seen, feature)
            found.append((0 * examples + number, examples, owner + total, feature, value, key))
            self.context[:, number] = context + total
            for name in amounts.keys() & view.slots:
                self.amounts[:, number] = amounts[name]
            total += len(examples)
        joined = map(np.concatenate, zip(*found, strict=True))
        self.view, self.example, self.owner, self.feature, self.value, self.key = joined

    def common_keys(self, least: float) -> Int[np.ndarray, " cues"]:
        """The cues that at least so many rows have, ascending."""
        rows = np.bincount(self.context.ravel(), self.amounts.ravel() != 0, len(self.view))
        keys, cue = np.unique(self.key, return_inverse=True)
        return keys[np.bincount(cue, rows[self.owner], len(keys)) >= least]

    def cue_numbers(self, known: Int[np.ndarray, " cues"]) -> Int[np.ndarray, " sightings"]:
        """The place of each sighting's cue among some ascending keys, or -1."""
        places, counts = ranges_of(self.key, known)
        return np.where(counts > 0, places, -1)

    def design(self, known: Int[np.ndarray, " cues"]) -> Design:
        """The table of rows by these cues."""
        (rows, views), cue = self.context.shape, self.cue_numbers(known)
        by_row = self.amounts.ravel(), self.context.ravel(), np.arange(rows + 1) * views
        kept = cue >= 0
        starts = np.searchsorted(self.owner[kept], np.arange(len(self.view) + 1))
        by_context = self.value[kept].astype(np.float32), cue[kept], starts
        return Design(
            csr_array(by_row, (rows, len(self.view))),
            csr_array(by_context, (len(self.view), len(known))),
        )
