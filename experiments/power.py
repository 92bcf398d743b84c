"""The benchmark's noise, and `power` against full `compare` runs: `python -m experiments.power`."""

import numpy as np
import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, publish
from pyp_jax.design.noise import noise_of
from pyp_jax.people.benchmark import STUDIES
from pyp_jax.people.response.laplace import find_mode
from pyp_jax.people.response.options import scored_options
from pyp_jax.people.response.terms import observations, terms_of

RUNS = 100
CASES = [
    (task, participants, models, effect)
    for task, participants in (("rating", 10), ("choice", 20))
    for models, effect in ((["a"], 0), (["a"], 0.35), (["a", "b"], 0.5))
]


def _noise() -> None:
    """Print each study's noise. Its `slope` is from the participants' slopes on `gcm`."""
    found = {}
    for study in map(pj.read_study, STUDIES):
        if any(study.judgements.column("participant")):
            noise = noise_of(study)
            terms = terms_of(scored_options({"gcm": pj.GeneralizedContext()}, study, 0)[0])
            data, names = observations(terms, ["gcm"])
            slopes = find_mode(data).spreads[names.index("participant × gcm")]
            found[study.name] = noise._replace(slope=slopes / noise.item)._asdict()
    table = pd.DataFrame(found).T
    print(table.round(2), table.groupby(table["rating"] > 0).median().round(2), sep="\n")


def _items() -> pd.DataFrame:
    """Thirty wugs of two forms, with two models that correlate at about .6."""
    rng = np.random.default_rng(0)
    shared, first, second = rng.normal(size=(3, 30, 2))
    items = pd.DataFrame(
        {"wug": np.repeat([f"w{i}" for i in range(30)], 2), "class": ["a", "o"] * 30}
    )
    items["form"] = items["wug"] + items["class"]
    for name, apart in (("a", first), ("b", second)):
        items[name] = 1 / (1 + np.exp(-0.6 * shared - 0.5 * apart).ravel())
    return items


def _verdicts(items: pd.DataFrame, case: tuple, seed: int) -> tuple[bool, bool]:
    """Whether one simulated study succeeds: by `power`'s quick test, and by `compare`."""
    task, participants, models, effect = case
    models, options = models[:: (-1) ** seed], {"task": task, "effect": effect, "seed": seed}
    quick = pj.power(items, participants, models, replicates=1, **options)["power"][0]
    trials = pj.simulate_trials(items, participants, models[0], **options)
    row = pj.compare(pj.read_scores(items[["wug", "form", *models]]), trials).summary.iloc[0]
    return quick == 1, row["low_in_all"] * row["high_in_all"] > 0 and row["behind"] == 0


def _against_compare() -> None:
    items, rows = _items(), []
    for case in CASES:
        task, participants, models, effect = case
        power = pj.power(items, participants, models, task=task, effect=effect, replicates=4000)
        quick, full = np.transpose([_verdicts(items, case, seed) for seed in range(RUNS)])
        rows.append(
            {"task": task, "participants": participants, "models": len(models), "effect": effect}
            | {"`power`": decimal(power["power"][0], 3), "quick successes": quick.sum()}
            | {"`compare`'s": full.sum(), "same verdict": (quick == full).sum()}
        )
        print(rows[-1], flush=True)
    publish("power.md", "power", rows)


if __name__ == "__main__":
    pj.configure()
    _noise()
    _against_compare()
