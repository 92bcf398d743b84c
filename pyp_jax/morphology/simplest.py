"""Choosing each pair's change so that the lexicon as a whole has the shortest description.

A description states each change once, and then names one for each word. So a change is cheap for
a word if many words share it, and among changes that no other word has, if its edits are common.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from pyp_jax.morphology.change import Change, Pair
from pyp_jax.morphology.edits import Edit, Replace, Template
from pyp_jax.morphology.places import ANYWHERE, END, START
from pyp_jax.morphology.readings import Reader
from pyp_jax.morphology.sounds import Sounds

_SAMPLE = 8  # The words of one literal change that are read in full.
_MOST = 0.75  # The share of those that another reading must fit, to be tried on the rest.
_POPULAR = 10  # The changes that are tried on all the words that have none so common.
_COVERING = 4  # More such changes, which are found among all the readings of a sample.
_LEAST_WORDS, _LEAST_SHARE, _LEAST_VARIETY = 5, 0.02, 3  # For a copy or a template.
_INSIDE_BITS = 0.2  # Where the same words have both readings, an affix is simpler than an infix.
_ROUNDS = 3


def _is_abstract(change: Change) -> bool:
    return not all(isinstance(edit, Replace) for edit in change.edits)


class _Sampled(NamedTuple):
    """All the readings of one word, and how many words it stands for."""

    readings: list[Change]
    words: float


def _covering(sample: list[_Sampled]) -> dict[Change, float]:
    """The reading that most words have, then that which most of the rest have, and so on."""
    found: dict[Change, float] = {}
    while sample and len(found) < _COVERING:
        votes: dict[Change, float] = defaultdict(float)
        for readings, words in sample:
            for change in readings:
                votes[change] += words
        best = max(votes, key=votes.__getitem__)
        found[best] = votes[best]
        sample = [sampled for sampled in sample if best not in sampled.readings]
    return found


class _Cell:
    """The pairs of one paradigm cell.

    Attributes:
        options: Each row's possible changes, the literal one first.
    """

    def __init__(self, words: Sequence[tuple[str, str]], sounds: Sounds) -> None:
        self.words, self._sounds = words, sounds
        readers = [Reader(base, form, sounds) for base, form in words]
        self.options = [[reader.literal] for reader in readers]
        alike = defaultdict(list)
        for row in sorted(range(len(words)), key=words.__getitem__):
            alike[readers[row].literal].append(row)
        samples = [self._read(literal, rows, readers) for literal, rows in alike.items()]
        self._spread(_covering([sampled for sample in samples for sampled in sample]))
        self._drop_accidents()

    def _gives(self, change: Change, row: int) -> bool:
        return change.site_of(*self.words[row], self._sounds) is not None

    def _read(self, literal: Change, rows: list[int], readers: list[Reader]) -> list[_Sampled]:
        """Add the readings that most words of one literal change share, judging by a sample."""
        sample = rows[:: -(-len(rows) // _SAMPLE)]
        readings = {row: readers[row].readings() for row in sample}
        uses = Counter(change for found in readings.values() for change in found)
        shared = [c for c, count in uses.items() if count >= _MOST * len(sample) and c != literal]
        for row in rows:
            found = readings.get(row, ())
            self.options[row] += [c for c in shared if c in found or self._gives(c, row)]
        return [_Sampled(found, len(rows) / len(sample)) for found in readings.values()]

    def support(self) -> Counter[Change]:
        """How many rows each change could explain."""
        return Counter(change for changes in self.options for change in changes)

    def _spread(self, estimates: dict[Change, float]) -> None:
        """Try the commonest changes on other words, whose alignment may have hidden them.

        Alone, bulak → bumulak looks like -mu- after bu, but it is -um- like all the rest.

        Args:
            estimates: More changes to try, with about how many words each would explain.
        """
        support = self.support()
        best = [max(map(support.__getitem__, changes)) for changes in self.options]
        leading = {
            change
            for changes, most in zip(self.options, best, strict=True)
            for change in changes
            if support[change] == most
        }
        popular = sorted(leading, key=lambda change: (-support[change], change))[:_POPULAR]
        sizes = estimates | {
            change: support[change] for change in popular if change not in estimates
        }
        for row, changes in enumerate(self.options):
            rivals = [c for c, size in sizes.items() if size > best[row] and c not in changes]
            changes += [change for change in rivals if self._gives(change, row)]

    def _drop_accidents(self) -> None:
        """A copy or a template must explain several words, and replace several literal changes."""
        support, variety = self.support(), defaultdict(set)
        for literal, *others in self.options:
            for change in others:
                variety[change].add(literal)
        least = max(min(_LEAST_WORDS, len(self.words)), _LEAST_SHARE * len(self.words))
        weak = {
            change
            for change, literals in variety.items()
            if (support[change] < least or len(literals) < _LEAST_VARIETY) and _is_abstract(change)
        }
        self.options = [[c for c in changes if c not in weak] for changes in self.options]

    def choose(self, edit_bits: dict[Edit, float], vowel_bits: dict[str, float]) -> list[Pair]:
        """Give each row its cheapest change, count the changes again, and repeat."""
        counts, chosen = self.support(), [changes[0] for changes in self.options]
        stated = {c: sum(map(edit_bits.__getitem__, c.edits)) + 2 * bool(c.stress) for c in counts}
        open_rows = {
            row: [(change, self._surcharge(change, row, vowel_bits)) for change in changes]
            for row, changes in enumerate(self.options)
            if len(changes) > 1
        }
        for _ in range(_ROUNDS):
            price = {change: stated[change] / n - log2(n) for change, n in counts.items()}
            for row, options in open_rows.items():
                alive = [(price[c] + extra, c) for c, extra in options if c in price]
                chosen[row] = min(alive, key=lambda option: option[0])[1]
            counts = Counter(chosen)
        return [self._pair(row, change) for row, change in enumerate(chosen)]

    def _surcharge(self, change: Change, row: int, vowel_bits: dict[str, float]) -> float:
        """The bits that a word needs besides: which site is meant, or which vowels were lost."""
        base, focus = self.words[row][0], change.focus
        if isinstance(change.edits[0], Template):
            return sum(vowel_bits.get(segment, 0) for segment in base) / 2
        sites = base.count(focus.old) if focus.place == ANYWHERE else 1
        return log2(max(sites, 1)) + _INSIDE_BITS * (focus.place not in (START, END))

    def _pair(self, row: int, change: Change) -> Pair:
        base, form = self.words[row]
        for tried in (change, self.options[row][0]):
            if (site := tried.site_of(base, form, self._sounds)) is not None:
                return Pair(base, form, tried, site)
        raise AssertionError("A pair's literal change always gives its form.")


def literal_pair(base: str, form: str, sounds: Sounds) -> Pair:
    """A coded pair on its own: any prefix, one replacement inside, and any suffix."""
    change = Reader(base, form, sounds).literal
    return Pair(base, form, change, change.site_of(base, form, sounds) or 0)


def simplest_pairs(cells: Sequence[Sequence[tuple[str, str]]], sounds: Sounds) -> list[list[Pair]]:
    """The change of each coded pair in each cell. Cells share the cost of their edits."""
    read = [_Cell(words, sounds) for words in cells]
    uses = Counter[Edit]()
    for cell in read:
        for changes, count in Counter(map(tuple, cell.options)).items():
            uses.update(dict.fromkeys({e for change in changes for e in change.edits}, count))
    size = sum(map(len, cells))
    # An edit is stated in full, or named as one that other words have.
    edit_bits = {
        edit: edit.cost() / count**0.5 + log2(size / count) / 2 for edit, count in uses.items()
    }
    bases = "".join(base for words in cells for base, _ in words)
    counts = {vowel: bases.count(vowel) for vowel in sounds.vowels}
    vowel_bits = {v: log2(sum(counts.values()) / count) for v, count in counts.items() if count}
    return [cell.choose(edit_bits, vowel_bits) for cell in read]
