"""Scoring a pool of new words: each gets two rival forms, with every model's score for both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int, Shaped

from pyp_jax.learners.model import Model, Query
from pyp_jax.learners.partitions import Partitioned
from pyp_jax.learners.scoring import CellModel
from pyp_jax.morphology.candidates import Candidates, propose
from pyp_jax.runtime.progress import progress

_AT_ONCE = 2500
_SAME_CLASS = 0.01  # What is left of a rival's claim if it is of the best form's class.
_UNLIKELY = 1e-6  # And of any form's, if it is illegal or only one word has its change.


@dataclass(frozen=True)
class Pool:
    """Wugs with two forms each: the *usual* one, whose class has more words, and its *rival*.

    Attributes:
        wug: Each one's position among the queries that were scored.
        forms: Coded.
        classes: Of each form.
        changes: The change that gives each form, in words.
        scores: Each model's.
    """

    wug: Int[np.ndarray, " wugs"]
    forms: Shaped[np.ndarray, "wugs 2"]
    classes: Shaped[np.ndarray, "wugs 2"]
    changes: Shaped[np.ndarray, "wugs 2"]
    scores: Float[np.ndarray, "wugs 2 models"]

    def __len__(self) -> int:
        return len(self.wug)

    def take(self, rows: Int[np.ndarray, " chosen"]) -> "Pool":
        """Some of the wugs."""
        return Pool(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def lean(self) -> Float[np.ndarray, "wugs models"]:
        """The rival's score less the usual form's, over their sum: from -1 to 1.

        The sum is raised a little, so that a model which rejects both forms favours neither.
        """
        return (self.scores[:, 1] - self.scores[:, 0]) / (self.scores.sum(1) + 0.02)

    def groups(self, by_change: bool = False) -> list[Int[np.ndarray, " members"]]:
        """The wugs of each pair of classes, or of each usual class with each rival change."""
        rivals = self.changes if by_change else self.classes
        keys = pd.DataFrame({"usual": self.classes[:, 0], "rival": rivals[:, 1]})
        return list(keys.groupby(["usual", "rival"]).indices.values())


def _parts(model: Model, queries: Sequence[Query]) -> Iterator[tuple[CellModel, np.ndarray]]:
    """The models that share out some queries, each with as many positions as fit in memory."""
    if isinstance(model, Partitioned):
        shares = [(model.parts[key], some) for key, some in model.route(queries).items()]
    else:
        assert isinstance(model, CellModel)
        shares = [(model, list(range(len(queries))))]
    for part, positions in shares:
        step = part.words_at_once(explain=False)
        for start in range(0, len(positions), step):
            yield part, np.array(positions[start : start + step])


def _are_likely(candidates: Candidates) -> Bool[np.ndarray, " candidates"]:
    """Whether each form is legal, and given by a change that several words have.

    That holds even for a model without phonology, lest people be asked about snorpd.
    """
    analysis, derivations = candidates.analysis, candidates.derivations
    if analysis.options.repairs != "none":
        is_shared = np.bincount(analysis.change)[analysis.attested_change[derivations.change]] > 1
        return candidates.has(is_shared & ~derivations.is_illegal)
    if _are_likely not in analysis.derived:
        options = analysis.options._replace(repairs="boundary")
        analysis.derived[_are_likely] = replace(analysis, options=options, known_phonology=None)
    words = list(map(candidates.wugs.sounds.code.decode, candidates.wugs.words))
    judged = propose(analysis.derived[_are_likely], words)
    likely = set(compress(zip(judged.wug.tolist(), judged.forms, strict=True), _are_likely(judged)))
    pairs = zip(candidates.wug.tolist(), candidates.forms, strict=True)
    return np.array([pair in likely for pair in pairs])


def _table(part: CellModel, queries: Sequence[Query], positions: np.ndarray) -> pd.DataFrame:
    """A row for each candidate of some wugs."""
    analysis = part.analysis
    candidates = part.propose([(queries[at].word, queries[at].values) for at in positions])
    if not len(candidates):
        return pd.DataFrame()
    scores, derivations = part.score(candidates), candidates.derivations
    change = derivations.change[candidates.best(analysis.shares[derivations.change])]
    names = np.array([one.describe(analysis.sounds) for one in analysis.changes], object)
    columns = {
        "wug": positions[candidates.wug],
        "form": pd.Series(candidates.forms, dtype=object),
        "score": scores.value,
        "class": pd.Series(scores.labels(np.arange(len(candidates))), dtype=object),
        "change": pd.Series(names[change], dtype=object),
        "share": analysis.shares[change],
        "is_likely": _are_likely(candidates),
    }
    return pd.DataFrame(columns)


def _two_forms(tables: Sequence[pd.DataFrame], class_sizes: pd.Series) -> Pool:
    """Each wug's best form, and the best of the rest by any model, from each model's candidates."""
    rows = pd.concat(tables, keys=range(len(tables)), names=["model", "row"]).reset_index("model")
    number = rows.groupby(["wug", "form"], sort=False).ngroup().to_numpy()
    scores = np.zeros((number.max() + 1, len(tables)))
    scores[number, rows["model"]] = rows["score"]
    forms = rows.iloc[np.unique(number, return_index=True)[1]].reset_index(drop=True)

    wug = forms["wug"].to_numpy()
    shares = scores / pd.DataFrame(scores).groupby(wug).transform("max").to_numpy().clip(1e-300)
    shares *= np.where(forms["is_likely"], 1, _UNLIKELY)[:, None]
    best = pd.Series(shares.mean(1)).groupby(wug).transform("idxmax").to_numpy()
    classes = forms["class"].to_numpy()
    claim = shares.max(1) * np.where(classes == classes[best], _SAME_CLASS, 1)
    is_other = best != np.arange(len(forms))
    second = pd.Series(claim)[is_other].groupby(wug[is_other]).idxmax().to_numpy(int)

    pairs = np.column_stack([best[second], second])
    size = (forms["class"].map(class_sizes).fillna(0) + forms["share"]).to_numpy()
    pairs = np.take_along_axis(pairs, np.argsort(-size[pairs], axis=1, kind="stable"), 1)
    named = (forms[name].to_numpy()[pairs] for name in ("form", "class", "change"))
    return Pool(wug[second], *named, scores[pairs])  # type: ignore[call-arg]


def score_pool(models: Sequence[Model], queries: Sequence[Query], cell: str) -> Pool:
    """Score wugs of one paradigm cell. Those that have fewer than two forms are left out."""
    class_sizes = pd.Series(models[0].cells[cell].classes).value_counts()
    empty = np.empty((0, 2), object)
    pools = [Pool(np.empty(0, int), empty, empty, empty, np.empty((0, 2, len(models))))]
    names = " and ".join(model.learner.name for model in models)
    with progress(f"Scoring {len(queries):,} words with {names}", len(queries), "words") as bar:
        for start in range(0, len(queries), _AT_ONCE):
            some = queries[start : start + _AT_ONCE]
            tables = [
                pd.concat(_table(part, some, positions) for part, positions in _parts(model, some))
                for model in models
            ]
            if all(map(len, tables)):
                pools.append(_two_forms(tables, class_sizes))
                pools[-1].wug[:] += start
            bar.update(len(some))
    return Pool(*(np.concatenate([getattr(p, f.name) for p in pools]) for f in fields(Pool)))
