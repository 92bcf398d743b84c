"""P(form | class, wug): each class spelled out by the minimal-generalisation rules within it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.learners.rules.derivation import Derivation, Strengths, derive, reasons
from pyp_jax.learners.rules.fronts import marked_parts
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.classes import Classes
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.phonology.changes import Kind
from pyp_jax.phonology.notation import Word

_EDGE = "\0"
_LEAST_STRENGTH = 1e-6


class Spelling(NamedTuple):
    """A form, its share of one class's probability for a wug, and why."""

    number: int
    form: Word
    share: float
    why: str


class ClassForms:
    """Spells out classes, which are numbered from 0.

    A class's forms share its probability in proportion to their best rules' confidence. A rule
    for -t after voiceless sounds also covers t, though no verb ends in tt. So where a class has
    a form whose joins are heard in the lexicon, its forms with unheard joins are left out.

    Unlike `mgl`'s, these rules never require the word to end just beyond a natural class, so
    that win and cling lend their vowel to splink. The form model judges a word's overall shape.
    """

    def __init__(self, lexicon: Lexicon, classes: np.ndarray) -> None:
        self._lexicon = lexicon
        words, shared = lexicon.coded_pairs(), Classes(lexicon.features.bits(), edges=False)
        parts = marked_parts(lexicon)
        self._books: dict[int, list[RuleBook]] = {}
        for number in np.flatnonzero(np.bincount(classes) > 1).tolist():
            rows = np.flatnonzero(classes == number).tolist()
            own = lexicon.take(rows)
            grammars = (Grammar([pairs[row] for row in rows], shared) for pairs in parts)
            self._books[number] = [RuleBook(g, own, lexicon.features) for g in grammars]
        self._heard: dict[Word, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for row, (base, number) in enumerate(zip(lexicon.bases, classes.tolist(), strict=True)):
            self._heard[base][number].append(row)
        self._is_heard = cache(_EDGE.join(["", *(form for _, form in words), ""]).__contains__)

    def _joins_are_heard(self, word: str, derivation: Derivation) -> bool:
        old, new, kind, old_ending, new_ending = derivation.change
        before = (_EDGE + word)[derivation.position]
        stem = derivation.change._replace(new_ending="").apply(word, derivation.position)
        after = (stem + new_ending + _EDGE)[derivation.position + len(new)]
        joins = (
            [before + new + after] if kind != Kind.INFIX or not old else [before + new, new + after]
        )
        if old_ending or new_ending:
            joins.append(stem[-1:] + new_ending + _EDGE)
        return all(map(self._is_heard, joins))

    def _doubles(self, word: str, form: str) -> bool:
        """Whether the change doubles a word's last segment, as it does in no heard form."""
        return form == word + word[-1] and not self._is_heard(form[-2:] + _EDGE)

    def _best(self, word: str, derivations: list[Derivation]) -> list[Derivation]:
        derivations = [d for d in derivations if not self._doubles(word, d.form)]
        if len(derivations) > 1:
            derivations = [d for d in derivations if self._joins_are_heard(word, d)] or derivations
        return list({d.form: d for d in sorted(derivations, key=lambda d: d.strength[0])}.values())

    def _remembered(self, number: int, rows: list[int]) -> list[Spelling]:
        lexicon = self._lexicon
        total = sum(lexicon.counts[row] for row in rows)
        return [
            Spelling(
                number,
                lexicon.forms[row],
                lexicon.counts[row] / total,
                f"a known word: {' → '.join(lexicon.labels[row])}, heard "
                f"{lexicon.counts[row]:,.0f} times",
            )
            for row in rows
        ]

    def spell(self, words: Sequence[Word], explain: bool) -> list[list[Spelling]]:
        """The forms of every class that has any for each word. A known word keeps its own."""
        wugs = CodedWugs.of(words, self._lexicon)
        known = [self._heard.get(word, {}) for word in words]
        found = [[s for item in own.items() for s in self._remembered(*item)] for own in known]
        for number, books in self._books.items():
            if not len(books[0].grammar.rules.change):
                continue
            strengths = [Strengths(b.grammar.scores, b.grammar.scores.confidence) for b in books]
            chosen = [
                (index, self._best(wugs.words[index], derivations))
                for index, derivations in enumerate(derive(books, wugs, strengths))
                if derivations and number not in known[index]
            ]
            whys = iter(
                reasons(books, [(wugs.words[i], d) for i, some in chosen for d in some])
                if explain and chosen
                else []
            )
            for index, some in chosen:
                weights = [max(float(d.strength[0]), _LEAST_STRENGTH) for d in some]
                found[index] += [
                    Spelling(
                        number, wugs.code.decode(d.form), weight / sum(weights), next(whys, "")
                    )
                    for d, weight in zip(some, weights, strict=True)
                ]
        return found


@lru_cache(maxsize=1)
def class_forms(lexicon: Lexicon, classes: tuple[int, ...]) -> ClassForms:
    """`ClassForms`, which successive fits share if they differ only in their settings."""
    return ClassForms(lexicon, np.array(classes))
