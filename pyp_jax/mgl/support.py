"""Which of a lexicon's rules a sample of it would also have made."""

from functools import partial

import numpy as np

from pyp_jax.mgl.contexts import Contexts
from pyp_jax.mgl.natural_classes import ANYTHING, END, with_ends
from pyp_jax.mgl.training import Training
from pyp_jax.runtime.arrays import run_starts


def _in_any(samples: np.ndarray, starts: np.ndarray, condition: np.ndarray) -> np.ndarray:
    """For each run of words, the samples in which one that meets the condition is present."""
    return np.bitwise_or.reduceat(samples * condition[:, None], starts)


def supported(training: Training, rules: Contexts, present: np.ndarray) -> np.ndarray:
    """Whether each rule is exactly what the present words inside it share.

    It is unless, on some side, they all have one segment or one bit that the rule lacks. The
    samples are packed into bits, so 64 of them cost as much as one.

    Args:
        training: The pairs.
        rules: Rules that the pairs give by generalisation alone.
        present: Shape (rows, samples).

    Returns:
        Shape (rules, samples).
    """
    classes, samples = training.classes, present.shape[1]
    masks = with_ends(classes.masks)
    packed = np.packbits(np.pad(present, ((0, 0), (0, -samples % 64))), 1)
    rows, views = training.attested_views
    kept, bins = views.distinct()
    seen = np.zeros((len(kept), packed.shape[1] // 8), np.uint64)
    np.bitwise_or.at(seen, bins, np.ascontiguousarray(packed).view(np.uint64)[rows])
    views = views.take(kept)
    bits = np.unpackbits(masks.view(np.uint8), axis=1, bitorder="little").astype(bool)
    bits = bits[:, bits[::2].any(0) | (np.arange(bits.shape[1]) == 0)]
    digits = (np.arange(len(masks))[:, None] >> np.arange(1, classes.segments.bit_length() + 2)) & 1

    result = np.zeros((len(rules.change), seen.shape[1]), np.uint64)
    for i, j in training.tries.matches(rules, masks, views, masks):
        if not len(i):
            continue
        starts = np.flatnonzero(run_starts(i))
        inside, owners = seen[j], i[starts]
        some = partial(_in_any, inside, starts)
        made = np.bitwise_or.reduceat(inside, starts)
        for codes, shown in (
            (rules.left[owners], views.left[j]),
            (rules.right[owners], views.right[j]),
        ):
            closed = np.flatnonzero(codes == END)
            if len(closed) == len(codes):
                continue
            side = np.zeros_like(made)
            for digit in digits[shown].T.astype(bool):
                side |= some(digit) & some(~digit)
            for bit, (ruled, had) in enumerate(zip(bits[codes].T, bits[shown].T, strict=True)):
                # With no class, where the word ends says nothing.
                excused = ruled | ((codes == ANYTHING) & (bit == 0))
                side[~excused] &= some(~had)[~excused]
            side[closed] = ~np.uint64(0)
            made &= side
        result[owners] = made
    return np.unpackbits(result.view(np.uint8), axis=1)[:, :samples].astype(bool)
