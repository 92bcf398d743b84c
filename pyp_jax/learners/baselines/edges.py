"""The words that share each literal ending with a wug, and what they do to it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from pyp_jax.learners.baselines.exemplars import ExemplarModel
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.changes import Kind, Pair, shared_edges

_BEYOND = chr(0x10FFFF)


class Neighbourhood(NamedTuple):
    """The words with one ending, or one beginning.

    Attributes:
        description: The ending or beginning, for people.
        scope: How many words have it.
        forms: Each form that their changes within it give the wug, and those rows, most first.
    """

    description: str
    scope: int
    forms: list[tuple[str, list[int]]]


class Edge:
    """One edge of the lexicon's words. A change rewrites everything from its place to the edge."""

    def __init__(self, pairs: Sequence[Pair], lexicon: Lexicon, front: bool) -> None:
        self._lexicon, self._way = lexicon, 1 if front else -1
        entries: list[tuple[str, int, int, tuple[int, str] | None]] = []
        for row in lexicon.commonest_first().tolist():
            base, form, change, _ = pairs[row]
            base, form = base[:: self._way], form[:: self._way]
            kept = shared_edges(base[::-1], form[::-1])[0]
            here = (change.kind == Kind.PREFIX) == front
            rewrite = (len(base) - kept, form[: len(form) - kept]) if here else None
            entries.append((base, len(entries), row, rewrite))
        self._entries = sorted(entries)
        self._bases = [base for base, *_ in self._entries]
        self._node = cache(self._count)

    def _count(self, outer: str) -> tuple[str, int, list[tuple[tuple[int, str], list[int]]]]:
        start, stop = (bisect_left(self._bases, outer + more) for more in ("", _BEYOND))
        rows = defaultdict(list)
        for _, _, row, rewrite in sorted(self._entries[start:stop], key=lambda entry: entry[1]):
            if rewrite is not None and rewrite[0] <= len(outer):
                rows[rewrite].append(row)
        if start == stop:
            return "", 0, []
        text = self._lexicon.notation.write(self._lexicon.code.decode(outer[:: self._way]))
        description = ("words in -{}" if self._way < 0 else "words in {}-").format(text)
        ranked = sorted(rows.items(), key=lambda item: (-len(item[1]), item[0]))
        return description if outer else "all words", stop - start, ranked

    def neighbourhoods(self, wug: str) -> Iterator[Neighbourhood]:
        """From all words, through ever longer shared stretches."""
        wug = wug[:: self._way]
        for length in range(len(wug) + 1):
            description, scope, rewrites = self._node(wug[:length])
            if not scope:
                return
            forms = [((new + wug[cut:])[:: self._way], rows) for (cut, new), rows in rewrites]
            yield Neighbourhood(description, scope, forms)


class EdgeModel(ExemplarModel):
    """A model that judges a wug by the words that share its edges."""

    @cached_property
    def edges(self) -> list[list[Edge]]:
        """For each part, the edges of words at which it has changes."""
        found = []
        for pairs in self.parts_of_pairs:
            fronts = sorted({pair.change.kind == Kind.PREFIX for pair in pairs})
            found.append([Edge(pairs, self.lexicon, front) for front in fronts])
        return found
