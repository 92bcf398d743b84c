"""The Pitman-Yor learner of Frank, Smith & Cuskley (2020), with and without its LSTMs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, Literal

import numpy as np

from pyp_jax.learners.learner import Job, Learner
from pyp_jax.learners.pitman_yor.induction import induced
from pyp_jax.learners.pitman_yor.lstm_settings import LSTMSettings
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary
from pyp_jax.learners.settings import Settings, number
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.pyp.convergence import r_hat_and_ess
from pyp_jax.pyp.corpus import ChainMethod, Corpus, KernelName, Prior
from pyp_jax.pyp.predictive import watched
from pyp_jax.runtime.cache import Arrays, stage
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

DEFAULT_TOKENS = 100_000
MAX_DRAWN = 100_000_000


@dataclass(frozen=True, kw_only=True)
class PitmanYorFrequency(Learner):
    """The frequency-only model: every form is equally likely in every class.

    Attributes:
        concentration: The process's b, or the median of its prior.
        concentration_spread: Above 0, b is inferred, and this is the standard deviation of the
            normal prior on its logarithm.
        class_smoothing: The alpha of the Dirichlet prior on classes.
        kernel: "tables" samples table counts; "seating" is the paper's slow token-level sampler;
            "nuts" is NumPyro's general one.
        chains: Markov chains.
        draws: Kept from each chain.
        warmup: Discarded from each chain first.
        chain_method: NumPyro's. It does not change the draws.
        induce: Infer the classes from the bases and their "forms", or from the "bases" alone.
        induction_sweeps: Of the Gibbs sampler that does so.
        broad_rules: How much a class counts for a wug that none of its rules covers, though one
            of its changes can apply. With 0, such a class counts only if no other does.
    """

    name: ClassVar[str] = "pyp-frequency"
    concentration: float = number(1.0, 1e-6, 1_000_000)
    concentration_spread: float = number(0.0, 0, 10)
    class_smoothing: float = number(0.1, 1e-6, 1_000_000)
    kernel: KernelName = "tables"
    chains: int = number(4, 1, 256)
    draws: int = number(500, 1, 1_000_000)
    warmup: int = number(100, 0, 1_000_000)
    chain_method: ChainMethod = "vectorized"
    induce: Literal["none", "forms", "bases"] = "none"
    induction_sweeps: int = number(120, 1, 100_000)
    broad_rules: float = number(0.5, 0, 1)

    @property
    def prior(self) -> Prior:
        """The hyperparameters."""
        return Prior(self.concentration, self.class_smoothing, self.concentration_spread or None)

    def hear(self, lexicon: Lexicon, seed: int) -> Lexicon:
        """The words with tokens: one fixed sample, if the counts are relative frequencies."""
        if lexicon.is_relative:
            log.info(
                "The counts are relative frequencies: sampling %s tokens.", f"{DEFAULT_TOKENS:,}"
            )
            return lexicon.sample(DEFAULT_TOKENS, 0)
        if unheard := lexicon.counts.count(0):
            log.info("%s pairs have a count of zero, so they are not heard.", f"{unheard:,}")
        return lexicon.take(np.flatnonzero(lexicon.counts)) if unheard else lexicon

    def labels(self, analysis: Analysis, seed: int) -> np.ndarray:
        """The class of each row."""
        if self.induce == "none":
            return np.array(analysis.classes)
        forms = self.induce == "forms"
        return np.array(induced(analysis.lexicon, forms, self.induction_sweeps, seed)[0])

    @classmethod
    def form_models(cls, jobs: Sequence[Job], vocabularies: Sequence[Vocabulary]) -> list[Arrays]:
        """Whatever gives P(f | c) in each job, with `log_base`: its logarithm for each type."""
        bases = [vocabulary.bases for vocabulary in vocabularies]
        return [{"log_base": np.full(len(some), -np.log(len(set(some))))} for some in bases]

    @classmethod
    def prepare(cls, jobs: Sequence[Job]) -> list[Arrays]:
        """Each row's class and the form model. Both are fixed before the posterior is sampled."""
        # The classes are saved as they were found, since the draws and weights are theirs.
        labels = [learner.labels(analysis, seed) for learner, analysis, seed in jobs]
        vocabularies = list(map(Vocabulary.of, [job.analysis.lexicon for job in jobs], labels))
        for job, vocabulary in zip(jobs, vocabularies, strict=True):
            job.learner._check_size(vocabulary)
        models = cls.form_models(jobs, vocabularies)
        return [model | {"labels": some} for model, some in zip(models, labels, strict=True)]

    def _check_size(self, vocabulary: Vocabulary) -> None:
        if (size := self.chains * (self.draws + self.warmup) * len(vocabulary.names)) > MAX_DRAWN:
            raise InputError(
                f"Chains times draws times classes is {size:,}; the limit is {MAX_DRAWN:,}. "
                "Use fewer."
            )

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
        names = list(map(str, range(len(corpus.class_sizes))))
        draws = np.dstack(list(watched(posterior, names).values()))
        return posterior._asdict() | {"convergence": np.array(r_hat_and_ess(draws))}

    def learn(self, analysis: Analysis, seed: int, prepared: Arrays) -> Arrays:
        """Sample the posterior, given the form model."""
        vocabulary = Vocabulary.of(analysis.lexicon, prepared["labels"])
        self._check_size(vocabulary)
        corpus = Corpus(vocabulary.counts, vocabulary.classes, prepared["log_base"])
        inputs = *corpus, self.prior, self.kernel, self.chains, self.draws, self.warmup, seed
        return prepared | stage("posterior", inputs, lambda: self._sample(corpus, seed))

    def build(self, analysis: Analysis, seed: int, arrays: Arrays) -> PitmanYorModel:
        """See `Learner.build`."""
        return PitmanYorModel(self, analysis, seed, arrays, self.prior, self.broad_rules)


@dataclass(frozen=True, kw_only=True)
class PitmanYor(LSTMSettings, PitmanYorFrequency):
    """The full model: P(f | c) is an LSTM for each class. It has the settings of both parents."""

    name: ClassVar[str] = "pyp"

    @classmethod
    def form_models(cls, jobs: Sequence[Job], vocabularies: Sequence[Vocabulary]) -> list[Arrays]:
        """Train all the LSTMs together."""
        from pyp_jax.learners.pitman_yor.lstm_training import Lesson, train_lstms

        return train_lstms(
            [
                Lesson(analysis.lexicon, vocabulary.by_class(), learner, seed, vocabulary.shares())
                for (learner, analysis, seed), vocabulary in zip(jobs, vocabularies, strict=True)
            ]
        )

    def shared_settings(self) -> tuple[object, ...]:
        """The LSTMs are trained before the sampler runs, so none of its settings affects them."""
        names = [setting.name for setting in fields(Settings)]
        analysis = (getattr(self, name) for name in names)
        return self.induce, self.induction_sweeps, self.training, self.runs, *analysis
