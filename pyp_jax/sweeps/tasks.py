"""What a worker does. Its arguments bring all that it needs, so no disk is shared."""

import logging
import math
import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyp_jax.learners.learner import prepare_many
from pyp_jax.learners.model import INTERVAL, Model
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.runtime.arithmetic import Arithmetic, arithmetic, set_options
from pyp_jax.runtime.cache import Arrays, code_digest
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, quietly
from pyp_jax.runtime.settings import configure
from pyp_jax.sweeps.spec import Run

Result = dict[str, Any]
"""A run's `scalars`, and rows of `predictions`, `classes`, `wug_classes` and `fit`."""


class Shared(NamedTuple):
    """The first stage of each part of a model, and how long they took."""

    parts: list[Arrays]
    seconds: float


def adopt(code: str, settings: dict[str, Any]) -> Arithmetic:
    """Take on the client's JAX settings, if this process has its code. Say how it then computes."""
    if code != code_digest():
        raise InputError("A worker's pyp-jax or numerical libraries differ from the client's.")
    configure()
    present = arithmetic().settings
    set_options({name: value for name, value in settings.items() if value != present[name]})
    return arithmetic()


def in_worker(code: str, expected: Arithmetic, task: Any, *arguments: Any) -> Any:
    """Run a task, provided that this process would give the same results as the others."""
    if (found := adopt(code, expected.settings)) != expected:
        raise InputError(
            f"Workers differ: one has {found.attributes()}, and another {expected.attributes()}."
        )
    # Refusals and convergence are in the results, and need no notice from each run.
    with quietly(logging.ERROR, log.name):
        return task(*arguments)


def share(runs: Sequence[Run]) -> list[Shared]:
    """The slow stage of each of some runs of one model, computed together."""
    start = time.perf_counter()
    prepared = prepare_many([run.start() for run in runs])
    return [Shared(parts, (time.perf_counter() - start) / len(runs)) for parts in prepared]


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        return np.nan
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def _posterior(model: Model, run: Run) -> Result:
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
    if run.inputs.wugs:
        table = model.predict_classes(run.inputs.wugs).dropna(subset="score")
        table = table.merge(model.predictive(table["wug"].unique().tolist()))
        table = table.rename(columns={"wug": "nonce", "score": "class_probability"})
        result["wug_classes"] = table[["nonce", "class", "class_probability", "log_base"]].to_dict(
            "records"
        )
    return result


def _predictions(model: Model, run: Run) -> list[dict[str, Any]]:
    """The model's rows, each with the attributes that it used, and whether its wug was refused."""
    used = [name for name in model.learner.condition if name in model.columns()]
    return [
        {name: row[name] for name in ("wug", "form", "score", "low", "high")}
        | {
            "cell": row.get("cell", ""),
            "spelling": row.get("spelling", ""),
            "attributes": {name: row.get(name, "") for name in used},
            "refused": math.isnan(row["score"]) and row["why"] != "no rule applies",
        }
        for row in model.records(run.inputs.wugs)
    ]


def fit(run: Run, shared: Shared | None) -> Result:
    """Fit one run, and describe the model."""
    start = time.perf_counter()
    started = run.start()
    model = started.finish(shared.parts if shared else prepare_many([started])[0])
    result = _posterior(model, run)
    result["predictions"] = _predictions(model, run)
    if run.inputs.judgements is not None:
        from pyp_jax.people.fit import evaluate

        summary = evaluate(model, run.inputs.judgements, seed=run.seed).summary
        names = {"class": "item_class", "value": "fit", "low": "fit_low", "high": "fit_high"}
        summary = summary[(summary["model"] == model.learner.name) & (summary["versus"] == "")]
        summary = summary.rename(columns=names)
        result["fit"] = summary[["group", "metric", *names.values()]].to_dict("records")
    result["scalars"] |= {
        "pairs": len(model.lexicon),
        "seconds": time.perf_counter() - start,
        "shared_seconds": shared.seconds if shared else 0.0,
        "memory_mb": _peak_megabytes(),
    }
    return result
