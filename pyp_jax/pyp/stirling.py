"""Generalised Stirling numbers, which sum over all seatings of n tokens at t tables.

They follow S(n + 1, t) = S(n, t - 1) + (n - t a) S(n, t). Rescaled, that is the Markov chain
of the table count in a restaurant with concentration 1, so it runs on probabilities:

    p(n, .) = (I + Q / n) p(n - 1, .),   where Q opens table t + 1 at rate 1 + t a.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import digamma, expit, zeta

if TYPE_CHECKING:
    from jaxtyping import Float, Int

MAX_WIDTH = 128
"""The probabilities, as small as 1 / t!, would underflow soon after this many tables."""
_TERMS = 30
_LEAP = 2.0  # The largest rate times the log of the growth in n that the terms can cover.


def _symmetric_sums(start: int, ends: Int[np.ndarray, " ends"]) -> Float[np.ndarray, "ends terms"]:
    """The coefficients of Q^k in the product of I + Q / n over start < n <= end."""
    orders = np.arange(2, _TERMS)[:, None]
    powers = np.vstack(
        [digamma(ends + 1) - digamma(start + 1), zeta(orders, start + 1) - zeta(orders, ends + 1)]
    )
    powers[1::2] *= -1
    sums = np.ones((_TERMS, len(ends)))
    for k in range(1, _TERMS):  # Newton's identities.
        sums[k] = np.einsum("ke,ke->e", powers[:k], sums[k - 1 :: -1]) / k
    return sums.T


def log_seatings(
    counts: Int[np.ndarray, " counts"], logit_discount: Float[np.ndarray, " nodes"], width: int
) -> Float[np.ndarray, "nodes counts width"]:
    """The log of a^t S(n, t; a) / n! for t from 1 to `width`, or -inf where t > n.

    Steps of the chain commute, so it leaps from n to a multiple of n by one short series in
    Q: the cost grows with the logarithm of the largest count.

    Args:
        counts: Values of n, distinct and ascending.
        logit_discount: Values of log(a / (1 - a)).
        width: The largest t.
    """
    discount, slack = expit(logit_discount)[:, None], expit(-logit_discount)[:, None]
    tables = np.arange(1, width + 1)
    rates = 1 + tables * discount

    def opened(probabilities: np.ndarray) -> np.ndarray:
        result = np.zeros_like(probabilities)
        result[:, 1:] = (rates * probabilities)[:, :-1]
        return result

    current = np.zeros_like(rates)
    current[:, 0] = 1
    found = np.empty((len(counts), *current.shape))
    found[counts == 1] = current
    n = 1
    while n < counts[-1]:
        if n < 4 * width:
            current = (current * (n - tables + tables * slack) + opened(current)) / (n + 1)
            n += 1
            found[counts == n] = current
            continue
        end = min(int(counts[-1]), int(n * np.exp(_LEAP / rates.max())))
        series = [current]
        for _ in range(1, _TERMS):
            series.append(opened(series[-1]) - rates * series[-1])
        passed = (counts > n) & (counts <= end)
        reached = np.tensordot(_symmetric_sums(n, np.append(counts[passed], end)), series, 1)
        found[passed], current, n = reached[:-1], reached[-1], end
    log_rising = np.cumsum(np.log(rates), 1) - np.log(rates)
    with np.errstate(divide="ignore"):
        return np.log(found.swapaxes(0, 1)) + (tables * np.log(discount) - log_rising)[:, None]
