"""The Generalized Context Model (Nosofsky 1990), as Albright & Hayes (2003) apply it to words."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from pyp_jax.learners.baselines.exemplars import ExemplarModel, Option
from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.phonology.changes import Change, Kind, Pair
from pyp_jax.phonology.similarity import EditDistance, natural_class_similarity
from pyp_jax.runtime.cache import Arrays

_PAIRS_AT_ONCE = 4_000_000
_NORMAL_QUANTILE = 1.96


class _Pattern(NamedTuple):
    """A change, and how many places where it could apply lie beyond the one where it does."""

    change: Change
    later_sites: int


def _sites(change: Change, word: str) -> list[int]:
    """Where a change could apply, from the right."""
    old, _, kind, ending, _ = change
    if kind != Kind.INFIX:
        fits = word.endswith(old) if kind == Kind.SUFFIX else word.startswith(old)
        return [len(word) - len(old) if kind == Kind.SUFFIX else 0] if fits else []
    if old not in word or not word.endswith(ending):
        return []
    last = len(word) - len(ending) - len(old)
    return [at for at in range(last, -1, -1) if word.startswith(old, at)]


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Where the least few values are, in order, with ties going to the earlier."""
    if len(values) < 200:
        return values.argsort(kind="stable")[:count]
    near = np.flatnonzero(values <= np.partition(values, count)[count])
    return near[values[near].argsort(kind="stable")[:count]]


class _Exemplars:
    """One part's pairs, in runs that share a pattern."""

    def __init__(self, pairs: list[Pair], order: np.ndarray, gap: float) -> None:
        runs = defaultdict(list)
        for row in order.tolist():
            base, _, change, position = pairs[row]
            runs[_Pattern(change, _sites(change, base).index(position))].append(row)
        self.patterns = sorted(runs)
        self.rows = np.concatenate([runs[pattern] for pattern in self.patterns])
        self.bounds = np.cumsum([0, *(len(runs[pattern]) for pattern in self.patterns)])
        self.distances = EditDistance([pairs[row].base for row in self.rows], gap)

    def forms(self, wug: str) -> dict[str, list[int]]:
        """The patterns that give each form."""
        found = defaultdict(list)
        for index, (change, later) in enumerate(self.patterns):
            if change.old in wug and later < len(sites := _sites(change, wug)):
                found[change.apply(wug, sites[later])].append(index)
        return found


class GeneralizedContextModel(ExemplarModel):
    """What `GeneralizedContext.fit` returns."""

    learner: "GeneralizedContext"

    def __init__(self, learner: Learner, lexicon: Lexicon, seed: int, arrays: Arrays) -> None:
        super().__init__(learner, lexicon, seed, arrays)
        self._costs_of_new = cache(self._costs_of)

    @cached_property
    def _exemplars(self) -> list[_Exemplars]:
        order = self.lexicon.commonest_first()
        return [_Exemplars(pairs, order, self.learner.gap_cost) for pairs in self.parts_of_pairs]

    @cached_property
    def _costs(self) -> np.ndarray:
        return 1 - natural_class_similarity(self.lexicon.features.bits())

    def _costs_of(self, segment: str) -> np.ndarray:
        """A new segment joins the inventory alone, so that wugs do not affect each other."""
        bits = self.lexicon.features.with_segments([segment]).bits()
        return 1 - natural_class_similarity(bits)[-1, :-1]

    def _weigh(
        self, exemplars: _Exemplars, wug: str, distances: np.ndarray, explain: bool
    ) -> list[Option]:
        forms = exemplars.forms(wug)
        runs = [slice(*ends) for ends in pairwise(exemplars.bounds.tolist())]
        nearest = np.minimum.reduceat(distances, exemplars.bounds[:-1])
        closest = min((nearest[own].min() for own in forms.values()), default=0)
        weights = np.exp(np.clip((closest - distances) / self.learner.sensitivity, -300, 0))
        sums, squares = (
            np.add.reduceat(w, exemplars.bounds[:-1]).tolist() for w in (weights, weights**2)
        )
        mass = {form: sum(sums[i] for i in own) for form, own in forms.items()}
        noise = {form: sum(squares[i] for i in own) for form, own in forms.items()}
        total, total_noise, options = sum(mass.values()), sum(noise.values()), []
        for form, own in forms.items():
            run, score = runs[min(own, key=nearest.__getitem__)], mass[form] / total
            if not explain:
                options.append(Option(form, score, exemplars.rows[run][:1].tolist()))
                continue
            # The bootstrap's variance of the log odds, by the delta method.
            rest = max(total - mass[form], 1e-12 * total)
            spread = min(noise[form] / mass[form] ** 2, 1) + min(
                max(total_noise - noise[form], 0) / rest**2, 1
            )
            odds = mass[form] / rest * np.exp(np.array([-1, 1]) * _NORMAL_QUANTILE * spread**0.5)
            low, high = (odds / (1 + odds)).tolist()
            rows = exemplars.rows[run][_least(distances[run], 3)].tolist()
            options.append(
                Option(form, score, rows, low, high, f"distance {distances[run].min():.2f}")
            )
        return options

    def options(self, part: int, wugs: CodedWugs, explain: bool) -> list[list[Option]]:
        """Each form's share of the wug's similarity to the words whose changes can apply."""
        exemplars, known = self._exemplars[part], len(self.lexicon.features.rows)
        new = wugs.code.decode("".join(map(chr, range(known + 1, len(wugs.bits) + 1))))
        costs = np.vstack([self._costs, *map(self._costs_of_new, new)])
        step, found = max(32, _PAIRS_AT_ONCE // len(self.lexicon)), []
        for start in range(0, len(wugs.words), step):
            some = wugs.words[start : start + step]
            for wug, distances in zip(some, exemplars.distances(some, costs), strict=True):
                found.append(self._weigh(exemplars, wug, distances, explain))
        return found


@dataclass(frozen=True, kw_only=True)
class GeneralizedContext(Learner):
    """Analogy: every word votes for its own change, with weight exp(-distance / sensitivity).

    Substituting a segment costs one less its natural-class similarity to the other.

    Attributes:
        sensitivity: Smaller values leave more to the very nearest words.
        gap_cost: Of inserting or deleting a segment.
    """

    name: ClassVar[str] = "gcm"
    sensitivity: float = number(0.4, 0.01, 100)
    gap_cost: float = number(0.6, 0.01, 100)

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> GeneralizedContextModel:
        """See `Learner.build`."""
        return GeneralizedContextModel(self, lexicon, seed, arrays)
