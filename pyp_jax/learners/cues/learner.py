"""The settings of `cues`, and its training."""

from dataclasses import dataclass
from typing import ClassVar

from pyp_jax.learners.cues.grammar import learn_grammar
from pyp_jax.learners.cues.lessons import Teacher, log_records
from pyp_jax.learners.cues.model import CuesModel, GrammarModel
from pyp_jax.learners.cues.tableaux import TableauModel
from pyp_jax.learners.cues.views import ANY_WORD, SITE_VIEWS, WORD_VIEWS, View
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.partitions import joined_arrays
from pyp_jax.learners.settings import number
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.names import key_of

_ATTRIBUTE_SCALE = 0.7
_RECORD_WEIGHT = 0.25
_TOLERANCE = 2e-5


@dataclass(frozen=True, kw_only=True)
class Cues(Learner):
    """Regression from a base's endings, vowels, shape and attributes to its change.

    Attributes:
        condition: Attributes, such as `gender`. Here they are further cues, of a single model.
        evidence: How many words the whole lexicon is worth against the prior. Fewer give smoother
            predictions, which are more like people's; more follow the lexicon more closely.
        constraints: Columns that count each form's violations. A base's rows are then its
            candidates, and so are a wug's.
        constraint_sd: The prior standard deviation of their weights.
        sounds: False leaves only the cues of your own columns, and fits them to the lexicon's
            counts as they are. With constraints, that is a plain MaxEnt grammar.
    """

    name: ClassVar[str] = "cues"
    evidence: float = number(50, 1, 1e9)
    constraints: tuple[str, ...] = ()
    constraint_sd: float = number(10, 0.001, 1000)
    sounds: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        keys = tuple(map(key_of, self.constraints))  # As the columns of tables are known.
        if len(set(keys)) < len(keys):
            raise InputError(
                f"The constraints' names must differ in more than punctuation: {', '.join(keys)}."
            )
        object.__setattr__(self, "constraints", keys)

    @property
    def form_columns(self) -> tuple[str, ...]:
        """See `Settings.form_columns`."""
        return self.constraints

    @property
    def split_by(self) -> tuple[str, ...]:
        """See `Settings.split_by`."""
        return ()

    def _teacher(self, analysis: Analysis) -> Teacher:
        return Teacher(analysis, self.condition, self.constraints, self.sounds, self.evidence)

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """The most probable weights, for each half of the changes."""
        teacher, learned = self._teacher(analysis), []
        scale = _ATTRIBUTE_SCALE if self.sounds else self.constraint_sd
        of_words = [View((attribute.slot,), "", scale) for attribute in teacher.attributes]
        if self.sounds:
            of_words = [ANY_WORD, *WORD_VIEWS, *of_words]
        elif not self.constraints:
            of_words = [ANY_WORD._replace(scale=scale), *of_words]
        of_options = [View((name,), "", self.constraint_sd) for name in self.constraints]
        tolerance = _TOLERANCE if self.sounds and not self.constraints else 0.0
        for index, half in enumerate(teacher.halves):
            reader = teacher.reader(index, of_words, of_options or SITE_VIEWS)
            lesson = teacher.lesson(reader)
            offsets = _RECORD_WEIGHT * log_records(lesson, len(half.changes))
            offsets *= not self.constraints
            learned.append(learn_grammar(reader, lesson, offsets, tolerance))
        return joined_arrays(learned)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> GrammarModel:
        """See `Learner.build`."""
        kind = TableauModel if self.constraints else CuesModel
        return kind(self, self._teacher(analysis), seed, arrays)
