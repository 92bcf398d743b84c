"""The settings of the class LSTMs."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from pyp_jax.learners.settings import number
from pyp_jax.pyp.mixing import Likelihood
from pyp_jax.runtime.errors import InputError

BRIEF = {"units": 64, "learning_rate": 5e-3, "anneal": True, "finetune_epochs": 15, "budget": 6}
"""What `ensemble="folds"` trains unless told otherwise: small networks, briefly."""
PAPER = {"units": 128, "learning_rate": 1e-3, "anneal": False, "finetune_epochs": 50, "budget": 0}
"""What the other ensembles train: the paper's network, and Keras's where the paper is silent."""

_LEAST_SIZE = 1000


def _by_ensemble(low: float = 0, high: float = 1) -> Any:
    """A setting whose default is in `BRIEF` and `PAPER`."""
    return field(default=None, metadata={"range": (low, high)})


class Run(NamedTuple):
    """One pre-training, and the fine-tuning of every class from it.

    Attributes:
        number: Which of the learner's random streams it takes.
        fold: The part of the lexicon that it never sees, and is tested on, if any.
        member: Whether its networks join the ensemble, or only help to set the power.
    """

    number: int
    fold: int | None
    member: bool


@dataclass(frozen=True, kw_only=True)
class LSTMSettings:
    """Five defaults depend on `ensemble`: see `BRIEF` and `PAPER`.

    Attributes:
        ensemble: The networks of each class. Those of "folds" are trained apart, each without
            its own part of the lexicon; those of "seeds" apart, on all of it. "snapshots" are of
            one network, each after half the epochs of the next. The paper has "none": just one.
        members: How many networks an ensemble has.
        likelihood: The power to which P(f | c) is raised in choosing a class: 1 for "whole", one
            over the word's symbols for "per-symbol", and for "tempered" whatever suits held-out
            words of the lexicon.
        power: Above 0, the power of a tempered likelihood, in place of the held-out one.
        units: The size of each hidden layer.
        layers: How many hidden layers there are.
        batch_size: Words per update.
        learning_rate: RMSProp's. PyTorch's default is 0.01.
        anneal: Whether that rate falls to zero over pre-training, and again over fine-tuning.
        decay: RMSProp's. PyTorch's default is 0.99.
        epsilon: RMSProp's, added under the root as in Keras 3.
        pretrain_ratio: Tokens of the word list that are heard for each token of the lexicon.
        pretrain_length: The most segments in a word of the word list.
        pretrain_epochs: The most epochs of pre-training; 0 for none.
        validation_share: The share of types that is held out to stop pre-training.
        patience: Epochs without improvement before pre-training stops.
        finetune_epochs: The most epochs on each class's bases.
        budget: Pre-training stops after this many words for each type of the lexicon, which
            counts as at least 1,000 types, and each fine-tuning after half as many. 0 for no limit.
    """

    ensemble: Literal["folds", "none", "snapshots", "seeds"] = "folds"
    members: int = number(5, 2, 50)
    likelihood: Likelihood = "tempered"
    power: float = number(0.0, 0, 1)
    units: int = _by_ensemble(1, 2048)
    layers: int = number(1, 1, 8)
    batch_size: int = number(32, 1, 8192)
    learning_rate: float = _by_ensemble(1e-8, 1)
    anneal: bool = _by_ensemble()
    decay: float = number(0.9, 0, 0.999999)
    epsilon: float = number(1e-7, 1e-30, 1)
    pretrain_ratio: float = number(10, 0.01, 10_000)
    pretrain_length: int = number(9, 1, 100)
    pretrain_epochs: int = number(100, 0, 10_000)
    validation_share: float = number(0.1, 0.001, 0.5)
    patience: int = number(3, 1, 10_000)
    finetune_epochs: int = _by_ensemble(0, 10_000)
    budget: float = _by_ensemble(0, 10_000)

    def __post_init__(self) -> None:
        for name, value in (BRIEF if self.ensemble == "folds" else PAPER).items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)
        super().__post_init__()  # type: ignore[misc]  # The learner's, which checks every setting.
        if self.power and self.likelihood != "tempered":
            raise InputError(f"The setting power needs likelihood=tempered, not {self.likelihood}.")

    @property
    def training(self) -> tuple[object, ...]:
        """The settings that decide what a run learns."""
        names = [setting.name for setting in fields(LSTMSettings)]
        return tuple(getattr(self, name) for name in names if name not in ("likelihood", "power"))

    @property
    def runs(self) -> tuple[Run, ...]:
        """Folds test themselves. To temper any other ensemble takes one more run."""
        if self.ensemble == "folds":
            return tuple(Run(index, index, True) for index in range(self.members))
        count = self.members if self.ensemble == "seeds" else 1
        members = tuple(Run(index, None, True) for index in range(count))
        is_tested = self.likelihood == "tempered" and not self.power
        return (*members, Run(count, 0, False)) if is_tested else members

    @property
    def stops(self) -> list[int]:
        """The epochs of fine-tuning after which a run's network is kept."""
        halvings = range(self.members if self.ensemble == "snapshots" else 1)
        return sorted({math.ceil(self.finetune_epochs / 2**times) for times in halvings})

    def most_words(self, types: int) -> float:
        """The most words that pre-training goes through, for a lexicon of so many types."""
        return self.budget * max(types, _LEAST_SIZE) if self.budget else math.inf
