"""Whether chains have converged, by ArviZ's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_R_HAT = 1.01
MIN_ESS = 400
_LEAST_DRAWS = 4


def figures(draws: Float[np.ndarray, "chains draws variables"], *names: str) -> list[np.ndarray]:
    """Each variable's `r_hat`, `ess_bulk`, `ess_tail` or `mcse`; NaN if it is stuck or has a NaN.

    R-hat needs two chains, so a lone chain's halves stand for them.
    """
    # This is ArviZ's package of statistics, which spares every fit the import of its plots.
    from arviz_stats.base import array_stats

    if len(draws) == 1:
        half = draws.shape[1] // 2
        draws = draws[:, : 2 * half].reshape(2, half, draws.shape[2])
    results = [np.full(draws.shape[2], np.nan) for _ in names]
    if draws.shape[1] < _LEAST_DRAWS:
        return results
    sound = np.isfinite(draws).all((0, 1)) & (draws != draws[:1, :1]).any((0, 1))
    functions = {
        "r_hat": array_stats.rhat,
        "ess_bulk": array_stats.ess,
        "ess_tail": lambda values: array_stats.ess(values, method="tail", prob=(0.05, 0.95)),
        "mcse": array_stats.mcse,
    }
    with np.errstate(divide="ignore", invalid="ignore"):  # Chains may be stuck at different values.
        for result, name in zip(results, names, strict=True):
            result[sound] = [functions[name](draws[..., index]) for index in np.flatnonzero(sound)]
    return results


def r_hat_and_ess(draws: Float[np.ndarray, "chains draws variables"]) -> tuple[float, float]:
    """The worst R-hat and bulk ESS: infinity and 0 if a variable is stuck or has a NaN."""
    r_hat, ess = figures(draws, "r_hat", "ess_bulk")
    if np.isnan([r_hat, ess]).any():
        return np.inf, 0.0
    return float(r_hat.max()), float(ess.min())


def complaint(r_hat: float, ess: float, divergences: int = 0) -> str | None:
    """What to tell the user if these worst-case figures fall short."""
    if divergences:
        return f"NUTS has NOT converged: it diverged {divergences:,} times. Use kernel=tables."
    if r_hat <= MAX_R_HAT and ess >= MIN_ESS:
        return None
    return (
        f"The sampler has NOT converged: R-hat is {r_hat:.3f} (at most {MAX_R_HAT} is needed) and "
        f"the effective sample size {ess:,.0f} (at least {MIN_ESS}). Do not rely on the results; "
        "raise the settings 'draws' and 'warmup'."
    )
