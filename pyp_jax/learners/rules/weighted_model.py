"""A fitted learner of weighted rules, local or not."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from pyp_jax.learners.coded import CodedWugs, used
from pyp_jax.learners.model import INTERVAL, Candidate, Model, Query
from pyp_jax.learners.partitions import arrays_of
from pyp_jax.learners.rules.derivation import Derivation, change_labels, combine, reasons
from pyp_jax.learners.rules.learner import RuleLearner
from pyp_jax.learners.rules.weighted_book import WeightedBook
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.tableaux import Weighting
from pyp_jax.phonology.changes import Change
from pyp_jax.runtime.cache import Arrays

if TYPE_CHECKING:
    import pandas as pd


class WeightedRulesModel(Model):
    """What `NonLocalGeneralization` gives, and `MinimalGeneralization` with a weighting."""

    learner: RuleLearner

    def __init__(self, learner: RuleLearner, lexicon: Lexicon, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, lexicon, seed, arrays)
        self._ordered = ordered = lexicon.take(lexicon.commonest_first())
        features, self._parts = used(lexicon.features, learner.features), learner.parts(ordered)
        self._books = [
            WeightedBook(
                ordered,
                features,
                arrays_of(arrays, index),
                part.phonology,
                cast(Weighting, learner.weighting),
            )
            for index, part in enumerate(self._parts)
        ]

    @cached_property
    def _labels(self) -> dict[Change, str]:
        return change_labels(self._parts[0].pairs, self._ordered)

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Each form's probability, summed over its derivations, with a bootstrap interval."""
        wugs = CodedWugs.of([query.word for query in queries], self.lexicon, self.learner.features)
        columns = 1 + explain * self.learner.replicates
        ways = [partial(book.derive, columns=columns) for book in self._books]
        leaders: list[tuple[int, Derivation]] = []
        shares = []
        for index, derivations in enumerate(combine(ways, wugs, self.lexicon, columns)):
            sums: dict[str, np.ndarray] = {}
            for derivation in sorted(derivations, key=lambda d: -d.strength[0]):
                if derivation.form not in sums:
                    leaders.append((index, derivation))
                sums[derivation.form] = sums.get(derivation.form, 0) + derivation.strength
            total = sum(sums.values())
            shares += [share / total for share in sums.values()]

        table = np.reshape(shares, (len(leaders), columns))
        bounds = np.full((2, len(table)), np.nan)
        if columns > 1 and leaders:
            bounds = np.quantile(table[:, 1:], INTERVAL, 1)
        whys = iter(
            reasons(self._books, [(wugs.words[i], d) for i, d in leaders]) if explain else ()
        )
        results: list[list[Candidate]] = [[] for _ in queries]
        for (index, derivation), *values in zip(
            leaders, table[:, 0].tolist(), *bounds.tolist(), strict=True
        ):
            form, label = wugs.code.decode(derivation.form), self._labels[derivation.change]
            results[index].append(Candidate(form, label, *values, why=next(whys, "")))  # type: ignore[misc]
        return results

    @property
    def repairs(self) -> list[tuple[str, str]]:
        """The phonological rules, given or discovered, in order."""
        return self._books[0].repairs(self._parts[0].phonology)

    def rules(self) -> "pd.DataFrame":
        """Every rule that was found, the heaviest first. One that was pruned has no `weight`."""
        import pandas as pd

        columns = [
            "change",
            "rule",
            "hits",
            "scope",
            "confidence",
            "weight",
            "examples",
            "exceptions",
        ]
        table = pd.DataFrame([row for book in self._books for row in book.rows()], columns=columns)
        return table.sort_values(["weight", "confidence"], ascending=False, ignore_index=True)
