"""The options that every training command shares, and the training that they describe."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS, learner_class
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import readable
from pyp_jax.runtime.progress import log

if TYPE_CHECKING:
    from pyp_jax.learners.learner import Learner
    from pyp_jax.learners.model import Model
    from pyp_jax.lexicon.lexicon import Lexicon

Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of text files that are not UTF-8 or UTF-16: cp1252, ..."),
]
Format = Annotated[
    Literal["table", "tsv", "json", "latex", "markdown"],
    Option("--format", help="How to print results."),
]
Saved = Annotated[
    Path | None, Option("--from", metavar="MODEL.nc", help="Use a saved model instead of training.")
]


def table_file(path: Path | None) -> Path | None:
    """Check the name of a table to be written, before any work is done."""
    if path:
        from pyp_jax.tables.writing import suffix_of

        suffix_of(path)
    return path


TableFile = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        dir_okay=False,
        callback=table_file,
        help="Write a .csv, .tsv or .xlsx file instead.",
    ),
]


def _text(metavar: str, description: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=description, show_default=False)


@dataclass
class Training:
    """What to train, and on what."""

    lexicon: Annotated[str | None, _text("NAME|FILE", "The training pairs. [default: english]")] = (
        None
    )
    model: Annotated[list[str] | None, _text("NAME", f"{', '.join(MODELS)}. [default: pyp]")] = None
    tokens: Annotated[float | None, _text("N", "Train on a sample of this many tokens.")] = None
    seed: Annotated[int, Option(metavar="S", min=0, help="For every random choice.")] = 0
    settings: Annotated[
        list[str] | None, _text("KEY=VALUE", "A learner's setting; repeatable.", "--set")
    ] = None
    condition: Annotated[
        list[str] | None, _text("ATTRIBUTE", "Learn apart for each gender, last_vowel, ...")
    ] = None
    columns: Annotated[
        str | None, _text("ROLE=NAME,...", "The lexicon's columns: base=lemma,form=3")
    ] = None
    source_cell: Annotated[str | None, _text("CELL", "In a paradigm, the cell of the base.")] = None
    target_cell: Annotated[str | None, _text("CELL", "The cell to predict. [default: all]")] = None
    doublets: Annotated[
        str | None, _text("MARKS|none", "What separates rival forms: /, [default: by the words]")
    ] = None
    alphabet: Annotated[
        Literal["ipa", "arpabet", "x-sampa"], Option(help="ipa also covers spelling.")
    ] = "ipa"
    keep_stress: Annotated[
        bool | None,
        Option(
            "--keep-stress/--ignore-stress",
            help="Either also reads an acute as stress. [default: keep]",
            show_default=False,
        ),
    ] = None
    features: Annotated[Path | None, _text("FILE", "Your feature table. [default: from IPA]")] = (
        None
    )
    illegal: Annotated[
        str | None, _text("FILE|A,B,...", "Illegal sequences, for mgl's phonology.")
    ] = None
    words: Annotated[Path | None, _text("FILE", "A word list for the LSTMs to pre-train on.")] = (
        None
    )
    encoding: Encoding = None

    @cached_property
    def data(self) -> "Lexicon":
        """The lexicon, after saying how it was read."""
        lexicon = pj.read_lexicon(
            self.lexicon or "english",
            columns=self.columns and readable(self.columns),
            encoding=self.encoding,
            alphabet=self.alphabet,
            features=self.features,
            keep_stress=self.keep_stress,
            illegal=self.illegal
            and (self.illegal if Path(self.illegal).is_file() else readable(self.illegal)),
            words=self.words,
            source_cell=self.source_cell,
            target_cell=self.target_cell,
            doublets=self.doublets,
        )
        if self.tokens is not None:
            lexicon = lexicon.sample(self.tokens, self.seed)
        log.info("\n  ".join([lexicon.summary(), *lexicon.notes]))
        return lexicon

    def learners(self, default: tuple[str, ...] = ("pyp",)) -> "list[Learner]":
        """The learners. With several, each takes the settings that it has."""
        values: dict[str, Any] = {"condition": ",".join(self.condition)} if self.condition else {}
        for item in self.settings or []:
            key, equals, value = item.partition("=")
            if not equals:
                raise InputError(f"--set takes KEY=VALUE, not {item!r}.")
            values[key.strip().replace("-", "_")] = value.strip()
        names = list(dict.fromkeys(n for given in self.model or default for n in given.split(",")))
        accepted = {name: learner_class(name).setting_names() for name in names}
        strays = values.keys() - set().union(*accepted.values())
        return [
            pj.learner(n, {k: v for k, v in values.items() if k in accepted[n] or k in strays})
            for n in names
        ]

    def fit(self) -> "Model":
        """The one model that a command is about."""
        learner, *others = self.learners()
        if others:
            raise InputError("This command takes one --model.")
        return learner.fit(self.data, self.seed)

    def models(self, saved: Path | None, default: tuple[str, ...] = ("pyp",)) -> "list[Model]":
        """The saved model, or else every learner fitted."""
        if saved:
            return [self.load(saved)]
        return [learner.fit(self.data, self.seed) for learner in self.learners(default)]

    def load(self, path: Path) -> "Model":
        """A saved model, which no training option can alter."""
        for option in fields(self):
            if option.name != "encoding" and getattr(self, option.name) != option.default:
                name = "set" if option.name == "settings" else option.name.replace("_", "-")
                raise InputError(f"--{name} cannot be used with --from: that model is trained.")
        return pj.load(path)


def trains(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every field of `Training` as an option, gathered in its first argument."""
    particular = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(Training).parameters

    @wraps(command)
    def run(**options: Any) -> None:
        pj.configure()
        command(Training(**{name: options.pop(name) for name in shared}), **options)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*particular, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
