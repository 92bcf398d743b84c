"""How alike segments are, and how far apart words are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
import numpy as np

from pyp_jax.runtime.devices import padded_size, serial_device

if TYPE_CHECKING:
    from jaxtyping import Array, Bool, Float, Int

_MOST_CLASSES = 200_000
_WORDS_AT_ONCE, _WUGS_AT_ONCE = 256, 32


def natural_class_similarity(
    bits: Bool[np.ndarray, "segments bits"],
) -> Float[np.ndarray, "segments segments"]:
    """The share of either segment's natural classes that both are in (Frisch et al. 2004).

    Features that tell the most segments apart are used first, up to a limit on classes that
    only very large inventories reach.
    """
    size = len(bits)
    classes = {(1 << size) - 1}
    for column in sorted(bits.T.tolist(), key=lambda column: abs(2 * sum(column) - size)):
        if len(classes) < _MOST_CLASSES * 100 // max(size, 100):
            members = sum(1 << index for index, has in enumerate(column) if has)
            classes |= {members & other for other in classes}
    classes |= {1 << index for index in range(size)}
    packed = np.frombuffer(b"".join(c.to_bytes(size // 8 + 1, "little") for c in classes), np.uint8)
    inside = np.unpackbits(packed.reshape(len(classes), -1), 1, size, "little").astype(np.float32)
    shared = (inside.T @ inside).astype(float)
    return shared / (shared.diagonal()[:, None] + shared.diagonal() - shared)


@jax.jit
def _distances(
    costs: Float[Array, "steps segments wugs"],
    wug_lengths: Int[Array, " wugs"],
    words: Int[Array, "places words"],
    word_lengths: Int[Array, " words"],
    gap: float,
) -> Float[Array, "words wugs"]:
    """Wagner and Fischer's table, a cell at a time for every pair of a word and a wug."""
    shape = len(word_lengths), len(wug_lengths)

    def fill_row(i: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        # The row before stays in `table[i % 2]` while this one is written beside it.
        table, result = carry
        old, new = i % 2, 1 - i % 2

        def fill_cell(j: Array, table: Array) -> Array:
            gapped = jnp.minimum(table[old, j + 1], table[new, j]) + gap
            return table.at[new, j + 1].set(jnp.minimum(gapped, table[old, j] + costs[i][words[j]]))

        table = jax.lax.fori_loop(
            0, word_lengths.max(), fill_cell, table.at[new, 0].set((i + 1) * gap)
        )
        ends = table[new, word_lengths, jnp.arange(shape[0])]
        return table, jnp.where(wug_lengths == i + 1, ends, result)

    first = jnp.arange(len(words) + 1, dtype=costs.dtype)[:, None, None] * gap
    start = jnp.broadcast_to(first, (2, len(first), *shape)), jnp.zeros(shape, costs.dtype)
    return jax.lax.fori_loop(0, wug_lengths.max(), fill_row, start)[1]


def _blocks(words: Sequence[str], size: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Words of like length together: their positions, their segments from 0, and their lengths."""
    lengths = np.array(list(map(len, words)), np.int32)
    width = padded_size(int(lengths.max()))
    codes = np.array(words, f"U{width}").view(np.int32).reshape(-1, width).clip(1) - 1
    order = np.argsort(lengths)
    chosen = (np.resize(order[at : at + size], size) for at in range(0, len(words), size))
    return [(some, codes[some].T, lengths[some]) for some in chosen]


class EditDistance:
    """Weighted edit distances from any wugs to a fixed list of coded words."""

    def __init__(self, words: Sequence[str], gap: float) -> None:
        self._size, self._gap = len(words), np.float32(gap)
        self._device, blocks = serial_device(), _blocks(words, _WORDS_AT_ONCE)
        self._blocks = [(at, jax.device_put(rest, self._device)) for at, *rest in blocks]

    def __call__(
        self, wugs: Sequence[str], costs: Float[np.ndarray, "wug_segments segments"]
    ) -> Float[np.ndarray, "wugs words"]:
        """The distances, given the cost of substituting each segment for each."""
        costs = np.pad(costs.astype(np.float32), ((0, 0), (0, -costs.shape[1] % 64)))
        result = np.empty((len(wugs), self._size))
        for rows, codes, lengths in _blocks(wugs, _WUGS_AT_ONCE):
            batch = jax.device_put((costs[codes].transpose(0, 2, 1), lengths), self._device)
            parts = [_distances(*batch, *words, self._gap) for _, words in self._blocks]
            columns = np.concatenate([at for at, _ in self._blocks])
            result[np.ix_(rows, columns)] = np.vstack(parts).T
        return result
