"""Wugs as the engines take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Word


class CodedWugs(NamedTuple):
    """Wugs in a code that extends the lexicon's, and the feature bits of that code."""

    words: list[str]
    code: Code
    bits: np.ndarray

    @classmethod
    def of(cls, words: Sequence[Word], lexicon: Lexicon, use_features: bool = True) -> "CodedWugs":
        """Code words whose segments the lexicon has, or can find features for."""
        features = lexicon.features.with_segments(set().union(*words))
        code = Code(features.rows)
        return cls(list(map(code.encode, words)), code, used(features, use_features).bits())


def used(features: Features, use_features: bool) -> Features:
    """The features that rules may refer to."""
    return features if use_features else features.without_values()
