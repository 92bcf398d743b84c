"""Generalising many rules with a word each, along their alignments of least edit distance.

As in Albright & Hayes (2006), aligned slots keep the features that they share, material without
a partner becomes optional, and optional slots that meet merge into a repeated one.
"""

import numpy as np

from pyp_jax.mgl.patterns import EMPTY, ONE, OPTIONAL, REPEATED, SLOTS, UNUSED, Inventory, Sides

GAP = 0.5
"""The cost of making something optional. That of a substitution is the share of features lost."""

_NEVER = 1e4
_ALIGN, _SKIP, _INSERT, _STOP = range(4)


def _substitutions(sides: Sides, segments: np.ndarray, inventory: Inventory) -> np.ndarray:
    """The cost of each slot's taking each segment, of shape (places, slots, rules)."""
    rules, numbers = np.arange(len(segments)), segments.T.clip(1) - 1
    classes = sides.slots[rules, :, inventory.vowels[numbers]]
    lost = np.bitwise_count(classes & ~inventory.masks[numbers][:, :, None]).sum(-1)
    # Only a repeated slot may come to have both vowels and consonants.
    foreign = np.where(sides.kinds == REPEATED, GAP, _NEVER)
    return np.where(classes[..., 0] & 1, foreign, lost / inventory.typical_bits).transpose(0, 2, 1)


def edit_table(
    sides: Sides, segments: np.ndarray, inventory: Inventory
) -> tuple[np.ndarray, np.ndarray]:
    """Each distance, and the best move from each place and slot, by Wagner and Fischer's method."""
    kinds, lengths = sides.kinds.T, (segments > 0).sum(1)
    costs = _substitutions(sides, segments, inventory)
    skips = np.pad((GAP * (kinds == ONE))[::-1].cumsum(0)[::-1], ((0, 1), (0, 0)))
    done = np.pad(kinds == UNUSED, ((0, 1), (0, 0)), constant_values=True)
    moves = np.empty((len(costs) + 1, *skips.shape), np.int8)
    rest = np.full(skips.shape, _NEVER)
    for place in reversed(range(len(moves))):
        aligned = np.full(skips.shape, _NEVER)
        if place < len(costs):
            aligned[:-1] = costs[place] + np.where(kinds == REPEATED, rest[:-1], rest[1:])
        stops = done & (sides.open | (place >= lengths))
        taken = np.where(place < lengths, np.minimum(aligned, rest + GAP), _NEVER) * ~stops
        move = np.where(aligned <= rest + GAP, _ALIGN, _INSERT)
        # Skipping slots stays at this place, so it is a running minimum from the far end.
        rest = np.minimum.accumulate((taken - skips)[::-1])[::-1] + skips
        moves[place] = np.where(stops, _STOP, np.where(rest < taken - 1e-9, _SKIP, move))
    return rest[0], moves


def generalise(sides: Sides, segments: np.ndarray, inventory: Inventory) -> Sides:
    """For each side and stretch of a word, padded with zeros, a least side that admits both."""
    moves = edit_table(sides, segments, inventory)[1]
    result = Sides.blank(len(segments), inventory)._replace(open=sides.open.copy())
    segments = np.pad(segments, ((0, 0), (0, 1)))
    rules = np.arange(len(segments))
    place, slot, filled = np.zeros((3, len(rules)), int)
    while len(rules := rules[moves[place[rules], slot[rules], rules] != _STOP]):
        move, old = moves[place[rules], slot[rules], rules], slot[rules].clip(max=SLOTS - 1)
        reads, keeps = move != _SKIP, move != _INSERT
        classes = np.where(keeps[:, None, None], sides.slots[rules, old], EMPTY)
        classes &= inventory.slots[segments[rules, place[rules]] * reads]
        kind = np.where(keeps, sides.kinds[rules, old], OPTIONAL)
        place[rules] += reads
        slot[rules] += keeps & ~(reads & (kind == REPEATED))
        kind = np.where((kind == ONE) & ~reads, OPTIONAL, kind)

        merges = (kind != ONE) & (result.kinds[rules, (filled[rules] - 1).clip(0)] > ONE)
        filled[rules] += ~merges
        room = filled[rules] <= SLOTS
        result.open[rules[~room]] = True
        rules = rules[room]
        result.slots[rules, filled[rules] - 1] &= classes[room]
        result.kinds[rules, filled[rules] - 1] = np.where(merges, REPEATED, kind)[room]
    return result.cut(np.full(len(segments), SLOTS + 1))
