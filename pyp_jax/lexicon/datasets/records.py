"""What is recorded of a named lexicon and of a named study."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.tables.reading import Row, Table

Task = Literal["rating", "production", "choice"]
Record = Mapping[str, object]
"""A row, by the names of its columns."""


class Dataset(NamedTuple):
    """A named lexicon.

    Attributes:
        name: As `--lexicon` takes it.
        load: Gives a table with the standard headers, or a lexicon.
        credit: Whom to cite.
    """

    name: str
    load: Callable[[], Table | Lexicon]
    credit: str


class PublishedStudy(NamedTuple):
    """A named set of judgements.

    Attributes:
        name: As `evaluate` takes it.
        pattern: What people were tested on.
        credit: Whom to cite.
        task: What people did.
        load: Gives the judgements, with the standard headers.
        words: The lexicon that models learn from.
        condition: Attributes that people were given with each wug, and so models are too.
        family: A name that it shares with other studies of the same wugs.
        by_class: Whether a wug's forms are pooled by class before they are compared.
    """

    name: str
    pattern: str
    credit: str
    task: Task
    load: Callable[[], Table]
    words: Dataset
    condition: tuple[str, ...] = ()
    family: str = ""
    by_class: bool = False

    @property
    def lexicon(self) -> str:
        """The name of its lexicon."""
        return self.words.name


def as_table(name: str, records: Iterable[Record]) -> Table:
    """Records as the table that a file of them would give. The first has every column."""
    records = list(records)
    header = list(records[0])
    lines = [header, *([str(record.get(column, "")) for column in header] for record in records)]
    return Table(name, [Row(line, cells) for line, cells in enumerate(lines, 1)], ",")


def as_records(table: Table) -> list[dict[str, str]]:
    """The rows below a header. A line that starts with # is a comment."""
    header, *rows = (row for row in table.rows if not row.cells[0].startswith("#"))
    return [{name: row.get(i) for i, name in enumerate(header.cells)} for row in rows]
