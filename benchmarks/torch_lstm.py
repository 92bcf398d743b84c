"""The same network and optimiser in PyTorch, batched by length: the baseline for the LSTMs."""

import copy
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

import pyp_jax as pj
from pyp_jax.learners.pitman_yor.lstm_training import pretraining_words
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary


class Network(torch.nn.Module):
    """An LSTM over a lexicon's feature vectors, with one more input for the start of a word."""

    def __init__(self, lexicon: pj.Lexicon, device: str = "cpu") -> None:
        super().__init__()
        vectors = np.pad(lexicon.features.vectors(), ((1, 0), (1, 0)))
        vectors[0, 0] = 1
        self.register_buffer("vectors", torch.tensor(vectors, dtype=torch.float32))
        self.lstm = torch.nn.LSTM(vectors.shape[1], 128, batch_first=True)
        self.readout = torch.nn.Linear(128, len(vectors))
        self.encode = lexicon.code.encode
        self.to(device)

    def by_length(self, words: Sequence[tuple[str, ...]]) -> list[torch.Tensor]:
        """Words of each length, between the symbols for their start and end."""
        groups = defaultdict(list)
        for word in words:
            groups[len(word)].append([0, *map(ord, self.encode(word)), 0])
        return [torch.tensor(rows, device=self.vectors.device) for rows in groups.values()]

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """The negative log probability of all the words."""
        logits = self.readout(self.lstm(self.vectors[batch[:, :-1]])[0])
        return torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), batch[:, 1:].flatten(), reduction="sum"
        )

    def optimiser(self) -> torch.optim.Optimizer:
        """RMSProp with our defaults."""
        return torch.optim.RMSprop(self.parameters(), lr=1e-3, alpha=0.9, foreach=True)

    def run_epochs(
        self, groups: list[torch.Tensor], optimiser: torch.optim.Optimizer, epochs: int
    ) -> None:
        """Train in batches of 32."""
        for _ in range(epochs):
            batches = [b for group in groups for b in group[torch.randperm(len(group))].split(32)]
            for index in torch.randperm(len(batches)).tolist():
                optimiser.zero_grad()
                (self(batches[index]) / len(batches[index])).backward()
                optimiser.step()


def train_learner(lexicon: pj.Lexicon, device: str = "cpu") -> None:
    """All the training of one full fit: pre-training with early stopping, then each class."""
    settings = pj.PitmanYor(ensemble="none")
    torch.manual_seed(0)
    network = Network(lexicon, device)
    parts = pretraining_words(lexicon, settings, np.random.default_rng([0, 1]))
    training, validation = map(network.by_length, parts)
    optimiser, losses, best = network.optimiser(), [], network
    while len(losses) < settings.pretrain_epochs and (
        not losses or len(losses) - np.argmin(losses) <= settings.patience
    ):
        network.run_epochs(training, optimiser, 1)
        with torch.no_grad():
            losses.append(sum(network(group).item() for group in validation))
        best = copy.deepcopy(network) if losses[-1] == min(losses) else best
    for bases in Vocabulary.of(lexicon, np.array(lexicon.columns["class"])).by_class():
        tuned = copy.deepcopy(best)
        tuned.lstm.flatten_parameters()
        groups = tuned.by_length(bases)
        tuned.run_epochs(groups, tuned.optimiser(), settings.finetune_epochs)
        with torch.no_grad():
            sum(tuned(group).item() for group in groups)
