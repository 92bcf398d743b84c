"""Scoring a step by its best local rule, under the lexicon as it is or any weighting of it."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.baselines.edges import Edges, Neighbourhoods
from pyp_jax.learners.rules.local import LocalRules, Strengths
from pyp_jax.learners.scoring import Rows
from pyp_jax.learners.support import UNBACKED, Support, record
from pyp_jax.mgl.confidence import estimate_and_margin, lower_limit, student_table
from pyp_jax.mgl.strengths import Score, strength
from pyp_jax.mgl.wug_time import invent
from pyp_jax.morphology.candidates import Steps
from pyp_jax.morphology.text import Text

_VALUES_AT_ONCE = 5_000_000  # Rules times weightings.
_BY_EDGE = 0.8  # Brings hits / (scope + 1) to about the lower limit of a rule of two words.
_HUGE = 50_000  # Rules.


@cache
def _shifts(hits: float, scope: float, level: float, samples: int) -> Float[np.ndarray, " samples"]:
    """How far one rule's lower limit moves when its words are resampled."""
    right, wrong = np.random.default_rng(0).poisson([hits, max(scope - hits, 0)], (samples, 2)).T
    limits = lower_limit(np.append(hits, right), np.append(scope, right + wrong), level)
    return limits[1:].clip(0) - limits[0]


def strengths(book: LocalRules, score: Score, weights: np.ndarray | None = None) -> Strengths:
    """A measure of every rule, for the lexicon as it is or for each column of the rows' weights."""
    grammar, analysis = book.grammar, book.analysis
    scores = grammar.scores if weights is None else grammar.score(weights)
    times = 1 if weights is None else weights / analysis.weights[:, None].clip(1e-12)
    tokens = np.array(analysis.lexicon.counts)[:, None] * times
    return Strengths(scores, strength(score, grammar, scores, tokens))


