"""Front changes for the rule learner, each confined to words of one length.

A rule at the front of a word sees only its first sounds, which do not tell a bare stem that
takes ge- from a longer word whose first syllable is a prefix. So each word is led by a mark of
its number of syllables, which the front change consumes.
"""

from collections.abc import Sequence

from pyp_jax.lexicon.attributes import derive
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.changes import Pair
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.parts import split_pairs

_FIRST_MARK = 0xE000  # Beyond the code of any segment.
_LONGEST = 4


def marks(words: Sequence[Word], lexicon: Lexicon) -> list[str]:
    """The mark of each word."""
    counts = derive("syllables", words, lexicon.features)
    return [chr(_FIRST_MARK + min(int(count), _LONGEST)) for count in counts]


def unmarked(old: str) -> tuple[str, str]:
    """A coded string without any mark, and the mark in words."""
    if not old or (count := ord(old[0]) - _FIRST_MARK) < 0:
        return old, ""
    return old[1:], f" in {count}{'+' * (count == _LONGEST)}-syllable words"


def marked_parts(lexicon: Lexicon) -> list[list[Pair]]:
    """`split_pairs`, with any front changes marked."""
    mains, *fronts = split_pairs(lexicon.coded_pairs())
    if not fronts:
        return [mains]
    marked = [
        Pair(mark + base, form, change._replace(old=mark + change.old), 0)
        for mark, (base, form, change, _) in zip(
            marks(lexicon.bases, lexicon), fronts[0], strict=True
        )
    ]
    return [mains, marked]
