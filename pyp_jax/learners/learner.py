"""What every learner is: frozen settings that turn a lexicon into a model."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from pyp_jax.learners.model import Model
from pyp_jax.learners.partitions import Partitioned, partition
from pyp_jax.learners.scoring import CellModel
from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis, Options, analyse
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError


class Job(NamedTuple):
    """A learner, with the words of one part of a lexicon and a seed."""

    learner: Any
    analysis: Analysis
    seed: int


@dataclass(frozen=True, kw_only=True)
class Learner(Settings, ABC):
    """A subclass adds its settings as fields and defines `build`; `learn` too if that is slow."""

    def options(self, lexicon: Lexicon) -> Options:
        """How this learner has a lexicon analysed."""
        alignment = "parts" if self.alignment == "auto" else self.alignment
        return Options(alignment, self.tiers, "boundary" if self.phonology else "none")

    def attributes(self, lexicon: Lexicon) -> tuple[str, ...]:
        """The attributes that condition a model of a lexicon: `condition`, or its default."""
        if self.condition:
            return tuple(name for name in self.condition if name != "none")
        is_paradigm = len(set(lexicon.columns.get("cell", ()))) > 1
        return ("gender",) * (is_paradigm and len(set(lexicon.columns.get("gender", ()))) > 1)

    def hear(self, lexicon: Lexicon, seed: int) -> Lexicon:
        """The part of a lexicon that this learner trains on."""
        return lexicon

    def shared_settings(self) -> tuple[object, ...] | None:
        """The settings that `prepare` depends on, if it does anything."""
        return None

    @classmethod
    def prepare(cls, jobs: Sequence[Job]) -> list[Arrays]:
        """A first stage of learning, which is quicker for many jobs at once."""
        return [{} for _ in jobs]

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """The rest of the slow work, whose result a saved model holds."""
        return prepared

    @abstractmethod
    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> CellModel:
        """The model, from the result of `learn`."""

    def fit(self, lexicon: Lexicon, seed: int = 0) -> Model:
        """Train on a lexicon. The same seed gives the same model."""
        return fit_many([(self, lexicon, seed)])[0]

    def assemble(
        self, lexicon: Lexicon, cells: dict[str, Analysis], seed: int, arrays: Sequence[Arrays]
    ) -> Model:
        """The whole model, from what was learned for each part of the lexicon."""
        parts = partition(cells, self.split_by)
        models = {
            key: self.build(analysis, seed, learned)
            for (key, analysis), learned in zip(parts.items(), arrays, strict=True)
        }
        return Partitioned(self, lexicon, seed, models) if len(parts) > 1 else models.popitem()[1]


class Fit:
    """One learner's training on one lexicon, whose first stage can be shared with other fits.

    Attributes:
        heard: What the learner trains on.
        jobs: One for each part of that.
    """

    def __init__(self, learner: Learner, lexicon: Lexicon, seed: int) -> None:
        if not isinstance(lexicon, Lexicon):
            raise TypeError("fit takes a Lexicon: pass your data through read_lexicon first.")
        if seed < 0:
            raise InputError(f"The seed must not be negative: {seed}.")
        learner = replace(learner, condition=learner.attributes(lexicon))
        self.learner, self.seed, self.heard = learner, seed, learner.hear(lexicon, seed)
        if not len(self.heard):
            raise InputError(f"{lexicon.name} has no words with a count above zero.")
        self._cells = analyse(self.heard, learner.options(self.heard))
        parts = partition(self._cells, learner.split_by)
        self.jobs = [Job(learner, analysis, seed) for analysis in parts.values()]

    def finish(self, prepared: Sequence[Arrays]) -> Model:
        """The model, given the first stage of each job."""
        learned = [
            self.learner.learn(job.analysis, self.seed, arrays)
            for job, arrays in zip(self.jobs, prepared, strict=True)
        ]
        return self.learner.assemble(self.heard, self._cells, self.seed, learned)


def prepare_many(fits: Sequence[Fit]) -> list[list[Arrays]]:
    """The first stage of each fit's jobs. Those of one kind of learner are run together."""
    jobs: dict[type[Learner], list[Job]] = defaultdict(list)
    for fit in fits:
        jobs[type(fit.learner)] += fit.jobs
    results = {kind: iter(kind.prepare(some)) for kind, some in jobs.items()}
    return [list(islice(results[type(fit.learner)], len(fit.jobs))) for fit in fits]


def fit_many(fits: Iterable[tuple[Learner, Lexicon, int]]) -> list[Model]:
    """Fit each learner to its lexicon with its seed, as `fit` would, but train networks together.

    On a GPU that takes little longer than one fit.
    """
    started = [Fit(*fit) for fit in fits]
    return list(map(Fit.finish, started, prepare_many(started)))