class BestRule:
    """The support that a book of local rules gives.

    Args:
        book: The rules.
        score: What a rule's strength is.
        wug_time: Whether a wug is itself generalised with the rules, for a better one.
    """

    def __init__(self, book: LocalRules, score: Score, wug_time: bool) -> None:
        self.book, self._score, self._wug_time = book, score, wug_time
        self._whole = strengths(book, score)
        self._resampled: list[Strengths] = []

    def weighted(self, weights: Float[np.ndarray, "rows weightings"]) -> list[Strengths]:
        """The rules' strengths, for as many weightings at a time as fit in memory."""
        size = max(1, _VALUES_AT_ONCE // max(1, len(self.book.grammar.copied)))
        starts = range(0, weights.shape[1], size)
        return [strengths(self.book, self._score, weights[:, at : at + size]) for at in starts]

    def best(
        self, steps: Steps, some: Strengths
    ) -> tuple[Float[np.ndarray, "steps weightings"], Int[np.ndarray, "steps weightings"]]:
        """The strength of each step's best rule, or 0; and that rule, or -1."""
        outputs = self.book.choose(steps.wugs, some)
        # The last row takes whatever is no step.
        rule = np.full((len(steps) + 1, some.values.shape[1]), -1)
        rule[self.book.steps_of(steps, outputs)] = outputs.rule
        values, rule = np.zeros(rule[:-1].shape), rule[:-1]
        if len(ruled := np.flatnonzero((rule >= 0).any(1))):
            found = np.take_along_axis(some.values, rule[ruled].clip(0), 0)
            values[ruled] = np.where(rule[ruled] >= 0, found, 0).clip(0)
        return values, rule

    @cached_property
    def _edges(self) -> Edges:
        return Edges(self.book.analysis, self.book.half)

    def _broad(
        self, steps: Steps, found: Neighbourhoods, weights: Float[np.ndarray, "rows samples"]
    ) -> Float[np.ndarray, "steps samples"]:
        """Where no rule fits: the change's best record at an edge that the wug shares, or 0."""
        hits, scope = self._edges.count(steps, found, weights)
        return _BY_EDGE * found.best(hits / (scope + 1), len(steps))

    @cached_property
    def _context_free(self) -> Float[np.ndarray, " changes"]:
        """For a change that most words take: its confidence, impugned by its widest rule."""
        half, grammar = self.book.half, self.book.grammar
        (hits, scope), rules = half.counts, grammar.scores
        order, widest = np.lexsort((rules.scope[:, 0], rules.hits[:, 0])), np.zeros((2, len(hits)))
        widest[:, self.book.half_numbers[grammar.rules.change[order]]] = (
            rules.hits[order, 0],
            rules.scope[order, 0],
        )
        right, rest = (hits - widest[0]).clip(0), scope - widest[1]
        table = student_table(grammar.levels.impugnment or 75)
        outside = np.add(*estimate_and_margin(right, np.maximum(rest, right).clip(2), table))
        limit = lower_limit(hits, scope, grammar.levels.confidence)
        return np.where(rest > 1, np.minimum(limit, outside), limit).clip(0) * (2 * hits > scope)

    def _invented(self, steps: Steps) -> dict[int, tuple[float, float, float, str]]:
        """By step: the confidence, hits, scope and notation of a better rule made with the wug."""
        book, sounds = self.book, self.book.analysis.sounds
        known = chr(len(sounds.code.segments))
        kept = np.flatnonzero([max(word) <= known for word in steps.wugs.words])
        wugs = Text([steps.wugs.words[wug] for wug in kept.tolist()], sounds)
        outputs, rules, (hits, scope, confidence), _ = invent(book.grammar, wugs, book.choose(wugs))
        found = book.steps_of(steps, outputs._replace(wug=kept[outputs.wug]))
        return {
            step: (confidence[rule, 0], hits[rule, 0], scope[rule, 0], book.notation(in_full))
            for step, rule in zip(found.tolist(), outputs.rule[:, 0].tolist(), strict=True)
            if step >= 0
            for in_full in [book.rule_at(*(int(column[rule]) for column in rules))]
        }

    def support(self, steps: Steps, resamplings: Callable[[], np.ndarray]) -> Support:
        """Each step's best rule. `resamplings` gives the rows' weights in the bootstrap samples."""
        grammar = self.book.grammar
        value, rule = (column[:, 0] for column in self.best(steps, self._whole))
        invented = self._invented(steps) if self._wug_time else {}
        value[list(invented)] = [confidence for confidence, *_ in invented.values()]
        found = self._edges.neighbourhoods(steps)
        found = found.take(found.depth > 0)
        by_edge = self._broad(steps, found, self.book.analysis.weights[:, None])[:, 0]
        general = self._context_free[steps.change] / steps.sites[0]
        general = np.maximum(general, UNBACKED * record(steps))

        def draws() -> Float[np.ndarray, "steps samples"]:
            samples = resamplings().shape[1]
            alone = {step: (hits, scope) for step, (_, hits, scope, _) in invented.items()}
            if len(grammar.copied) < _HUGE or self._score != "confidence":
                self._resampled = self._resampled or self.weighted(resamplings())
                drawn = np.hstack([self.best(steps, some)[0] for some in self._resampled])
            else:  # Only the words of each step's best rule are resampled.
                hits, scope, _ = grammar.scores
                ruled = np.flatnonzero((value > 0) & (rule >= 0)).tolist()
                alone = {at: (hits[rule[at], 0], scope[rule[at], 0]) for at in ruled} | alone
                drawn = np.zeros((len(steps), samples))
            for step, counts in alone.items():
                shifts = _shifts(*counts, grammar.levels.confidence, samples)
                drawn[step] = (value[step] + shifts).clip(0, 1)
            lacking = found.take((drawn == 0).any(1)[found.step])
            by_edges = self._broad(steps, lacking, resamplings())
            return np.where(drawn > 0, drawn, by_edges * (by_edges > general[:, None]))

        def reasons(chosen: Rows) -> list[str]:
            ordinary = chosen[~np.isin(chosen, list(invented))]
            texts = self.book.reasons(steps, ordinary, rule[ordinary])
            found = dict(zip(ordinary.tolist(), texts, strict=True))
            for step, (_, hits, scope, notation) in invented.items():
                found[step] = f"learned from the wug itself ({notation}; {hits:.0f}/{scope:.0f})"
            return [found[step] for step in chosen.tolist()]

        def closer(chosen: Rows) -> dict[int, str]:
            best = self._edges.best_reasons(steps, found, chosen[by_edge[chosen] > general[chosen]])
            return {
                step: f"like {examples} (only a broad rule, for {edge})"
                for step, (examples, edge) in best.items()
            }

        return Support(value, np.maximum(by_edge, general), draws, reasons, closer)
