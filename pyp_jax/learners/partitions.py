"""One model for each paradigm cell, and for each value of the attributes that condition it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyp_jax.learners.model import Answer, Model, Query
from pyp_jax.learners.scoring import CellModel
from pyp_jax.learners.settings import Settings
from pyp_jax.lexicon.attributes import DERIVED, derive
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.candidates import propose
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log
from pyp_jax.tables.numbers import MISSING

if TYPE_CHECKING:
    import xarray as xr

MAX_PARTS = 1000
Key = tuple[str, tuple[str, ...]]
"""A cell and attribute values. With no values, all the cell's words."""


def _folded(value: str) -> str:
    return "" if value in MISSING else value.casefold()


def _rows_by_values(lexicon: Lexicon, condition: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    for name in condition:
        if name not in lexicon.columns and name not in DERIVED:
            raise unknown("attribute", name, [*lexicon.columns, *DERIVED])
    columns = [
        [_folded(value) for value in lexicon.columns[name]]
        if name in lexicon.columns
        else derive(name, lexicon.bases, lexicon.features)
        for name in condition
    ]
    rows = defaultdict(list)
    for row, values in enumerate(zip(*columns, strict=True)):
        if all(values):
            rows[values].append(row)
    return dict(sorted(rows.items()))


def partition(cells: dict[str, Analysis], condition: Sequence[str]) -> dict[Key, Analysis]:
    """The words of each cell, followed by those of each combination of values in that cell."""
    rows = {cell: _rows_by_values(whole.lexicon, condition) for cell, whole in cells.items()}
    if (count := len(cells) + sum(map(len, rows.values()))) > MAX_PARTS:
        raise InputError(
            f"The cells and attributes make {count:,} models; the limit is {MAX_PARTS:,}."
        )
    parts: dict[Key, Analysis] = {}
    for cell, whole in cells.items():
        parts[cell, ()] = whole
        for values, some in rows[cell].items():
            if (key := (tuple(condition), values)) not in whole.derived:
                whole.derived[key] = whole.take(some)
            parts[cell, values] = whole.derived[key]
    return parts


def joined_arrays(parts: Sequence[Arrays]) -> Arrays:
    """The arrays of several parts, under names that keep them apart."""
    return {f"part{index}_{k}": v for index, part in enumerate(parts) for k, v in part.items()}


def arrays_of(arrays: Arrays, index: int) -> Arrays:
    """One part's share of `joined_arrays`."""
    prefix = f"part{index}_"
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}


class Partitioned(Model):
    """Sends each wug to the model of its cell and attribute values.

    A wug without a cell gets forms for every cell. One whose values are missing, unseen, or too
    rare to give any form goes to the model of its whole cell.

    Attributes:
        parts: The models, by cell and values.
    """

    def __init__(self, learner: Settings, lexicon: Lexicon, seed: int, parts: dict[Key, CellModel]):
        arrays = joined_arrays([part.arrays for part in parts.values()])
        super().__init__(learner, lexicon, seed, arrays)
        self.parts = parts
        first = next(iter(parts.values()))
        self.probabilistic, self.meaning = first.probabilistic, first.meaning

    @property
    def cells(self) -> dict[str, Analysis]:
        """See `Model.cells`."""
        return {cell: part.analysis for (cell, values), part in self.parts.items() if not values}

    def named_parts(self) -> dict[str, Model]:
        """See `Model.named_parts`."""
        return {
            " ".join([c, *v]).strip() or "all words": part for (c, v), part in self.parts.items()
        }

    def groups(self) -> "dict[str, xr.Dataset]":
        """Each part's groups, numbered in the order of `parts`."""
        numbered = enumerate(self.parts.values())
        return {
            f"part{i}/{name}": group
            for i, part in numbered
            for name, group in part.groups().items()
        }

    def _values(self, queries: Sequence[Query]) -> list[tuple[str, ...]]:
        given = [dict(query.values) for query in queries]
        columns = []
        for name in self.learner.split_by:
            if name not in self.lexicon.columns:
                columns.append(
                    derive(name, [query.word for query in queries], self.lexicon.features)
                )
                continue
            columns.append([_folded(values.get(name, "")) for values in given])
            seen = set(map(_folded, self.lexicon.columns[name]))
            if strange := sorted(set(columns[-1]) - seen - {""}):
                log.warning(
                    "No word has the %s %s, only %s, so words of every %s count for those wugs.",
                    *(name, ", ".join(strange), ", ".join(sorted(seen - {""})), name),
                )
            if lacking := columns[-1].count(""):
                log.info(
                    "Wugs without a %s (%d) are scored by words of every %s.", name, lacking, name
                )
        return list(zip(*columns, strict=True)) if columns else [()] * len(queries)

    def route(self, queries: Sequence[Query]) -> dict[Key, list[int]]:
        """The positions of the queries that each part answers."""
        jobs = defaultdict(list)
        for at, (query, values) in enumerate(zip(queries, self._values(queries), strict=True)):
            for cell in self.find_cells(dict(query.values).get("cell", "")):
                jobs[(cell, values) if (cell, values) in self.parts else (cell, ())].append(at)
        return jobs

    def answer(
        self, queries: Sequence[Query], explain: bool = True, classes: bool = False
    ) -> list[list[Answer]]:
        """See `Model.answer`."""
        jobs = self.route(queries)
        # A wug that names just one cell keeps its own spelling of it.
        names = [dict(query.values).get("cell", "") for query in queries]
        is_named = [name and len(self.find_cells(name)) == 1 for name in names]
        results: list[list[Answer]] = [[] for _ in queries]
        # The model of a whole cell comes first, so in reverse it can take what the others leave.
        for (cell, values), part in reversed(self.parts.items()):
            asked = jobs[cell, values]
            answers = part.answer([queries[at] for at in asked], explain, classes) if asked else []
            for at, found in zip(asked, answers, strict=True):
                results[at] += found if is_named[at] else [row._replace(cell=cell) for row in found]
                if values and not found and not _derives(part, queries[at]):
                    jobs[cell, ()].append(at)
        return results


def _derives(part: CellModel, query: Query) -> bool:
    """Whether a part that lacks a query's given form has any other for its wug."""
    return query.given is not None and len(propose(part.analysis, [query.word])) > 0
