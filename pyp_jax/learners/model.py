"""What every fitted model can do: predict, and be saved."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, form_key, read_form, read_wug
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.runtime.arithmetic import arithmetic
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from pyp_jax.learners.learner import Learner

INTERVAL = (0.025, 0.975)
WUGS_AT_ONCE = 2000
_NAMED_IN_NOTICES = 10


class Query(NamedTuple):
    """A wug's segments, with its cell and attributes, and any form that is `offered` for it."""

    word: Word
    values: tuple[tuple[str, str], ...] = ()
    offered: Word = ()


class Candidate(NamedTuple):
    """A form that a model derives. Only a hybrid's has `sources`."""

    form: Word
    label: str
    score: float
    low: float = math.nan
    high: float = math.nan
    why: str = ""
    cell: str = ""
    sources: Any = None


Record = dict[str, Any]


class Model(ABC):
    """A fitted model. A subclass defines `forms`.

    Attributes:
        learner: Its settings.
        lexicon: What it was trained on.
        seed: The seed of its random choices.
        arrays: What it learned, beyond the lexicon.
        computed: The `device`, `precision` and `jax_settings` of its training, where known.
    """

    probabilistic: ClassVar[bool] = True
    """Whether a wug's scores sum to 1."""
    meaning: ClassVar[str] = "a probability"
    """What a form's score is."""
    takes_offers: ClassVar[bool] = False
    """Whether it can score a given form that it would not have listed."""

    def __init__(self, learner: "Learner", lexicon: Lexicon, seed: int, arrays: Arrays) -> None:
        self.learner, self.lexicon, self.seed, self.arrays = learner, lexicon, seed, arrays
        self.computed = arithmetic().attributes()

    def __repr__(self) -> str:
        return f"<{self.learner.name} model of {self.lexicon.summary()}>"

    @abstractmethod
    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Each query's distinct forms; with intervals and reasons only if `explain`."""

    def classes(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """Each query's class probabilities, as candidates without a form."""
        raise InputError(
            f"Only pyp and pyp-frequency give class probabilities, not {self.learner.name}."
        )

    def propensity(self, score: float) -> float:
        """What a form's chance of being produced or chosen is proportional to."""
        return score

    def named_parts(self) -> "dict[str, Model]":
        """The models of each cell and attribute value by name; usually just this one."""
        return {"": self}

    def groups(self) -> "dict[str, xr.Dataset]":
        """Groups of a saved file that are meant for other programs to read."""
        return {}

    def _read(
        self, wugs: Sequence[Wug]
    ) -> tuple[dict[str, tuple[Word, list[Piece]]], dict[str, InputError]]:
        words, refusals = {}, {}
        for text in dict.fromkeys(wug.text for wug in wugs):
            try:
                words[text] = read_wug(text, self.lexicon)
            except InputError as error:
                refusals[text] = error
        return words, refusals

    def _offered(self, wug: Wug) -> Word:
        with suppress(InputError):
            if wug.form and self.takes_offers:
                return read_form(wug.form, wug.text, self.lexicon)
        return ()

    def answers(
        self, wugs: Iterable[Wug], classes: bool = False, explain: bool = True
    ) -> Iterator[tuple[Wug, list[Piece], list[Candidate] | InputError]]:
        """Each wug with its pieces, and its candidates or why it is refused, a batch at a time."""
        method, wugs, first = self.classes if classes else self.forms, iter(wugs), True
        with progress("Predicting", None, "wugs", quiet=True) as bar:
            while some := list(islice(wugs, WUGS_AT_ONCE)):
                words, refusals = self._read(some)
                if refusals:
                    more = len(refusals) - _NAMED_IN_NOTICES
                    named = map(str, islice(refusals.values(), _NAMED_IN_NOTICES))
                    message = "\n".join(named) + f"\n... and {more:,} more." * (more > 0)
                    if first and not words:
                        raise InputError(message)
                    log.warning("Not scored: %s", message)
                asked = {
                    w: Query(words[w.text][0], w.values, self._offered(w))
                    for w in some
                    if w.text in words
                }
                queries = list(dict.fromkeys(asked.values()))
                found = dict(zip(queries, method(queries, explain) if queries else [], strict=True))
                for wug in some:
                    if wug.text in refusals:
                        yield wug, [], refusals[wug.text]
                    else:
                        yield wug, words[wug.text][1], found[asked[wug]]
                bar.update(len(some))
                first = False

    def _listed(self, wug: Wug, found: list[Candidate] | InputError) -> list[Candidate]:
        """The rows to show for a wug: never none."""
        if not isinstance(found, InputError) and wug.form is not None:
            try:
                key = form_key(wug.form, wug.text, self.lexicon)
            except InputError as error:
                return self._listed(wug, error)
            same = [candidate for candidate in found if "".join(candidate.form) == key]
            return same or [Candidate((), "", 0.0, 0.0, 0.0, "the model does not derive this form")]
        if isinstance(found, InputError) or not found:
            return [Candidate((), "", math.nan, why=str(found or "no rule applies"))]
        return sorted(found, key=lambda c: (c.cell, -c.score, c.form, c.label))

    def _distinct(self, wugs: Wugs, classes: bool) -> Iterator[Wug]:
        """Columns that the model does not use must not make a repeated wug a new one."""
        used, seen = {"cell", *self.learner.condition}, set()
        for text, form, values in as_wugs(wugs, self.lexicon):
            wug = Wug(text, None if classes else form, tuple(p for p in values if p[0] in used))
            if (key := wug if wug.form or wug.values else text) not in seen:
                seen.add(key)
                yield wug

    def records(self, wugs: Wugs, classes: bool = False, explain: bool = True) -> Iterator[Record]:
        """The rows of `predict` or `predict_classes` as dictionaries, as they are computed."""
        for wug, pieces, found in self.answers(self._distinct(wugs, classes), classes, explain):
            given = {name: value for name, value in wug.values if name != "cell"}
            for form, label, score, low, high, why, cell, _ in self._listed(wug, found):
                record: Record = {
                    "wug": wug.text,
                    **given,
                    "cell": cell,
                    "class": label,
                    "score": score,
                }
                record |= {"low": min(low, score), "high": max(high, score), "why": why}
                yield record | {"form": wug.form or self.lexicon.notation.write(form, pieces)}

    def columns(self, classes: bool = False) -> list[str]:
        """The columns of `predict`, or of `predict_classes`."""
        context = [name for name in self.learner.condition if name in self.lexicon.columns]
        cell = ["cell"] * (len(set(self.lexicon.columns.get("cell", ()))) > 1)
        scores = ["class", "score", "low", "high"]
        return ["wug", *context, *cell, *(scores if classes else ["form", *scores, "why"])]

    def predict(self, wugs: Wugs, explain: bool = True) -> "pd.DataFrame":
        """A row for each wug and form: `wug`, `form`, `class`, `score`, `low`, `high`, `why`.

        A wug that cannot be scored has one row, with no score and the reason.

        Args:
            wugs: A wug, a list of them, or a DataFrame or path with a `wug` column. A `form`
                column there scores just those candidates.
            explain: False leaves out the 95% intervals and the reasons, which is faster.
        """
        import pandas as pd

        return pd.DataFrame(self.records(wugs, explain=explain), columns=self.columns())

    def predict_classes(self, wugs: Wugs) -> "pd.DataFrame":
        """P(c | f): a row for each wug and class, with `score`, `low` and `high`."""
        import pandas as pd

        return pd.DataFrame(self.records(wugs, classes=True), columns=self.columns(classes=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a netCDF file that `pyp_jax.load` opens."""
        from pyp_jax.learners.storage import save

        save(self, path)
