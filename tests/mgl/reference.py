"""The learner in plain Python, pair by pair, with classes as ranges of feature values."""

from itertools import product

import numpy as np

from pyp_jax.mgl.confidence import estimate_and_margin, student_table
from pyp_jax.morphology.places import START


class Reference:
    """A rule is (change, left, right). A side is (literal read outward, ranges or None, open)."""

    def __init__(self, pairs, features, phonology, doppelgangers):
        self.pairs, self.features, self.phonology = pairs, features, phonology
        self.values = {chr(n): row for n, row in enumerate(features.rows.values(), 1)}
        words = {self.specific(pair) for pair in pairs}
        changes = {pair.change for pair in pairs}
        self.rules, joined, fresh = set(), set(), words
        while fresh:
            results = {
                self.join(rule, word) for rule in fresh for word in words if rule[0] == word[0]
            }
            results = {r for r in results - words - joined if r[1:] != (("", None, True),) * 2}
            copies = {
                (rival, *rule[1:])
                for rule, rival in product(results, changes if doppelgangers else ())
                if rival != rule[0] and rival.target == rule[0].target and self.passes(rule, rival)
            }
            fresh = (results | copies) - self.rules
            joined |= results
            self.rules |= fresh

    @staticmethod
    def specific(pair):
        base, _, change, at = pair
        return (
            change,
            (base[:at][::-1], None, False),
            (base[at + len(change.focus.old) :], None, False),
        )

    def ranges(self, segment):
        return tuple(None if value < 0 else (value, value) for value in self.values[segment])

    def join_side(self, side, word):
        literal, ranges, is_open = side
        shared = next(
            (i for i, (a, b) in enumerate(zip(literal, word, strict=False)) if a != b), None
        )
        shared = min(len(literal), len(word)) if shared is None else shared
        rest, other = literal[shared:], word[shared:]
        item = self.ranges(rest[0]) if rest else ranges
        if item is None or not other:
            return literal[:shared], None, bool(item is not None or other or is_open)
        hull = []
        for a, b, levels in zip(item, self.ranges(other[0]), self.features.levels, strict=True):
            span = a and b and (min(a[0], b[0]), max(a[1], b[1]))
            hull.append(span if span and span != (levels[0], levels[-1]) else None)
        if not any(hull):
            return literal[:shared], None, True
        further = len(other) > 1 or len(rest) > 1 or is_open or bool(rest and ranges)
        return literal[:shared], tuple(hull), further

    def join(self, rule, word):
        return rule[0], self.join_side(rule[1], word[1][0]), self.join_side(rule[2], word[2][0])

    @staticmethod
    def within(inner, outer):
        return all(
            o is None or (i and o[0] <= i[0] and i[1] <= o[1])
            for i, o in zip(inner, outer, strict=True)
        )

    def covers(self, general, specific):
        literal, ranges, is_open = general
        if not specific[0].startswith(literal):
            return False
        rest = specific[0][len(literal) :]
        item = self.ranges(rest[0]) if rest else specific[1]
        if ranges is None:
            return is_open or not (rest or specific[1] or specific[2])
        further = len(rest) > 1 or specific[2] or bool(rest and specific[1])
        return item is not None and self.within(item, ranges) and (is_open or not further)

    def members(self, side):
        return [s for s in self.values if self.within(self.ranges(s), side[1])] if side[1] else [""]

    def passes(self, rule, rival):
        change, left, right = rule
        for a, b in product(self.members(left), self.members(right)):
            one, two = (a + left[0][::-1] + c.focus.new + right[0] + b for c in (change, rival))
            illegal = any(sequence in one or sequence in two for sequence in self.phonology.illegal)
            if not illegal and self.phonology.apply(one) != self.phonology.apply(two):
                return False
        return True

    def output(self, rule, word):
        change, left, right = rule
        old, new, place = change.focus
        ending, new_ending, _ = change.edits[1] if change.edits[1:] else ("", "", None)
        for at in range(len(word) - len(old) - len(ending) + 1):
            before, after = word[:at][::-1], word[at + len(change.focus.old) :]
            if (
                word.startswith(old, at)
                and word.endswith(ending)
                and (place != START or not before)
                and self.covers(left, (before, None, False))
                and self.covers(right, (after, None, False))
            ):
                return self.phonology.apply(
                    word[:at] + new + after.removesuffix(ending) + new_ending
                )
        return None

    def scores(self):
        """Hits, scope and impugned confidence of every rule with a hit."""
        counts = {}
        for rule in self.rules:
            outputs = [(self.output(rule, pair.base), pair.form) for pair in self.pairs]
            counts[rule] = (
                sum(o == form for o, form in outputs),
                sum(o is not None for o, _ in outputs),
            )

        def limit(hits, scope, sign):
            estimate, margin = estimate_and_margin(
                np.array(hits), np.array(scope), student_table(75)
            )
            return float(estimate + sign * margin)

        return {
            rule: (
                hits,
                scope,
                min(
                    [limit(hits, scope, -1) if scope > 1 else -1]
                    + [
                        limit(hits - h, scope - s, 1)
                        for other, (h, s) in counts.items()
                        if other[0] == rule[0]
                        and scope - s > 1
                        and 0 <= hits - h <= scope - s
                        and self.covers(rule[1], other[1])
                        and self.covers(rule[2], other[2])
                    ]
                ),
            )
            for rule, (hits, scope) in counts.items()
            if hits
        }
