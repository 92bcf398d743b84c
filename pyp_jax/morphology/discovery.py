"""Finding which joins a language forbids, and how it repairs them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from pyp_jax.morphology.alignment import shared_edges
from pyp_jax.morphology.change import Pair
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.joins import (
    CLOSE,
    OPEN,
    JoinPhonology,
    across_joins,
    in_turn,
    plain,
    stem_side,
)
from pyp_jax.morphology.places import ANYWHERE, END, START
from pyp_jax.morphology.repairs import Repair, finder

_RIVALS = 20  # The commonest changes, which are tried on the words of the others.
_REACH = 2  # The segments of a stem that a repair can see.
_LEAST_WORDS = 3
_MOST_BITS = 6  # By which a segment may differ from its repair: about three features.
_NOISE = 0.05  # The share of words that may have an illegal join.
_RARE = 0.5  # Observed over expected, for an illegal sequence in the forms at large.

_JOIN = re.compile(f"(?=([^{OPEN}{CLOSE}][{OPEN}{CLOSE}][^{OPEN}{CLOSE}]))", re.DOTALL)

Attempts = Counter[tuple[str, str]]
"""A stretch of a word under some change, bracketed, and of its true form; by number of words."""


def _affixes(pairs: Sequence[Pair]) -> Iterator[tuple[Replace, str, int]]:
    """Each pair's last replacement, the word just before that is made, and its position there."""
    for base, form, change, position in pairs:
        last = change.edits[-1]
        if change.is_plain:
            is_affix = last.place in (START, END)
            yield (
                change.focus if is_affix else change.focus._replace(place=ANYWHERE),
                base,
                position,
            )
        elif isinstance(last, Replace) and last.place == END:
            stem = form[: len(form) - len(last.new)]
            yield last, stem + last.old, len(stem)


def _made(edit: Replace, word: str, at: int, marked: bool) -> str:
    new = OPEN + edit.new + CLOSE if marked and edit.new else edit.new
    return word[:at] + new + word[at + len(edit.old) :]


def _attempts(pairs: Sequence[Pair]) -> tuple[Attempts, Attempts, Attempts]:
    """Words under their own affixes, under commoner ones, and under the other rivals."""
    affixes = list(_affixes(pairs))
    uses = Counter(edit for edit, _, _ in affixes)
    common = sorted(uses, key=lambda edit: (-uses[edit], edit))[:_RIVALS]

    @cache
    def rivals(edit: Replace) -> list[tuple[Replace, bool]]:
        """The edits that could take its place, and which of them are commoner affixes."""
        is_inside = edit.place == ANYWHERE
        return [
            (other, (-uses[other], other) < (-uses[edit], edit) and not (is_inside and edit.old))
            for other in common
            if other != edit and other.place == edit.place
            if other.old == edit.old or not is_inside
        ]

    reach = {
        e: _REACH + max([0, *(len(other.old) - len(e.old) for other, _ in rivals(e))]) for e in uses
    }
    cases: Counter[tuple[Replace, str, int]] = Counter()
    for edit, word, position in affixes:
        start = max(position - reach[edit], 0)
        cases[edit, word[start : position + len(edit.old) + reach[edit]], position - start] += 1

    attested, commoner, others = Attempts(), Attempts(), Attempts()
    for (edit, word, position), count in cases.items():
        true = _made(edit, word, position, marked=False)
        attested[_made(edit, word, position, marked=True), true] += count
        for other, is_commoner in rivals(edit):
            at = len(word) - len(other.old) if other.place == END else position
            if at >= 0 and word.startswith(other.old, at):
                attempt = _made(other, word, at, marked=True)
                (commoner if is_commoner else others)[attempt, true] += count
    return attested, commoner, others


def _repair(attempt: str, true: str, start: int, stop: int) -> Repair | None:
    """What would have to replace a stretch across a join, if that alone gives the true form."""
    target, before, after = attempt[start:stop], plain(attempt[:start]), plain(attempt[stop:])
    result = true[len(before) : len(true) - len(after)]
    if not result or before + result + after != true or abs(len(result) - len(plain(target))) > 1:
        return None
    # The first mark stays, so that one repair can feed another.
    left, mark, right = re.split(f"([{OPEN}{CLOSE}])", target, maxsplit=1)
    shortened = result.endswith(plain(right)) and len(result) < len(plain(target))
    at = len(result) - len(plain(right)) if shortened else len(left)
    return target, result[:at] + mark + result[at:]


def _is_slight(repair: Repair, bits: np.ndarray) -> bool:
    """Whether a repair adds or drops one segment, or turns one into a similar one."""
    old, new = map(plain, repair)
    start, end = shared_edges(old, new)
    if start + end + 1 != max(len(old), len(new)):
        return False
    return len(old) != len(new) or (
        (bits[ord(old[start]) - 1] != bits[ord(new[start]) - 1]).sum() <= _MOST_BITS
    )


def _joins(attempts: Attempts) -> Counter[str]:
    """How many words have each join."""
    found = Counter[str]()
    for (attempt, _), count in attempts.items():
        for join in _JOIN.findall(attempt):
            found[join] += count
    return found


