"""What every learner is: frozen settings that turn a lexicon into a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from pyp_jax.learners.model import Model
from pyp_jax.learners.partitions import Partitioned, arrays_of, partition
from pyp_jax.learners.settings import checked
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A subclass adds its settings as fields and defines `build`; `learn` too if that is slow.

    Attributes:
        condition: Attributes, such as `gender` or `last_vowel`, for each value of which a
            separate model is learned.
    """

    name: ClassVar[str]
    condition: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, checked(setting, getattr(self, setting.name)))

    @classmethod
    def setting_names(cls) -> list[str]:
        """The names that `--set` takes."""
        return [setting.name for setting in fields(cls)]

    def hear(self, lexicon: Lexicon, seed: int) -> Lexicon:
        """The part of a lexicon that this learner trains on."""
        return lexicon

    def shared_settings(self) -> tuple[object, ...] | None:
        """The settings behind a slow stage that other settings can share, if there is one."""
        return None

    @classmethod
    def share(cls, fits: Sequence[tuple[Any, Lexicon, int]]) -> None:
        """Run that stage for many learners, heard lexicons and seeds at once, into the cache."""
        raise NotImplementedError(f"{cls.name} has no stage to share.")

    def learn(self, lexicon: Lexicon, seed: int) -> Arrays:
        """The slow work, whose result is what a saved model holds beside its lexicon."""
        return {}

    @abstractmethod
    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> Model:
        """The model, from the result of `learn`."""

    def blinded(self, model: Model, data: str) -> Model:
        """The model, without anything that it learned from a named set of judgements."""
        return model

    def fit(self, lexicon: Lexicon, seed: int = 0) -> Model:
        """Train on a lexicon. The same seed gives the same model."""
        if not isinstance(lexicon, Lexicon):
            raise TypeError("fit takes a Lexicon: pass your data through read_lexicon first.")
        if seed < 0:
            raise InputError(f"The seed must not be negative: {seed}.")
        return self.assemble(self.hear(lexicon, seed), seed, None)

    def assemble(self, lexicon: Lexicon, seed: int, arrays: Arrays | None) -> Model:
        """Build a model for each cell and attribute value, learning it if there are no arrays."""
        if not len(lexicon):
            raise InputError(f"{lexicon.name} has no words with a count above zero.")
        parts = partition(lexicon, self.condition)
        models = {}
        for index, (key, part) in enumerate(parts.items()):
            if arrays is None:
                own = self.learn(part, seed)
            else:
                own = arrays if len(parts) == 1 else arrays_of(arrays, index)
            models[key] = self.build(part, seed, own)
        return Partitioned(self, lexicon, seed, models) if len(parts) > 1 else models[key]
