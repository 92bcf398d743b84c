"""Joining, matching, counting and choosing, as pure functions of NumPy or JAX arrays.

Each takes columns with a row for each pair, and then tables that the pairs index. Masks may be in
words of any width. `jax.jit` and `jax.vmap` take them all, as they do the limits in `confidence`.
"""

from typing import Any


def contains(general: Any, specific: Any) -> Any:
    """Whether each general mask, of shape (..., words), admits each specific one."""
    lacking = general & ~specific
    admits = lacking[..., 0] == 0
    for word in range(1, lacking.shape[-1]):
        admits = admits & (lacking[..., word] == 0)
    return admits


def admitted(rules: Any, sites: Any, rule_masks: Any, site_masks: Any) -> Any:
    """Matching: whether the mask of each numbered rule admits that of the site paired with it."""
    return contains(rule_masks.take(rules, axis=0), site_masks.take(sites, axis=0))


def shared(first: Any, second: Any, masks: Any) -> Any:
    """Generalising: the mask of all that each two numbered classes have in common."""
    return masks.take(first, axis=0) & masks.take(second, axis=0)


def joined(codes: Any, seen: Any, starts: Any, hulls: Any, edges: Any) -> Any:
    """Joining: the least general code that admits a code and what one word has in that place.

    Args:
        codes: See `natural_classes`.
        seen: For each, the code of a segment or of the word's end.
        starts: Where each class's row of `hulls` starts.
        hulls: Row after row, the class that a class shares with each segment.
        edges: 1 if a code may require the word to end after its class, or else 0.
    """
    hull = hulls[starts[codes >> 1] + (seen >> 1)]
    return 2 * hull + (codes & seen & (hull > 0) & edges)


def lookup(owners: Any, others: Any, values: Any) -> Any:
    """The values of each pair's other member.

    Summed for each owner, weights give a rule's count. The greatest rank gives a site's best rule.
    """
    return values[others]
