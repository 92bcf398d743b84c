"""Filling the slots: each item in turn is exchanged for the wug that best suits all the others."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse, islice
from typing import Protocol

import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from pyp_jax.design.plans import SPARE, Slot
from pyp_jax.design.pool import Pool
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import progress

_ROUNDS = 12
_MATCHING = 12.0
_CORRELATION = 20.0
_SPREAD = 3.0

Wugs = Int[np.ndarray, " candidates"]
Costs = Float[np.ndarray, " candidates"]


class Criterion(Protocol):
    """Something that is wanted of the items together."""

    def add(self, wug: int, slot: int, times: int) -> None:
        """Count a wug as in a slot or, with `times` of -1, no longer."""

    def costs(self, wugs: Wugs, slot: int) -> Costs:
        """What it would cost to put each of some wugs in an empty slot, up to a constant."""


class Matching:
    """Conditions should have the same means. The cost is the sum of squares between them."""

    def __init__(self, measures: Float[np.ndarray, "wugs measures"], slots: Sequence[Slot]) -> None:
        spread = measures[np.concatenate([slot.wugs for slot in slots])].std(0)
        self._values = measures / spread.clip(1e-9)
        self._condition = np.unique([slot.condition for slot in slots], return_inverse=True)[1]
        self._counts = np.zeros(self._condition.max() + 1)
        self._sums = np.zeros((len(self._counts), measures.shape[1]))

    def add(self, wug: int, slot: int, times: int) -> None:
        """See `Criterion.add`."""
        self._counts[self._condition[slot]] += times
        self._sums[self._condition[slot]] += times * self._values[wug]

    def costs(self, wugs: Wugs, slot: int) -> Costs:
        """See `Criterion.costs`."""
        condition, values = self._condition[slot], self._values[wugs]
        inside = (self._sums[condition] + values) ** 2 / (self._counts[condition] + 1)
        overall = (self._sums.sum(0) + values) ** 2 / (self._counts.sum() + 1)
        return _MATCHING * (inside - overall).sum(1)


class Variety:
    """Items should not begin or end alike, differ only at an edge, or sound like another's form.

    Each likeness has a weight, and a key for each wug, whose first character keeps the kinds apart.
    """

    def __init__(self, words: Sequence[str], pool: Pool) -> None:
        kinds = [
            (0.3, [f"<{word[:2]}" for word in words]),
            (0.15, [f">{word[-2:]}" for word in words]),
            (0.3, [f"]{word[-3:]}" for word in words]),
            (1.0, [f"-{word[1:]}" for word in words]),
            (1.0, [f"+{word[:-1]}" for word in words]),
            *((10.0, [f"={text}" for text in whole]) for whole in (words, *pool.forms.T)),
        ]
        self._weights = np.array([weight for weight, _ in kinds])
        numbers, keys = pd.factorize(np.array([keys for _, keys in kinds], object).ravel())
        self._keys, self._counts = numbers.reshape(len(kinds), -1).T, np.zeros(len(keys))

    def add(self, wug: int, slot: int, times: int) -> None:
        """See `Criterion.add`."""
        self._counts[self._keys[wug]] += times

    def costs(self, wugs: Wugs, slot: int) -> Costs:
        """See `Criterion.costs`."""
        return self._counts[self._keys[wugs]] @ self._weights


class Independence:
    """Within each class, two models' scores should vary widely and not together.

    So should their log odds of the rival, which is what predicts a choice between the two forms.
    """

    def __init__(self, pool: Pool) -> None:
        scores = pool.scores[:, :, :2]
        share = scores[:, 1] / scores.sum(1).clip(1e-300)
        odds = np.log((0.99 * share + 0.005) / (0.995 - 0.99 * share))
        a, b = np.concatenate([scores, odds[:, None]], axis=1).transpose(2, 0, 1)
        self._moments = np.stack([np.ones_like(a), a, b, a * a, b * b, a * b], axis=-1)
        names = np.column_stack([pool.classes, pool.classes[:, 0] + "\n" + pool.classes[:, 1]])
        self._group = pd.factorize(names.ravel())[0].reshape(names.shape)
        self._sums = np.zeros((self._group.max() + 1, 6))
        self._is_odds = np.isin(np.arange(len(self._sums)), self._group[:, 2])

    def add(self, wug: int, slot: int, times: int) -> None:
        """See `Criterion.add`."""
        np.add.at(self._sums, self._group[wug], times * self._moments[wug])

    def costs(self, wugs: Wugs, slot: int) -> Costs:
        """See `Criterion.costs`."""
        groups, squares = self._group[wugs], _within(self._sums)
        before, after = squares[groups], _within(self._sums[groups] + self._moments[wugs])
        of_classes = (_dependence(after) - _dependence(before)).sum(1)
        change = after - before
        of_scores = squares[~self._is_odds].sum(0) + change[:, :2].sum(1)
        of_odds = squares[self._is_odds].sum(0) + change[:, 2]
        return of_classes - of_odds[:, 0] * _SPREAD * (_volume(of_scores) + _volume(of_odds))


def _within(sums: Float[np.ndarray, "... 6"]) -> Float[np.ndarray, "... 4"]:
    """From the sums of 1, a, b, aa, bb and ab: the count, and the last three about the means."""
    count, a, b, aa, bb, ab = np.moveaxis(sums, -1, 0)
    size = count.clip(1)
    return np.stack([count, aa - a * a / size, bb - b * b / size, ab - a * b / size], axis=-1)


def _dependence(squares: Float[np.ndarray, "... 4"]) -> Float[np.ndarray, " ..."]:
    """The cost of a class in which the models go together, or one of them is flat.

    It rises steeply as r turns positive and then levels off, so that where two models cannot be
    parted, nothing else is given up in the attempt.
    """
    count, aa, bb, ab = np.moveaxis(squares, -1, 0)
    r = ab / np.sqrt((aa + 1e-9) * (bb + 1e-9))
    flatness = sum(np.exp(-1e4 * sum_of_squares / count.clip(1)) for sum_of_squares in (aa, bb))
    return count * (
        _CORRELATION * np.sqrt(r.clip(0) + 0.02) + 4 * r.clip(max=0) ** 2 + 5 * flatness
    )


def _volume(squares: Float[np.ndarray, "... 4"]) -> Float[np.ndarray, " ..."]:
    """Half the log determinant of the covariance, which the precision of two slopes follows."""
    _, aa, bb, ab = np.moveaxis(squares, -1, 0)
    return np.log((aa * bb - ab * ab).clip(1e-12)) / 2


def _fill(
    slots: Sequence[Slot],
    criteria: Sequence[Criterion],
    costs: Float[np.ndarray, " wugs"],
    is_usable: Callable[[int], bool],
) -> list[int]:
    """A different wug for each slot, such that no one exchange lowers the total cost.

    Args:
        slots: With the costs of their candidates.
        criteria: The costs of the items together.
        costs: Of each wug of the pool, in any slot.
        is_usable: Whether a wug can be an item at all. It is asked only of the best.
    """
    chosen, is_free = [-1] * len(slots), np.ones(len(costs), bool)

    def count(slot: int, times: int) -> None:
        is_free[chosen[slot]] = times < 0
        for criterion in criteria:
            criterion.add(chosen[slot], slot, times)

    def best_for(slot: int) -> int:
        _, wugs, suited = slots[slot]
        total = suited + costs[wugs] + sum(criterion.costs(wugs, slot) for criterion in criteria)
        for wug in wugs[np.argsort(total, kind="stable")].tolist():
            if is_free[wug] and is_usable(wug):
                return wug
        raise InputError(
            f"Too few new words suit the condition {slots[slot].condition!r}. Ask for fewer "
            "items or a larger pool, or use a larger lexicon."
        )

    # Slots with few candidates choose first.
    order = sorted(range(len(slots)), key=lambda slot: len(slots[slot].wugs))
    with progress("Choosing items", _ROUNDS, "rounds", quiet=True) as bar:
        for _ in range(_ROUNDS):
            before = list(chosen)
            for slot in order:
                if chosen[slot] >= 0:
                    count(slot, -1)
                chosen[slot] = best_for(slot)
                count(slot, 1)
            bar.update()
            if chosen == before:
                break
    return chosen


def _in_the_way(slots: Sequence[Slot], is_usable: Callable[[int], bool]) -> list[int]:
    """The unusable candidates of slots that have too few others.

    Writing every wug of a pool would be slow, so each slot tries only until it has enough.
    """
    unusable: list[int] = []
    for wugs, uses in Counter(tuple(np.sort(slot.wugs).tolist()) for slot in slots).items():
        if len(list(islice(filter(is_usable, wugs), SPARE * uses))) < SPARE * uses:
            unusable += filterfalse(is_usable, wugs)
    return unusable


def choose(
    pool: Pool,
    plan: Callable[[Pool], list[Slot]],
    measures: pd.DataFrame,
    written: Callable[..., list[str]],
    contrast: bool,
) -> tuple[list[str], Pool]:
    """The condition of each item, and the items.

    Args:
        pool: To choose from.
        plan: Gives a pool's slots.
        measures: Each wug's `coded` segments, `length`, `neighbours`, `wordlikeness` and
            `burden`, which is the cost of its length.
        written: Given a wug and its two forms, their texts; none if it cannot be used.
        contrast: Whether the first two models are to be independent.
    """

    def is_usable(row: int) -> bool:
        return bool(written(pool.wug[row], *pool.forms[row]))

    slots = plan(pool)
    while unusable := _in_the_way(slots, is_usable):
        pool = pool.take(np.delete(np.arange(len(pool)), unusable))
        slots = plan(pool)

    found = measures.iloc[pool.wug]
    matched = found[["length", "neighbours", "wordlikeness"]].to_numpy(float)
    criteria: list[Criterion] = [Matching(matched, slots), Variety(found["coded"].tolist(), pool)]
    if contrast:
        criteria.append(Independence(pool))
    wordlikeness = found["wordlikeness"].to_numpy()
    oddness = (np.median(wordlikeness) - wordlikeness).clip(0) ** 2 - wordlikeness / 2
    costs = oddness + found["burden"].to_numpy()
    rows = _fill(slots, criteria, costs, is_usable)
    return [slot.condition for slot in slots], pool.take(np.array(rows))
