"""A sweep's description, checked and unfolded into runs."""

import inspect
import math
import os
import tomllib
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pyp_jax.learners.learner import Fit, Learner
from pyp_jax.learners.registry import learner, learner_class
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.reading import read_lexicon
from pyp_jax.lexicon.wugs import Wug, as_wugs, read_wugs
from pyp_jax.people.judgements import Judgements, read_judgements
from pyp_jax.runtime.cache import code_digest, digest
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.reading import read_text

MAX_RUNS = 100_000
_READING = tuple(inspect.signature(read_lexicon).parameters)[1:]
_OPTIONS = (
    "model",
    "lexicon",
    "tokens",
    "seed",
    "wugs",
    "judgements",
    "task",
    "judgement_columns",
    *_READING,
)
_FILES = ("lexicon", "features", "illegal", "words", "wugs", "judgements")
_OTHER_KINDS: dict[str, Any] = {"wugs": Iterable, "illegal": list | tuple, "keep_stress": bool}
_OTHER_KINDS |= dict.fromkeys(("columns", "judgement_columns"), Mapping)


class Inputs(NamedTuple):
    """The data of some runs, and a hash of its content."""

    lexicon: Lexicon
    wugs: list[Wug]
    judgements: Judgements | None
    digest: str


class Run(NamedTuple):
    """One point of the grid: a learner, and what it is fitted to."""

    inputs: Inputs
    learner: Learner
    tokens: int | None
    seed: int

    @property
    def key(self) -> str:
        """Changes with the code, the data, the settings and the seed."""
        return digest(code_digest(), self.inputs.digest, self.learner, self.tokens, self.seed)[:32]

    @property
    def shared_key(self) -> str | None:
        """The same for runs that share a slow stage; None if there is none."""
        if (settings := self.learner.shared_settings()) is None:
            return None
        parts = self.inputs.digest, self.learner.name, settings, self.tokens, self.seed
        return digest(code_digest(), *parts)[:32]

    def start(self) -> Fit:
        """The learner's fit to the words that it hears, before any training."""
        lexicon = self.inputs.lexicon
        sampled = lexicon if self.tokens is None else lexicon.sample(self.tokens, self.seed)
        return Fit(self.learner, _first_of_equals(self.learner.hear(sampled, self.seed)), self.seed)


@lru_cache(maxsize=1)
def _first_of_equals(lexicon: Lexicon) -> Lexicon:
    """Successive runs on the same words get one object, and so share its analysis."""
    return lexicon


def _whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float) or value < least or value % 1:
        raise InputError(f"In a sweep, {name} must be a whole number from {least}: {value!r}.")
    return int(value)


def _check_option(name: str, value: Any) -> None:
    """TOML has more kinds of value than the options for reading data can take."""
    kinds = None | str | os.PathLike | Lexicon | Judgements | _OTHER_KINDS.get(name, str)
    if not isinstance(value, kinds) and not (name in _FILES and hasattr(value, "columns")):
        raise InputError(f"In a sweep, {name} cannot be {value!r}.")


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


def _repeats(levels: list[Any]) -> bool:
    """Whether one of the first levels comes twice. DataFrames cannot be compared with `==`."""
    plain = [level for level in levels if not hasattr(level, "to_csv")]
    return any(plain.count(level) > 1 for level in plain[:1000])


@dataclass
class Spec:
    """Fixed values, the grid, and the folder that files are named from."""

    fixed: dict[str, Any]
    grid: dict[str, list[Any]]
    folder: Path

    @classmethod
    def read(cls, source: Mapping[str, Any] | str | os.PathLike[str]) -> "Spec":
        """From a TOML file, or a mapping of the same shape."""
        try:
            values = (
                dict(source) if isinstance(source, Mapping) else tomllib.loads(read_text(source))
            )
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{source} is not valid TOML: {error}.") from None
        tables = [values.pop(name, {}) for name in ("grid", "settings")]
        if not all(isinstance(table, Mapping) for table in tables):
            raise InputError("In a sweep, grid and settings must be tables: [grid].")
        size = math.prod(len(v) for v in tables[0].values() if isinstance(v, Sized))
        if size > MAX_RUNS:
            raise InputError(f"The grid has {size:,} runs; the limit is {MAX_RUNS:,}.")
        grid = {key.replace("-", "_"): _plain(levels) for key, levels in tables[0].items()}
        fixed = {key.replace("-", "_"): value for key, value in (values | dict(tables[1])).items()}
        for key, levels in grid.items():
            if not isinstance(levels, list) or not levels or _repeats(levels):
                raise InputError(f"Under [grid], {key} must be a list of different values.")
            if key in fixed:
                raise InputError(f"{key} is given both under [grid] and outside it.")
        spec = cls(fixed, grid, Path() if isinstance(source, Mapping) else Path(source).parent)
        models = grid.get("model", [fixed.get("model", "pyp")])
        known = [
            *_OPTIONS,
            *(name for m in models for name in learner_class(str(m)).setting_names()),
        ]
        for key in sorted((fixed.keys() | grid.keys()) - set(known)):
            raise unknown("option or setting", key, dict.fromkeys(known))
        return spec

    def _inputs(self, given: dict[str, Any]) -> Inputs:
        for key, value in given.items():
            _check_option(key, value)
        values: dict[str, Any] = {
            key: self.folder / value
            if key in _FILES and isinstance(value, str) and ("." in value or "/" in value)
            else value
            for key, value in given.items()
        }
        encoding, judgements, wugs = values.get("encoding"), None, values.get("wugs", [])
        if "judgements" in values:
            options = {"task": values.get("task"), "columns": values.get("judgement_columns")}
            judgements = read_judgements(values["judgements"], encoding=encoding, **options)
        source = values.get("lexicon", (judgements and judgements.lexicon) or "english")
        lexicon = read_lexicon(source, **{key: values[key] for key in _READING if key in values})
        listed = (
            read_wugs(wugs, encoding=encoding)
            if isinstance(wugs, os.PathLike)
            else list(as_wugs(wugs))
        )
        if judgements and not listed:
            listed = list(dict.fromkeys(judgements.wugs(lexicon.columns).values()))
        listed = list(as_wugs(listed, lexicon))
        return Inputs(
            lexicon,
            listed,
            judgements,
            digest(lexicon.to_json(), listed, judgements and vars(judgements)),
        )

    def runs(self) -> list[Run]:
        """Every run, with the last key of the grid varying fastest. Files are read once."""
        read: dict[tuple, Inputs] = {}
        runs = []
        for levels in product(*self.grid.values()):
            values = self.fixed | dict(zip(self.grid, levels, strict=True))
            name = values.get("model", "pyp")
            names = learner_class(str(name)).setting_names()
            # mgl has a setting named features, which as a truth value is not the data's option.
            settings = {
                k: v
                for k, v in values.items()
                if k in names and (k != "features" or isinstance(v, bool))
            }
            data = {
                k: v
                for k, v in values.items()
                if k in _OPTIONS and k not in ("model", "tokens", "seed")
            }
            data = {k: v for k, v in data.items() if k != "features" or not isinstance(v, bool)}
            if (identity := tuple(map(id, data.values()))) not in read:
                read[identity] = self._inputs(data)
            tokens = _whole("tokens", values["tokens"], 1) if "tokens" in values else None
            runs.append(
                Run(
                    read[identity],
                    learner(name, settings),
                    tokens,
                    _whole("seed", values.get("seed", 0), 0),
                )
            )
        return runs
