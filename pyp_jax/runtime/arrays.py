"""Ragged and relational operations on flat integer arrays."""

from collections.abc import Iterator

import numpy as np

CHUNK = 1 << 18


def spread(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List several ranges: which range each element is from, and the element.

    >>> [part.tolist() for part in spread(np.array([5, 0]), np.array([2, 1]))]
    [[0, 0, 1], [5, 6, 0]]
    """
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(starts - lengths.cumsum() + lengths, lengths)


def spread_in_chunks(
    starts: np.ndarray, lengths: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """`spread`, in parts of bounded size that never divide a range. There is at least one."""
    cuts = np.flatnonzero(np.diff((lengths.cumsum() - lengths) // CHUNK)) + 1
    for first, last in zip([0, *cuts], [*cuts, len(lengths)], strict=True):
        owners, elements = spread(starts[first:last], lengths[first:last])
        yield owners + first, elements


def ranges_of(keys: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each key's run starts in an ascending array, and its length."""
    starts = np.searchsorted(ordered, keys)
    return starts, np.searchsorted(ordered, keys, "right") - starts


def run_starts(values: np.ndarray) -> np.ndarray:
    """Whether each element differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def over_runs(combine: np.ufunc, values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Combine the rows of each run of equal keys, and give every row its run's result.

    >>> over_runs(np.add, np.array([1, 2, 5]), np.array([7, 7, 8])).tolist()
    [3, 3, 5]
    """
    starts = run_starts(keys)
    return combine.reduceat(values, np.flatnonzero(starts))[starts.cumsum() - 1]


def among_listed(values: np.ndarray, listed: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each row's share of the listed rows of its run. Any other gets the share it would have.

    >>> among_listed(np.array([1, 3, 4]), np.array([True, True, False]), np.zeros(3)).tolist()
    [0.25, 0.75, 0.5]
    """
    return values / (over_runs(np.add, values * listed, keys) + values * ~listed).clip(1e-300)


def distinct(values: np.ndarray) -> np.ndarray:
    """The distinct values, ascending. For integers this is faster than `np.unique`'s hashing."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def number_rows(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of non-negative columns, in ascending order.

    Returns:
        A position of each distinct row, and the number of every row.
    """
    keys, bound = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if bound * size >= 1 << 63:
            kept, keys = number_rows(keys)
            bound = len(kept)
        keys, bound = keys * size + column, bound * size
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = starts.cumsum() - 1
    return order[starts], numbers
