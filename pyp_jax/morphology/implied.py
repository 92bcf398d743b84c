"""Changes that no word has as a whole, but that the words' changes imply."""

from collections import Counter, defaultdict
from itertools import permutations

from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Replace, Template
from pyp_jax.morphology.halves import FRONT, MAIN, half_of
from pyp_jax.morphology.places import ANYWHERE, END, START
from pyp_jax.morphology.readings import change_of

_LEAST_SHARE = 0.05  # Of the words, for a front to be common.
_LEAST_SHARED = 3  # Main halves.


def crossings(uses: Counter[Change]) -> dict[Change, Change]:
    """The unattested changes that the words imply, each with the attested one that it follows.

    Two common fronts are interchangeable if several main halves occur with both, as German ge-
    and no prefix do. A main half of one may then go with the other. Circumfixes that share
    nothing are never crossed.
    """
    by_front: dict[Change, dict[Change, Change]] = defaultdict(dict)
    sizes = Counter[Change]()
    for change in sorted(uses):
        by_front[front := half_of(change, FRONT)][half_of(change, MAIN)] = change
        sizes[front] += uses[change]
    common = [front for front, size in sizes.most_common() if size >= _LEAST_SHARE * uses.total()]
    found: dict[Change, Change] = {}
    for known, front in permutations(common, 2):
        if len(by_front[known].keys() & by_front[front].keys()) < _LEAST_SHARED:
            continue
        for main in sorted(by_front[known].keys() - by_front[front].keys()):
            edits = tuple(e for e in (*front.edits, *main.edits) if e != Replace("", "", e.place))
            change = change_of(edits or main.edits, main.stress)
            is_valid = sum(edit.place == ANYWHERE for edit in edits) < 2
            if is_valid and (half_of(change, FRONT), half_of(change, MAIN)) == (front, main):
                found.setdefault(change, by_front[known][main])
    return found


def bare_affixes(uses: Counter[Change]) -> dict[Change, Change]:
    """The affixes of changes without their stem changes, each with the change that it is from.

    They are a last resort, so none is needed if some attested change fits every word. Where all
    plurals have umlaut and -er, a word with no vowel to umlaut takes -er alone.
    """
    found: dict[Change, Change] = {}
    for change in sorted(uses, key=lambda change: (-uses[change], change)):
        edits = tuple(
            edit
            for edit in change.edits
            if edit.place in (START, END) and not isinstance(edit, Template)
        )
        if edits == change.edits and not any(getattr(edit, "old", "") for edit in edits):
            return {}
        if edits and (bare := change_of(edits, change.stress)) not in uses:
            found.setdefault(bare, change)
    return found
