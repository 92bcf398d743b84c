"""The Pitman-Yor learner of Frank, Smith & Cuskley (2020), with and without its LSTMs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Literal

import numpy as np

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.partitions import partition
from pyp_jax.learners.pitman_yor.induction import induced
from pyp_jax.learners.pitman_yor.lstm_settings import LSTMSettings
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary
from pyp_jax.learners.settings import number
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.pyp.convergence import r_hat_and_ess
from pyp_jax.pyp.corpus import ChainMethod, Corpus, KernelName, Prior
from pyp_jax.pyp.predictive import class_prior
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

DEFAULT_TOKENS = 100_000
MAX_DRAWN = 100_000_000


@dataclass(frozen=True, kw_only=True)
class PitmanYorFrequency(Learner):
    """The frequency-only model: every form is equally likely in every class.

    Attributes:
        concentration: The process's b.
        class_smoothing: The alpha of the Dirichlet prior on classes.
        kernel: "tables" samples table counts; "seating" is the paper's slow token-level sampler.
        chains: Markov chains.
        draws: Kept from each chain.
        warmup: Discarded from each chain first.
        chain_method: NumPyro's. It does not change the draws.
        induce: Infer the classes from the bases and their "forms", or from the "bases" alone.
        induction_sweeps: Of the Gibbs sampler that does so.
    """

    name: ClassVar[str] = "pyp-frequency"
    concentration: float = number(1.0, 1e-6, 1_000_000)
    class_smoothing: float = number(0.1, 1e-6, 1_000_000)
    kernel: KernelName = "tables"
    chains: int = number(4, 1, 256)
    draws: int = number(500, 1, 1_000_000)
    warmup: int = number(100, 0, 1_000_000)
    chain_method: ChainMethod = "vectorized"
    induce: Literal["none", "forms", "bases"] = "none"
    induction_sweeps: int = number(120, 1, 100_000)

    @property
    def prior(self) -> Prior:
        """The hyperparameters."""
        return Prior(self.concentration, self.class_smoothing)

    def hear(self, lexicon: Lexicon, seed: int) -> Lexicon:
        """The words with tokens: one fixed sample, if the counts are relative frequencies."""
        if lexicon.is_relative:
            log.info(
                "The counts are relative frequencies: sampling %s tokens.", f"{DEFAULT_TOKENS:,}"
            )
            return lexicon.sample(DEFAULT_TOKENS, 0)
        if unheard := lexicon.counts.count(0):
            log.info("%s pairs have a count of zero, so they are not heard.", f"{unheard:,}")
        return lexicon.take(np.flatnonzero(lexicon.counts))

    def labels(self, lexicon: Lexicon, seed: int) -> np.ndarray:
        """The class of each row."""
        if self.induce == "none":
            return np.array(classes_of(lexicon))
        return np.array(induced(lexicon, self.induce == "forms", self.induction_sweeps, seed)[0])

    def form_model(self, lexicon: Lexicon, vocabulary: Vocabulary, seed: int) -> Arrays:
        """Whatever gives P(f | c), with `log_base`: its logarithm for each type."""
        return {"log_base": np.full(len(vocabulary.bases), -np.log(len(set(vocabulary.bases))))}

    def _sample(self, corpus: Corpus, seed: int) -> Arrays:
        from pyp_jax.pyp.mcmc import sample_posterior

        posterior = sample_posterior(
            corpus,
            self.prior,
            seed,
            kernel=self.kernel,
            num_chains=self.chains,
            num_warmup=self.warmup,
            num_samples=self.draws,
            chain_method=self.chain_method,
        )
        watched = np.dstack([posterior.discount, class_prior(posterior, self.prior)])
        return posterior._asdict() | {"convergence": np.array(r_hat_and_ess(watched))}

    def learn(self, lexicon: Lexicon, seed: int) -> Arrays:
        """Train the form model, fix it, and sample the posterior."""
        # The classes are saved as they were found, since the draws and weights are theirs.
        labels = self.labels(lexicon, seed)
        vocabulary = Vocabulary.of(lexicon, labels)
        if (size := self.chains * (self.draws + self.warmup) * len(vocabulary.names)) > MAX_DRAWN:
            raise InputError(
                f"Chains times draws times classes is {size:,}; the limit is {MAX_DRAWN:,}. "
                "Use fewer."
            )
        arrays = self.form_model(lexicon, vocabulary, seed)
        corpus = Corpus(vocabulary.counts, vocabulary.classes, arrays["log_base"])
        inputs = *corpus, self.prior, self.kernel, self.chains, self.draws, self.warmup, seed
        return (
            arrays
            | {"labels": labels}
            | stage("posterior", inputs, lambda: self._sample(corpus, seed))
        )

    def build(self, lexicon: Lexicon, seed: int, arrays: Arrays) -> PitmanYorModel:
        """See `Learner.build`."""
        return PitmanYorModel(self, replace(lexicon, words=()), seed, arrays, self.prior)


@dataclass(frozen=True, kw_only=True)
class PitmanYor(LSTMSettings, PitmanYorFrequency):
    """The full model: P(f | c) is an LSTM for each class. It has the settings of both parents."""

    name: ClassVar[str] = "pyp"

    def form_model(self, lexicon: Lexicon, vocabulary: Vocabulary, seed: int) -> Arrays:
        """See `PitmanYorFrequency.form_model`."""
        from pyp_jax.learners.pitman_yor.lstm_training import Lesson, train_lstms

        return train_lstms([Lesson(lexicon, vocabulary.by_class(), self, seed)])[0]

    def shared_settings(self) -> tuple[object, ...]:
        """The LSTMs are trained before the sampler runs, so none of its settings affects them."""
        return (
            self.condition,
            self.induce,
            self.induction_sweeps,
            *(getattr(self, setting.name) for setting in fields(LSTMSettings)),
        )

    @classmethod
    def share(cls, fits: Sequence[tuple["PitmanYor", Lexicon, int]]) -> None:
        """Train all the LSTMs together."""
        from pyp_jax.learners.pitman_yor.lstm_training import Lesson, train_lstms

        train_lstms(
            [
                Lesson(
                    part, Vocabulary.of(part, learner.labels(part, seed)).by_class(), learner, seed
                )
                for learner, lexicon, seed in fits
                for part in partition(lexicon, learner.condition).values()
            ]
        )
