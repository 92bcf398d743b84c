"""Whether a Pitman-Yor model's sampler converged, and whether the model suits its data."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from pyp_jax.learners.model import INTERVAL, Model
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.pyp.convergence import complaint, figures, r_hat_and_ess
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log, progress

_MOST_TABLES = 1_000_000  # In all replicates together, which take a few seconds.
_LEAST_REPLICATES = 5


class Diagnostics(NamedTuple):
    """What `diagnose` finds.

    Attributes:
        summary: Mean, sd, R-hat, bulk and tail ESS, and MCSE, of each variable that can vary.
        converged: Whether every R-hat and bulk ESS is good enough.
        verdict: The same in words.
        spectrum: Types by their number of tokens: observed, and in corpora from the posterior.
        posterior: The draws.
    """

    summary: pd.DataFrame
    converged: bool
    verdict: str
    spectrum: pd.DataFrame
    posterior: xr.Dataset


def _summary(names: list[str], draws: np.ndarray) -> pd.DataFrame:
    columns = "r_hat", "ess_bulk", "ess_tail", "mcse"
    table = {"variable": names, "mean": draws.mean((0, 1)), "sd": draws.std((0, 1))}
    return pd.DataFrame(table | dict(zip(columns, figures(draws, *columns), strict=True)))


def _spectrum(model: PitmanYorModel, replicates: int) -> pd.DataFrame:
    counts = model.vocabulary.counts
    bands = int(counts.max()).bit_length()

    def types_per_band(counts: np.ndarray) -> np.ndarray:
        return np.bincount(np.log2(counts).astype(int).clip(max=bands - 1), minlength=bands)

    table = pd.DataFrame({"from_tokens": 2 ** np.arange(bands), "observed": types_per_band(counts)})
    replicates = min(replicates, int(_MOST_TABLES / model.posterior["tables"].mean()))
    if replicates < _LEAST_REPLICATES:
        log.info("The corpus has too many tables to simulate, so the spectrum is not checked.")
        return table.assign(median=np.nan, low=np.nan, high=np.nan)
    simulated = []
    with progress("Simulating corpora", replicates, "corpora") as bar:
        for seed in range(replicates):
            simulated.append(types_per_band(model.simulate(seed=seed)["count"].to_numpy()))
            bar.update()
    median, low, high = np.quantile(simulated, (0.5, *INTERVAL), 0)
    return table.assign(median=median, low=low, high=high)


def diagnose(model: Model, replicates: int = 40) -> Diagnostics:
    """ArviZ's convergence figures, and a posterior predictive check of the frequency spectrum.

    Args:
        model: A fitted `pyp` or `pyp-frequency` model.
        replicates: How many corpora to simulate, at most.
    """
    if not isinstance(model, PitmanYorModel):
        raise InputError(
            f"Only a single pyp or pyp-frequency model has a sampler to diagnose, not {model!r}."
        )
    variables = model.watched()
    draws, statistics = np.dstack(list(variables.values())), model.sample_stats
    summary, (r_hat, ess) = _summary(list(variables), draws), r_hat_and_ess(draws)
    problem = complaint(r_hat, ess, int(statistics["diverging"].sum()))
    verdict = problem or (
        f"The sampler has converged: R-hat is at most {r_hat:.3f}, "
        f"and the effective sample size at least {ess:,.0f}."
    )
    spectrum = _spectrum(model, replicates)
    if spectrum["median"].notna().all():
        inside = spectrum["observed"].between(spectrum["low"], spectrum["high"]).sum()
        verdict += (
            f" Simulated corpora match the observed frequency spectrum in {inside} of "
            f"{len(spectrum)} bands, which tests the model rather than the sampler."
        )
    return Diagnostics(summary, not problem, verdict, spectrum, model.posterior)
