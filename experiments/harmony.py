"""Invented languages whose suffix agrees with a segment that may be far from it."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

PLAIN, HUSHING = list("ptkbdmnlsz"), ["ʃ", "ʒ", "tʃ"]
NEUTRAL, BACK, FRONT = list("ie"), list("uoɑ"), list("yøæ")

Language = Callable[[np.random.Generator, int], tuple[list[str], list[str]]]
"""From how many syllables follow the trigger's, to a stem and its suffix."""


def _syllables(
    rng: np.random.Generator, size: int, consonants: Sequence[str], vowels: Sequence[str]
) -> list[str]:
    return [str(rng.choice(some)) for _ in range(size) for some in (consonants, vowels)]


def sibilant(rng: np.random.Generator, distance: int) -> tuple[list[str], list[str]]:
    """-ʃi if the stem has ʃ, ʒ or tʃ, and otherwise -si. No stem has both kinds of sibilant."""
    hushes = rng.random() < 0.4
    others, vowels = PLAIN[:-2] if hushes else PLAIN, NEUTRAL + BACK
    stem = _syllables(rng, rng.integers(2), others, vowels)
    stem += _syllables(rng, 1, HUSHING if hushes else PLAIN, vowels)
    return stem + _syllables(rng, distance, others, vowels), ["ʃ" if hushes else "s", "i"]


def _vowel(rng: np.random.Generator, distance: int, mixed: bool) -> tuple[list[str], list[str]]:
    own = [BACK, FRONT, NEUTRAL][rng.choice(3, p=[0.45, 0.4, 0.15])]
    earlier = NEUTRAL + (BACK + FRONT if mixed and own != NEUTRAL else own)
    stem = _syllables(rng, rng.integers(3), PLAIN, earlier) + _syllables(rng, 1, PLAIN, own)
    return stem + _syllables(rng, distance, PLAIN, NEUTRAL), ["l", "ɑ" if own == BACK else "æ"]


LANGUAGES: dict[str, Language] = {
    "sibilant harmony": sibilant,
    "vowel harmony": lambda rng, distance: _vowel(rng, distance, mixed=False),
    "vowel harmony, mixed stems": lambda rng, distance: _vowel(rng, distance, mixed=True),
}


def words(
    language: Language, size: int, distances: Sequence[int], seed: int, noise: float = 0
) -> pd.DataFrame:
    """Distinct pairs. With `noise`, that share of them take a random word's suffix."""
    rng, pairs = np.random.default_rng([seed, *distances]), {}
    while len(pairs) < size:
        stem, suffix = language(rng, rng.choice(distances))
        suffix = language(rng, 0)[1] if rng.random() < noise else suffix
        pairs[" ".join(stem)] = " ".join(stem + suffix)
    return pd.DataFrame(pairs.items(), columns=["base", "form"])


def accuracy(predictions: pd.DataFrame, pairs: pd.DataFrame) -> float:
    """How often a wug's first form is the right one."""
    best = predictions.groupby("wug")["form"].first()
    return float((best[pairs["base"]].to_numpy() == pairs["form"].to_numpy()).mean())
