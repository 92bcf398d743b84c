"""A fitted Pitman-Yor learner: class probabilities, forms, the next word, and simulation."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.model import INTERVAL, Candidate, Model, Query
from pyp_jax.learners.pitman_yor.forms import ClassForms, class_forms
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wugs, as_wugs, read_wug
from pyp_jax.phonology.notation import Word
from pyp_jax.pyp.convergence import complaint
from pyp_jax.pyp.corpus import Posterior, Prior
from pyp_jax.pyp.mixing import Evidence, Likelihood, Mixer, Shares, log_mean, power_posterior
from pyp_jax.pyp.predictive import class_prior, log_next, log_opening, log_reuse
from pyp_jax.pyp.simulate import draw_parameters, table_sizes
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import unknown
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from pyp_jax.learners.pitman_yor.lstms import ClassLSTMs


class PitmanYorModel(Model):
    """What `PitmanYor.fit` and `PitmanYorFrequency.fit` return.

    Attributes:
        vocabulary: The types that were heard.
        converged: Whether R-hat and the effective sample size are good enough.
    """

    def __init__(self, learner: Learner, lexicon: Lexicon, seed: int, arrays: Arrays, prior: Prior):
        super().__init__(learner, lexicon, seed, arrays)
        self.vocabulary = Vocabulary.of(lexicon, arrays["labels"])
        self._prior = prior
        self._draws = Posterior(*(arrays[name] for name in Posterior._fields))
        self._class_prior = class_prior(self._draws, prior)
        problem = complaint(*arrays["convergence"])
        self.converged = problem is None
        if problem:
            log.warning(problem)

    @property
    def posterior(self) -> "xr.Dataset":
        """Draws of `discount`, the collapsed `class_prior` and `tables`, as ArviZ takes them."""
        import xarray as xr

        discount, class_tables, _ = self._draws
        chains, draws = map(np.arange, discount.shape)
        return xr.Dataset(
            {
                "discount": (("chain", "draw"), discount),
                "class_prior": (("chain", "draw", "class"), self._class_prior),
                "tables": (("chain", "draw"), class_tables.sum(-1)),
            },
            {"chain": chains, "draw": draws, "class": self.vocabulary.names},
        )

    def groups(self) -> "dict[str, xr.Dataset]":
        """See `Model.groups`."""
        return {"posterior": self.posterior}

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
        held_out = self.arrays["held_out_log_base"], self.arrays["held_out_classes"]
        return Mixer(priors, likelihood, power_posterior(*held_out, priors.mean(0)))

    @property
    def power(self) -> float:
        """The power of P(f | c) that held-out words chose, or 1 if it is not tempered."""
        return self._mixer.power

    @cached_property
    def _class_forms(self) -> ClassForms:
        numbers = {name: number for number, name in enumerate(self.vocabulary.names)}
        return class_forms(self.lexicon, tuple(numbers[n] for n in self.arrays["labels"].tolist()))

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

    def _mixed(
        self, words: Sequence[Word], shares: Sequence[dict[int, np.ndarray]], explain: bool
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Mix each word's classes, given how each class is shared among some outcomes.

        Returns:
            For each word, each class's part of each outcome's probability, and their intervals.
        """
        tables = [np.array(list(by_class.values()), ndmin=2) for by_class in shares]
        firsts = np.cumsum([0, *(table.shape[1] for table in tables)])
        entries = [
            (word, firsts[word] + outcome, number, row[outcome])
            for word, by_class in enumerate(shares)
            for number, row in by_class.items()
            for outcome in np.flatnonzero(row)
        ]
        columns = np.array(entries).reshape(-1, 4).T
        sparse = Shares._make([*columns[:3].astype(int), columns[3]])
        wanted = np.zeros((len(words), len(self.vocabulary.names)), bool)
        wanted[sparse.words, sparse.classes] = True
        log_base, log_known = self._evidence(words, wanted)
        log_known -= log_opening(self._draws, self._prior)
        evidence = Evidence(log_base, log_known, np.array([len(word) + 1 for word in words]))
        mixture = self._mixer.mix(evidence, sparse, firsts[-1], INTERVAL if explain else None)
        parts, results = iter(mixture.parts), []
        for table, first in zip(tables, firsts, strict=False):
            table[table > 0] = np.fromiter(parts, float, np.count_nonzero(table))
            results.append((table, mixture.bounds[first : first + table.shape[1]]))
        return results

    def classes(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """See `Model.classes`."""
        names = self.vocabulary.names
        each = dict(enumerate(np.eye(len(names))))
        return [
            [
                Candidate((), *row)
                for row in zip(names, parts.sum(0).tolist(), *bounds.T.tolist(), strict=True)
            ]
            for parts, bounds in self._mixed(
                [query.word for query in queries], [each] * len(queries), explain
            )
        ]

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Sum each form over the classes that give it. Classes that give none are dropped."""
        words = [query.word for query in queries]
        spelled = self._class_forms.spell(words, explain)
        listed = [list(dict.fromkeys(spelling.form for spelling in own)) for own in spelled]
        shares: list[dict[int, np.ndarray]] = [{} for _ in words]
        for table, own, forms in zip(shares, spelled, listed, strict=True):
            for number, form, share, _ in own:
                table.setdefault(number, np.zeros(len(forms)))[forms.index(form)] += share
        results = []
        for (parts, bounds), table, own, forms in zip(
            self._mixed(words, shares, explain), shares, spelled, listed, strict=True
        ):
            whys = {(spelling.number, spelling.form): spelling.why for spelling in own}
            numbers = list(table)
            leaders = [numbers[row] for row in parts.argmax(0).tolist()] if forms else []
            results.append(
                [
                    Candidate(
                        form,
                        self.vocabulary.names[leader],
                        score,
                        low,
                        high,
                        whys.get((leader, form), ""),
                    )
                    for form, leader, score, (low, high) in zip(
                        forms, leaders, parts.sum(0).tolist(), bounds.tolist(), strict=True
                    )
                ]
            )
        return results

    def predictive(self, wugs: Wugs) -> "pd.DataFrame":
        """The probability that the next token is each word, known or new, in each class.

        The columns are `wug`, `class`, `known`, `log_base` (log P(f | c)) and `log_probability`.
        """
        import pandas as pd

        texts, names = [wug.text for wug in as_wugs(wugs)], self.vocabulary.names
        words = [read_wug(text, self.lexicon)[0] for text in texts]
        log_base, log_known = self._evidence(words, np.ones((len(words), len(names)), bool))
        log_base = log_mean(log_base)
        log_probability = log_next(
            self._draws, self._prior, self.vocabulary.counts, log_known, log_base
        )
        return pd.DataFrame(
            {
                "wug": np.repeat(texts, len(names)),
                "class": names * len(texts),
                "known": np.isfinite(log_known).ravel(),
                "log_base": log_base.ravel(),
                "log_probability": log_probability.ravel(),
            }
        )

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
        found = self.classes(list(map(Query, words)), True) if rows else []
        spelled = self._class_forms.spell(words, False) if rows else []
        table = []
        for row, classes, spellings in zip(rows, found, spelled, strict=True):
            _, form = max(
                ((s.share, s.form) for s in spellings if s.number == number), default=(0, ())
            )
            heard = *lexicon.labels[row], labels[row], int(lexicon.counts[row])
            table.append((*heard, lexicon.notation.write(form), *classes[number][2:5]))
        columns = ["base", "form", "class", "count", "regularised", "score", "low", "high"]
        return pd.DataFrame(table, columns=columns)

    def simulate(
        self, tokens: int | None = None, seed: int = 0, prior: bool = False
    ) -> "pd.DataFrame":
        """A new corpus from the process: a row for each type, with `base`, `class` and `count`.

        Args:
            tokens: Its size; by default that of the training data.
            seed: For every random choice.
            prior: Draw the discount and the class prior from their priors, not the posterior.
        """
        import pandas as pd

        rng, names = np.random.default_rng(seed), self.vocabulary.names
        discount, weights = draw_parameters(
            None if prior else self._draws, self._prior, len(names), rng
        )
        size = int(self.lexicon.tokens if tokens is None else tokens)
        sizes = table_sizes(size, discount, self._prior.concentration, rng)
        served = rng.choice(len(names), len(sizes), p=weights)
        forms, counts = list(self._types_of), Counter[tuple[Word, str]]()
        for number in np.unique(served).tolist():
            own = sizes[served == number].tolist()
            if self._lstms is None:
                bases = [forms[index] for index in rng.integers(len(forms), size=len(own))]
            else:
                bases = self._lstms.sample(number, len(own), rng)
            for base, count in zip(bases, own, strict=True):
                counts[base, names[number]] += count
        rows = [
            (self.lexicon.notation.write(base), name, n) for (base, name), n in counts.most_common()
        ]
        return pd.DataFrame(rows, columns=["base", "class", "count"])
