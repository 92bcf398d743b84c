"""A fitted rule learner: predictions under any weighting of the lexicon, rules and islands."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.model import INTERVAL, Candidate, Model, Query
from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.learners.rules.derivation import (
    Derivation,
    Strengths,
    change_labels,
    choose,
    derive,
    reasons,
    settling,
)
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wugs, as_wugs, read_wug
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.strengths import Score, strength
from pyp_jax.mgl.wug_time import invent
from pyp_jax.phonology.changes import Change
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from pyp_jax.learners.mgl import MinimalGeneralization

_CELLS_AT_ONCE = 5_000_000  # Rules times weightings.
_HUGE = 50_000  # Rules.


@cache
def _shifts(hits: float, scope: float, level: float) -> np.ndarray:
    """How far one rule's lower limit moves, either way, when its words are resampled."""
    right, wrong = np.random.default_rng(0).poisson([hits, scope - hits], (1000, 2)).T
    limits = lower_limit(np.append(hits, right), np.append(scope, right + wrong), level)
    return np.quantile(limits[1:].clip(0), INTERVAL) - limits[0]


class MinimalGeneralizationModel(Model):
    """What `MinimalGeneralization.fit` returns.

    Attributes:
        books: The rules of main changes, then those of front changes if the language has any.
    """

    probabilistic: ClassVar[bool] = False
    meaning: ClassVar[str] = "the strength of its best rule"
    learner: "MinimalGeneralization"

    def __init__(self, learner: "MinimalGeneralization", lexicon: Lexicon, seed: int) -> None:
        super().__init__(learner, lexicon, seed, {})
        self.books = learner.books(lexicon)
        self._whole = [self.strengths(book, learner.score) for book in self.books]

    def strengths(
        self, book: RuleBook, score: Score, weights: np.ndarray | None = None
    ) -> Strengths:
        """A measure of every rule, for the lexicon as it is or for each column of weights."""
        scores = book.grammar.scores if weights is None else book.grammar.score(weights)
        tokens = np.array(self.lexicon.counts)[:, None] * (1 if weights is None else weights)
        return Strengths(scores, strength(score, book.grammar, scores, tokens))

    def _weighted(self, weights: np.ndarray) -> list[list[Strengths]]:
        """The books' strengths, for as many weightings at a time as fit in memory."""
        step = max(1, _CELLS_AT_ONCE // max(1, *(len(book.grammar.copied) for book in self.books)))
        return [
            [
                self.strengths(book, self.learner.score, weights[:, at : at + step])
                for book in self.books
            ]
            for at in range(0, weights.shape[1], step)
        ]

    def bootstrap_weights(self, replicates: int) -> np.ndarray:
        """How often each row is drawn in each resampling of the rows."""
        size, rng = len(self.lexicon), np.random.default_rng(self.seed)
        weights = np.empty((size, replicates))
        order = self.lexicon.content_order()
        for column in weights.T:
            column[order] = np.bincount(rng.integers(size, size=size), minlength=size)
        return weights

    @cached_property
    def _replicates(self) -> list[list[Strengths]]:
        return self._weighted(self.bootstrap_weights(self.learner.replicates))

    def _form_scores(
        self, wugs: CodedWugs, batches: Sequence[list[Strengths]]
    ) -> list[dict[str, np.ndarray]]:
        """The best strength of each form of each wug under each weighting."""
        ends = np.cumsum([0, *(batch[0].values.shape[1] for batch in batches)])
        found: list[dict[str, np.ndarray]] = [
            defaultdict(lambda: np.zeros(ends[-1])) for _ in wugs.words
        ]
        for batch, start, end in zip(batches, ends, ends[1:], strict=False):
            for own, derivations in zip(found, derive(self.books, wugs, batch), strict=True):
                for derivation in derivations:
                    part = own[derivation.form][start:end]
                    np.maximum(part, derivation.strength, out=part)
        return found

    @cached_property
    def _labels(self) -> dict[Change, str]:
        return change_labels(self.books[0].grammar.training.pairs, self.lexicon)

    def _invented(self, wugs: CodedWugs) -> list[tuple[int, Derivation, str]]:
        """What wug-time learning adds for the wugs that have only the lexicon's segments."""
        if len(self.books) > 1 or self.learner.score != "confidence":
            raise InputError(
                "Wug-time learning needs score=confidence, and alignment=edges in this language."
            )
        book, limit = self.books[0], len(self.lexicon.features.rows)
        kept = [index for index, word in enumerate(wugs.words) if ord(max(word)) <= limit]
        words, training = [wugs.words[index] for index in kept], book.grammar.training
        outputs, rules, scores, _ = invent(
            book.grammar, words, choose(book, wugs._replace(words=words), self._whole[0])
        )
        with settling(wugs.code):
            forms = training.outputs([words[wug] for wug in outputs.wug], *outputs[1:3])
        return [
            (
                kept[wug],
                Derivation(form, training.changes[change], at, (), scores.confidence[rule]),
                "learned from the wug itself "
                f"({book.notation(book.spell(*(int(c[rule]) for c in rules)))}; "
                f"{scores.hits[rule, 0]:.0f}/{scores.scope[rule, 0]:.0f})",
            )
            for form, wug, change, at, (rule,) in zip(forms, *outputs, strict=True)
        ]

    def _intervals(self, wugs: CodedWugs, best: list[tuple[int, Derivation]]) -> np.ndarray:
        """By the bootstrap: of every rule or, in a huge grammar, of each form's best rule alone."""
        grammar = self.books[0].grammar
        if len(grammar.copied) < _HUGE or self.learner.score != "confidence":
            drawn = self._form_scores(wugs, self._replicates)
            return np.quantile([drawn[index][d.form] for index, d in best], INTERVAL, 1).T
        hits, scope, _ = (
            values[[d.rules[0] for _, d in best], 0].tolist() for values in grammar.scores
        )
        shifts = [_shifts(*own, grammar.levels.confidence) for own in zip(hits, scope, strict=True)]
        return np.add([d.strength for _, d in best], shifts).clip(0, 1)

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Each form at the strength of its best rule, with a bootstrap interval."""
        wugs = CodedWugs.of([query.word for query in queries], self.lexicon, self.learner.features)
        best = [
            (index, derivation)
            for index, derivations in enumerate(derive(self.books, wugs, self._whole))
            for derivation in {
                d.form: d for d in sorted(derivations, key=lambda d: d.strength[0])
            }.values()
        ]
        whys = (
            reasons(self.books, [(wugs.words[i], d) for i, d in best])
            if explain
            else [""] * len(best)
        )
        bounds = np.full((len(best), 2), np.nan)
        if explain and best and self.learner.replicates:
            bounds = self._intervals(wugs, best)
        rows = [(index, d, why) for (index, d), why in zip(best, whys, strict=True)]
        rows += self._invented(wugs) if self.learner.wug_time else []
        intervals = chain(bounds.tolist(), repeat([np.nan, np.nan]))
        results: list[dict[str, Candidate]] = [{} for _ in queries]
        for (index, (form, change, _, _, value), why), (low, high) in zip(
            rows, intervals, strict=False
        ):
            if form not in results[index] or value[0] > results[index][form].score:
                results[index][form] = Candidate(
                    wugs.code.decode(form), self._labels[change], float(value[0]), low, high, why
                )
        return [list(own.values()) for own in results]

    def predict_weighted(self, wugs: Wugs, weights: np.ndarray) -> "pd.DataFrame":
        """Score wugs under many weightings of the lexicon at once.

        Without phonology, each column is exactly what training on that sample gives.

        Args:
            wugs: As for `predict`.
            weights: Shape (rows, weightings): how often each row is in each sample.

        Returns:
            A row for each wug and form, and a column for each weighting; 0 without a rule.
        """
        import pandas as pd

        weights = np.asarray(weights, float)
        if weights.ndim != 2 or len(weights) != len(self.lexicon) or not (weights >= 0).all():
            raise InputError(
                f"Weights must be non-negative, of shape ({len(self.lexicon)}, weightings)."
            )
        read = {wug.text: read_wug(wug.text, self.lexicon) for wug in as_wugs(wugs)}
        coded = CodedWugs.of(
            [word for word, _ in read.values()], self.lexicon, self.learner.features
        )
        rows = {
            (text, self.lexicon.notation.write(coded.code.decode(form), read[text][1])): values
            for text, own in zip(
                read, self._form_scores(coded, self._weighted(weights)), strict=True
            )
            for form, values in sorted(own.items())
        }
        index = pd.MultiIndex.from_tuples(list(rows), names=["wug", "form"])
        return pd.DataFrame(np.reshape(list(rows.values()), (len(rows), weights.shape[1])), index)

    def learning_curve(self, wugs: Wugs, every: int = 500) -> "pd.DataFrame":
        """`predict` after the first `every` rows, twice as many, and so on, and after them all."""
        import pandas as pd

        sizes = [*range(every, len(self.lexicon), every), len(self.lexicon)]
        fits = (self.learner.fit(self.lexicon.take(range(size)), self.seed) for size in sizes)
        frames = [
            fit.predict(wugs, explain=False).assign(pairs=n)
            for n, fit in zip(sizes, fits, strict=True)
        ]
        return pd.concat(frames, ignore_index=True)[["pairs", "wug", "form", "class", "score"]]

    @property
    def repairs(self) -> list[tuple[str, str]]:
        """The phonological rules, given or discovered, in order."""
        return self.books[0].repairs(self.books[0].grammar.training.phonology)

    def rules(self, examples: int = 5) -> "pd.DataFrame":
        """Every rule with its counts, all its scores, examples and exceptions, the best first."""
        from pyp_jax.learners.rules.tables import rule_table

        return rule_table(self, examples)

    def islands(self) -> "pd.DataFrame":
        """The islands of reliability, ranked: where a change does better than it does at large.

        `general` is the confidence of the change's widest rule, and `gain` the difference. An
        island is listed only if most of its words are in no better one.
        """
        from pyp_jax.learners.rules.tables import island_table

        return island_table(self)
