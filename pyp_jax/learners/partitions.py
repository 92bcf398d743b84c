"""One model for each paradigm cell, and for each value of the attributes that condition it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyp_jax.learners.model import Candidate, Model, Query
from pyp_jax.lexicon.attributes import DERIVED, derive
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.tags import find_cells
from pyp_jax.runtime.cache import Arrays
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.progress import log
from pyp_jax.tables.numbers import MISSING

if TYPE_CHECKING:
    import xarray as xr

    from pyp_jax.learners.learner import Learner

MAX_PARTS = 1000
Key = tuple[str, tuple[str, ...]]
"""A cell and attribute values. With no values, all the cell's words."""


def _folded(value: str) -> str:
    return "" if value in MISSING else value.casefold()


def partition(lexicon: Lexicon, condition: Sequence[str]) -> dict[Key, Lexicon]:
    """The words of each cell, and those of each cell and combination of values."""
    for name in condition:
        if name not in lexicon.columns and name not in DERIVED:
            raise unknown("attribute", name, [*lexicon.columns, *DERIVED])
    columns = [
        [_folded(value) for value in lexicon.columns[name]]
        if name in lexicon.columns
        else derive(name, lexicon.bases, lexicon.features)
        for name in condition
    ]
    rows: dict[Key, list[int]] = defaultdict(list)
    for row, (cell, *values) in enumerate(
        zip(lexicon.columns.get("cell", [""] * len(lexicon)), *columns, strict=True)
    ):
        rows[cell, ()].append(row)
        if values and all(values):
            rows[cell, tuple(values)].append(row)
    if len(rows) > MAX_PARTS:
        raise InputError(
            f"The cells and attributes make {len(rows):,} models; the limit is {MAX_PARTS:,}."
        )
    return {key: lexicon if len(rows) == 1 else lexicon.take(rows[key]) for key in sorted(rows)}


def joined_arrays(parts: Sequence[Arrays]) -> Arrays:
    """The arrays of several parts, under names that keep them apart."""
    return {f"part{index}_{k}": v for index, own in enumerate(parts) for k, v in own.items()}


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

    def __init__(self, learner: "Learner", lexicon: Lexicon, seed: int, parts: dict[Key, Model]):
        arrays = joined_arrays([part.arrays for part in parts.values()])
        super().__init__(learner, lexicon, seed, arrays)
        self.parts = parts
        first = next(iter(parts.values()))
        self.probabilistic, self.meaning = first.probabilistic, first.meaning  # type: ignore[misc]
        self.takes_offers, self.propensity = first.takes_offers, first.propensity  # type: ignore[misc,method-assign]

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
        for name in self.learner.condition:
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

    def _route(self, queries: Sequence[Query], explain: bool, method: str) -> list[list[Candidate]]:
        cells = list(dict.fromkeys(cell for cell, _ in self.parts))
        asked = [dict(query.values).get("cell") for query in queries]
        wanted = {
            cell: find_cells(cell, cells) if cell and len(cells) > 1 else cells
            for cell in set(asked)
        }
        jobs: dict[Key, list[int]] = defaultdict(list)
        for index, values in enumerate(self._values(queries)):
            for cell in wanted[asked[index]]:
                jobs[(cell, values) if (cell, values) in self.parts else (cell, ())].append(index)
        results: list[list[Candidate]] = [[] for _ in queries]
        # The pooled model of a cell sorts first, so in reverse it can take what the others leave.
        for cell, values in reversed(self.parts):
            if not (indices := jobs[cell, values]):
                continue
            answers = getattr(self.parts[cell, values], method)(
                [queries[i] for i in indices], explain
            )
            for index, found in zip(indices, answers, strict=True):
                results[index] += [c._replace(cell=cell if len(cells) > 1 else "") for c in found]
                if values and not found:
                    jobs[cell, ()].append(index)
        return results

    def forms(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """See `Model.forms`."""
        return self._route(queries, explain, "forms")

    def classes(self, queries: Sequence[Query], explain: bool) -> list[list[Candidate]]:
        """See `Model.classes`."""
        return self._route(queries, explain, "classes")
