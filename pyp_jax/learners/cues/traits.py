"""What changes have in common, through which they share what is learned of a cue.

That sing takes ɪ → æ is then some evidence for ɪ → ʌ, since both change the stem, and for ʌ → æ,
since both have one result.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from jaxtyping import Float

from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Edit, Replace
from pyp_jax.morphology.places import END, START

_SCALES = {"itself": 0.5, "affixes": 0.5, "result": 0.5, "stem": 0.35, "last": 0.35}
_MOST_TRAITS = 96


def _added(edit: Edit) -> Hashable:
    return edit.new if isinstance(edit, Replace) else edit


def _traits(change: Change) -> dict[str, Hashable]:
    """A change's value of each trait."""
    affixes = [edit for edit in change.edits if edit.place in (START, END)]
    suffixes = [edit.new for edit in affixes if edit.place == END and isinstance(edit, Replace)]
    only_adds = all(e in affixes and isinstance(e, Replace) and not e.old for e in change.edits)
    focus = change.focus
    return {
        "itself": change,
        "affixes": tuple((edit.place, _added(edit)) for edit in affixes if _added(edit)),
        "result": (focus.new, focus.place == START, focus.place == END),
        "stem": only_adds,
        "last": "".join(suffixes)[-1:],
    }


def trait_table(
    changes: Sequence[Change], words: Float[np.ndarray, " changes"]
) -> Float[np.ndarray, "changes traits"]:
    """A vector for each change. The product of two is the prior covariance of their weights.

    Only differences between changes matter, so the vectors are centred, and then rotated into as
    few dimensions as they need.

    Args:
        changes: Distinct.
        words: How many take each. If there are too many traits, the commonest are kept.
    """
    holders = defaultdict(list)
    for number, change in enumerate(changes):
        for trait in _traits(change).items():
            holders[trait].append(number)
    kept = sorted(holders, key=lambda trait: -words[holders[trait]].sum())[:_MOST_TRAITS]
    table = np.zeros((len(changes), len(kept)))
    for column, trait in enumerate(kept):
        table[holders[trait], column] = _SCALES[trait[0]]
    directions, sizes, _ = np.linalg.svd(table - table.mean(0), full_matrices=False)
    return (directions * sizes)[:, : max(1, int((sizes > 1e-6).sum()))].astype(np.float32)
