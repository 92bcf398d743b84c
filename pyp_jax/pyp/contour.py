"""The sum over table counts as a contour integral, for words with too many tables to list.

The sum over t of (a r)^t S(n, t; a) / n! is the coefficient of z^n in exp(r - r (1 - z)^a).
With z = exp(-s), Cauchy's formula gives it as an integral along a hyperbola through the
integrand's saddle point, at a cost that depends on neither n nor the number of tables.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln

if TYPE_CHECKING:
    from jaxtyping import Array, Float

MIN_COUNT = 64
"""The integral is accurate for counts above this."""
_STEP = 0.09
_NODES = (np.arange(24) + 0.5) * _STEP
_TILT = 0.6
_PATH = 6 * (np.sin(_TILT) * (1 - np.cosh(_NODES)) + 1j * np.cos(_TILT) * np.sinh(_NODES))
_TANGENT = 6 * (-np.sin(_TILT) * np.sinh(_NODES) + 1j * np.cos(_TILT) * np.cosh(_NODES))
# A pole of this order, added only to find the saddle, holds the path off the branch point at 0.
_REPULSION = 4.0


def _saddle(counts: Array, discount: Array, log_rates: Array) -> tuple[Array, Array]:
    """Where the path crosses the real axis, and the width of the integrand there."""

    def pull(s: Array) -> Array:
        log_gap = jnp.log(-jnp.expm1(-s))
        return discount * jnp.exp(log_rates + (discount - 1) * log_gap - s) + _REPULSION / s

    def halve(_: int, bounds: tuple[Array, Array]) -> tuple[Array, Array]:
        low, high = bounds
        middle = jnp.sqrt(low * high)
        beyond = pull(middle) > counts
        return jnp.where(beyond, middle, low), jnp.where(beyond, high, middle)

    s = jax.lax.fori_loop(0, 26, halve, (_REPULSION / counts, jnp.full_like(counts, 60.0)))[0]
    return s, jax.lax.rsqrt(-jax.jvp(pull, (s,), (jnp.ones_like(s),))[1])


def log_sum_over_tables(
    counts: Float[Array, " words"],
    logit_discount: Float[Array, ""],
    log_rates: Float[Array, " words"],
) -> Float[Array, " words"]:
    """The log of the sum. Its derivative in `log_rates` is the mean number of tables."""
    discount, slack = jax.nn.sigmoid(logit_discount), jax.nn.sigmoid(-logit_discount)
    s0, width = _saddle(counts, *jax.lax.stop_gradient((discount, log_rates)))
    shift = width * _PATH[:, None]
    gap = -jnp.expm1(-s0)
    height = jnp.exp(log_rates + discount * jnp.log(gap))
    growth = -jnp.expm1(-shift) * jnp.exp(-s0) / gap
    # The exponent is a Poisson distribution's, of equal height and slope at s0, plus a rest.
    # The rest vanishes as a nears 0 or 1, so it is computed from the nearer end.
    poisson = counts * shift - discount * height * growth
    small = discount < 0.5
    power = jnp.where(small, discount, -slack)
    bend = jnp.expm1(power * jnp.log1p(growth)) * jnp.where(small, 1, 1 + growth) - power * growth
    rest = -height * bend
    # Where the rest is small the integral nearly cancels, so the Poisson part is taken exactly.
    split = discount * slack * height < 1
    integrand = jnp.exp(poisson + jnp.where(split, 0, rest))
    integrand *= jnp.where(split, jnp.expm1(jnp.where(split, rest, 0)), 1)
    terms = jnp.where(shift.imag < jnp.pi, (integrand * _TANGENT[:, None]).imag, 0)
    mean = discount * height / gap
    log_poisson = counts * (jnp.log(mean) - s0) - mean * jnp.exp(-s0) - gammaln(counts + 1)
    total = terms.sum(0) * width * _STEP / jnp.pi + jnp.exp(jnp.where(split, log_poisson, -jnp.inf))
    return jnp.exp(log_rates) - height + counts * s0 + jnp.log(total)
