"""What every fitted model can do: predict, and be saved."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, form_key, read_wug
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from pyp_jax.learners.learner import Learner

INTERVAL = (0.025, 0.975)
_WUGS_AT_ONCE = 2000
_NAMED_IN_NOTICES = 10


class Query(NamedTuple):
    """A wug's segments, with its cell and attributes."""

    word: Word
    values: tuple[tuple[str, str], ...] = ()


class Candidate(NamedTuple):
    """A form that a model derives."""

    form: Word
    label: str
    score: float
    low: float = math.nan
    high: float = math.nan
    why: str = ""
    cell: str = ""


Record = dict[str, Any]


class Model(ABC):
    """A fitted model. A subclass defines `forms`.

    Attributes:
        learner: Its settings.
        lexicon: What it was trained on.
        seed: The seed of its random choices.
        arrays: What it learned, beyond the lexicon.
    """

    probabilistic: ClassVar[bool] = True
    """Whether a wug's scores sum to 1."""

    def __init__(self, learner: "Learner", lexicon: Lexicon, seed: int, arrays: Arrays) -> None:
        self.learner, self.lexicon, self.seed, self.arrays = learner, lexicon, seed, arrays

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

    def groups(self) -> "dict[str, xr.Dataset]":
        """Groups of a saved file that are meant for other programs to read."""
        return {}

    def _read(self, wugs: Sequence[Wug]) -> dict[str, tuple[Word, list[Piece]] | InputError]:
        read: dict[str, tuple[Word, list[Piece]] | InputError] = {}
        for text in dict.fromkeys(wug.text for wug in wugs):
            try:
                read[text] = read_wug(text, self.lexicon)
            except InputError as error:
                read[text] = error
        refusals = [str(result) for result in read.values() if isinstance(result, InputError)]
        if refusals:
            more = len(refusals) - _NAMED_IN_NOTICES
            message = "\n".join(refusals[:_NAMED_IN_NOTICES]) + (
                f"\n... and {more:,} more." * (more > 0)
            )
            if len(refusals) == len(read):
                raise InputError(message)
            log.warning("Not scored: %s", message)
        return read

    def _records(
        self, wug: Wug, pieces: list[Piece], found: list[Candidate], classes: bool
    ) -> Iterator[Record]:
        found = sorted(found, key=lambda c: (c.cell, -c.score, c.form, c.label))
        if wug.form is not None and not classes:
            key = form_key(wug.form, wug.text, self.lexicon)
            same = [candidate for candidate in found if "".join(candidate.form) == key]
            found = same or [
                Candidate((), "", 0.0, 0.0, 0.0, "the model does not derive this form")
            ]
        for form, label, score, low, high, why, cell in found or [
            Candidate((), "", math.nan, why="no rule applies")
        ]:
            record: Record = {"wug": wug.text} | ({"cell": cell} if cell else {})
            if not classes:
                record["form"] = wug.form or self.lexicon.notation.write(form, pieces)
            record |= {
                "class": label,
                "score": score,
                "low": min(low, score),
                "high": max(high, score),
            }
            yield record if classes else record | {"why": why}

    def records(self, wugs: Wugs, classes: bool = False, explain: bool = True) -> Iterator[Record]:
        """The rows of `predict` or `predict_classes` as dictionaries, a batch of wugs at a time."""
        listed = as_wugs(wugs)
        listed = list(dict.fromkeys(wug._replace(form=None) if classes else wug for wug in listed))
        read = self._read(listed)
        answer = self.classes if classes else self.forms
        with progress("Predicting", len(listed), "wugs", quiet=len(listed) <= _WUGS_AT_ONCE) as bar:
            for start in range(0, len(listed), _WUGS_AT_ONCE):
                some = [(wug, read[wug.text]) for wug in listed[start : start + _WUGS_AT_ONCE]]
                queries = {
                    Query(r[0], w.values): None for w, r in some if not isinstance(r, InputError)
                }
                answers = dict(
                    zip(queries, answer(list(queries), explain) if queries else [], strict=True)
                )
                for wug, result in some:
                    if isinstance(result, InputError):
                        refusal = [Candidate((), "", math.nan, why=str(result))]
                        (record,) = self._records(wug._replace(form=None), [], refusal, classes)
                        yield record | ({"form": wug.form} if wug.form else {})
                    else:
                        yield from self._records(
                            wug, result[1], answers[Query(result[0], wug.values)], classes
                        )
                bar.update(len(some))

    def predict(self, wugs: Wugs, explain: bool = True) -> "pd.DataFrame":
        """A row for each wug and form: `wug`, `form`, `class`, `score`, `low`, `high`, `why`.

        A wug that cannot be scored has one row, with no score and the reason.

        Args:
            wugs: A wug, a list of them, or a DataFrame or path with a `wug` column. A `form`
                column there scores just those candidates.
            explain: False leaves out the 95% intervals and the reasons, which is faster.
        """
        return _frame(
            self.records(wugs, explain=explain), ["form", "class", "score", "low", "high", "why"]
        )

    def predict_classes(self, wugs: Wugs) -> "pd.DataFrame":
        """P(c | f): a row for each wug and class, with `score`, `low` and `high`."""
        return _frame(self.records(wugs, classes=True), ["class", "score", "low", "high"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a netCDF file that `pyp_jax.load` opens."""
        from pyp_jax.learners.storage import save

        save(self, path)


def _frame(records: Iterator[Record], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    rows = list(records)
    cell = ["cell"] if any("cell" in row for row in rows) else []
    return pd.DataFrame(rows, columns=["wug", *cell, *columns])
