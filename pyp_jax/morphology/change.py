"""The change that turns a base into its form: a sequence of edits. Words are coded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from pyp_jax.morphology.edits import Edit, Replace, Restress, Template
from pyp_jax.morphology.places import ANYWHERE, END, START, Landmark, Place, locate, ordinal
from pyp_jax.morphology.questions import Condition
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text
from pyp_jax.runtime.arrays import spread


@dataclass(frozen=True)
class Change:
    """Edits from left to right, of which at most one may be made anywhere.

    Attributes:
        edits: Made all at once, so ge-...-t is never half applied.
        stress: What then happens to the stress. By default every vowel keeps its own.
        condition: What a word must be like, for the change to apply.
    """

    edits: tuple[Edit, ...]
    stress: Restress | None = None
    condition: Condition = ()

    def __hash__(self) -> int:
        return self._hash

    def __lt__(self, other: "Change") -> bool:
        return self._rank < other._rank

    @cached_property
    def _hash(self) -> int:
        return hash((self.edits, self.stress, self.condition))

    @cached_property
    def _rank(self) -> tuple[Replace, str]:
        return self.focus, "" if self.is_plain and not self.condition else repr(self)

    @cached_property
    def focus(self) -> Replace:
        """What rules read their contexts around: a change in the stem, or else the last affix."""
        inside = [edit.place for edit in self.edits if edit.place not in (START, END)]
        place = ANYWHERE if ANYWHERE in inside else [self.edits[-1].place, *inside][-1]
        literal = [e for e in self.edits if isinstance(e, Replace) and e.place == place]
        return max(literal, key=lambda edit: len(edit.old), default=Replace("", "", place))

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is one replacement and nothing more."""
        return self.edits == (self.focus,) and not self.stress

    @cached_property
    def reshapes(self) -> bool:
        """Whether it is a template, or replaces something inside the word."""
        inside = (edit for edit in self.edits if edit.place not in (START, END))
        replaces = any(isinstance(edit, Replace) and edit.old for edit in inside)
        return replaces or isinstance(self.edits[0], Template)

    @cached_property
    def is_initial(self) -> bool:
        """Whether its focus is found from the start of the word."""
        landmark, number, _ = self.focus.place
        is_counted = landmark in (Landmark.VOWEL, Landmark.CONSONANT)
        return landmark == Landmark.START or (is_counted and number >= 0)

    @cached_property
    def target(self) -> "Change":
        """What rival changes share: all but the new segments of the focus."""
        blank = self.focus._replace(new="")
        return replace(self, edits=tuple(blank if e == self.focus else e for e in self.edits))

    @cached_property
    def growth(self) -> int | None:
        """How many segments it adds to every word, if it has nothing but replacements."""
        literal = [edit for edit in self.edits if isinstance(edit, Replace)]
        is_literal = len(literal) == len(self.edits)
        return sum(len(edit.new) - len(edit.old) for edit in literal) if is_literal else None

    @cached_property
    def suffix(self) -> str:
        """The coded segments that end every form that it gives, if any are certain."""
        last = self.edits[-1]
        return (
            last.new if isinstance(last, Replace) and last.place == END and not self.stress else ""
        )

    def apply(self, base: str, site: int, sounds: Sounds) -> str | None:
        """The form of a base, with the focus at a position; None if the edits do not fit."""
        skeleton, pieces, reached = sounds.skeleton(base), list[str](), 0
        for edit in self.edits:
            found = edit.rewrite(base, skeleton, site, sounds)
            if found is None or found[0] < reached:
                return None
            start, stop, new = found
            pieces += base[reached:start], new
            reached = stop
        form = "".join(pieces) + base[reached:]
        return self.stress.apply(form, sounds) if self.stress else form

    def site_of(self, base: str, form: str, sounds: Sounds) -> int | None:
        """The position of the focus at which the change turns this base into this form, if any."""
        if self.growth not in (None, len(form) - len(base)) or not form.endswith(self.suffix):
            return None
        old, _, place = self.focus
        if self.is_plain and place == END:
            kept = len(base) - len(old)
            return kept if base == form[:kept] + old else None
        if place == ANYWHERE:
            sites = [at for at in range(len(base) + 1) if base.startswith(old, at)]
        else:
            sites = [locate(place, sounds.skeleton(base)) - len(old) * (place == END)]
        return next((site for site in sites if self.apply(base, site, sounds) == form), None)

    def sites(self, text: Text) -> tuple[Int[np.ndarray, " sites"], Int[np.ndarray, " sites"]]:
        """Everywhere that it can apply: the word, and the position of the focus, from the left."""
        fits = np.ones(len(text), bool)
        for question, answer in self.condition:
            fits &= question.ask(text) == answer
        # An edit that may be made anywhere lies between its neighbours, from `first` to `last`.
        first = reached = text.locate(START)
        last, is_after_free = text.lengths, False
        for edit in self.edits:
            if edit.place == ANYWHERE:
                first, is_after_free = reached, True
                continue
            starts, stops = edit.extents(text)
            fits &= starts >= reached
            last, is_after_free, reached = starts if is_after_free else last, False, stops
        rows, old = np.flatnonzero(fits), self.focus.old
        if self.focus.place != ANYWHERE:
            return rows, text.locate(self.focus.place)[rows] - len(old) * (self.focus.place == END)
        owners, positions = spread(first[rows], (last - first - len(old) + 1)[rows].clip(0))
        found = text.has_at(rows[owners], positions, old)
        return rows[owners[found]], positions[found]

    def _described_edits(self, sounds: Sounds, show_focus: bool) -> Iterator[str]:
        for place, group in groupby(self.edits, lambda edit: edit.place):
            edits = list(group)
            old, new = map("".join, zip(*(edit.describe(sounds) for edit in edits), strict=True))
            if not old and not new:
                continue
            where = {END: " / _#", START: " / #_", ANYWHERE: ""}.get(place)
            if where is None:
                where = " " + place.describe(sum(len(getattr(e, "old", "")) for e in edits))
            elif isinstance(edits[0], Template) or (place == self.focus.place and not show_focus):
                where = ""
            elif where and not show_focus:
                where = " " + place.describe()
            yield f"{old or '∅'} → {new or '∅'}{where}"

    def describe(self, sounds: Sounds, context: str = "") -> str:
        """The change as a linguist would write it, with a rule's context if one is given.

        For example `∅ → t / _#`, `∅ → ⟨first CV⟩ / #_` and `a → ä at the last vowel, ∅ → er / _#`.
        """
        parts = list(self._described_edits(sounds, show_focus=not context))
        if self.stress and self.stress.shift:
            way = "right" if self.stress.number > 0 else "left"
            parts.append(f"stress moves {abs(self.stress.number)} to the {way}")
        elif self.stress:
            parts.append(f"stress on the {ordinal(self.stress.number)} vowel")
        text = (", ".join(parts) or "no change") + (context and f" / {context}")
        return f"{text}, in words {self.describe_condition(sounds)}" if self.condition else text

    def describe_condition(self, sounds: Sounds) -> str:
        """What a word must be like, as in `with 1 syllable`; empty if any will do."""
        needs = [question.describe(answer, sounds) for question, answer in self.condition]
        return f"with {' and '.join(needs)}" if needs else ""


