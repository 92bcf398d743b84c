"""The settings of `cues`, and its training."""

from dataclasses import dataclass
from typing import ClassVar

from pyp_jax.learners.cues.grammar import learn_grammar
from pyp_jax.learners.cues.lessons import Teacher, log_records
from pyp_jax.learners.cues.model import CuesModel, GrammarModel
from pyp_jax.learners.cues.views import ANY_WORD, SITE_VIEWS, WORD_VIEWS, View
from pyp_jax.learners.learner import Learner
from pyp_jax.learners.partitions import joined_arrays
from pyp_jax.learners.settings import number
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.runtime.cache import Arrays

_ATTRIBUTE_SCALE = 0.5
_RECORD_WEIGHT = 0.5
_TOLERANCE = 1e-4


@dataclass(frozen=True, kw_only=True)
class Cues(Learner):
    """Regression from a base's endings, vowels, shape and attributes to its change.

    Attributes:
        condition: Attributes, such as `gender`. Here they are further cues, of a single model.
        evidence: How many words the whole lexicon is worth against the prior. Fewer give smoother
            predictions, which are more like people's; more follow the lexicon more closely.
    """

    name: ClassVar[str] = "cues"
    evidence: float = number(300, 1, 1e9)
    constraints: ClassVar[tuple[str, ...]] = ()
    sounds: ClassVar[bool] = True

    @property
    def split_by(self) -> tuple[str, ...]:
        """See `Settings.split_by`."""
        return ()

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """The most probable weights, for each half of the changes."""
        teacher, learned = Teacher(self, analysis), []
        of_words = [ANY_WORD, *WORD_VIEWS]
        of_words += [View((each.slot,), "", _ATTRIBUTE_SCALE) for each in teacher.attributes]
        for index, half in enumerate(teacher.halves):
            reader = teacher.reader(index, of_words, SITE_VIEWS)
            lesson = teacher.lesson(reader)
            offsets = _RECORD_WEIGHT * log_records(lesson, len(half.changes))
            learned.append(learn_grammar(reader, lesson, offsets, _TOLERANCE))
        return joined_arrays(learned)

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> GrammarModel:
        """See `Learner.build`."""
        return CuesModel(self, analysis, seed, arrays)
