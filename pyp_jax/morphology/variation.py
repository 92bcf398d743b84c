"""A base with several forms is one word, which they share by their counts."""

from collections import Counter

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.lexicon.lexicon import Lexicon


def word_numbers(lexicon: Lexicon, variants: bool = True) -> Int[np.ndarray, " rows"]:
    """The word of each row, numbered by content so that the order of the rows does not matter.

    Homophones stay apart if they are spelled apart, or if a row repeats both base and form.
    Without `variants`, every row is a word.
    """
    order, numbers = lexicon.content_order(), np.empty(len(lexicon), int)
    if not variants or len(set(lexicon.bases)) == len(lexicon):
        numbers[order] = np.arange(len(lexicon))
        return numbers
    words: dict[tuple, int] = {}
    repeats = Counter[tuple]()
    for row in order.tolist():
        base = lexicon.bases[row], lexicon.labels[row][0]
        repeats[base, lexicon.forms[row]] += 1
        numbers[row] = words.setdefault((base, repeats[base, lexicon.forms[row]]), len(words))
    return numbers


def word_shares(
    words: Int[np.ndarray, " rows"], counts: Float[np.ndarray, " rows"]
) -> Float[np.ndarray, " rows"]:
    """Each row's share of its word's count; equal shares if that is zero.

    >>> word_shares(np.array([0, 0, 1]), np.array([3.0, 1.0, 0.0])).tolist()
    [0.75, 0.25, 1.0]
    """
    counts = np.where(np.bincount(words, counts)[words] > 0, counts, 1)
    return counts / np.bincount(words, counts)[words]
