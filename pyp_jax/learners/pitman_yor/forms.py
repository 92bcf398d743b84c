"""P(form | class, wug): each class is realised by the minimal-generalisation rules within it."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.learners.rules.local import LocalRules
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.support import ILLEGAL, UNMET, joined_reasons, record_reasons
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.mgl.natural_classes import NaturalClasses
from pyp_jax.mgl.training import Training
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates, Steps
from pyp_jax.morphology.halves import FRONT
from pyp_jax.runtime.arrays import distinct, number_rows, ranges_of, run_starts, spread

_LEAST_STRENGTH = 1e-6


class Shares(NamedTuple):
    """How the classes share their probability among each wug's forms. Sorted by candidate.

    Attributes:
        candidate: Of each entry.
        label: The number of its class.
        share: P(form | class, wug). Where no rule of the class covers the form, it is instead the
            change's hits / (scope + 1) within the class.
        is_backed: Whether a rule covers it, or it has been heard.
        reasons: Gives the reason for each of some entries.
    """

    candidate: Int[np.ndarray, " entries"]
    label: Int[np.ndarray, " entries"]
    share: Float[np.ndarray, " entries"]
    is_backed: Bool[np.ndarray, " entries"]
    reasons: Callable[[Rows], list[str]]


def _greatest(values: np.ndarray, groups: Int[np.ndarray, " rows"]) -> np.ndarray:
    """The greatest value in each row's group."""
    found = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(found, groups, values)
    return found[groups]


