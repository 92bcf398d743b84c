"""The changes that could lie behind one pair, from the most literal to copies and templates."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from pyp_jax.morphology.alignment import Difference, alignments
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Copy, Edit, Replace, Restress, Template
from pyp_jax.morphology.places import (
    ANYWHERE,
    END,
    SPANS,
    START,
    Landmark,
    Place,
    Span,
    landmarks,
    locate,
)
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.phonology.stress import PRIMARY, SECONDARY

_MOST_INSIDE = 4  # Differences inside a word, beyond which it is not worth taking apart.
_DEEPEST = 3  # How many vowels or consonants in from an edge a single edit may lie.
_ROOTS = range(2, 6)  # The consonants that a template may have.
_PAIRED = [
    (first, second)
    for (first, a), (second, b) in product(SPANS.items(), repeat=2)
    if (a, b) in {*product(("onset", "first C"), ("first V", "second V")), ("last V", "last C")}
]
"""Spans that may be copied into one affix, as l and i are in Tagalog l-um-i-liban."""


@lru_cache(maxsize=1 << 16)
def change_of(edits: tuple[Edit, ...], stress: Restress | None = None) -> Change:
    """One object for each distinct change, so that what it works out is worked out once."""
    return Change(edits, stress)


@lru_cache(maxsize=1 << 14)
def _anchors(skeleton: str, start: int, stop: int, landmark: Landmark) -> list[Place]:
    """The start of a stretch as a place: by a landmark in it, or else by one beside it."""
    positions = landmarks(skeleton)[landmark]
    near = [at for at in positions if start <= at < stop][:1]
    near = near or [at for at in positions if at in (start - 1, stop)]
    near = near or [at for at in positions if at in (start - 2, stop + 1)]
    return [
        Place(landmark, number, start - at)
        for at in near
        for number in (positions.index(at) - len(positions), positions.index(at))
    ]


def _places(skeleton: str, inside: Sequence[Difference]) -> Iterator[tuple[Place, ...]]:
    """The ways to say where the differences inside a word are."""
    if len(inside) < 2:
        yield (ANYWHERE,) * len(inside)
    for landmark in (Landmark.VOWEL, Landmark.CONSONANT, Landmark.STRESS) if inside else ():
        options = [_anchors(skeleton, d.start, d.stop, landmark) for d in inside]
        if len(inside) == 1:
            yield from ((place,) for place in options[0] if abs(place.number + 0.5) < _DEEPEST)
        elif all(options):
            from_end, from_start = ([places[way] for places in options] for way in (0, 1))
            yield from (tuple(from_end), tuple(from_start), (from_start[0], *from_end[1:]))
            if inside[0].start == inside[0].stop:  # As ge in auf-ge-bunden.
                yield ANYWHERE, *from_end[1:]


@lru_cache(maxsize=1 << 14)
def _extents(skeleton: str) -> list[tuple[Span, int, int]]:
    """The spans that a word has, with where each starts and stops."""
    found = [(s, locate(s.start, skeleton), locate(s.stop, skeleton)) for s in SPANS]
    return [(span, start, stop) for span, start, stop in found if 0 <= start < stop]


class Reader:
    """Finds the readings of one coded pair.

    Attributes:
        literal: The change that keeps most of the base, with no copy and no template.
    """

    def __init__(self, base: str, form: str, sounds: Sounds) -> None:
        self._base, self._form, self._sounds = base, form, sounds
        self._alignments = alignments(sounds.without_stress(base), sounds.without_stress(form))
        self._stresses: list[Restress | None] = [None]
        self.literal = self._merged(self._alignments[0])
        if sounds.without_stress(base + form) != base + form and not self._gives(self.literal):
            self._stresses = self._moves()
            if self._stresses[0] is None:  # Only the segments themselves can say what happens.
                self._alignments = alignments(base, form)
            self.literal = self._merged(self._alignments[0])

    def _gives(self, change: Change) -> bool:
        return change.site_of(self._base, self._form, self._sounds) is not None

    def _moves(self) -> list[Restress | None]:
        """The movements of stress that finish what the literal edits begin."""
        was, now = (self._sounds.skeleton(w).replace("C", "") for w in (self._base, self._form))
        if "S" not in now:
            return [None]
        at = now.index("S")
        shifts = [(step, True) for step in (1, -1, 2) if "S" in was]
        moves = [
            Restress(number, shift, leaves)
            for leaves in ("", SECONDARY)
            for number, shift in [(at - len(now), False), (at, False), *shifts]
        ]
        return [m for m in moves if self._gives(change_of(self.literal.edits, m))] or [None]

    def _replace(self, difference: Difference, place: Place) -> Replace:
        start, stop, first, last = difference
        return Replace(self._base[start:stop], self._form[first:last], place)

    def _split(
        self, differences: Sequence[Difference]
    ) -> tuple[list[Replace], list[Difference], list[Replace]]:
        """Any prefix, the differences inside the word, and any suffix."""
        inside, before, after = list(differences), [], []
        if inside[-1].stop == len(self._base):
            after.append(self._replace(inside.pop(), END))
        if inside and inside[0].start == 0:
            before.append(self._replace(inside.pop(0), START))
        return before, inside, after

    def _merged(self, differences: Sequence[Difference]) -> Change:
        """The affixes, and all that differs between them as one edit."""
        before, inside, after = self._split(differences)
        if inside:
            whole = inside[0]._replace(stop=inside[-1].stop, last=inside[-1].last)
            before.append(self._replace(whole, ANYWHERE))
        return change_of((*before, *after), self._stresses[0])

    def _copies(self, edit: Replace, skeleton: str, plain: bool) -> Iterator[tuple[Edit, ...]]:
        """The ways to see an edit's new segments as copies of the base, with others around them."""
        sounds, place = self._sounds, edit.place
        new, base = sounds.without_stress(edit.new), sounds.without_stress(self._base)
        base = sounds.plain(base) if plain else base
        found = {span: base[a:b] for span, a, b in _extents(skeleton) if base[a:b] in new}
        lists = [[span] for span in found]
        lists += [[a, b] for a, b in _PAIRED if a in found and b in found]
        for spans, rightmost in product(lists, (False, True)):
            pieces: list[Edit] = []
            done = 0
            for span in spans:
                is_last = span == spans[-1] and rightmost
                if (at := (new.rfind if is_last else new.find)(found[span], done)) < 0:
                    break
                stop = at + len(found[span])
                whole = span.of(self._base, skeleton) or ""
                marks = [
                    m for m in ("", SECONDARY, PRIMARY) if sounds.demoted(whole, m) in edit.new
                ]
                pieces += (
                    Replace("", edit.new[done:at], place),
                    Copy(
                        span,
                        place,
                        marks[0] if marks else "",
                        plain,
                    ),
                )
                done = stop
            else:
                pieces.append(Replace("", edit.new[done:], place))
                outer = 0 if place == END else -1  # What is replaced lies next to the stem.
                pieces[outer] = pieces[outer]._replace(old=edit.old)  # type: ignore[call-arg]
                yield tuple(piece for piece in pieces if piece != Replace("", "", place))

    def _template(self, skeleton: str) -> Iterator[tuple[Edit, ...]]:
        """The form as a pattern around the base's consonants, if it has them all in order."""
        root = [self._base[at] for at in landmarks(skeleton)[Landmark.CONSONANT]]
        order, fillers = [-1], [""]
        for segment in self._form:
            upcoming = order[-1] + 1
            if root[upcoming : upcoming + 1] == [segment]:
                order.append(upcoming)
            elif upcoming and root[upcoming - 1] == segment:
                order.append(upcoming - 1)
            else:
                fillers[-1] += segment
                continue
            fillers.append("")
        if len(root) in _ROOTS and order[-1] == len(root) - 1:
            yield (Template(tuple(order[1:]), tuple(fillers)),)

    def _sequences(self) -> Iterator[tuple[Edit, ...]]:
        skeleton = self._sounds.skeleton(self._base)
        for rank, differences in enumerate(self._alignments):
            before, inside, after = self._split(differences)
            yield self._merged(differences).edits
            if inside:
                ending = inside[0]._replace(stop=len(self._base), last=len(self._form))
                yield *before, self._replace(ending, END)
            if len(inside) > _MOST_INSIDE:
                continue
            for places in _places(skeleton, inside):
                edits = (*before, *map(self._replace, inside, places), *after)
                yield edits
                if rank or len(inside) > 1:
                    continue
                for at, edit in enumerate(edits):
                    # With a change in the stem as well, only that is looked at for copies.
                    if edit.place != ANYWHERE and (not inside or edit.place in places):
                        for plain in {False, self._sounds.has_marked_vowels}:
                            for copied in self._copies(edit, skeleton, plain):
                                yield *edits[:at], *copied, *edits[at + 1 :]
        if any(edit.old or edit.place == ANYWHERE for edit in self.literal.edits):  # type: ignore[union-attr]
            yield from self._template(skeleton)

    def readings(self) -> list[Change]:
        """The literal change, then others that are likely to give the form too."""
        sequences = dict.fromkeys(self._sequences())
        return [change_of(edits, stress) for edits in sequences for stress in self._stresses]
