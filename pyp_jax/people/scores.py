"""A model from outside the package, entered as a table of its scores."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pyp_jax.lexicon.wugs import Wug
from pyp_jax.people.judgements import OTHER_FORMS
from pyp_jax.people.scoring import Opinion, completed
from pyp_jax.people.wording import loose, plain
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import readable
from pyp_jax.runtime.progress import log
from pyp_jax.tables.headers import find_layout
from pyp_jax.tables.layout import Layout
from pyp_jax.tables.numbers import MISSING, is_number, read_numbers
from pyp_jax.tables.reading import Source, read_table

_NOT_MODELS = ("class", "condition", "count", "low", "high", "neighbours", "wordlikeness")
_NOT_ATTRIBUTES = ("class", "condition", "low", "high", "why", "spelling", "model", "study")


@dataclass(frozen=True, repr=False, eq=False)
class Scores:
    """One model's scores. Make some with `read_scores`.

    Attributes:
        name: The model's.
        table: `wug`, `form`, `score`, and perhaps `study`, `cell` and attributes.
    """

    name: str
    table: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Scores of {self.name}: {len(self.table):,} forms>"

    def of_study(self, study: str) -> pd.DataFrame:
        """The rows for a study, or all the rows if they name none."""
        if "study" not in self.table:
            return self.table
        rows = self.table[self.table["study"].isin([study, Path(study).stem, ""])]
        if rows.empty:
            named = ", ".join(dict.fromkeys(self.table["study"]))
            raise InputError(f"{self.name} has no scores for the study {study}, only for {named}.")
        return rows

    def attributes(self, study: str) -> list[str]:
        """The columns that tell apart the rows of one wug and form."""
        rows = self.of_study(study)
        pairs = len(rows.drop_duplicates(["wug", "form"]))
        return [
            name
            for name in rows.columns.difference(["wug", "form", "score", *_NOT_ATTRIBUTES])
            if len(rows.drop_duplicates(["wug", "form", name])) > pairs
        ]

    def opinion(self, forms: Sequence[Wug], study: str) -> Opinion:
        """The scores of these forms. One that the table lacks scores 0, but no wug may be lacking.

        If any score is negative, all are taken for logarithms of propensities.
        """
        rows = self.of_study(study)
        context = [name for name, _ in forms[0].values if name in self.attributes(study)]
        # Capitals and spaces count only if the table itself makes a distinction by them.
        texts = {*rows["wug"], *rows["form"]}
        key = loose if len(set(map(loose, texts))) == len(set(map(plain, texts))) else plain

        def question(text: str, values: dict[str, str]) -> tuple[str, ...]:
            return key(text), *(values[name].casefold() for name in context)

        known: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
        for row in rows.to_dict("records"):
            scores = known[question(row["wug"], row)]
            if not np.isclose(scores.setdefault(key(row["form"]), row["score"]), row["score"]):
                raise InputError(f"{self.name} has two scores for {row['wug']} → {row['form']}.")
        tables = [known.get(question(form.text, dict(form.values))) for form in forms]
        if lacking := sorted({f.text for f, t in zip(forms, tables, strict=True) if t is None}):
            raise InputError(
                f"{self.name} has no scores for {len(lacking):,} of the wugs of {study}, such as "
                f"{', '.join(lacking[:3])}. Write them as the judgements do."
            )
        logarithmic = rows["score"].min() < 0
        if logarithmic:
            log.info("%s has negative scores, so they are read as logarithms.", self.name)
        listed, totals = [], {}
        for form, table in zip(forms, filter(None, tables), strict=True):
            values = np.array(list(table.values()))
            weights = np.exp(values - values.max()) if logarithmic else values
            by_form = dict(zip(table, zip(values, weights, strict=True), strict=True))
            if logarithmic and key(str(form.form)) not in table and form.form != OTHER_FORMS:
                raise InputError(f"{self.name} has no score for {form.text} → {form.form}.")
            listed.append(by_form.get(key(str(form.form)), (0.0, 0.0)))
            totals[form._replace(form=None)] = np.array([values.sum(), weights.sum()])
        return completed(forms, np.array(listed), totals)


def _score_columns(layout: Layout, stem: str) -> dict[str, int]:
    """The column `score`, or else every column of numbers, by the name of its model."""
    if "score" in layout.others:
        return {stem: layout.others["score"]}
    if not layout.header:
        return {stem: layout.roles["form"] + 1}
    return {
        layout.header[column]: column
        for name, column in layout.others.items()
        for cells in [{row.get(column) for row in layout.rows} - MISSING]
        if name not in _NOT_MODELS and cells and all(map(is_number, cells))
    }


def read_scores(source: Source, encoding: str | None = None) -> list[Scores]:
    """Read other models' scores, which `evaluate`, `benchmark` and `compare` take as models.

    Args:
        source: A path or a DataFrame with `wug`, `form` and `score`. The model is named after
            the file, or by a `model` column. In place of `score` there may be a column of
            numbers for each model. A `study` column says which study each row is for.
        encoding: If it is not UTF-8 or UTF-16.
    """
    layout = find_layout(read_table(source, encoding), ["wug", "form"], ["cell"])
    stem = readable(Path(source).stem) if isinstance(source, str | os.PathLike) else "scores"
    columns = _score_columns(layout, stem)
    texts = {
        name: [row.get(column) for row in layout.rows]
        for name, column in (layout.others | layout.roles).items()
        if column not in columns.values()
    }
    found = []
    for name, column in columns.items():
        scores = read_numbers(layout.table, layout.rows, column, "score")
        table = pd.DataFrame(texts).assign(score=scores).dropna(subset="score")
        parts = table.groupby("model", sort=False) if "model" in table else [(name, table)]
        found += [Scores(str(label), rows) for label, rows in parts if len(rows)]
    if not found:
        raise InputError(f"{layout.table.name} has no scores: it needs wug, form and score.")
    return found
