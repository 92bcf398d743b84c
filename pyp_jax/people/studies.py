"""A study: people's judgements, with the lexicon and the attributes that models are given."""

import json
import os
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from pyp_jax.lexicon.datasets import JUDGEMENTS
from pyp_jax.lexicon.datasets.records import PublishedStudy, Task, as_records
from pyp_jax.lexicon.datasets.tidy import Answers, standard_table
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.reading import read_lexicon
from pyp_jax.people.judgements import Judgements, read_judgements
from pyp_jax.people.wording import loose
from pyp_jax.runtime.cache import digest
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.runtime.files import readable
from pyp_jax.tables.numbers import MISSING, is_number
from pyp_jax.tables.reading import Source, read_table, read_text
from pyp_jax.tables.requests import Columns

_LEAST_SHARED, _LEAST_SHARE = 4, 1 / 3  # Of some wugs, for them to count as a named study's.

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".gz")
_DESCRIPTION = "study.toml"
_DESCRIBED = ("task", "condition", "credit", "by_class")
_ROUNDING = 0.03
"""How far from 1 the shares of a wug's forms may sum."""


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """What a model is tested on. Make one with `read_study`.

    Attributes:
        judgements: What people said.
        condition: Attributes, such as gender, that people were given with each wug.
        words: The lexicon that models learn from, or its name or file; None if there is none.
        features: A feature table for that lexicon.
        encoding: Of those files.
    """

    judgements: Judgements
    condition: tuple[str, ...] = ()
    words: Lexicon | Source | None = None
    features: Path | None = None
    encoding: str | None = None

    def __repr__(self) -> str:
        return f"<Study {self.judgements.summary()}>"

    @property
    def name(self) -> str:
        """Where it came from."""
        return self.judgements.name

    @cached_property
    def lexicon(self) -> Lexicon | None:
        """What models learn from."""
        if self.words is None or isinstance(self.words, Lexicon):
            return self.words
        return read_lexicon(self.words, features=self.features, encoding=self.encoding)


def wug_digests(judgements: Judgements) -> set[str]:
    """A short digest of each wug, whatever its Unicode form."""
    return {digest(loose(wug))[:6] for wug in set(judgements.column("wug")) if wug not in MISSING}


def fingerprint(judgements: Judgements) -> str:
    """A digest of the wugs, whatever the order, layout and Unicode form of their table."""
    wugs = {loose(wug) for wug in judgements.column("wug") if wug not in MISSING}
    return digest(sorted(wugs))[:16]


@cache
def published_wugs() -> dict[str, set[str]]:
    """The `wug_digests` of each named study, from `scripts/build_study_digests.py`."""
    stored = json.loads((files("pyp_jax") / "data/study-digests.json").read_text("utf-8"))
    return {name: set(digests.split()) for name, digests in stored.items()}


def published(judgements: Judgements) -> PublishedStudy | None:
    """The record of judgements that were read by name."""
    return JUDGEMENTS.get(judgements.name) if judgements.lexicon else None


def identity(judgements: Judgements) -> str:
    """The name under which weights fitted to people record that they have seen these wugs.

    It is a named study's name, also for any table whose wugs are largely that study's. Studies of
    the same wugs have one name, since weights fitted to one of them are no test of another. For any
    other judgements it is a digest of the wugs.
    """
    wugs = wug_digests(judgements)
    shared = {name: len(wugs & known) for name, known in published_wugs().items()}
    likest = max(shared, key=shared.__getitem__)
    is_copy = shared[likest] >= max(_LEAST_SHARED, _LEAST_SHARE * len(wugs))
    study = published(judgements) or (JUDGEMENTS[likest] if is_copy else None)
    return (study.family or study.name) if study else f"wugs-{fingerprint(judgements)}"


def wug_marks(judgements: Judgements) -> list[str]:
    """What fitted weights record of each wug, so that part of a study is recognised too."""
    return sorted({f"wug:{loose(wug.text)}" for wug in judgements.wugs().values()})


