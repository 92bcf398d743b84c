"""What every fitted model can do: predict, and be saved."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.tags import find_cells
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, form_key, read_wug
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.runtime.arithmetic import arithmetic
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

INTERVAL = (0.025, 0.975)
WUGS_AT_ONCE = 2000
_NAMED_IN_NOTICES = 10


class Query(NamedTuple):
    """A wug as models take it.

    Attributes:
        word: Its segments.
        values: Pairs of a name and a value, for its cell and attributes.
        given: The segments of the one form to score, run together; None to list the forms.
    """

    word: Word
    values: tuple[tuple[str, str], ...] = ()
    given: str | None = None


class Answer(NamedTuple):
    """A row of predictions for a wug. `label` is its class."""

    form: Word
    label: str
    score: float
    low: float = math.nan
    high: float = math.nan
    why: str = ""
    cell: str = ""


Answers = list[Answer] | InputError
"""A wug's rows, or why it is refused."""
Record = dict[str, Any]

_UNDERIVED = Answer((), "", 0.0, 0.0, 0.0, "no change of the lexicon gives this form")


def _shown(wug: Wug, found: Answers) -> list[Answer]:
    """The rows to show for a wug, best first: never none."""
    if isinstance(found, InputError):
        return [Answer((), "", math.nan, why=str(found))]
    if not found:
        return [Answer((), "", math.nan, why="no rule applies") if wug.form is None else _UNDERIVED]
    return sorted(found, key=lambda row: (row.cell, -row.score, row.form, row.label))


def _report(results: Iterable[Answers], may_fail: bool) -> None:
    """Name the wugs that were refused. If `may_fail` and all were, that is an error."""
    results = list(results)
    if refusals := [str(found) for found in results if isinstance(found, InputError)]:
        named = list(dict.fromkeys(refusals))
        more = len(named) - _NAMED_IN_NOTICES
        message = "\n".join(named[:_NAMED_IN_NOTICES]) + f"\n... and {more:,} more." * (more > 0)
        if may_fail and len(refusals) == len(results):
            raise InputError(message)
        log.warning("Not scored: %s", message)


class Model(ABC):
    """A fitted model.

    Attributes:
        learner: Its settings.
        lexicon: What it was trained on.
        seed: The seed of its random choices.
        arrays: What it learned, beyond the lexicon's analysis.
        computed: The `device`, `precision` and `jax_settings` of its training, where known.
    """

    probabilistic: bool = True
    """Whether a wug's scores sum to 1."""
    meaning: str = "a probability"
    """What a form's score is."""

    def __init__(self, learner: Settings, lexicon: Lexicon, seed: int, arrays: Arrays) -> None:
        self.learner, self.lexicon, self.seed, self.arrays = learner, lexicon, seed, arrays
        self.computed = arithmetic().attributes()
        self._cells_named: dict[str, list[str]] = {}

    def __repr__(self) -> str:
        return f"<{self.learner.name} model of {self.lexicon.summary()}>"

    @property
    @abstractmethod
    def cells(self) -> dict[str, Analysis]:
        """The analysis of each paradigm cell."""

    @abstractmethod
    def answer(
        self, queries: Sequence[Query], explain: bool = True, classes: bool = False
    ) -> list[list[Answer]]:
        """Each query's forms or classes; with intervals and reasons only if `explain`."""

    def named_parts(self) -> "dict[str, Model]":
        """The models of each cell and attribute value by name; usually just this one."""
        return {"": self}

    def groups(self) -> "dict[str, xr.Dataset]":
        """Groups of a saved file that are meant for other programs to read."""
        return {}

    def find_cells(self, name: str) -> list[str]:
        """The cells that a wug's `cell` means: all, if it is empty. To find none is an error."""
        if name not in self._cells_named:
            cells = list(self.cells)
            self._cells_named[name] = find_cells(name, cells) if name and any(cells) else cells
        return self._cells_named[name]

    def read(self, wug: Wug) -> tuple[Query, list[Piece]]:
        """A wug as a query, and its pieces as typed. The error says why it cannot be scored."""
        word, pieces = read_wug(wug.text, self.lexicon)
        if wug.values:
            self.find_cells(dict(wug.values).get("cell", ""))
        given = None if wug.form is None else form_key(wug.form, wug.text, self.lexicon)
        return Query(word, wug.values, given), pieces

    def _batch(
        self, wugs: Sequence[Wug], explain: bool, classes: bool
    ) -> list[tuple[list[Piece], Answers]]:
        read, refused = {}, {}
        for wug in wugs:
            try:
                read[wug] = self.read(wug)
            except InputError as error:
                refused[wug] = error
        found = self.answer([query for query, _ in read.values()], explain, classes) if read else []
        answers = dict(zip(read, found, strict=True))
        return [(read[w][1], answers[w]) if w in read else ([], refused[w]) for w in wugs]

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
        waiting, is_first, write = self._distinct(wugs, classes), True, self.lexicon.notation.write
        with progress("Predicting", None, "wugs", quiet=True) as bar:
            while some := list(islice(waiting, WUGS_AT_ONCE)):
                results = self._batch(some, explain, classes)
                _report((found for _, found in results), is_first and not some[0].form)
                for wug, (pieces, found) in zip(some, results, strict=True):
                    echoed = {"wug": wug.text, "cell": "", **dict(wug.values)}
                    for row in _shown(wug, found):
                        yield echoed | {
                            "cell": row.cell or echoed["cell"],
                            "form": wug.form or write(row.form, pieces),
                            "class": row.label,
                            "score": row.score,
                            "low": row.low,
                            "high": row.high,
                            "why": row.why,
                        }
                bar.update(len(some))
                is_first = False

    def columns(self, classes: bool = False) -> list[str]:
        """The columns of `predict`, or of `predict_classes`."""
        context = [name for name in self.learner.condition if name in self.lexicon.columns]
        cell = ["cell"] * (len(self.cells) > 1)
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
        from pyp_jax.learners.storage import Saved, save

        saved = Saved(self.learner, self.lexicon, self.cells, self.seed, self.arrays, self.computed)
        save(saved, self.groups(), path)
