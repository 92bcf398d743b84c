"""Simulated participants, who answer as the response model says."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float

from pyp_jax.design.noise import CHOICES, RATINGS, Noise, noise_of
from pyp_jax.design.stimuli import Stimuli, Tested, read_stimuli
from pyp_jax.lexicon.datasets.records import Task
from pyp_jax.lexicon.wugs import Wugs
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.studies import Study
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.reading import Source

Pilot = Noise | Study | Judgements | Source | None
EFFECT = 0.5
"""About what the better models reach in the benchmark."""
MAX_PARTICIPANTS = 5000


def setting(task: Task | None, pilot: Pilot) -> tuple[Task, Noise]:
    """The task, which is by default the pilot's or else rating, and its noise."""
    if pilot is None:
        return task or "rating", RATINGS if task in (None, "rating") else CHOICES
    noise = pilot if isinstance(pilot, Noise) else noise_of(pilot)
    if task and (task == "rating") != (noise.rating > 0):
        raise InputError(f"The pilot is not of {task}s, so its noise is on another scale.")
    return task or ("rating" if noise.rating else "choice"), noise


def check(participants: Sequence[int], effect: float) -> None:
    """Refuse what cannot be simulated."""
    if not participants or not all(2 <= count <= MAX_PARTICIPANTS for count in participants):
        raise InputError(f"A study takes from 2 to {MAX_PARTICIPANTS:,} participants.")
    if not 0 <= effect <= 1:
        raise InputError(f"The effect is a correlation from 0 to 1, not {effect}.")


def answers(
    stimuli: Stimuli,
    model: str,
    participants: int,
    effect: float,
    noise: Noise,
    rng: np.random.Generator,
) -> Float[np.ndarray, "participants items"]:
    """One study, in which everyone answers every item: ratings, or 1 for each chosen form.

    Within classes, the items' true strengths have the deviation `noise.item` and the
    correlation `effect` with the model's predictor.
    """
    query, classes = stimuli.query.to_numpy(), stimuli.classes.codes
    # A spread that is of the difference between two options, or classes, is shared by the two.
    of_each = np.sqrt(0.5)
    slopes = noise.item * (effect + noise.slope * rng.normal(size=(participants, 1)))
    strength = noise.lead * stimuli.leading + slopes * stimuli.scores[model].to_numpy()
    unexplained = noise.item * np.sqrt(1 - effect**2) * (1 if stimuli.rated else of_each)
    strength += rng.normal(0, unexplained, len(query))
    preferences = rng.normal(0, noise.preference * of_each, (participants, classes.max() + 1))
    strength += (preferences - preferences.mean(1, keepdims=True))[:, classes]
    if stimuli.rated:
        strength += rng.normal(0, noise.wug, query.max() + 1)[query]
        return (
            strength
            + rng.normal(0, noise.participant, (participants, 1))
            + rng.normal(0, noise.rating, strength.shape)
        )
    # The greatest strength, with Gumbel noise, is a draw from the softmax.
    strength += rng.gumbel(size=strength.shape)
    starts = np.flatnonzero(np.diff(query, prepend=-1))
    return (strength == np.maximum.reduceat(strength, starts, axis=1)[:, query]).astype(float)


def simulate_trials(
    items: Wugs,
    participants: int,
    model: Tested | Mapping[str, Tested] | None = None,
    *,
    task: Task | None = None,
    effect: float = EFFECT,
    pilot: Pilot = None,
    seed: int = 0,
) -> pd.DataFrame:
    """One simulated study, as `compare` and `evaluate` read it.

    Args:
        items: As for `power`.
        participants: How many. Each answers every item.
        model: The one that they follow.
        task: As for `power`.
        effect: As for `power`.
        pilot: As for `power`.
        seed: With the same one, this is the first study that `power` simulates.

    Returns:
        A row for each `participant`, `wug` and `form`, with its `class`, and a `rating` (a
        standard score) or `chosen`.
    """
    check([participants], effect)
    task, noise = setting(task, pilot)
    stimuli = read_stimuli(items, model, task)
    name, *others = stimuli.scores
    if others:
        raise InputError(f"Say which model people follow: {', '.join(stimuli.scores)}.")
    rng = np.random.default_rng([seed, participants])
    values = answers(stimuli, name, participants, effect, noise, rng)
    table = pd.DataFrame({"participant": range(1, participants + 1)})
    table = table.merge(stimuli.table, how="cross")
    if stimuli.rated:
        return table.assign(rating=values.ravel())
    return table.assign(chosen=values.ravel().astype(int))
