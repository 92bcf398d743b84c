"""The vectorised non-local engine against regular expressions and plain recursion."""

import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from pyp_jax.mgl.alignment import GAP, edit_table, generalise
from pyp_jax.mgl.matching import Stretches, unpack
from pyp_jax.mgl.patterns import ONE, OPTIONAL, REPEATED, Inventory, Sides
from pyp_jax.mgl.tableaux import Tableaux
from pyp_jax.mgl.weighting import Evidence, gradual_learning, log_loss, maximum_entropy
from pyp_jax.phonology.features import Features

SEGMENTS = "adiklmstuʃ"
FEATURES = Features.from_ipa(SEGMENTS)
INVENTORY = Inventory(FEATURES.bits(), np.array([s in "aiu" for s in SEGMENTS]), len(SEGMENTS))
WORDS = st.lists(st.text(SEGMENTS, max_size=10), min_size=2, max_size=5)


def coded(words):
    rows = np.zeros((len(words), max(map(len, words))), int)
    for row, word in zip(rows, words, strict=True):
        row[: len(word)] = [SEGMENTS.index(s) + 1 for s in word]
    return rows


def chain(words):
    """The first word as a side, then that side generalised with each later word in turn."""
    sides = [Sides.literal(coded(words[:1]), INVENTORY)]
    for word in words[1:]:
        sides.append(generalise(sides[-1], coded([word]), INVENTORY))
    return sides


def expression(side):
    parts = [
        f"[{''.join(np.array(list(SEGMENTS))[members])}]"
        + {ONE: "", OPTIONAL: "?", REPEATED: "*"}[kind]
        for members, kind in zip(INVENTORY.members(side.slots[0]), side.kinds[0], strict=True)
        if kind
    ]
    return "".join(parts) + ".*" * bool(side.open[0])


@given(WORDS)
def test_a_generalisation_admits_every_word_behind_it(words):
    assert all(re.fullmatch(expression(chain(words)[-1]), word) for word in words)


@given(WORDS, st.lists(st.text(SEGMENTS, max_size=7), min_size=1, max_size=70), st.integers(0, 8))
def test_matching_is_that_of_regular_expressions(words, others, length):
    others += words
    sides = [*chain(words), chain(words)[-1].cut(np.array([length]))]
    together = Sides(*map(np.concatenate, zip(*sides, strict=True)))
    found = unpack(Stretches(coded(others), INVENTORY).fit(together), len(others))
    assert found.tolist() == [[bool(re.fullmatch(expression(s), w)) for w in others] for s in sides]


@given(WORDS)
def test_alignments_are_of_least_cost(words):
    side, word = chain(words[:-1])[-1], coded(words[-1:])
    kinds = [kind for kind in side.kinds[0] if kind]

    @cache
    def cost(i, j):
        if i == len(kinds) and (side.open[0] or j == word.size):
            return 0
        options = [GAP + cost(i, j + 1)] if j < word.size else []
        if i < len(kinds):
            options.append(GAP * (kinds[i] == ONE) + cost(i + 1, j))
        if i < len(kinds) and j < word.size:
            segment = word[0, j] - 1
            mask = side.slots[0, i, INVENTORY.vowels[segment]]
            lost = np.bitwise_count(mask & ~INVENTORY.masks[segment]).sum() / INVENTORY.typical_bits
            if kinds[i] == REPEATED:
                options.append((GAP if mask[0] & 1 else lost) + cost(i, j + 1))
            elif not mask[0] & 1:
                options.append(lost + cost(i + 1, j + 1))
        return min(options)

    assert edit_table(side, word, INVENTORY)[0][0] == pytest.approx(cost(0, 0))


def test_unmatched_material_becomes_optional_and_then_repeated():
    assert expression(chain(["sla", "stla"])[-1]) == "[s][t]?[l][a]"
    assert re.fullmatch(expression(chain(["ʃ", "kakaʃ"])[-1]), "kakakakaʃ")


def tableau(rng, words, rules):
    """Two derivations of each word, each with its default rule and some others."""
    fits = rng.random((2 * words, rules)) < 0.2
    fits[:, :2] = np.tile(np.eye(2, dtype=bool), (words, 1))
    return Tableaux(np.arange(2 * words) // 2, None, None, *np.nonzero(fits))


def test_maximum_entropy_reaches_the_optimum():
    rng = np.random.default_rng(0)
    table = tableau(rng, 300, 8)
    truth = table.probabilities(np.array([[1, 0, 3, 0, 2, 0, 0, 4.0]]).T, "maxent")[::2, 0]
    first = rng.random(300) < truth
    right, costs = np.transpose([first, ~first]).ravel(), np.linspace(0.5, 2, 8)

    def loss(weights):
        return (
            costs @ weights - np.log(table.probabilities(weights[:, None], "maxent")[right]).sum()
        )

    evidence = Evidence.of(table, right, np.ones((300, 1)))
    assert len(evidence.counts) < 300
    assert log_loss(np.ones((8, 1)), evidence) + costs.sum() == pytest.approx(
        loss(np.ones(8)), rel=1e-5
    )
    best = minimize(loss, np.ones(8), bounds=[(0, None)] * 8).x
    weights, used = maximum_entropy(evidence, costs)
    assert weights[:, 0] == pytest.approx(best, abs=0.02)
    assert used.tolist() == (best > 0.01).tolist()

    resampled = Evidence.of(table, right, np.column_stack([np.ones(300), rng.poisson(1, 300)]))
    alone = maximum_entropy(resampled._replace(counts=resampled.counts[:, 1:]), costs)[0]
    assert maximum_entropy(resampled, costs)[0][:, 1:] == pytest.approx(alone, abs=0.1)


def test_gradual_learning_matches_frequencies_and_prunes_what_is_never_needed():
    # Two defaults share the words 3 to 1. Rule 2 is exceptionless, but narrow and idle.
    right = np.transpose([np.arange(400) < 300, np.arange(400) >= 300]).ravel()
    fits = np.hstack([np.tile(np.eye(2, dtype=bool), (400, 1)), np.arange(800)[:, None] == 0])
    table = Tableaux(np.arange(800) // 2, None, None, *np.nonzero(fits))
    ranks, used = gradual_learning(
        Evidence.of(table, right, np.ones((400, 31))), np.array([1, 1, 0.1]), 50, 0
    )
    # The runs scatter by about .05, so their mean is well within .04.
    assert table.probabilities(ranks, "gla")[2].mean() == pytest.approx(0.75, abs=0.04)
    assert used.tolist() == [True, True, False]
