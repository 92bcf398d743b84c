"""What a worker does. Its arguments bring all that it needs, so no disk is shared."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pyp_jax.learners.model import INTERVAL, Model
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.runtime.cache import Arrays, code_digest, remembering
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log
from pyp_jax.runtime.settings import configure
from pyp_jax.sweeps.spec import Cell

Result = dict[str, Any]
"""A cell's `scalars`, and rows of `predictions`, `classes`, `wug_classes` and `fit`."""
_FIT_REPLICATES = 500


class Shared(NamedTuple):
    """Finished stages by their keys, and how long they took."""

    stages: dict[str, Arrays]
    seconds: float


@contextmanager
def _quietly() -> Iterator[None]:
    """Refusals and convergence are recorded in the results, not repeated by every cell."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def in_worker(code: str, task: Any, *arguments: Any) -> Any:
    """Run a task, provided that this process would give the client's own results."""
    if code != code_digest():
        raise InputError(
            "A worker's pyp-jax, JAX, NumPy, NumPyro, Flax or optax differs from the client's."
        )
    configure()
    with _quietly():
        return task(*arguments)


def share(cells: Sequence[Cell]) -> list[Shared]:
    """The slow stage of each of some cells of one model, computed together."""
    start, known = time.perf_counter(), dict[str, Arrays]()
    fits = [(cell.learner, cell.heard(), cell.seed) for cell in cells]
    with remembering(known):
        cells[0].learner.share(fits)
    seconds, found = (time.perf_counter() - start) / len(cells), []
    for fit in fits:
        with remembering(known) as used:
            cells[0].learner.share([fit])
        found.append(Shared({key: known[key] for key in used}, seconds))
    return found


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        return np.nan
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def _posterior(model: Model, cell: Cell) -> Result:
    """For a model with parts, only the worst of their convergence."""
    sampled = [part for part in model.named_parts().values() if isinstance(part, PitmanYorModel)]
    if not sampled:
        return {"scalars": {}}
    r_hats, sizes = np.transpose([part.arrays["convergence"] for part in sampled])
    scalars = {"r_hat": r_hats.max(), "ess": sizes.min()}
    if not isinstance(model, PitmanYorModel):
        return {"scalars": scalars}
    discount = model.arrays["discount"]
    low, high = np.quantile(discount, INTERVAL)
    scalars |= {"discount": discount.mean(), "discount_low": low, "discount_high": high}
    names = {"score": "class_prior", "low": "class_prior_low", "high": "class_prior_high"}
    result = {
        "scalars": scalars,
        "classes": model.class_prior().rename(columns=names).to_dict("records"),
    }
    if cell.inputs.wugs:
        table = model.predict_classes(cell.inputs.wugs).dropna(subset="score")
        table = table.merge(model.predictive(table["wug"].unique().tolist()))
        table = table.rename(columns={"wug": "nonce", "score": "class_probability"})
        result["wug_classes"] = table[["nonce", "class", "class_probability", "log_base"]].to_dict(
            "records"
        )
    return result


def run(cell: Cell, shared: Shared | None) -> Result:
    """Fit one cell, and describe the model."""
    start = time.perf_counter()
    with remembering(dict(shared.stages) if shared else {}):
        model = cell.learner.assemble(cell.heard(), cell.seed, None)
    result = _posterior(model, cell)
    context = [
        name
        for name in model.columns()
        if name not in ("wug", "form", "class", "score", "low", "high", "why")
    ]
    result["predictions"] = [
        {"context": " ".join(row.get(name, "") for name in context).strip()}
        | {name: row[name] for name in ("wug", "form", "score", "low", "high")}
        for row in model.records(cell.inputs.wugs)
    ]
    if cell.inputs.judgements is not None:
        from pyp_jax.people.fit import CEILING, evaluate

        summary = evaluate(model, cell.inputs.judgements, _FIT_REPLICATES).summary
        names = {"class": "item_class", "value": "fit", "low": "fit_low", "high": "fit_high"}
        summary = summary[summary["model"] != CEILING].rename(columns=names)
        result["fit"] = summary[["group", "metric", *names.values()]].to_dict("records")
    result["scalars"] |= {
        "pairs": len(model.lexicon),
        "seconds": time.perf_counter() - start,
        "shared_seconds": shared.seconds if shared else 0.0,
        "memory_mb": _peak_megabytes(),
    }
    return result
