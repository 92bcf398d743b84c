"""The Java learner's measures of a rule's strength."""

from typing import Literal

import numpy as np

from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.grammar import Grammar, Scores

Score = Literal[
    "confidence",
    "confidence75",
    "confidence90",
    "reliability",
    "type_frequency",
    "length_weighted",
    "token_frequency",
    "token_confidence",
    "token_weighted",
]


def strength(score: Score, grammar: Grammar, scores: Scores, tokens: np.ndarray) -> np.ndarray:
    """One measure for each rule and weighting. Only "confidence" is impugned.

    Args:
        score: Which measure.
        grammar: The rules.
        scores: Their scores under the weightings.
        tokens: Each row's count times its weight, of shape (rows, weightings).
    """
    hits, scope, confidence = scores
    match score:
        case "confidence":
            return confidence
        case "confidence75" | "confidence90":
            return lower_limit(hits, scope, int(score[-2:]))
        case "reliability":
            return hits / np.where(scope > 0, scope, 1)
        case "type_frequency":
            return hits
        case "length_weighted":
            lengths = np.array(
                [len(c.focus.old + c.focus.new) for c in grammar.training.changes], int
            )
            return lower_limit(hits, scope, 75) * 1.2 ** lengths[grammar.rules.change, None]
    token_hits, token_scope = grammar.tally.count(tokens)
    if score == "token_frequency":
        return token_hits
    limit = lower_limit(token_hits, token_scope, 75)
    return limit if score == "token_confidence" else limit.clip(0) * lower_limit(hits, scope, 75)
