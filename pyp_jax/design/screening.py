"""Cutting a pool down, by its words' endings alone, to what some models can score in seconds."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Int

from pyp_jax.learners.model import Model
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import propose
from pyp_jax.phonology.notation import Word

# Work is counted in candidates, not timed, so that a seed gives the same items on any machine.
_BUDGET = 2_000_000
_QUICK = ("cues", "hybrid", "mgl", "mgl-nonlocal", "ending", "tolerance", "pyp-frequency")
_SLOW = 200  # What any other model adds for each word.
_SAMPLE, _LONGEST_ENDING = 100, 5


def _best_rivals(analysis: Analysis) -> dict[Word, tuple[float, str]]:
    """For each ending, the best hits / (scope + 1) of a class other than the largest, and which."""
    largest = Counter(analysis.classes).most_common(1)[0][0]
    counts: dict[Word, Counter[str]] = defaultdict(Counter)
    for base, label in zip(analysis.lexicon.bases, analysis.classes, strict=True):
        for size in range(1, min(len(base), _LONGEST_ENDING) + 1):
            counts[base[-size:]][label] += 1
    return {
        ending: max(
            (hits / (some.total() + 1) * (label != largest), label) for label, hits in some.items()
        )
        for ending, some in counts.items()
    }


def shortlist(
    words: Sequence[Word], models: Sequence[Model], cell: str, least: int, seed: int
) -> Int[np.ndarray, " kept"]:
    """The positions of the words to score: all, if that is quick, and never fewer than `least`.

    Otherwise half are those whose endings most favour each of the smaller classes, which are rare
    among random words, and half are drawn from the rest.
    """
    analysis = models[0].cells[cell]
    candidates = len(propose(analysis, words[:_SAMPLE])) / len(words[:_SAMPLE])
    work = sum(1 + candidates + _SLOW * (model.learner.name not in _QUICK) for model in models)
    if len(words) <= (count := max(least, int(_BUDGET / work))):
        return np.arange(len(words))
    rivals, sizes = _best_rivals(analysis), range(1, _LONGEST_ENDING + 1)
    best = [max(rivals.get(word[-size:], (0.0, "")) for size in sizes) for word in words]
    by_class = pd.DataFrame(best, columns=["strength", "class"]).groupby("class")["strength"]
    rank = by_class.rank("first", ascending=False) / np.sqrt(by_class.transform("size"))
    strongest, rest = np.split(np.argsort(rank.to_numpy(), kind="stable"), [count // 2])
    drawn = np.random.default_rng(seed).permutation(rest)[: count - count // 2]
    return np.sort(np.append(strongest, drawn))