def _usual_repairs(attempts: Attempts, heard: Counter[str], tried: Counter[str]) -> Counter[Repair]:
    """The repairs that most words make of a join that hardly any has, with their words."""
    votes = Counter[Repair]()
    for (attempt, true), count in attempts.items():
        for join in _JOIN.finditer(attempt):
            if 2 * heard[join[1]] < tried[join[1]] and (
                repair := _repair(attempt, true, *join.span(1))
            ):
                votes[repair] += count
    return Counter(
        {
            (join, result): count
            for (join, result), count in votes.items()
            if 2 * count > tried[join] and heard[join] <= _NOISE * count
        }
    )


def _induce(
    pairs: Sequence[Pair],
    heard: Counter[str],
    commoner: Attempts,
    others: Attempts,
    bits: np.ndarray,
) -> list[Repair]:
    """The joins that common affixes would make but that words avoid, each with its repair."""
    tried = _joins(commoner) + _joins(others)
    votes = _usual_repairs(commoner, heard, tried)
    # One segment's words are often too few to tell, so like repairs are judged together.
    alike: dict[tuple[str, str, bool], list[Repair]] = defaultdict(list)
    for join, result in votes:
        (segment, affix), (kept, rest) = stem_side(join), stem_side(result)
        if _is_slight((join, result), bits):
            alike[affix, rest, kept == segment].append((join, result))

    forms = "\0".join(pair.form for pair in pairs)
    found = []
    for repairs in alike.values():
        sequences = [plain(join) for join, _ in repairs]
        expected = sum(forms.count(s[0]) * forms.count(s[1]) for s in sequences) / len(forms)
        if sum(map(votes.__getitem__, repairs)) >= _LEAST_WORDS and (
            sum(map(forms.count, sequences)) <= _RARE * expected
        ):
            found += repairs

    # An affix that repairs give is mended as its source is: since td is təd, so is tt.
    results = {result for _, result in found}
    variants = {stem_side(result)[1] for result in results}
    has_variant = finder(variants)
    mended = Attempts({key: count for key, count in others.items() if has_variant(key[0])})
    for join, result in _usual_repairs(mended, heard, tried):
        segment, affix = stem_side(join)
        if result in results and affix in variants and stem_side(result)[0] == segment:
            found.append((join, result))
    return sorted(found)


def _proposals(attempt: str, true: str, sequence: str) -> Iterator[tuple[Repair, bool]]:
    """The repairs that would mend an illegal sequence, and whether each needs a further segment."""
    start = attempt.index(sequence)
    stop = start + len(sequence)
    spans = [(start, stop)]
    spans += [(start - 1, stop)] * bool(plain(attempt[max(start - 1, 0) : start]))
    spans += [(start, stop + 1)] * bool(plain(attempt[stop : stop + 1]))
    for span in spans:
        if repair := _repair(attempt, true, *span):
            yield repair, span != spans[0]


def _weigh(
    attempts: Attempts, illegal: Sequence[str], allowed: Callable[[Repair], bool]
) -> list[Repair]:
    """Take up repairs by their support, each first or last, wherever it explains more words."""
    support, cases = Counter[tuple[Repair, bool]](), defaultdict(list)
    is_illegal = finder(illegal)
    for (attempt, true), count in attempts.items():
        for sequence in filter(attempt.__contains__, illegal if is_illegal(attempt) else ()):
            cases[sequence].append((attempt, true, count))
            support.update(dict.fromkeys(_proposals(attempt, true, sequence), count))

    chosen: list[Repair] = []
    for repair, narrow in sorted(support, key=lambda key: (key[1], -support[key], key)):
        least = _LEAST_WORDS if narrow else 1
        if support[repair, narrow] < least or repair[0] in dict(chosen) or not allowed(repair):
            continue
        near = next(cases[sequence] for sequence in illegal if sequence in repair[0])
        orders = chosen, [*chosen, repair], [repair, *chosen]
        before, last, first = (
            sum(n for word, true, n in near if repair[0] in word and in_turn(order, word) == true)
            for order in orders
        )
        if max(last, first) - before >= least:
            chosen = orders[2 if first > last else 1]
    return chosen


def discover_at_joins(
    pairs: Sequence[Pair], illegal: Sequence[str], bits: np.ndarray
) -> JoinPhonology:
    """A language's repairs, for the given illegal sequences or else for those that it induces.

    Args:
        pairs: Coded words.
        illegal: Coded sequences.
        bits: The feature bits of each segment.
    """
    attested, commoner, others = _attempts(pairs)
    if illegal:
        marked = [joined for sequence in illegal for joined in across_joins(sequence)]
        return JoinPhonology(marked, _weigh(attested + commoner + others, marked, lambda _: True))
    heard = _joins(attested)
    induced = _induce(pairs, heard, commoner, others, bits)
    repairs = _weigh(
        attested + commoner + others,
        list(dict(induced)),
        lambda repair: repair in induced or _is_slight(repair, bits),
    )
    return JoinPhonology([target for target, _ in repairs], repairs, frozenset(heard))
