"""The chance that a study finds a model's effect, or picks the true one of two models."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from pyp_jax.design.analysis import SlopeTest
from pyp_jax.design.simulation import EFFECT, Pilot, answers, check, setting
from pyp_jax.design.stimuli import Tested, read_stimuli
from pyp_jax.lexicon.datasets.records import Task
from pyp_jax.lexicon.wugs import Wugs
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress

_LEVEL = 0.05
_ALIKE = 0.9999
MAX_REPLICATES = 100_000


def power(
    items: Wugs,
    participants: int | Sequence[int] = (20, 40, 80),
    models: Tested | Sequence[Tested] | Mapping[str, Tested] | None = None,
    *,
    task: Task | None = None,
    effect: float = EFFECT,
    pilot: Pilot = None,
    replicates: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Simulate studies of some items, in which everyone answers every item.

    With one model, a study succeeds if the 95% interval of its slope excludes 0. With two, each
    is the true one in half of the studies, and a study succeeds if the true one fits better and
    its slope beside the other excludes 0.

    Args:
        items: A path or DataFrame with `wug` and `form`, and perhaps `class` and a column of
            scores for each model; or wugs alone, which then get the models' best two forms.
        participants: The numbers to try.
        models: One or two: fitted models, or names of columns. By default, all those columns.
        task: "rating" of each form, or "choice" among a wug's forms. By default the pilot's, or
            rating.
        effect: The true model's within-class correlation with the items' true values.
        pilot: Judgements to take the noise from, or a `Noise`. By default, the benchmark's.
        replicates: How many studies to simulate for each number of participants.
        seed: For the simulation.

    Returns:
        For each number of `participants`, the `power`, with the 95% interval `low` to `high`
        that is due to simulation.
    """
    counts = np.atleast_1d(participants).tolist()
    check(counts, effect)
    if not 1 <= replicates <= MAX_REPLICATES:
        raise InputError(f"Simulate from 1 to {MAX_REPLICATES:,} studies, not {replicates}.")
    task, noise = setting(task, pilot)
    stimuli = read_stimuli(items, models, task)
    names = list(stimuli.scores)
    if len(names) > 2:
        raise InputError(f"Name one model, or two to tell apart, of: {', '.join(names)}.")
    if len(names) == 2:
        alike = stimuli.scores.corr().iloc[0, 1]
        log.info("Within classes, %s and %s correlate at %.2f on these items.", *names, alike)
        if abs(alike) > _ALIKE:
            raise InputError(f"No study of these items can tell {names[0]} from {names[1]}.")
    rows = []
    with progress("Simulating", len(counts) * replicates, "studies") as bar:
        for count in counts:
            test, successes = SlopeTest(stimuli, count, effect, noise), 0
            rng = np.random.default_rng([seed, count])
            for replicate in range(replicates):
                true = replicate % len(names)
                t, p = test(answers(stimuli, names[true], count, effect, noise, rng))
                successes += int(p[true] < _LEVEL and np.abs(t).argmax() == true)
                bar.update()
            interval = binomtest(successes, replicates).proportion_ci(method="wilson")
            rows.append((count, successes / replicates, *interval))
    return pd.DataFrame(rows, columns=["participants", "power", "low", "high"])