class ClassForms:
    """The forms that each class gives. Classes are numbered from 0.

    A class's forms share its probability in proportion to their best rules' confidence, leaving
    out any that phonology would repair. A word that was heard in a class keeps its own forms.

    Unlike `mgl`'s, these rules never require the word to end just beyond a natural class, so
    that win and cling lend their vowel to splink. The LSTMs judge a word's overall shape.
    """

    def __init__(self, analysis: Analysis, labels: Int[np.ndarray, " rows"]) -> None:
        self._analysis, self._labels = analysis, labels
        shared = NaturalClasses(analysis.sounds.bits(), edges=False)
        self._books: list[dict[int, LocalRules]] = [{} for _ in analysis.halves]
        for label in np.flatnonzero(np.bincount(labels) > 1).tolist():
            rows = np.flatnonzero(labels == label)
            for half, books in zip(analysis.halves, self._books, strict=True):
                training = Training([half.pairs[row] for row in rows], analysis.sounds, shared)
                grammar = Grammar(training, weights=analysis.weights[rows])
                if len(grammar.rules.change):
                    books[label] = LocalRules(analysis, half, grammar, rows)
        # Each change with each class that has it, and its record there.
        firsts, uses = number_rows(analysis.change, labels)
        self._use_change, self._use_label = analysis.change[firsts], labels[firsts]
        fitting = cache(lambda target: distinct(target.sites(analysis.bases)[0]))
        scope = [
            analysis.weights[rows[labels[rows] == label]].sum()
            for change, label in zip(self._use_change, self._use_label, strict=True)
            for rows in [fitting(analysis.changes[change].target)]
        ]
        self._use_record = np.bincount(uses, analysis.weights).clip(1e-6) / (np.array(scope) + 1)
        # Changes that are variants of each other, as -d and -t are, have one family.
        self._family = np.zeros(len(analysis.changes), int)
        self._family[analysis.change] = np.unique(analysis.found_classes, return_inverse=True)[1]
        self._rows_of = defaultdict(list)
        for row, base in enumerate(analysis.bases.words):
            self._rows_of[base].append(row)

    def _best_rules(
        self, index: int, steps: Steps, step: Rows, label: Rows
    ) -> tuple[Float[np.ndarray, " chosen"], Int[np.ndarray, " chosen"]]:
        """For some steps, each in a class: the best rule's confidence, and its number or -1."""
        confidence, rule, order = np.zeros(len(step)), np.full(len(step), -1), np.argsort(label)
        ordered, scratch = label[order], np.full(len(steps) + 1, -1)
        for number, book in self._books[index].items():
            some = order[slice(*np.searchsorted(ordered, [number, number + 1]))]
            if len(some := some[step[some] >= 0]):
                outputs = book.choose(steps.wugs)
                found = book.steps_of(steps, outputs)
                scratch[found] = outputs.rule[:, 0]
                rule[some], scratch[found] = scratch[step[some]], -1
                confidence[some] = book.grammar.scores.confidence[rule[some], 0]
        return np.where(rule >= 0, confidence.clip(_LEAST_STRENGTH), 0), rule

    def _heard(self, candidates: Candidates) -> tuple[Rows, Rows]:
        """The rows whose bases are wugs, and the candidate that each row's form is."""
        pairs, run_together = self._analysis.pairs, candidates.wugs.sounds.run_together
        found = [
            (row, candidate)
            for wug, word in enumerate(candidates.wugs.words)
            for row in self._rows_of.get(word, ())
            for candidate in candidates.matching(wug, run_together(pairs[row].form))
        ]
        rows, heard = np.array(found, int).reshape(-1, 2).T
        return rows, heard

    def _reasons(
        self, candidates: Candidates, derivation: Rows, label: Rows, rules: list[Rows]
    ) -> list[str]:
        halves = []
        for books, steps, rule in zip(self._books, candidates.steps, rules, strict=True):
            step, texts = steps.of_derivation[derivation], np.empty(len(derivation), object)
            texts[rule < 0] = record_reasons(self._analysis, steps, step[rule < 0])
            for number in np.unique(label[rule >= 0]).tolist():
                some = (label == number) & (rule >= 0)
                texts[some] = books[number].reasons(steps, step[some], rule[some])
            halves.append(texts.tolist())
        return joined_reasons(candidates, derivation, halves)

    def _derived(self, candidates: Candidates) -> Shares:
        """The shares by the rules alone."""
        derivations = candidates.derivations
        change = self._analysis.attested_change[derivations.change]
        derivation, use = spread(*ranges_of(change, self._use_change))
        candidate, label = derivations.candidate[derivation], self._use_label[use]
        group = number_rows(candidates.wug[candidate], label)[1]
        is_odd = (derivations.is_illegal | derivations.is_repaired)[derivation]
        plausible = candidates.plausibility[candidate]
        strength, broad = plausible * ~is_odd, plausible * self._use_record[use] * ILLEGAL**is_odd
        rules: list[Rows] = []
        for index, steps in enumerate(candidates.steps):
            step = steps.of_derivation[derivation]
            confidence, rule = self._best_rules(index, steps, step, label)
            broad *= np.append(1 / steps.sites[0], UNMET)[step]
            if steps.half.which == FRONT:  # Every form needs some front, with or without a rule.
                confidence = np.where(_greatest(confidence, group) > 0, confidence, broad)
                confidence /= _greatest(confidence, group)
            strength, rules = strength * confidence, [*rules, rule]

        order = np.lexsort((-broad, -strength, label, candidate))
        best = order[run_starts(candidate[order]) | run_starts(label[order])]
        totals = np.bincount(group[best], strength[best])[group[best]]
        is_backed = strength[best] > 0
        share = np.where(is_backed, strength[best] / totals.clip(1e-300), broad[best])
        # Where a rule picks one variant for the wug, the others are wrong.
        family = number_rows(group[best], self._family[change[derivation[best]]])[1]
        share *= np.where(~is_backed & _greatest(is_backed, family), UNMET, 1)

        def reasons(entries: Rows) -> list[str]:
            chosen = best[entries]
            some_rules = [rule[chosen] for rule in rules]
            return self._reasons(candidates, derivation[chosen], label[chosen], some_rules)

        return Shares(candidate[best], label[best], share, is_backed, reasons)

    def shares(self, candidates: Candidates) -> Shares:
        """Each candidate with each class that can give it."""
        derived, (rows, heard) = self._derived(candidates), self._heard(candidates)
        classes, lexicon = self._labels.max() + 1, self._analysis.lexicon
        entry = np.searchsorted(
            derived.candidate * classes + derived.label, heard * classes + self._labels[rows]
        )
        group = candidates.wug[derived.candidate] * classes + derived.label
        is_known, group = np.isin(group, group[entry]), number_rows(group)[1]
        counts = np.bincount(entry, np.array(lexicon.counts)[rows], len(group))
        remembered = counts / np.bincount(group, counts)[group].clip(1e-300)
        share = np.where(is_known, remembered, derived.share)
        row_of = dict(zip(entry.tolist(), rows.tolist(), strict=True))

        def reasons(entries: Rows) -> list[str]:
            return [
                f"a known word: {self._analysis.name([row_of[at]])}, heard {counts[at]:,.0f} times"
                if at in row_of
                else text
                for at, text in zip(entries.tolist(), derived.reasons(entries), strict=True)
            ]

        is_backed = np.where(is_known, counts > 0, derived.is_backed)
        return Shares(derived.candidate, derived.label, share, is_backed, reasons)
