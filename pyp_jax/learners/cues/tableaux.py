"""Scoring forms that come with their violations of a user's constraints: a MaxEnt grammar."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from pyp_jax.learners.cues.columns import violations
from pyp_jax.learners.cues.grammar import Choices
from pyp_jax.learners.cues.model import GrammarModel
from pyp_jax.learners.cues.options import probabilities
from pyp_jax.learners.cues.posterior import chance_bounds, contrasts, functions
from pyp_jax.learners.model import Answer, Query
from pyp_jax.learners.scoring import Scores
from pyp_jax.morphology.candidates import Candidates
from pyp_jax.runtime.errors import InputError


class TableauModel(GrammarModel):
    """What `Cues.fit` returns if there are constraints. A wug's given forms are its candidates."""

    def score(self, candidates: Candidates) -> Scores:
        """Forms that nobody has marked for violations cannot be scored."""
        raise InputError(
            "With constraints, wugs need a table with a row for each form, and the columns wug, "
            f"form and {', '.join(self.teacher.constraints)}."
        )

    def _choices(self, queries: Sequence[Query]) -> tuple[Choices, Int[np.ndarray, " options"]]:
        """The queries as options, and the position of each among the queries."""
        constraints, askers = self.teacher.constraints, defaultdict(list)
        for at, (base, values, _) in enumerate(queries):
            askers[base, tuple(pair for pair in values if pair[0] not in constraints)].append(at)
        candidates = self.propose(list(askers))
        order = [at for some in askers.values() for at in some]
        word = np.repeat(np.arange(len(askers)), list(map(len, askers.values())))
        given = [dict(queries[at].values) for at in order]
        if any(query.given is None for query in queries) or set(constraints) - given[0].keys():
            self.score(candidates)
        derivations = candidates.derivations
        commonest = candidates.best(self.analysis.shares[derivations.change])
        known = self.analysis.halves_of_changes(self.teacher.halves[0])[:, 0]
        changes = np.append(known[derivations.change[commonest]], -1)
        found = [
            candidates.matching(w, queries[at].given)
            for w, at in zip(word.tolist(), order, strict=True)
        ]
        change = changes[[rows[0] if rows else -1 for rows in found]]
        counts = {
            name: violations(name, [row.get(name, "") for row in given]) for name in constraints
        }
        return Choices(self.wugs(candidates), word, change, 0 * word, counts), np.array(order)

    def answer(
        self, queries: Sequence[Query], explain: bool = True, classes: bool = False
    ) -> list[list[Answer]]:
        """See `Model.answer`."""
        if classes:
            return super().answer(queries, explain, classes)
        (choices, order), (grammar,) = self._choices(queries), self.grammars
        options, every = grammar.options(choices), np.arange(len(order))
        chance = probabilities(grammar.harmonies(choices, options), choices.word)
        labels = [*self.analysis.class_of_change, ""]
        columns: list[Sequence] = [
            [(queries[at].given,) for at in order],
            [labels[change] for change in choices.change],
            chance.tolist(),
        ]
        if explain:
            gradient = functions(
                grammar, options, *contrasts(every, choices.word, chance, chance, every)
            )
            columns += chance_bounds(chance, self.posteriors[0].variances(gradient)).T.tolist()
            reasons = self._violated(choices)
            if grammar.reader.word_views:
                cues = self.explainers[0](
                    choices.words, options, choices.word, choices.change, gradient
                )
                reasons = list(map("; ".join, zip(reasons, cues, strict=True)))
            columns.append(reasons)
        answers = list(map(Answer, *columns))
        return [[answers[option]] for option in np.argsort(order)]

    def _violated(self, choices: Choices) -> list[str]:
        """What each option's violations cost it."""
        weights = self.grammars[0].constraint_weights()
        costs = [
            [f"{name} {-weights[name] * count:+.1f}" if count else "" for count in counts.tolist()]
            for name, counts in choices.violations.items()
        ]
        return [", ".join(filter(None, row)) or "no violations" for row in zip(*costs, strict=True)]
