"""Scoring any number of words. Those that begin alike share the steps of their beginning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from pyp_jax.lm.network import END, FormModel, Params
from pyp_jax.runtime.devices import QUICK_COMPILING, stacking_devices

if TYPE_CHECKING:
    from jaxtyping import Array, Bool, Float, Int

_ALONE = 512, 32
"""For one network on a CPU: the words in a trie, and the nodes that take a step together."""
_STACKED = 4096, 1024
_MOST_STACKED_UNITS = 16_384


class Trie(NamedTuple):
    """The distinct beginnings of some words: level n has those of n + 1 symbols, then padding.

    Attributes:
        parents: Where each one's beginning is in the level before.
        symbols: Each one's last symbol.
        widths: How many each level has.
    """

    parents: Int[Any, "levels nodes"]
    symbols: Int[Any, "levels nodes"]
    widths: Int[Any, " levels"]


def build_trie(words: Int[np.ndarray, "words steps"], size: int) -> tuple[Trie, np.ndarray]:
    """The trie of up to `size` sorted, padded words, and the node at which each ends."""
    differs = np.logical_or.accumulate(np.diff(words, axis=0, prepend=-2) != 0, axis=1)
    is_new = differs & (words > END)
    # A column for the root comes first, so that a word's node is in the column of its length.
    nodes = np.pad(is_new.cumsum(0) - 1, ((0, 0), (1, 0)))
    rows, levels = np.nonzero(is_new)
    parents, symbols = np.zeros((2, words.shape[1], size), np.int32)
    parents[levels, nodes[rows, levels + 1]] = nodes[rows, levels]
    symbols[levels, nodes[rows, levels + 1]] = words[rows, levels]
    last = nodes[np.arange(len(words)), (words > END).sum(1)]
    return Trie(parents, symbols, is_new.sum(0, dtype=np.int32)), last


def _score_trie(
    model: FormModel, tile: int, params: Params, features: Array, trie: Trie
) -> Float[Array, "levels+1 nodes"]:
    """The log probability of the word that ends at each node. Row 0 is the empty word's."""
    network, (levels, size) = model.bind({"params": params}), trie.parents.shape

    # A level holds each node's states, and the log probability of it and each next symbol.
    def grow(level: Array, carry: tuple) -> tuple:
        before, ends = carry

        def step(index: Array, after: tuple) -> tuple:
            parents, symbols = (
                jax.lax.dynamic_slice_in_dim(column[level], index * tile, tile)
                for column in (trie.parents, trie.symbols)
            )
            states = jax.tree.map(lambda part: part[parents], before[0])
            states = model.apply({"params": params}, states, features[symbols], method="read")
            following: Any = model.apply({"params": params}, states, method="predict")
            write = partial(jax.lax.dynamic_update_slice_in_dim, start_index=index * tile, axis=0)
            return jax.tree.map(
                write, after, (states, before[1][parents, symbols, None] + following)
            )

        after = jax.lax.fori_loop(0, -(-trie.widths[level] // tile), step, before)
        return after, ends.at[level + 1].set(after[1][:, END])

    states = network.first_states()
    root = jax.tree.map(lambda part: jnp.repeat(part, size, 0), (states, network.predict(states)))
    ends = jnp.broadcast_to(root[1][:, END], (levels + 1, size))
    return jax.lax.fori_loop(0, (trie.widths > 0).sum(), grow, (root, ends))[1]


score_trie = jax.jit(_score_trie, static_argnums=(0, 1), compiler_options=QUICK_COMPILING)


@partial(jax.jit, static_argnums=(0, 1))
def score_trie_stack(
    model: FormModel, tile: int, params: Params, features: Array, trie: Trie
) -> Float[Array, "networks levels+1 nodes"]:
    """`score_trie` for networks that are stacked on a first axis."""
    return jax.vmap(lambda network: _score_trie(model, tile, network, features, trie))(params)


def _tries(words: np.ndarray, rows: np.ndarray, size: int) -> Iterator[tuple]:
    """For some sorted rows at a time: those rows, their trie, and where each ends in it."""
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        trie, last = build_trie(words[some], size)
        yield some, jax.device_put(trie), ((words[some] > END).sum(1), last)


class Scorer:
    """Groups of networks of one shape, such as each class's members, kept on the device.

    An accelerator runs them all as a stack. A CPU is quicker taking them in turn, since each
    group can then skip the words that are not wanted of it.
    """

    def __init__(
        self,
        model: FormModel,
        groups: Sequence[Sequence[Params]],
        features: Float[np.ndarray, "symbols features"],
    ) -> None:
        self._model, self._features = model, jax.device_put(features)
        self._shape = len(groups), len(groups[0])
        self._stacked = bool(stacking_devices())
        if self._stacked:
            networks = [params for group in groups for params in group]
            most = max(1, _MOST_STACKED_UNITS // (model.units * model.layers))
            groups = [
                jax.tree.map(lambda *parts: np.stack(parts), *networks[first : first + most])
                for first in range(0, len(networks), most)
            ]
        self._groups = jax.device_put(groups)

    def log_probability(
        self,
        words: Int[np.ndarray, "words steps"],
        wanted: Bool[np.ndarray, "words groups"] | None = None,
    ) -> Float[np.ndarray, "members words groups"]:
        """Each network's log probability of each padded word, or -inf where it is not wanted."""
        groups, members = self._shape
        wanted = np.ones((len(words), groups), bool) if wanted is None else wanted
        result, order = np.empty((groups, members, len(words))), np.lexsort(words.T[::-1])
        if self._stacked:
            size, tile = _STACKED
            for rows, trie, ends in _tries(words, order, size):
                found = [
                    score_trie_stack(self._model, tile, stack, self._features, trie)
                    for stack in self._groups
                ]
                scores = np.vstack([stack[:, *ends] for stack in jax.device_get(found)])
                result[..., rows] = scores.reshape(groups, members, -1)
        else:
            size, tile = _ALONE
            for index, group in enumerate(self._groups):
                for rows, trie, ends in _tries(words, order[wanted[order, index]], size):
                    found = [score_trie(self._model, tile, p, self._features, trie) for p in group]
                    result[index][:, rows] = [scores[ends] for scores in jax.device_get(found)]
        return np.where(wanted, result.transpose(1, 2, 0), -np.inf)


def log_probability(
    model: FormModel,
    params: Params,
    features: Float[np.ndarray, "symbols features"],
    words: Int[np.ndarray, "words steps"],
) -> Float[np.ndarray, " words"]:
    """The log probability that one network gives each padded word, its end included."""
    return Scorer(model, [[params]], features).log_probability(words)[0, :, 0]
