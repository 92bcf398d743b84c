"""A fitted Pitman-Yor learner: class probabilities, forms, the next word, and simulation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from pyp_jax.learners.model import INTERVAL, Answer
from pyp_jax.learners.pitman_yor.forms import ClassForms
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary
from pyp_jax.learners.scoring import CellModel, Rows, Scores
from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.wugs import Wugs, as_wugs, read_wug
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import Candidates, propose
from pyp_jax.phonology.notation import Word
from pyp_jax.pyp.convergence import complaint
from pyp_jax.pyp.corpus import Posterior, Prior
from pyp_jax.pyp.mixing import Evidence, Likelihood, Mixer, Shares, log_mean, power_posterior
from pyp_jax.pyp.predictive import class_prior, log_next, log_opening, log_reuse, watched
from pyp_jax.pyp.simulate import draw_parameters, table_sizes
from pyp_jax.runtime.arrays import among_listed, over_runs, run_starts
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import unknown
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from pyp_jax.learners.pitman_yor.lstms import ClassLSTMs

_LISTED_SHARE = 0.001  # That a form needs to be listed, if no rule covers it.


def _by_draw(variables: Arrays) -> "xr.Dataset":
    """Arrays over chains, draws and perhaps classes, as ArviZ takes them."""
    import xarray as xr

    axes, (chains, draws) = ("chain", "draw", "class"), next(iter(variables.values())).shape
    return xr.Dataset(
        {name: (axes[: values.ndim], values) for name, values in variables.items()},
        {"chain": np.arange(chains), "draw": np.arange(draws)},
    )


class PitmanYorModel(CellModel):
    """What `PitmanYor.fit` and `PitmanYorFrequency.fit` return.

    Attributes:
        vocabulary: The types that were heard.
        converged: Whether R-hat and the effective sample size are good enough.
    """

    def __init__(
        self,
        learner: Settings,
        analysis: Analysis,
        seed: int,
        arrays: Arrays,
        prior: Prior,
        broad_rules: float,
    ) -> None:
        super().__init__(learner, analysis, seed, arrays)
        self.lexicon = replace(self.lexicon, words=())
        self.vocabulary = Vocabulary.of(self.lexicon, arrays["labels"])
        self._prior, self._broad_rules = prior, max(broad_rules, 1e-150)
        self._draws = Posterior.stored(arrays, prior)
        self._class_prior = class_prior(self._draws)
        r_hat, ess = arrays["convergence"]
        problem = complaint(r_hat, ess, self._draws.diverging.sum())
        self.converged = problem is None
        if problem:
            log.warning(problem)

    @property
    def posterior(self) -> "xr.Dataset":
        """Draws of `discount`, `tables`, `class_prior` and any inferred `concentration`."""
        draws = self._draws
        variables = {
            "discount": draws.discount,
            "class_prior": self._class_prior,
            "tables": draws.class_tables.sum(-1),
        }
        if np.ptp(draws.concentration):
            variables["concentration"] = draws.concentration
        return _by_draw(variables).assign_coords({"class": self.vocabulary.names})

    @property
    def sample_stats(self) -> "xr.Dataset":
        """Each draw's `acceptance_rate`, and whether NUTS was `diverging`."""
        draws = self._draws
        return _by_draw(
            {"acceptance_rate": draws.acceptance_rate, "diverging": draws.diverging > 0}
        )

    def watched(self) -> dict[str, np.ndarray]:
        """The draws on which convergence is judged, by name."""
        return watched(self._draws, self.vocabulary.names)

    def groups(self) -> "dict[str, xr.Dataset]":
        """See `Model.groups`."""
        return {"posterior": self.posterior, "sample_stats": self.sample_stats}

    def class_prior(self) -> "pd.DataFrame":
        """P(c) with its 95% interval, beside each class's share of the types and of the tokens."""
        import pandas as pd

        names, classes, _, counts = self.vocabulary
        low, high = np.quantile(self._class_prior, INTERVAL, (0, 1))
        columns = {
            "class": names,
            "score": self._class_prior.mean((0, 1)),
            "low": low,
            "high": high,
        }
        shares = {
            "type_share": np.bincount(classes) / len(classes),
            "token_share": np.bincount(classes, counts) / counts.sum(),
        }
        return pd.DataFrame(columns | shares)

    @cached_property
    def _lstms(self) -> "ClassLSTMs | None":
        if "lstm.readout.kernel" not in self.arrays:
            return None
        from pyp_jax.learners.pitman_yor.lstms import ClassLSTMs

        return ClassLSTMs(self.lexicon, self.arrays)

    @cached_property
    def _mixer(self) -> Mixer:
        priors = self._class_prior.reshape(-1, len(self.vocabulary.names))
        likelihood: Likelihood = getattr(self.learner, "likelihood", "whole")
        if likelihood != "tempered":
            return Mixer(priors, likelihood)
        if power := getattr(self.learner, "power", 0):
            return Mixer(priors, likelihood, power=power)
        held_out = self.arrays["held_out_log_base"], self.arrays["held_out_classes"]
        return Mixer(priors, likelihood, power_posterior(*held_out, priors.mean(0)))

    @property
    def power(self) -> float:
        """The power of P(f | c), as set or as held-out words chose; 1 if it is not tempered."""
        return self._mixer.power

    @cached_property
    def _class_forms(self) -> ClassForms:
        numbers = {name: number for number, name in enumerate(self.vocabulary.names)}
        labels = np.array([numbers[name] for name in self.arrays["labels"].tolist()])
        # Fits that differ only in their settings have the same rules.
        if (key := (ClassForms, labels.tobytes())) not in self.analysis.derived:
            self.analysis.derived[key] = ClassForms(self.analysis, labels)
        return self.analysis.derived[key]

    @cached_property
    def _types_of(self) -> dict[Word, list[int]]:
        found: dict[Word, list[int]] = {}
        for index, base in enumerate(self.vocabulary.bases):
            found.setdefault(base, []).append(index)
        return found

    def _evidence(self, words: Sequence[Word], wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By word and class: each member's log P(f | c), and the log weight of any tables."""
        known = np.full(wanted.shape, -1)
        for row, word in zip(known, words, strict=True):
            if types := self._types_of.get(word):
                row[self.vocabulary.classes[types]] = types
        if self._lstms is None:
            log_base = np.where(wanted, self.arrays["log_base"][0], -np.inf)[None]
        else:
            log_base = self._lstms.log_base(words, wanted)
        return log_base, log_reuse(self._draws, self.vocabulary.counts, known)

    def _weighed(self, words: Sequence[Word], table: Shares) -> Evidence:
        """The evidence for the classes that each word has shares of."""
        wanted = np.zeros((len(words), len(self.vocabulary.names)), bool)
        wanted[table.words, table.classes] = True
        log_base, log_known = self._evidence(words, wanted)
        log_known -= log_opening(self._draws)
        return Evidence(log_base, log_known, np.array([len(word) + 1 for word in words]))

    def classes(self, words: Sequence[Word], explain: bool) -> list[list[Answer]]:
        """See `CellModel.classes`."""
        names = self.vocabulary.names
        outcomes = np.arange(len(words) * len(names))
        word, label = np.divmod(outcomes, len(names))
        table, ends = (
            Shares(word, outcomes, label, np.ones(len(word))),
            INTERVAL if explain else None,
        )
        _, scores, bounds = self._mixer.mix(self._weighed(words, table), table, len(word), ends)
        values = np.column_stack([scores, bounds]).reshape(len(words), len(names), 3).tolist()
        return [
            [Answer((), name, *row) for name, row in zip(names, rows, strict=True)]
            for rows in values
        ]

    def score(self, candidates: Candidates) -> Scores:
        """Sum each form over the classes that give it. Classes that give none are dropped."""
        found, names = self._class_forms.shares(candidates), self.vocabulary.names
        shares = found.share * np.where(found.is_backed, 1, self._broad_rules)
        table = Shares(candidates.wug[found.candidate], found.candidate, found.label, shares)
        words = list(map(candidates.wugs.sounds.code.decode, candidates.wugs.words))
        evidence = self._weighed(words, table)
        parts, mass, _ = self._mixer.mix(evidence, table, len(candidates), None)
        listed = np.bincount(found.candidate, found.is_backed) > 0
        listed |= candidates.are_familiar() & (mass > 0)
        listed |= mass >= _LISTED_SHARE * over_runs(np.add, mass, candidates.wug)
        leading = np.lexsort((-parts, found.candidate))[run_starts(found.candidate)]

        def bounds(rows: Rows) -> Float[np.ndarray, "chosen 2"]:
            is_wanted = listed.copy()
            is_wanted[rows] = True
            some = Shares(*(column[is_wanted[found.candidate]] for column in table))
            return self._mixer.mix(evidence, some, len(candidates), INTERVAL, listed).bounds[rows]

        return Scores(
            among_listed(mass, listed, candidates.wug),
            listed,
            lambda rows: [names[label] for label in found.label[leading[rows]].tolist()],
            bounds,
            lambda rows: found.reasons(leading[rows]),
        )

    def predictive(self, wugs: Wugs) -> "pd.DataFrame":
        """The probability that the next token is each word, known or new, in each class.

        The columns are `wug`, `class`, `known`, `log_base` (log P(f | c)) and `log_probability`.
        """
        import pandas as pd

        texts, names = [wug.text for wug in as_wugs(wugs)], self.vocabulary.names
        words = [read_wug(text, self.lexicon)[0] for text in texts]
        log_base, log_known = self._evidence(words, np.ones((len(words), len(names)), bool))
        log_base = log_mean(log_base)
        log_probability = log_next(self._draws, self.vocabulary.counts, log_known, log_base)
        return pd.DataFrame(
            {
                "wug": np.repeat(texts, len(names)),
                "class": names * len(texts),
                "known": np.isfinite(log_known).ravel(),
                "log_base": log_base.ravel(),
                "log_probability": log_probability.ravel(),
            }
        )

    def _likeliest(self, words: Sequence[Word], label: int) -> list[Word]:
        """The likeliest form that a class gives each word; empty if it gives none."""
        forms: list[Word] = [()] * len(words)
        if len(candidates := propose(self.analysis, words)):
            shares = self._class_forms.shares(candidates)
            order = np.lexsort((shares.share, shares.is_backed))
            for row in shares.candidate[order[shares.label[order] == label]].tolist():
                forms[candidates.wug[row]] = candidates.wugs.sounds.code.decode(
                    candidates.forms[row]
                )
        return forms

    def regularisation(self, regular: str | None = None) -> "pd.DataFrame":
        """How likely each heard irregular word is to take the regular class instead (goed).

        The columns are `base`, `form`, `class`, `count`, `regularised` (the likeliest regular
        form), and the regular class's `score`, `low` and `high`. A word that was also heard as a
        regular is left out.

        Args:
            regular: The regular class. By default, the one with the most types.
        """
        import pandas as pd

        names, lexicon = self.vocabulary.names, self.lexicon
        if (regular := regular or names[0]) not in names:
            raise unknown("class", regular, names)
        number, labels = names.index(regular), self.arrays["labels"].tolist()
        regulars = set(self.vocabulary.by_class()[number])
        rows = [row for row in lexicon.commonest_first() if lexicon.bases[row] not in regulars]
        words = [lexicon.bases[row] for row in rows]
        table = []
        for row, classes, form in zip(
            rows,
            self.classes(words, True) if rows else [],
            self._likeliest(words, number),
            strict=True,
        ):
            heard = *lexicon.labels[row], labels[row], int(lexicon.counts[row])
            found = classes[number]
            table.append((*heard, lexicon.notation.write(form), found.score, found.low, found.high))
        columns = ["base", "form", "class", "count", "regularised", "score", "low", "high"]
        return pd.DataFrame(table, columns=columns)

    def simulate(
        self, tokens: int | None = None, seed: int = 0, prior: bool = False
    ) -> "pd.DataFrame":
        """A new corpus from the process: a row for each type, with `base`, `class` and `count`.

        Args:
            tokens: Its size; by default that of the training data.
            seed: For every random choice.
            prior: Draw the parameters from the NumPyro model's prior, not the posterior.
        """
        import pandas as pd

        rng, names = np.random.default_rng(seed), self.vocabulary.names
        source = self._prior if prior else self._draws
        discount, concentration, weights = draw_parameters(source, len(names), rng)
        size = int(self.lexicon.tokens if tokens is None else tokens)
        sizes = table_sizes(size, discount, concentration, rng)
        served = rng.choice(len(names), len(sizes), p=weights)
        forms, counts = list(self._types_of), Counter[tuple[Word, str]]()
        for number in np.unique(served).tolist():
            seated = sizes[served == number].tolist()
            if self._lstms is None:
                bases = [forms[index] for index in rng.integers(len(forms), size=len(seated))]
            else:
                bases = self._lstms.sample(number, len(seated), rng)
            for base, count in zip(bases, seated, strict=True):
                counts[base, names[number]] += count
        rows = [
            (self.lexicon.notation.write(base), name, n) for (base, name), n in counts.most_common()
        ]
        return pd.DataFrame(rows, columns=["base", "class", "count"])
