"""Vowel harmony as all the cells of a paradigm show it.

One cell has too few words to tell -sta from -stä, but all together know which stems avoid an a.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from pyp_jax.morphology.sounds import Sounds

_DEEPEST = 3  # The last vowels of a base that can call for harmony.
_LEAST_EXPECTED = 3  # The forms that should add a vowel, for its absence to be evidence.
_AVOIDED = 0.2  # The share of those that may add it nonetheless.


class VowelHarmony:
    """The vowels that some coded forms add to their bases, by the bases' last vowels."""

    def __init__(self, pairs: Sequence[tuple[str, str]], sounds: Sounds) -> None:
        self._pairs = pairs
        self._only_vowels = defaultdict(str, {ord(vowel): vowel for vowel in sounds.vowels})
        self._is_avoided = cache(self._judge)

    def _added(self, base: str, form: str) -> list[str]:
        vowels = set(form.translate(self._only_vowels))
        return [vowel for vowel in vowels if form.count(vowel) > base.count(vowel)]

    @cached_property
    def _counts(self) -> dict[str, Counter[str]]:
        """By the last few vowels of a base: how many forms add each vowel. "" counts them all."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for base, form in self._pairs:
            tier, added = base.translate(self._only_vowels), ["", *self._added(base, form)]
            for depth in range(min(len(tier), _DEEPEST) + 1):
                found[tier[len(tier) - depth :]].update(added)
        return dict(found)

    def _judge(self, vowel: str, tier: str) -> bool:
        """Whether bases with these last vowels take a vowel far less often than others do."""
        rate = self._counts[""][vowel] / len(self._pairs)
        # The longest ending that has words enough decides.
        for start in range(len(tier)):
            counts = self._counts.get(tier[start:], Counter())
            if (expected := rate * counts[""]) >= _LEAST_EXPECTED:
                return counts[vowel] < _AVOIDED * expected
        return False

    def is_broken(self, base: str, form: str) -> bool:
        """Whether a form adds a vowel that bases like its own avoid."""
        tier = base.translate(self._only_vowels)[-_DEEPEST:]
        return any(self._is_avoided(vowel, tier) for vowel in self._added(base, form))
