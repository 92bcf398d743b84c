"""Whether chains have converged."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_R_HAT = 1.01
MIN_ESS = 400


def r_hat_and_ess(draws: Float[np.ndarray, "chains draws variables"]) -> tuple[float, float]:
    """The worst rank-normalised split R-hat and bulk ESS, over the variables that vary."""
    from numpyro.diagnostics import effective_sample_size, gelman_rubin
    from scipy.special import ndtri

    half = draws.shape[1] // 2
    if half < 2:
        return np.inf, 0.0
    split = np.concatenate([draws[:, :half], draws[:, -half:]])
    split = split[..., np.ptp(split, (0, 1)) > 1e-12]
    if not split.size:
        return np.inf, 0.0
    scores = np.empty_like(split)
    for index, values in enumerate(np.moveaxis(split, -1, 0)):
        _, inverse, ties = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (ties.cumsum() - (ties - 1) / 2)[inverse]
        scores[..., index] = ndtri((ranks - 3 / 8) / (values.size + 1 / 4))
    return float(gelman_rubin(scores).max()), float(effective_sample_size(scores).min())


def complaint(r_hat: float, ess: float) -> str | None:
    """What to tell the user if these worst-case figures fall short."""
    if r_hat <= MAX_R_HAT and ess >= MIN_ESS:
        return None
    return (
        f"The sampler has NOT converged: R-hat is {r_hat:.3f} (at most {MAX_R_HAT} is needed) and "
        f"the effective sample size {ess:,.0f} (at least {MIN_ESS}). Do not rely on the results; "
        "raise the settings 'draws' and 'warmup'."
    )
