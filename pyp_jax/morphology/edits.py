"""The kinds of edit. Each rewrites one stretch of the base, and knows which words it fits.

Every edit has the same four methods: `extents` for many words at once, `rewrite` for one,
`cost` for choosing among analyses and `describe` for people. Places are always those of the base.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from pyp_jax.morphology.places import (
    ANYWHERE,
    END,
    NOWHERE,
    SPANS,
    START,
    Landmark,
    Place,
    Span,
    landmarks,
    locate,
)
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text

Extents = tuple[Int[np.ndarray, " words"], Int[np.ndarray, " words"]]
"""Where an edit starts and stops in each word. The start is negative if it does not fit."""
Rewrite = tuple[int, int, str]
"""Where an edit starts and stops in one word, and what it puts there."""

_SEGMENT_BITS = 4


def _place_cost(place: Place) -> float:
    """The bits that name a place. Of equals, vowels and the word's end come first."""
    if place in (START, END, ANYWHERE):
        return 1 + 2 * (place == ANYWHERE)
    depth = place.number + 0.1 if place.number >= 0 else -1 - place.number
    return 2 + depth + 0.2 * (place.landmark != Landmark.VOWEL) + 0.3 * abs(place.offset)


class Replace(NamedTuple):
    """Replace the coded segments `old` by `new`: an affix, an infix or a change in the stem.

    At the word's end `old` stops at the place, and anywhere else it starts there.
    """

    old: str
    new: str
    place: Place

    def extents(self, text: Text) -> Extents:
        """See `Extents`. Not for an edit that may be made anywhere."""
        starts = text.locate(self.place) - len(self.old) * (self.place == END)
        if self.old:
            starts = np.where(text.has_at(np.arange(len(text)), starts, self.old), starts, NOWHERE)
        return starts, starts + len(self.old)

    def rewrite(self, base: str, skeleton: str, site: int, sounds: Sounds) -> Rewrite | None:
        """See `Rewrite`. An edit that may be made anywhere is made at `site`."""
        if self.place == END:
            site = len(base) - len(self.old)
        elif self.place != ANYWHERE:
            site = locate(self.place, skeleton)
        fits = site >= 0 and base.startswith(self.old, site)
        return (site, site + len(self.old), self.new) if fits else None

    def cost(self) -> float:
        """The bits that it takes to state."""
        return _SEGMENT_BITS * len(self.old + self.new) + _place_cost(self.place)

    def describe(self, sounds: Sounds) -> tuple[str, str]:
        """What it replaces, and by what."""
        return sounds.write(self.old), sounds.write(self.new)


class Copy(NamedTuple):
    """Insert a copy of a stretch of the base: reduplication, gemination or an echo vowel.

    Attributes:
        span: What is copied.
        place: Where the copy goes.
        stress: The mark that any main stress becomes in the copy.
        plain: Whether the copy's vowels lose their accents and their length.
    """

    span: Span
    place: Place
    stress: str = ""
    plain: bool = False

    def extents(self, text: Text) -> Extents:
        """See `Extents`."""
        has_span = np.minimum(text.locate(self.span.start), text.locate(self.span.stop)) >= 0
        starts = np.where(has_span, text.locate(self.place), NOWHERE)
        return starts, starts

    def rewrite(self, base: str, skeleton: str, site: int, sounds: Sounds) -> Rewrite | None:
        """See `Rewrite`."""
        copied, at = self.span.of(base, skeleton), locate(self.place, skeleton)
        if copied is None or at == NOWHERE:
            return None
        copied = sounds.demoted(copied, self.stress)
        return at, at, sounds.plain(copied) if self.plain else copied

    def cost(self) -> float:
        """The bits that it takes to state."""
        # Of stretches that explain the same words, one that more words have comes first.
        rarity = 0.1 * (self.span.stop.number > 0)
        return 1.5 * _SEGMENT_BITS + self.plain + rarity + _place_cost(self.place)

    def describe(self, sounds: Sounds) -> tuple[str, str]:
        """Nothing, and the name of what is copied."""
        return "", f"⟨{'plain ' * self.plain}{SPANS[self.span]}⟩"


class Template(NamedTuple):
    """Keep the base's consonants, whatever its vowels, and set them in a pattern: katab → kutib.

    Attributes:
        order: Which consonant of the base fills each slot, counted from 0.
        fillers: The coded segments before, between and after the slots.
        place: The word's end, from which rules read their contexts.
    """

    order: tuple[int, ...]
    fillers: tuple[str, ...]
    place: Place = END

    def extents(self, text: Text) -> Extents:
        """See `Extents`. It fits the words with just so many consonants."""
        count = self.order[-1] + 1
        has_last = text.locate(Place(Landmark.CONSONANT, count - 1)) >= 0
        has_more = text.locate(Place(Landmark.CONSONANT, count)) >= 0
        return np.where(has_last & ~has_more, 0, NOWHERE), text.lengths

    def rewrite(self, base: str, skeleton: str, site: int, sounds: Sounds) -> Rewrite | None:
        """See `Rewrite`."""
        root = [base[at] for at in landmarks(skeleton)[Landmark.CONSONANT]]
        if len(root) != self.order[-1] + 1:
            return None
        return 0, len(base), self._filled(root, self.fillers)

    def _filled(self, root: list[str], fillers: tuple[str, ...]) -> str:
        slots = (root[number] for number in self.order)
        return fillers[0] + "".join(map(str.__add__, slots, fillers[1:]))

    def cost(self) -> float:
        """The bits that it takes to state."""
        return _SEGMENT_BITS * len("".join(self.fillers)) + 2 * len(self.order)

    def describe(self, sounds: Sounds) -> tuple[str, str]:
        """The root, and the pattern: C1C2C3 and C1uC2iC3."""
        root = [f"C{number + 1}" for number in range(self.order[-1] + 1)]
        return "".join(root), self._filled(root, tuple(map(sounds.write, self.fillers)))


Edit = Replace | Copy | Template


class Restress(NamedTuple):
    """Move the main stress, once the edits are made.

    Attributes:
        number: The vowel of the form that takes it: 0 for the first, -1 for the last.
        shift: Whether `number` is instead counted on from the vowel that had it.
        leaves: The mark that is left where it was.
    """

    number: int
    shift: bool = False
    leaves: str = ""

    def apply(self, word: str, sounds: Sounds) -> str:
        """A coded word with its stress moved, as far as it has vowels for."""
        skeleton = sounds.skeleton(word)
        vowels = [at for at, kind in enumerate(skeleton) if kind in "VS"]
        if not vowels or (self.shift and "S" not in skeleton):
            return word
        number = self.number + len(vowels) * (self.number < 0)
        if self.shift:
            number = self.number + vowels.index(skeleton.index("S"))
        at = vowels[min(max(number, 0), len(vowels) - 1)]
        word = sounds.demoted(word, self.leaves)
        return word[:at] + sounds.stressed(word[at]) + word[at + 1 :]
