"""`pyp-jax wug`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pyp_jax.cli.options import Format, Saved, TableFile, Training, trains
from pyp_jax.cli.output import show
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import readable
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.lexicon.lexicon import Lexicon
    from pyp_jax.lexicon.wugs import Wug

_CHECKED_FIRST = 200

Typed = Annotated[
    list[str] | None,
    Argument(
        metavar="WUG",
        help="Written as the lexicon is; for english, spelled or in /IPA/.",
        show_default=False,
    ),
]
WugFile = Annotated[
    Path | None,
    Option(
        "--wugs", metavar="FILE", help="A table with a wug column, and perhaps form and attributes."
    ),
]


def gather_wugs(
    typed: list[str] | None, file: Path | None, encoding: str | None
) -> "Iterator[Wug]":
    """The wugs on the command line, then those in the file."""
    from pyp_jax.lexicon.wugs import as_wugs, stream_wugs

    return chain(
        as_wugs(map(readable, typed or [])), stream_wugs(file, encoding=encoding) if file else ()
    )


def announced(wugs: "Iterator[Wug]", lexicon: "Lexicon") -> "Iterator[Wug]":
    """Show how spellings are pronounced, and fail before any training if no wug can be read."""
    from pyp_jax.lexicon.english import real_pasts
    from pyp_jax.lexicon.wugs import Wug, read_wug, transcriptions

    @lru_cache(maxsize=_CHECKED_FIRST)
    def announce(text: str) -> None:
        for ipa in transcriptions([Wug(text)], lexicon).values():
            pasts = real_pasts(text.strip()) if lexicon.spelled else {}
            real = f". It is a real verb, whose past is {' or '.join(pasts)}." if pasts else ""
            log.info("%s is read as /%s/%s", text, ipa, real)

    def shown(wug: Wug) -> Wug:
        announce(wug.text)
        return wug

    first, errors = list(islice(map(shown, wugs), _CHECKED_FIRST)), []
    for wug in first:
        try:
            read_wug(wug.text, lexicon)
        except InputError as error:
            errors.append(str(error))
    if first and len(errors) == len(first):
        raise InputError("\n".join(errors[:10]))
    return chain(first, map(shown, wugs))


@trains
def wug(
    training: Training,
    typed: Typed = None,
    file: WugFile = None,
    saved: Saved = None,
    classes: Annotated[
        bool, Option("--classes", help="Print P(class | wug) instead of forms.")
    ] = False,
    style: Format = "table",
    output: TableFile = None,
) -> None:
    """Predict the inflected forms of new words. Repeat --model for one table of several."""
    if not typed and not file:
        raise InputError("Give a wug, as in: pyp-jax wug splink")
    from pyp_jax.learners import several
    from pyp_jax.learners.spelled import without_idle_spelling
    from pyp_jax.tables.writing import save_rows

    loaded = [training.load(saved)] if saved else []
    wugs = gather_wugs(typed, file, training.encoding)
    wugs = announced(wugs, loaded[0].lexicon if loaded else training.data)
    first = list(islice(wugs, _CHECKED_FIRST + 1))
    models = {model.learner.name: model for model in loaded or training.models(None)}
    columns = several.columns(models, classes)
    if len(models) == 1:
        columns.remove("model")
    if len(first) <= _CHECKED_FIRST:  # In a longer list, a spelled wug may be yet to come.
        columns = without_idle_spelling(columns, (wug.text for wug in first))
    rows = several.records(models, chain(first, wugs), classes)
    if output:
        save_rows(columns, ([row.get(name) for name in columns] for row in rows), output)
        log.info("Wrote %s", output)
    else:
        show(rows, style, columns)
