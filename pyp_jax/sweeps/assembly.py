"""The results of a sweep's runs, laid out over its grid as one Dataset."""

import json
import math
import platform
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from pyp_jax import __version__
from pyp_jax.runtime.errors import InputError
from pyp_jax.sweeps.results import FORMAT_VERSION
from pyp_jax.sweeps.spec import Run, Spec
from pyp_jax.sweeps.tasks import Result

MAX_VALUES = 200_000_000
_PACKAGES = ("jax", "numpyro", "flax", "optax", "numpy", "scipy", "xarray")
_DIMENSIONS = {
    "classes": ["class"],
    "wug_classes": ["nonce", "class"],
    "fit": ["group", "item_class", "metric"],
}
# A class that a learner never heard has no share of anything.
_ZERO_IF_UNHEARD = (
    "class_prior",
    "class_prior_low",
    "class_prior_high",
    "type_share",
    "token_share",
    "class_probability",
)
_SCORES = ("score", "low", "high")
Grid = dict[str, list]


class _Question(NamedTuple):
    """A wug, with its cell and the values of every attribute that any run uses."""

    wug: str
    context: tuple[str, ...]


def _label(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    if isinstance(value, pd.DataFrame):
        return "the DataFrame"
    return str(getattr(value, "name", value))


def _coordinate(levels: list[Any]) -> list[Any]:
    numeric = all(isinstance(level, int | float) for level in levels)
    labels = levels if numeric else list(map(_label, levels))
    return (
        labels
        if len(set(labels)) == len(labels)
        else [f"{x} ({i})" for i, x in enumerate(labels, 1)]
    )


def _empty(grid: Grid, shape: Sequence[int]) -> np.ndarray:
    """NaN for each run, and each place along some further dimensions."""
    runs = math.prod(map(len, grid.values()))
    if runs * math.prod(shape) > MAX_VALUES:
        raise InputError(
            f"The results would have over {MAX_VALUES:,} scores. Use fewer wugs or runs."
        )
    return np.full((runs, *shape), np.nan)


def _over(grid: Grid, keys: Sequence[str], values: np.ndarray) -> xr.Variable:
    shape = (*map(len, grid.values()), *values.shape[1:])
    return xr.Variable([*grid, *keys], values.reshape(shape))


def _spread(tables: Sequence[list[dict]], keys: list[str], grid: Grid) -> xr.Dataset:
    """Each run's rows, laid out over the grid and the union of their keys."""
    rows = pd.DataFrame([row | {"_run": run} for run, table in enumerate(tables) for row in table])
    if rows.empty:
        return xr.Dataset()
    places, labels = [rows.pop("_run").to_numpy()], {}
    for key in keys:
        codes, distinct = pd.factorize(rows.pop(key))
        places.append(codes)
        labels[key] = list(distinct)
    variables = {}
    for name, column in rows.items():
        values = _empty(grid, list(map(len, labels.values())))
        if name in _ZERO_IF_UNHEARD:
            values[tuple(places[:-1])] = 0
        values[tuple(places)] = column.to_numpy(float, na_value=np.nan)
        variables[name] = _over(grid, keys, values)
    return xr.Dataset(variables, labels)


def _answers(
    run: Run, rows: list[dict], attributes: Sequence[str]
) -> Iterator[tuple[_Question, dict, bool]]:
    """Each row with a question that it answers, and whether all the forms for that were listed.

    A run that ignores gender gives one answer to a wug, which stands for each of its genders.
    """
    asked = defaultdict(list)
    for wug in run.inputs.wugs:
        asked[wug.text].append((dict(wug.values), wug.form))
    for row in rows:
        for values, form in asked[row["wug"]]:
            same = all(values.get(name, "") == value for name, value in row["attributes"].items())
            if same and form in (None, row["form"]):
                context = (*(values.get(name, "") for name in attributes), row["cell"])
                yield _Question(row["wug"], context), row, form is None and not row["refused"]


def _predictions(runs: Sequence[Run], results: Sequence[Result], grid: Grid) -> xr.Dataset:
    """A form that a run did not produce scores 0 if the run was asked and could read the wug."""
    tables = [result.get("predictions", []) for result in results]
    attributes = list(
        dict.fromkeys(name for t in tables for row in t for name in row["attributes"])
    )
    answers = [list(_answers(r, t, attributes)) for r, t in zip(runs, tables, strict=True)]
    found = dict.fromkeys((question, row["form"]) for run in answers for question, row, _ in run)
    if not found:
        return xr.Dataset()
    order = {wug: at for at, wug in enumerate(dict.fromkeys(q.wug for q, _ in found))}
    derived = {question for question, form in found if form}
    # A wug without any form keeps a place only if no run derives one.
    candidates = sorted(
        ((question, form) for question, form in found if form or question not in derived),
        key=lambda candidate: (order[candidate[0].wug], candidate),
    )
    places: dict[_Question, dict[str, int]] = defaultdict(dict)
    for place, (question, form) in enumerate(candidates):
        places[question][form] = place
    scores = {name: _empty(grid, [len(candidates)]) for name in _SCORES}
    for index, answered in enumerate(answers):
        listed = {question for question, _, whole in answered if whole}
        zeros = [place for question in listed for place in places[question].values()]
        given = {places[q][row["form"]]: row for q, row, _ in answered if row["form"] in places[q]}
        for name, values in scores.items():
            values[index, zeros] = 0
            values[index, list(given)] = [row[name] for row in given.values()]
    spellings = {(row["wug"], row["form"]): row["spelling"] for t in tables for row in t}
    labels = {
        "wug": [question.wug for question, _ in candidates],
        "context": [" ".join(question.context).strip() for question, _ in candidates],
        "form": [form for _, form in candidates],
        "spelling": [spellings[question.wug, form] for question, form in candidates],
    }
    for optional in ("context", "spelling"):
        if not any(labels[optional]):
            del labels[optional]
    return xr.Dataset(
        {name: _over(grid, ["candidate"], values) for name, values in scores.items()},
        {"candidate": np.arange(len(candidates))}
        | {name: ("candidate", texts) for name, texts in labels.items()},
    )


def assemble(
    spec: Spec, runs: Sequence[Run], results: Sequence[Result], errors: Sequence[str]
) -> xr.Dataset:
    """The Dataset. A failed run has an empty result, and NaN everywhere."""
    # The mgl setting named score would clash with the variable.
    grid = {"score_setting" if k == "score" else k: _coordinate(v) for k, v in spec.grid.items()}
    parts = [
        _predictions(runs, results, grid),
        _spread([[r["scalars"]] if r else [] for r in results], [], grid),
    ]
    parts += [
        _spread([r.get(name, []) for r in results], keys, grid)
        for name, keys in _DIMENSIONS.items()
    ]
    dataset = xr.merge(parts, join="outer", compat="no_conflicts").assign_coords(grid)
    dataset["error"] = list(grid), np.reshape(errors, list(map(len, grid.values())))
    inputs = {run.inputs.digest: run.inputs for run in runs}
    return dataset.assign_attrs(
        format="pyp-jax sweep",
        format_version=FORMAT_VERSION,
        pyp_jax_version=__version__,
        grid=json.dumps(list(grid)),
        spec=json.dumps(spec.fixed | {"grid": spec.grid}, default=_label, ensure_ascii=False),
        defaults=json.dumps({run.learner.name: vars(type(run.learner)()) for run in runs}),
        versions=json.dumps(
            {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES}
        ),
        inputs=json.dumps(
            [
                {
                    "lexicon": data.lexicon.summary(),
                    "wugs": len(data.wugs),
                    "judgements": data.judgements and data.judgements.summary(),
                    "sha256": key,
                }
                for key, data in inputs.items()
            ],
            ensure_ascii=False,
        ),
    )