@lru_cache(maxsize=1 << 14)
def replacement(old: str, new: str, place: Place) -> Change:
    """The change that has just one replacement."""
    return Change((Replace(old, new, place),))


class Pair(NamedTuple):
    """A base and its form, with the change between them and the position of its focus."""

    base: str
    form: str
    change: Change
    position: int


class Sites(NamedTuple):
    """Places where changes can apply: the word, the change's number, and its focus in the text."""

    row: Int[np.ndarray, " sites"]
    target: Int[np.ndarray, " sites"]
    start: Int[np.ndarray, " sites"]
    stop: Int[np.ndarray, " sites"]

    def take(self, chosen: np.ndarray | slice) -> "Sites":
        """The chosen sites."""
        return Sites(*(column[chosen] for column in self))


def find_sites(changes: Sequence[Change], text: Text) -> Sites:
    """Every site of each change: by change, then by word, then from the left."""
    nothing = np.zeros(0, np.int64)
    found, parts = {}, [(nothing,) * 4]
    for number, change in enumerate(changes):
        if change.target not in found:
            found[change.target] = change.sites(text)
        rows, positions = found[change.target]
        starts = text.starts[rows] + positions
        parts.append((rows, np.full(len(rows), number), starts, starts + len(change.focus.old)))
    return Sites(*map(np.concatenate, zip(*parts, strict=True)))
