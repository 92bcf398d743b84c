"""What every fitted model can do: predict, and be saved."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from pyp_jax.learners.settings import Settings
from pyp_jax.learners.spelled import add_spellings, without_idle_spelling
from pyp_jax.lexicon.english import real_pasts
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.tags import find_cells
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, form_key, read_wug
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.phonology.notation import Piece, Word
from pyp_jax.runtime.arithmetic import arithmetic
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress
from pyp_jax.runtime.repeats import without_repeats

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


def _report(results: Sequence[Answers], may_fail: bool, reported: set[str]) -> None:
    """Name the wugs that were refused, unless `reported`. If all were, that `may_fail`."""
    refusals = [str(found) for found in results if isinstance(found, InputError)]
    if named := [refusal for refusal in dict.fromkeys(refusals) if refusal not in reported]:
        reported.update(named)
        more = len(named) - _NAMED_IN_NOTICES
        message = "\n".join(named[:_NAMED_IN_NOTICES]) + f"\n... and {more:,} more." * (more > 0)
        if may_fail and len(refusals) == len(results):
            raise InputError(message)
        log.warning("Not scored: %s", message)


def _records(wug: Wug, forms: Sequence[str], answers: Sequence[Answer]) -> list[Record]:
    echoed = {"wug": wug.text, "cell": "", **dict(wug.values)}
    return [
        echoed
        | {
            "cell": row.cell or echoed["cell"],
            "form": form,
            "class": row.label,
            "score": row.score,
            "low": row.low,
            "high": row.high,
            "why": row.why,
        }
        for form, row in zip(forms, answers, strict=True)
    ]


def batches(
    wugs: Wugs, lexicon: Lexicon, learners: Sequence[Settings], classes: bool
) -> Iterator[list[Wug]]:
    """The distinct wugs, a few at a time. Columns that no model uses do not make a wug distinct."""
    of_forms = {name for learner in learners for name in learner.form_columns}
    used = of_forms.union(["cell"], *(learner.condition for learner in learners))
    waiting = without_repeats(
        Wug(text, None if classes else form, tuple(pair for pair in values if pair[0] in used))
        for text, form, values in as_wugs(wugs, lexicon)
    )
    with progress("Predicting", None, "wugs", quiet=True) as bar:
        # Forms that are scored together may stand anywhere in a table.
        while some := list(islice(waiting, None if of_forms else WUGS_AT_ONCE)):
            yield some
            bar.update(len(some))


def as_frame(records: Iterable[Record], columns: Sequence[str]) -> "pd.DataFrame":
    """Rows as a table, which has no `spelling` if every wug is in IPA."""
    import pandas as pd

    table = pd.DataFrame(records, columns=columns)
    return table[without_idle_spelling(columns, table["wug"].unique())]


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

    def _real_pasts_first(
        self, wugs: Sequence[Wug], shown: list[list[Answer]], explain: bool
    ) -> None:
        """Put the real pasts of any real verb first, each with the score that it gets if given."""
        asked = [
            (at, wug._replace(form=past), form)
            for at, wug in enumerate(wugs)
            if wug.form is None
            for past, form in real_pasts(wug.text.strip()).items()
        ]
        results = self._batch([wug for _, wug, _ in asked], explain, False)
        for (at, wug, form), (_, found) in reversed(list(zip(asked, results, strict=True))):
            others = [row for row in shown[at] if row.form and row.form != form]
            shown[at] = [_shown(wug, found)[0]._replace(form=form), *others]

    def rows(
        self, wugs: Sequence[Wug], explain: bool, classes: bool, may_fail: bool, reported: set[str]
    ) -> list[list[Record]]:
        """Each wug's rows, for one batch. See `_report` for the last two arguments."""
        results, write = self._batch(wugs, explain, classes), self.lexicon.notation.write
        _report([found for _, found in results], may_fail and not wugs[0].form, reported)
        shown = [_shown(wug, found) for wug, (_, found) in zip(wugs, results, strict=True)]
        if is_english := self.lexicon.spelled and not classes:
            self._real_pasts_first(wugs, shown, explain)

        records = []
        for wug, (pieces, _), answers in zip(wugs, results, shown, strict=True):
            forms = [wug.form or write(row.form, pieces) for row in answers]
            rows = _records(wug, forms, answers)
            if is_english:
                add_spellings(rows, wug, [row.form for row in answers])
            records.append(rows)
        return records

    def records(self, wugs: Wugs, classes: bool = False, explain: bool = True) -> Iterator[Record]:
        """The rows of `predict` or `predict_classes` as dictionaries, as they are computed."""
        for number, some in enumerate(batches(wugs, self.lexicon, [self.learner], classes)):
            yield from chain.from_iterable(self.rows(some, explain, classes, not number, set()))

    def columns(self, classes: bool = False) -> list[str]:
        """The columns of `predict`, or of `predict_classes`."""
        context = [name for name in self.learner.condition if name in self.lexicon.columns]
        cell = ["cell"] * (len(self.cells) > 1)
        form = ["form", "spelling"] if self.lexicon.spelled else ["form"]
        scores = ["class", "score", "low", "high"]
        return ["wug", *context, *cell, *(scores if classes else [*form, *scores, "why"])]

    def predict(self, wugs: Wugs, explain: bool = True) -> "pd.DataFrame":
        """A row for each wug and form: `wug`, `form`, `class`, `score`, `low`, `high`, `why`.

        A wug that cannot be scored has one row, with no score and the reason. Spelled English
        wugs get a `spelling` too, and a real verb has its real past first.

        Args:
            wugs: A wug, a list of them, or a DataFrame or path with a `wug` column. A `form`
                column there scores just those candidates.
            explain: False leaves out the 95% intervals and the reasons, which is faster.
        """
        return as_frame(self.records(wugs, explain=explain), self.columns())

    def predict_classes(self, wugs: Wugs) -> "pd.DataFrame":
        """P(c | f): a row for each wug and class, with `score`, `low` and `high`."""
        return as_frame(self.records(wugs, classes=True), self.columns(classes=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a netCDF file that `pyp_jax.load` opens."""
        from pyp_jax.learners.storage import Saved, save

        saved = Saved(self.learner, self.lexicon, self.cells, self.seed, self.arrays, self.computed)
        save(saved, self.groups(), path)
