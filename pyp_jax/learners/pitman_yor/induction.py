"""Classes that are inferred from the words, not given."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.lexicon.attributes import vowels
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import classes_of
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from pyp_jax.pyp.induction import Events

MAX_CHANGES = 3000
_SPARE_CLASSES = 24  # Beyond one for each change.
_CHANGE_CONCENTRATION = 1e-6  # A class has one change, unless the bases argue strongly otherwise.


def _events(
    bases: list[str], changes: np.ndarray | None, context: Callable[[str], int]
) -> "Events":
    """Each segment after the context that the one before it gives, and the word's change."""
    from pyp_jax.pyp.induction import Events

    rows = [
        (word, context(before), ord(after), 0.0)
        for word, base in enumerate(bases)
        for before, after in zip("\0" + base, base + "\0", strict=True)
    ]
    if changes is not None:
        rows += [(word, -1, c, _CHANGE_CONCENTRATION) for word, c in enumerate(changes.tolist())]
    return Events.of(*map(np.array, zip(*sorted(rows), strict=True)))


def _sample(
    bases: list[str], changes: np.ndarray, forms: bool, nuclei: str, sweeps: int, seed: int
) -> Arrays:
    from pyp_jax.pyp.induction import sample_classes

    # Words start in random classes of their own change, and a common change has several.
    starting = 1 + _SPARE_CLASSES * np.bincount(changes) // len(bases)
    start = (starting.cumsum() - starting)[changes] + np.random.default_rng(seed).integers(
        starting[changes]
    )
    slots, warmup, runs = len(starting) + _SPARE_CLASSES, sweeps * 2 // 3, []
    for context in (lambda segment: (segment != "\0") + (segment in nuclei), ord):
        events = _events(bases, changes if forms else None, context)
        draws = sample_classes(events, start, slots, 1.0, warmup, sweeps - warmup, seed)
        # Schwarz's criterion charges for the lexicon's own distributions.
        charge = (events.signs > 0).sum() * np.log(len(bases)) / 2
        runs.append((draws.log_joint.mean() - charge, draws.classes))
    votes = np.zeros((len(bases), slots), np.int32)
    for classes in max(runs, key=lambda run: run[0])[1]:
        votes[np.arange(len(bases)), classes] += 1
    return {"classes": votes.argmax(1), "certainty": votes.max(1) / votes.sum(1)}


def induced(lexicon: Lexicon, forms: bool, sweeps: int, seed: int) -> tuple[list[str], np.ndarray]:
    """Each row's class, named by its rank and commonest word, and its share of the draws."""
    if sweeps < 1:
        raise InputError(f"Class induction needs at least one sweep, not {sweeps}.")
    labels = classes_of(replace(lexicon, columns={})) if forms else [""] * len(lexicon)
    keys = [
        (lexicon.code.encode(base), label)
        for base, label in zip(lexicon.bases, labels, strict=True)
    ]
    types = {key: number for number, key in enumerate(sorted(set(keys)))}
    bases, changes = (
        [base for base, _ in types],
        np.unique([c for _, c in types], return_inverse=True)[1],
    )
    if changes.max() >= MAX_CHANGES:
        raise InputError(f"{lexicon.name} has more than the limit of {MAX_CHANGES:,} changes.")
    inputs = (
        bases,
        changes,
        forms,
        lexicon.code.encode(sorted(vowels(lexicon.features))),
        sweeps,
        seed,
    )
    found = stage("classes", inputs, lambda: _sample(*inputs))
    rows = [types[key] for key in keys]
    classes = found["classes"][rows].tolist()
    leaders = {classes[row]: lexicon.labels[row] for row in lexicon.commonest_first()[::-1]}
    sizes = Counter(classes)
    names = {
        number: f"{rank}: {' → '.join(leaders[number][: 1 + forms])}"
        for rank, number in enumerate(sorted(sizes, key=lambda n: (-sizes[n], n)), 1)
    }
    return [names[number] for number in classes], found["certainty"][rows]


def induce_classes(
    lexicon: Lexicon, forms: bool = True, sweeps: int = 120, seed: int = 0
) -> "pd.DataFrame":
    """The lexicon's table, with each row's `induced` class and the `certainty` of that.

    Args:
        lexicon: Any classes that it has are ignored. Each word counts once.
        forms: Whether to see how words are inflected, or only their bases.
        sweeps: Of the Gibbs sampler. The last third are kept.
        seed: For every random choice.
    """
    names, certainty = induced(lexicon, forms, sweeps, seed)
    return lexicon.to_frame().assign(induced=names, certainty=certainty)