def _table_in(folder: Path, stem: str) -> Path | None:
    found = sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().partition(".")[0] == stem and path.suffix.lower() in _TABLES
    )
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def _description(folder: Path) -> dict[str, Any]:
    if not (path := folder / _DESCRIPTION).is_file():
        return {}
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    for key in values.keys() - set(_DESCRIBED):
        raise unknown(f"key in {path}:", key, _DESCRIBED)
    return values


def _distinguishing(items: list[dict[str, str]], attributes: list[str]) -> tuple[str, ...]:
    """The lexicon's attributes that tell apart the rows of one wug and form."""
    pairs = len({(item["wug"], item["form"]) for item in items})
    return tuple(
        name
        for name in attributes
        if name in items[0]
        and name not in ("form", "class")
        and len({(item["wug"], item["form"], item[name]) for item in items}) > pairs
    )


def _are_shares(items: list[dict[str, str]], condition: tuple[str, ...]) -> bool:
    sums: dict[tuple[str, ...], float] = defaultdict(float)
    for item in items:
        question = tuple(item.get(name, "") for name in ("wug", "group", "cell", *condition))
        sums[question] += float(item["value"])
    return all(abs(total - 1) <= _ROUNDING for total in sums.values())


def _tidy(path: Path | None, encoding: str | None) -> list[dict[str, str]]:
    """The rows of a table that has `wug`, `form` and a numeric `value`; none for any other."""
    records = as_records(read_table(path, encoding)) if path else []
    if not records or not {"wug", "form", "value"} <= records[0].keys():
        return []
    for record in records:
        for text in (record["value"], record.get("n") or "0"):
            if not is_number(text) or "," in text:
                raise InputError(f"{path}: {text!r}, for {record['form']}, is not a number.")
    return records


def _read_folder(folder: Path, task: Task | None, columns: Columns, encoding: str | None) -> Study:
    words, items, trials = (_table_in(folder, s) for s in ("lexicon", "judgements", "trials"))
    if not words or not (items or trials):
        raise InputError(
            f"As a study, the folder {folder} needs a table named lexicon and one named "
            "judgements or trials, such as lexicon.csv."
        )
    name, described = readable(folder.resolve().name), _description(folder)
    task, given = task or described.get("task"), described.get("condition", [])
    condition = tuple(str(c).lower() for c in (given if isinstance(given, list) else [given]))
    source: Source = trials or items
    if tidy := _tidy(items, encoding):
        condition = condition or _distinguishing(tidy, read_table(words, encoding).rows[0].cells)
        task = task or ("choice" if _are_shares(tidy, condition) else "rating")
        source = standard_table(name, Answers(tidy, _tidy(trials, encoding)), task)
    found = read_judgements(source, task=task, columns=columns, encoding=encoding)
    credit = [f"Please cite {described['credit']}."] if "credit" in described else []
    judgements = replace(
        found, name=name, notes=(*found.notes, *credit), by_class=described.get("by_class", False)
    )
    return Study(judgements, condition, words, _table_in(folder, "features"), encoding)


def read_study(
    source: Study | Judgements | Source,
    *,
    lexicon: Lexicon | Source | None = None,
    task: Task | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> Study:
    """Read judgements together with their lexicon.

    Args:
        source: A study's name; a folder with tables named `lexicon` and `judgements`; or what
            `read_judgements` reads.
        lexicon: What models learn from, in place of any that the study has.
        task: As for `read_judgements`.
        columns: Of the judgements.
        encoding: Of the text files, if they are not UTF-8 or UTF-16.
    """
    is_name = isinstance(source, str) and source in JUDGEMENTS
    if isinstance(source, Study):
        study = source
    elif not is_name and isinstance(source, str | os.PathLike) and Path(source).is_dir():
        study = _read_folder(Path(source), task, columns, encoding)
    else:
        study = Study(read_judgements(source, task=task, columns=columns, encoding=encoding))
        if record := published(study.judgements):
            study = Study(study.judgements, record.condition, record.lexicon)
    if lexicon is None:
        return study
    return replace(study, words=lexicon, features=None, encoding=encoding)
