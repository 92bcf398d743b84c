"""The settings of the class LSTMs."""

import math
from dataclasses import dataclass
from typing import Literal

from pyp_jax.learners.settings import number


@dataclass(frozen=True, kw_only=True)
class LSTMSettings:
    """The defaults are the paper's, and Keras's where the paper is silent.

    Attributes:
        units: The size of the hidden layer.
        batch_size: Words per update.
        learning_rate: RMSProp's. PyTorch's default is 0.01.
        decay: RMSProp's. PyTorch's default is 0.99.
        epsilon: RMSProp's, added under the root.
        pretrain_ratio: Tokens of the word list that are heard for each token of the lexicon.
        pretrain_length: The most segments in a word of the word list.
        pretrain_epochs: The most epochs of pre-training; 0 for none.
        validation_share: The share of types that is held out to stop pre-training.
        patience: Epochs without improvement before pre-training stops.
        finetune_epochs: Epochs on each class's bases.
        ensemble: Several networks for each class, whose spread enters the intervals: "snapshots"
            of one network, each after half the epochs of the next, or "seeds" trained apart.
        members: How many networks an ensemble has.
    """

    units: int = number(128, 1, 2048)
    batch_size: int = number(32, 1, 8192)
    learning_rate: float = number(1e-3, 1e-8, 1)
    decay: float = number(0.9, 0, 0.999999)
    epsilon: float = number(1e-7, 1e-30, 1)
    pretrain_ratio: float = number(10, 0.01, 10_000)
    pretrain_length: int = number(9, 1, 100)
    pretrain_epochs: int = number(100, 0, 10_000)
    validation_share: float = number(0.1, 0.001, 0.5)
    patience: int = number(3, 1, 10_000)
    finetune_epochs: int = number(50, 0, 10_000)
    ensemble: Literal["none", "snapshots", "seeds"] = "none"
    members: int = number(5, 2, 50)

    @property
    def runs(self) -> int:
        """How many times the networks are trained."""
        return self.members if self.ensemble == "seeds" else 1

    @property
    def stops(self) -> list[int]:
        """The epochs of fine-tuning after which a run's network is kept."""
        halvings = range(self.members if self.ensemble == "snapshots" else 1)
        return sorted({math.ceil(self.finetune_epochs / 2**times) for times in halvings})
