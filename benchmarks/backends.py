"""The rule learner on each of its backends, in processor time."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from timeit import Timer

import jax
import numpy as np

import pyp_jax as pj
from benchmarks.harness import finish, start

_WUGS = 10_000


def _jobs(backend: str, lexicon: pj.Lexicon) -> dict[str, Callable[[], object]]:
    learner = pj.MinimalGeneralization(backend=backend)
    model, rng = learner.fit(lexicon), np.random.default_rng(0)
    bases = [lexicon.bases[row] for row in rng.integers(len(lexicon), size=2 * _WUGS)]
    wugs = [
        "/" + "".join(first[:2] + second[-3:]) + "/"
        for first, second in zip(bases[::2], bases[1::2], strict=True)
    ]
    return {
        f"{len(lexicon):,} verbs: a fit": partial(learner.fit, lexicon),
        f"{_WUGS:,} wugs, without reasons": partial(model.predict, wugs, explain=False),
        "100 bootstrap replicates": partial(
            model.predict_weighted, "spling", model.bootstrap_weights(100)
        ),
    }


def main() -> None:
    """Run the benchmark."""
    options, lexicon = start(__doc__), pj.read_lexicon("english")
    rows: dict[str, dict[str, str]] = {}
    for backend in ("numpy", "jax", "auto"):
        for name, job in _jobs(backend, lexicon).items():
            job()
            jax.clear_caches()
            first, *rest = Timer(job, timer=time.process_time).repeat(4, 1)
            later = statistics.median(rest)
            rows.setdefault(name, {"measure": name})[backend] = f"{later:.2f} s ({first:.2f} s)"
    finish("backends", list(rows.values()), options)


if __name__ == "__main__":
    main()
