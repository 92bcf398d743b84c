"""What each engine knows of a table of candidates, on scales that suit any language."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from scipy.special import logit

from pyp_jax.learners.baselines.phonotactics import Phonotactics
from pyp_jax.learners.scoring import CellModel, Rows, Scores
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates
from pyp_jax.morphology.edits import Replace
from pyp_jax.runtime.arrays import over_runs

_COMMON = 0.1
_LEAST_SHARE, _LEAST_CHANCE = 1e-3, 0.02
_MOST_DEVIATIONS = 6
_MOST_REPLACED = 3

Column = Float[np.ndarray, " candidates"]


class Engines:
    """Models of one analysis by their names, with what else the sources need of its words."""

    def __init__(self, analysis: Analysis, models: Mapping[str, CellModel]) -> None:
        self.analysis, self.models = analysis, models

    @cached_property
    def class_shares(self) -> Counter[str]:
        """Each class's share of the words."""
        shares, weights = Counter[str](), self.analysis.weights
        for name, share in zip(self.analysis.classes, weights / weights.sum(), strict=True):
            shares[name] += share
        return shares

    @cached_property
    def bases(self) -> Phonotactics:
        """How much a word sounds like the bases."""
        return Phonotactics(self.analysis.bases.words)

    @cached_property
    def forms(self) -> Phonotactics:
        """How much a word sounds like the inflected forms."""
        return Phonotactics([pair.form for pair in self.analysis.pairs])


class Opinions:
    """Every engine's scores for one table of candidates."""

    def __init__(self, engines: Engines, candidates: Candidates) -> None:
        self.engines, self.candidates = engines, candidates
        self.scores = {name: model.score(candidates) for name, model in engines.models.items()}
        self._leader = np.argmax([scores.listed for scores in self.scores.values()], 0)

    def of(self, engine: str) -> Column:
        """An engine's score of each candidate that it lists, and 0 for the rest."""
        return self.scores[engine].value * self.scores[engine].listed

    def _from_leaders(self, ask: Callable[[Scores, Rows], list[str]], rows: Rows) -> list[str]:
        texts = np.empty(len(rows), object)
        for number, scores in enumerate(self.scores.values()):
            if (is_led := self._leader[rows] == number).any():
                texts[is_led] = ask(scores, rows[is_led])
        return texts.tolist()

    def labels(self, rows: Rows) -> list[str]:
        """Each of some candidates' class, by the first engine that lists it."""
        return self._from_leaders(lambda scores, some: scores.labels(some), rows)

    def reasons(self, rows: Rows) -> list[str]:
        """That engine's reason for each."""
        return self._from_leaders(lambda scores, some: scores.reasons(some), rows)

    def _classes(self, rows: Rows) -> tuple[Rows, Float[np.ndarray, " chosen"]]:
        """The number of each of some candidates' class, and that class's share of the lexicon."""
        numbers = {name: number for number, name in enumerate(self.engines.class_shares)}
        labels = np.array([numbers[name] for name in self.labels(rows)], int)
        return labels, np.array(list(self.engines.class_shares.values()))[labels]

    def class_share(self) -> Column:
        """The share of the lexicon that each candidate's class has."""
        return self._classes(np.arange(len(self.candidates)))[1]

    def listed(self) -> Bool[np.ndarray, " candidates"]:
        """The forms that the first engine lists, and any others that some engine supports."""
        first = next(iter(self.scores.values()))
        listed = first.listed.copy()
        is_supported = np.max(list(map(self.of, self.scores)), 0) >= _LEAST_SHARE
        if first.chance is not None:
            is_supported &= first.chance >= _LEAST_CHANCE
        is_legal = self.candidates.has(~self.candidates.derivations.is_illegal)
        rows = np.flatnonzero(listed | (is_supported & is_legal))
        labels, shares = self._classes(rows)
        # Where that engine realises a common class, its other forms are wrong variants, like blokd.
        groups = self.candidates.wug[rows] * len(self.engines.class_shares) + labels
        listed[rows] |= ~np.isin(groups, groups[listed[rows] & (shares > _COMMON)])
        return listed


def _rival(opinions: Opinions) -> Column:
    """The strength of the best rule for any other form."""
    rule, wug = opinions.of("mgl"), opinions.candidates.wug
    first = over_runs(np.maximum, rule, wug)
    is_sole_best = (rule == first) & (over_runs(np.add, 1 * (rule == first), wug) == 1)
    return np.where(is_sole_best, over_runs(np.maximum, rule * ~is_sole_best, wug), first)


def _log_odds(shares: Column, least: float = _LEAST_SHARE) -> Column:
    return logit(shares.clip(least, 1 - least)) / 2


def _cues(opinions: Opinions) -> Column:
    chance = opinions.scores["cues"].chance
    assert chance is not None
    return _log_odds(chance, 1e-4)


def _faithfulness(opinions: Opinions) -> Column:
    """How many fewer segments a form's change replaces than the commonest change does."""
    analysis, candidates = opinions.engines.analysis, opinions.candidates
    replaced = [
        sum(len(edit.old) for edit in change.edits if isinstance(edit, Replace))
        for change in analysis.changes
    ]
    change = candidates.derivations.change
    counts = np.minimum(replaced, _MOST_REPLACED)
    usual = counts[analysis.shares.argmax()]
    return usual - counts[change[candidates.best(analysis.shares[change])]]


def _typical(deviations: Column) -> Column:
    return (1 + deviations.clip(-_MOST_DEVIATIONS)) / 2


SOURCES: dict[str, Callable[[Opinions], Column]] = {
    "baseline": lambda found: np.ones(len(found.candidates)),
    "cues": _cues,
    "confidence": lambda found: _log_odds(found.scores["mgl"].value, 0.01),
    # The rest are for the hybrids that were saved with them.
    "faithfulness": _faithfulness,
    "rule": lambda found: 4 * (found.of("mgl") - 0.5),
    "rival": lambda found: 4 * (0.5 - _rival(found)),
    "nonlocal": lambda found: _log_odds(found.of("mgl-nonlocal")),
    "ending": lambda found: 4 * (found.of("ending") - 0.5),
    "analogy": lambda found: _log_odds(found.of("gcm")),
    "class": lambda found: 1.5 + np.log(found.class_share().clip(_LEAST_SHARE)) / 2,
    "output": lambda found: _typical(found.engines.forms.typicality(found.candidates.forms)),
    "stem": lambda found: _typical(
        found.engines.bases.typicality(found.candidates.wugs.words)[found.candidates.wug]
    ),
}
"""By name. Each is about 0 for a middling form, spans a few units, and should raise ratings."""

SHIPPED_SOURCES = "baseline", "cues", "confidence"
"""Those that the shipped weights are fitted for."""
