"""Impugnment: a rule is worth no more than what it does outside any narrower rule."""

from collections.abc import Iterator, Sequence

import numpy as np

from pyp_jax.mgl.confidence import student_table, upper_limit_outside
from pyp_jax.mgl.contexts import Contexts, gathered
from pyp_jax.mgl.natural_classes import with_ends
from pyp_jax.mgl.training import Training
from pyp_jax.runtime.arrays import run_starts, spread_in_chunks

_TIER = 200_000  # Rules.


def narrower(
    training: Training, general: Contexts, specific: Contexts, needed: np.ndarray, hits: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each general rule with each specific one inside it that has at least its `needed` hits."""
    tries, masks = training.tries, with_ends(training.classes.masks)
    owners, views = tries.views_of_rules(specific)
    kept, bins = views.distinct()
    # Within a bin, rules go from the most hits down, so a general rule needs only the first few.
    top = int(hits.max(initial=0)) + 1
    keys = bins * top + (top - 1 - np.ceil(hits[owners]).astype(np.int64).clip(max=top - 1))
    order = np.argsort(keys)
    keys, owners = keys[order], owners[order]
    firsts = np.flatnonzero(run_starts(keys // top))
    sizes = np.diff(firsts, append=len(keys))
    most, fewest = (top - 1 - keys[ends] % top for ends in (firsts, firsts + sizes - 1))
    needed = np.clip(needed, 0, top).astype(np.int64)

    for rules, inside in tries.matches(general, masks, views.take(kept), masks):
        enough = np.flatnonzero(most[inside] >= needed[rules])
        rules, inside = rules[enough], inside[enough]
        lengths = sizes[inside]
        part = np.flatnonzero(fewest[inside] < needed[rules])
        lengths[part] = np.searchsorted(keys, (inside[part] + 1) * top - needed[rules[part]])
        lengths[part] -= firsts[inside[part]]
        for i, j in spread_in_chunks(firsts[inside], lengths):
            yield rules[i], owners[j]


def _least_hits(hits: np.ndarray, scope: np.ndarray, lower: np.ndarray, level: float) -> np.ndarray:
    """The hits that a narrower rule needs to cut each rule under any weighting, or infinity.

    Taking away h hits leaves a reliability of at least (hits - h + .5) / (scope - h + 1), and a
    margin no less than with the whole scope. So that reliability must be below Wilson's bound.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = student_table(level)[-1] ** 2 / scope
        bound = lower + spread / 2 - np.sqrt(spread * lower * (1 - lower) + spread**2 / 4)
        bound /= 1 + spread
        needed = (hits + 0.5 - bound * (scope + 1)) / (1 - bound)
    return np.where((hits > 0) & (scope > 1) & (lower > 0) & (needed <= hits), needed, np.inf).min(
        1
    )


def impugn(
    training: Training,
    rules: Contexts,
    hits: np.ndarray,
    scope: np.ndarray,
    lower: np.ndarray,
    level: float,
    witnesses: int | None = None,
) -> np.ndarray:
    """Cut each rule's lower limit to its least upper limit outside a narrower rule.

    Args:
        training: The pairs.
        rules: All the rules, those without hits included.
        hits: Shape (rules, weightings).
        scope: The same shape; NaN where a weighting lacks the rule.
        lower: The same shape.
        level: The confidence level of the upper limits.
        witnesses: How many of the rules, from the first, may impugn. All by default.
    """
    needed, tables = _least_hits(hits, scope, lower, level), (hits, scope, student_table(level))
    open_to_it, most = np.flatnonzero(np.isfinite(needed)), hits[:witnesses].max(1)

    def pairs(some: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        able = np.flatnonzero(np.ceil(most) >= np.floor(needed[some].min(initial=np.inf)))
        for i, j in narrower(
            training, rules.take(some), rules.take(able), needed[some], most[able]
        ):
            general, specific = some[i], able[j]
            if hits.shape[1] == 1:  # Few pairs leave a reliability below the limit.
                right, size = (values[general, 0] - values[specific, 0] for values in (hits, scope))
                kept = np.flatnonzero(right + 0.5 < lower[general, 0] * (size + 1))
                general, specific = general[kept], specific[kept]
            yield general, specific

    # Rules that need many hits go together, and so never meet the many rules that have few.
    tiers = 1 + len(open_to_it) // _TIER
    for some in np.array_split(open_to_it[np.argsort(needed[open_to_it])], tiers):
        general, specific = gathered(pairs(np.sort(some)))
        upper = training.backend.reduce(
            "min", upper_limit_outside, general, specific, len(hits), *tables
        )
        lower = np.minimum(lower, upper)
    return lower


def least_upper_limits(
    training: Training,
    rules: Contexts,
    hits: np.ndarray,
    scope: np.ndarray,
    chosen: np.ndarray,
    levels: Sequence[float],
) -> tuple[np.ndarray, np.ndarray]:
    """For some rules and each level: the least upper limit, impugning or not, and its rule.

    Without a narrower rule that counts, they are infinity and -1. There is one weighting.
    """
    owners, specific = gathered(
        narrower(training, rules.take(chosen), rules, np.zeros(len(chosen)), hits[:, 0])
    )
    limits, witnesses = np.full((2, len(chosen), len(levels)), [[[np.inf]], [[-1]]])
    for column, level in enumerate(levels):
        with np.errstate(invalid="ignore"):
            upper = upper_limit_outside(
                chosen[owners], specific, hits, scope, student_table(level)
            )[:, 0]
        np.minimum.at(limits[:, column], owners, upper)
        least = (upper == limits[owners, column]) & np.isfinite(upper)
        np.maximum.at(witnesses[:, column], owners[least], specific[least])
    return limits, witnesses.astype(int)
