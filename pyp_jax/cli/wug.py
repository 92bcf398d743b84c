"""`pyp-jax wug`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format, Saved, Training, trains
from pyp_jax.cli.output import show
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.lexicon.lexicon import Lexicon
    from pyp_jax.lexicon.wugs import Wug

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


def gather_wugs(typed: list[str] | None, file: Path | None, encoding: str | None) -> "list[Wug]":
    """The wugs on the command line, then those in the file."""
    from pyp_jax.lexicon.wugs import as_wugs

    return as_wugs(typed or []) + (pj.read_wugs(file, encoding=encoding) if file else [])


def check_wugs(wugs: "list[Wug]", lexicon: "Lexicon") -> None:
    """Show how spellings are pronounced, and fail before any training if no wug can be read."""
    from pyp_jax.lexicon.english import is_transcribed
    from pyp_jax.lexicon.wugs import read_wug

    texts = list(dict.fromkeys(wug.text for wug in wugs))
    words = {}
    for text in texts:
        with suppress(InputError):
            words[text] = read_wug(text, lexicon)[0]
        if words and not lexicon.spelled:
            return
    if not words:
        read_wug(texts[0], lexicon)
    for text, word in words.items():
        if not is_transcribed(text):
            log.info("%s is read as /%s/", text, lexicon.notation.write(word))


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
) -> None:
    """Predict the inflected forms of new words."""
    if not (wugs := gather_wugs(typed, file, training.encoding)):
        raise InputError("Give a wug, as in: pyp-jax wug splink")
    model = training.load(saved) if saved else None
    check_wugs(wugs, model.lexicon if model else training.data)
    model = model or training.fit()
    cell = ["cell"] if len(set(model.lexicon.columns.get("cell", ()))) > 1 else []
    scores = ["class", "score", "low", "high"]
    columns = ["wug", *cell, *(scores if classes else ["form", *scores, "why"])]
    show(model.records(wugs, classes), style, columns)
