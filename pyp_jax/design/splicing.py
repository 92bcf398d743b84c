"""New words, spliced from pieces of real ones.

A word is cut at its vowels into overlapping links: blɪstə is blɪ, ɪstə and ə. A new word chains
links of real words that have as many vowels and the same stress, each link in the place where it
was found. So every cluster, with the vowels on both sides of it, is attested just there, and vowel
harmony, stress and the lexicon's usual endings carry over without being described.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from random import Random
from statistics import median_high
from typing import NamedTuple

from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.prosody import WORD_BREAKS
from pyp_jax.phonology.stress import STRESS
from pyp_jax.runtime.errors import InputError

# A cluster that few words have between vowels is likely to be the seam of a compound.
_RARE, _ENOUGH_USES = 500, 10
_ROUND = 5000
_LEAST_YIELD = 0.02  # A round that finds a smaller share of new words is the last.


class Link(NamedTuple):
    """A stretch of a word from one vowel to the next.

    Attributes:
        vowel: That it starts from; empty at the start of the word.
        segments: What follows that, up to and including the next vowel.
        next_vowel: Empty at the end of the word.
    """

    vowel: Word
    segments: Word
    next_vowel: Word

    @property
    def consonants(self) -> Word:
        """What stands between its vowels."""
        return self.segments[: len(self.segments) - len(self.next_vowel)]


class Splicer:
    """Makes words from a lexicon's bases.

    Args:
        lexicon: Whose bases are cut up.
        like: Words whose pattern of consonants, vowels and stress the new ones must have. Without
            any, they have the stress of a base of no more than the median number of vowels.
    """

    def __init__(self, lexicon: Lexicon, like: Sequence[Word] = ()) -> None:
        self._vowels = vowels(lexicon.features.with_segments(set().union(*like)))
        self._is_exact = bool(like)
        rows = {base: row for row, base in enumerate(lexicon.bases)}
        single = [base for base in rows if set(WORD_BREAKS).isdisjoint(base)]
        bases = sorted(single if 2 * len(single) > len(rows) and not like else rows)
        if 2 * sum(map(self._vowels.isdisjoint, bases)) > len(bases):
            self._vowels = set()
        cut = list(map(self.links, bases))
        uses = Counter(link.consonants for links in cut for link in links[1:-1])
        least = min(len(bases) / _RARE, _ENOUGH_USES)
        self._choices = defaultdict(list)
        for base, links in zip(bases, cut, strict=True):
            for place, link in zip(self._places(links), links, strict=True):
                is_inside = link.vowel and link.next_vowel
                if like or not is_inside or uses[link.consonants] >= least:
                    self._choices[place, link.vowel].append((link, rows[base]))
        longest = max(3, median_high(map(len, cut)))
        models = list(map(self.links, like)) or [links for links in cut if len(links) <= longest]
        self._patterns = list(map(self._places, models))
        known = {place for place, _ in self._choices}
        for word, places in zip(like, self._patterns, strict=False):
            if not known.issuperset(places):
                raise InputError(
                    f"No word can be made like {lexicon.notation.write(word)}: the bases of "
                    f"{lexicon.name} lack its number of vowels, its stress or its size of clusters."
                )

    def links(self, word: Word) -> list[Link]:
        """Cut a word at each run of vowels or, in a script without vowels, at each letter."""
        if not self._vowels:
            letters = [(), *((letter,) for letter in word), ()]
            return [Link(last, letter, letter) for last, letter in pairwise(letters)]
        links: list[Link] = []
        vowel: Word = ()
        consonants: Word = ()
        for is_vowel, segments in groupby(word, self._vowels.__contains__):
            if is_vowel:
                run = tuple(segments)
                links.append(Link(vowel, consonants + run, run))
                vowel, consonants = run, ()
            else:
                consonants = tuple(segments)
        return [*links, Link(vowel, consonants, ())]

    def _places(self, links: Sequence[Link]) -> list[str]:
        """For each link of a word, what another must share with it to take its place."""
        stress = [[c for c in "".join(link.segments) if c in STRESS] for link in links]
        sizes = [(len(link.segments), len(link.next_vowel)) for link in links]
        return [f"{stress} {at} {self._is_exact and size}" for at, size in enumerate(sizes)]

    def draw(self, rng: Random) -> tuple[Word, int] | None:
        """A word, and the row of the lexicon that its end is from; None if the chain breaks off."""
        word: Word = ()
        vowel: Word = ()
        for place in rng.choice(self._patterns):
            if not (choices := self._choices.get((place, vowel))):
                return None
            link, row = rng.choice(choices)
            word, vowel = word + link.segments, link.next_vowel
        return word, row

    def words(self, count: int, is_new: Callable[[Word], bool], seed: int) -> dict[Word, int]:
        """Up to so many distinct new words, each with the row that its end is from."""
        rng, tried, found = Random(seed), set[Word](), dict[Word, int]()
        while len(found) < count:
            before = len(found)
            for word, row in filter(None, (self.draw(rng) for _ in range(_ROUND))):
                if word not in tried and len(found) < count and is_new(word):
                    found[word] = row
                tried.add(word)
            if len(found) - before < _LEAST_YIELD * _ROUND:
                break
        return found
