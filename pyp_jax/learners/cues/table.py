"""A grammar's weights as rows of a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from pyp_jax.learners.cues.grammar import Grammar
from pyp_jax.learners.cues.options import one_hot
from pyp_jax.learners.cues.posterior import Functions, Posterior
from pyp_jax.learners.cues.reasons import Describer
from pyp_jax.learners.cues.words import Words
from pyp_jax.learners.model import INTERVAL
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.phonology.features import Features

COLUMNS = ["change", "cue", "weight", "low", "high", "hits", "words", "examples"]
_EXAMPLES = 3

Row = dict[str, Any]


def _estimates(weights: np.ndarray, variances: np.ndarray) -> list[Row]:
    bounds = weights[:, None] + np.sqrt(variances)[:, None] * ndtri(INTERVAL)
    return [
        {"weight": weight, "low": low, "high": high}
        for weight, (low, high) in zip(weights.tolist(), bounds.tolist(), strict=True)
    ]


def constraint_rows(grammar: Grammar, posterior: Posterior) -> Iterator[Row]:
    """What one violation of each constraint costs."""
    weights, (cues, scales) = grammar.constraint_weights(), grammar.constraint_cues()
    each = Functions(
        csr_array((len(cues), len(grammar.word_keys))),
        np.zeros((len(cues), grammar.traits.shape[1])),
        one_hot(cues, len(grammar.option_keys)) * scales[:, None],
    )
    estimates = _estimates(np.array(list(weights.values())), posterior.variances(each))
    for name, estimate in zip(weights, estimates, strict=True):
        yield {"change": "", "cue": name, "examples": ""} | estimate


def _feature_names(features: Features) -> list[str]:
    """Of the columns of `segment_features`."""
    names = []
    for name, levels in zip(features.names, features.levels, strict=True):
        if len(levels) == 2:
            names += [f"[+{name}]", f"[-{name}]"]
        else:
            names += [f"[{name}{sign}{level:g}]" for sign in "≥<" for level in levels[1:]]
    return [*names, "V", "C", "#"]


def cue_rows(
    analysis: Analysis,
    grammar: Grammar,
    posterior: Posterior,
    words: Words,
    word: np.ndarray,
    per_change: int,
) -> Iterator[Row]:
    """The cues that most favour each change, the commonest change first.

    A weight is what the cue adds to the log odds of the change against the others, each of which
    counts by how many words have it.
    """
    reader, half = grammar.reader, grammar.reader.half
    seen = reader.of_words(words)
    cue, design = seen.cue_numbers(grammar.word_keys), seen.design(grammar.word_keys)
    known = np.flatnonzero(cue >= 0)
    sighting = known[np.unique(cue[known], return_index=True)[1]]
    value = np.bincount(cue[known], seen.value[known]) / np.bincount(cue[known])
    order = analysis.commonest_first
    holders = (design.contexts[word[order]] @ design.cues != 0).tocsc()
    weights, uses = analysis.weights[order], np.bincount(half.change, analysis.weights)
    describe, features = Describer(grammar, words), _feature_names(half.sounds.features)
    for change in np.argsort(-uses, kind="stable").tolist():
        others = uses * (np.arange(len(uses)) != change)
        contrast = grammar.traits[change] - others @ grammar.traits[:-1] / (others.sum() or 1)
        has_change = half.change[order] == change
        effect, hits = grammar.weights.of_words @ contrast * value, weights * has_change @ holders
        best = np.argsort(-effect * (hits > 0), kind="stable")[:per_change]
        best = best[(effect[best] > 0) & (hits[best] > 0)]
        each = Functions(
            one_hot(best, len(value)) * value[best, None],
            np.tile(contrast, (len(best), 1)),
            csr_array((len(best), len(grammar.option_keys))),
        )
        estimates = _estimates(effect[best], posterior.variances(each))
        for number, estimate in zip(best.tolist(), estimates, strict=True):
            rows = np.sort(holders.indices[holders.indptr[number] : holders.indptr[number + 1]])
            context, feature = seen.owner[sighting[number]], seen.feature[sighting[number]]
            view = reader.word_views[seen.view[context]]
            blurred = {view.blurred: features[feature]}
            yield estimate | {
                "change": half.changes[change].describe(half.sounds),
                "cue": describe(view.all_slots, seen.example[context], blurred),
                "hits": round(hits[number], 2),
                "words": round(weights[rows].sum(), 2),
                "examples": analysis.name(order[rows[has_change[rows]][:_EXAMPLES]].tolist()),
            }
