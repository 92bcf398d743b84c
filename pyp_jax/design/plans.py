"""The three designs. Each turns a pool into slots: a condition, and the wugs that could fill it.

Items are drawn from a few pairs of classes, and equally from each, so that there are enough in
every class to compare within it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.design.pool import Pool
from pyp_jax.runtime.arrays import spread as spread_ranges
from pyp_jax.runtime.errors import InputError

LEVELS = ("low", "middle", "high")
ISLANDS = {
    (True, True): "both",
    (True, False): "usual only",
    (False, True): "rival only",
    (False, False): "neither",
}
"""By whether the usual form and the rival are in an island."""

SPARE = 3  # Wugs for each that is needed, to leave room for matching.
_OUTLIERS = 5
_LEAST_CANDIDATES = 600
_LEAST_SCOPE = 0.5  # Of the widest group's, that another needs to be used.

Members = Int[np.ndarray, " members"]


class Slot(NamedTuple):
    """The place of one item.

    Attributes:
        condition: Its name.
        wugs: The rows of the pool that could fill it.
        costs: How badly each suits it. A cost of 1 is a clear fault.
    """

    condition: str
    wugs: Int[np.ndarray, " candidates"]
    costs: Float[np.ndarray, " candidates"]


def _slot(condition: str, members: Members, costs: np.ndarray, count: int) -> Slot:
    """One of so many slots, with the cheapest of some wugs."""
    best = np.argsort(costs, kind="stable")[: _LEAST_CANDIDATES + SPARE * count]
    return Slot(condition, members[best], costs[best])


def _ends(values: Float[np.ndarray, " members"]) -> tuple[float, float]:
    """The range of some values, without a few at each end."""
    ordered, skipped = np.sort(values), min(_OUTLIERS, len(values) // 20)
    return ordered[skipped], ordered[-1 - skipped]


def _share_out(
    groups: Sequence[Members], scope: Callable[[Members], float], items: int, least: int, most: int
) -> list[tuple[Members, int]]:
    """Divide the items among the groups of widest scope, with `least` or more for each.

    At `most` so many groups are used. The list is empty if none is large enough.
    """
    scored = [(scope(members), members) for members in groups if len(members) >= SPARE]
    scored.sort(key=lambda pair: -pair[0])
    for count in range(int(np.clip(items // least, 1, most)), 0, -1):
        large = [(s, members) for s, members in scored if len(members) >= SPARE * items / count]
        if len(large) >= count and large[count - 1][0] >= max(_LEAST_SCOPE * large[0][0], 1e-9):
            quotas = map(len, np.array_split(range(items), count))
            return [(members, quota) for (_, members), quota in zip(large, quotas, strict=False)]
    return []


def _in_turn(sizes: Sequence[int] | np.ndarray, items: int) -> list[int]:
    """Equal numbers of items from each of some conditions, but fewer from any that has few wugs.

    >>> _in_turn([100, 8, 100], 10)
    [4, 2, 4]
    """
    condition, taken = spread_ranges(np.zeros(len(sizes), int), np.minimum(sizes, items))
    strain = ((taken + 1) * SPARE / np.array(sizes)[condition]).clip(1)
    chosen = condition[np.lexsort((taken, strain))[:items]]
    return np.bincount(chosen, minlength=len(sizes)).tolist()


def spread(pool: Pool, items: int) -> list[Slot]:
    """Even steps from where the first model most favours the usual form to where it least does."""
    lean, slots = pool.lean[:, 0], []
    shares = _share_out(pool.groups(), lambda members: np.ptp(_ends(lean[members])), items, 12, 4)
    for members, count in shares or [(np.arange(len(pool)), items)]:
        low, high = _ends(lean[members])
        place = (lean[members] - low) / max(high - low, 1e-12)
        thirds = np.digitize(place, [1 / 3, 2 / 3])
        quotas = _in_turn(np.bincount(thirds, minlength=len(LEVELS)), count)
        for third, (level, quota) in enumerate(zip(LEVELS, quotas, strict=True)):
            inside = thirds == third
            for target in (third + (np.arange(quota) + 0.5) / max(quota, 1)) / len(LEVELS):
                costs = ((place[inside] - target) / 0.1) ** 2
                slots.append(_slot(level, members[inside], costs, quota))
    return slots


def contrast(pool: Pool, items: int, names: Sequence[str]) -> list[Slot]:
    """Half where the first model favours the rival more than the second does, and half less.

    The conditions are named for the model that favours it more, in its own standard deviations.
    """
    lean = pool.lean[:, :2]

    def gaps(members: Members) -> Float[np.ndarray, " members"]:
        """Zero for the median wug."""
        standard = lean[members] / lean[members].std(0).clip(1e-12)
        return standard[:, 0] - standard[:, 1] - np.median(standard[:, 0] - standard[:, 1])

    def scope(members: Members) -> float:
        """The range of the gaps, in points of score."""
        return np.ptp(_ends(gaps(members))) * np.sqrt(lean[members].std(0).prod())

    slots: list[Slot] = []
    shares = _share_out(pool.groups(), scope, items, 16, 3)
    for members, count in shares or [(np.arange(len(pool)), items)]:
        gap = gaps(members)
        if (width := np.ptp(_ends(gap))) < 1e-6:
            raise InputError(f"{names[0]} and {names[1]} do not differ on the new words.")
        sides = [
            _slot(name, members[sign * gap > 0], -abs(gap[sign * gap > 0]) / width, count)
            for name, sign in zip(names, (1, -1), strict=False)
        ]
        slots += [sides[(len(slots) + at) % 2] for at in range(count)]
    return slots


def islands(pool: Pool, items: int) -> list[Slot]:
    """For each rival change, wugs in an island for it, for the usual form, for both or neither.

    Among the wugs that have one rival change, a form is outside if the first model scores it no
    higher than the median. It is inside if it is over halfway from there to the highest.
    """
    scores = pool.scores[:, :, 0]

    def conditions(members: Members) -> list[Slot]:
        """Those that enough wugs are in."""
        middle = np.median(scores[members], 0)
        low, high = np.array([_ends(column) for column in scores[members].T]).T
        is_inside, is_outside = scores[members] > (middle + high) / 2, scores[members] <= middle
        place = (scores[members] - low) / (high - low).clip(1e-12)
        found = []
        for wanted, name in ISLANDS.items():
            fits = np.where(wanted, is_inside, is_outside).all(1)
            costs = 4 * np.where(wanted, 1 - place[fits], place[fits]).sum(1)
            if fits.sum() >= 2 * SPARE:
                found.append(_slot(name, members[fits], costs, items))
        return found

    def scope(members: Members) -> float:
        """How high the rival's islands stand, for each condition that there is."""
        names = {slot.condition for slot in conditions(members)}
        if not (names & {"both", "rival only"} and names & {"neither", "usual only"}):
            return 0
        return len(names) * (_ends(scores[members, 1])[1] - np.median(scores[members, 1]))

    slots = []
    for members, count in _share_out(pool.groups(by_change=True), scope, items, 8, 12):
        found = conditions(members)
        quotas = _in_turn([len(slot.wugs) for slot in found], count)
        slots += [slot for slot, quota in zip(found, quotas, strict=True) for _ in range(quota)]
    if len(slots) < items:
        raise InputError(
            f"Too few of the new words are inside and outside islands for {items:,} items. Ask "
            "for fewer items or a larger pool, or use a larger lexicon."
        )
    return slots
