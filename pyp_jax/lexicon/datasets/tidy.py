"""Studies as tidy tables of `lexicon`, `judgements` and perhaps `trials`.

`judgements` has a row for each `wug` and `form`, with its `class` and a `value`: a mean rating,
or a share of `n` answers. `trials` has `participant`, `wug`, `form` and `value`: a rating, or
1 for a form that was given and 0 for one that was passed over.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pyp_jax.lexicon.datasets.downloads import provided
from pyp_jax.lexicon.datasets.records import (
    Dataset,
    PublishedStudy,
    Record,
    Task,
    as_records,
    as_table,
)
from pyp_jax.tables.reading import Table, read_table


class Answers(NamedTuple):
    """A study's tidy `judgements` and `trials`."""

    items: Sequence[Record]
    trials: Sequence[Record] = ()


def numbered(trials: Sequence[Record]) -> list[Record]:
    """The trials, with participants numbered in order of appearance."""
    names = dict.fromkeys(trial["participant"] for trial in trials)
    numbers = {name: number for number, name in enumerate(names, 1)}
    return [{**trial, "participant": numbers[trial["participant"]]} for trial in trials]


def with_shares(
    items: Sequence[Record], trials: Sequence[Record], context: Sequence[str] = ()
) -> Answers:
    """The items with their shares of the answers to each wug in its context."""

    def question(record: Record) -> tuple[object, ...]:
        return tuple(record[name] for name in ("wug", *context))

    given = [trial for trial in trials if trial["value"]]
    totals = Counter(map(question, given))
    counts = Counter((question(trial), trial["form"]) for trial in given)
    shared = [
        {**item, "value": counts[asked, item["form"]] / totals[asked], "n": totals[asked]}
        for item in items
        for asked in [question(item)]
    ]
    return Answers(shared, trials)


def _pooled(item: Record, task: Task) -> Record:
    rest = {name: value for name, value in item.items() if name not in ("value", "n")}
    if task == "rating":
        return rest | {"rating": item["value"]}
    if not item.get("n"):
        return rest | {"count": item["value"]}
    return rest | {"count": round(float(str(item["value"])) * float(str(item["n"])))}


def standard_table(name: str, answers: Answers, task: Task) -> Table:
    """Tidy answers with the standard headers: by trial if there are trials."""
    items = [item for item in answers.items if str(item.get("measured", 1)) != "0"]
    if not answers.trials:
        return as_table(name, (_pooled(item, task) for item in items))
    keys = [key for key in answers.trials[0] if key in items[0] and key != "value"]

    def identity(record: Record) -> tuple[str, ...]:
        return tuple(str(record[key]) for key in keys)

    described: Mapping[tuple[str, ...], Record] = {identity(item): item for item in items}
    rows = [{**described.get(identity(trial), {}), **trial, "n": ""} for trial in answers.trials]
    if task != "rating":
        given = set(map(identity, answers.trials))
        rows += [{**item, "value": 0} for item in items if identity(item) not in given]
    return as_table(name, (_pooled(row, task) for row in rows))


def tidy_study(
    name: str,
    pattern: str,
    credit: str,
    task: Task,
    lexicon: Callable[[], Sequence[Record]],
    answers: Callable[[], Answers],
    condition: tuple[str, ...] = (),
) -> PublishedStudy:
    """A study whose tables come from `PYP_JAX_DATA/studies/NAME`, or else from its converters."""

    def stored(table: str) -> list[dict[str, str]]:
        path = provided(f"studies/{name}/{table}.tsv")
        return as_records(read_table(path)) if path else []

    def load_lexicon() -> Table:
        return as_table(name, stored("lexicon") or lexicon())

    def load() -> Table:
        items = stored("judgements")
        return standard_table(name, Answers(items, stored("trials")) if items else answers(), task)

    words = Dataset(name, load_lexicon, credit)
    return PublishedStudy(name, pattern, credit, task, load, words, condition)
