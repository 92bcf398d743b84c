"""The Hessian of the response model's negative log density, factorised by its structure.

No two participants' effects meet in one observation, nor do two wugs'. So the larger factor is
eliminated a level at a time, which leaves one dense matrix, of the smaller and the coefficients.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax.scipy.linalg import cho_solve
from jaxtyping import Array, Float

from pyp_jax.people.response.model import (
    COEFFICIENT_SCALE,
    Effects,
    Observations,
    inverse_roots,
    precisions,
    products,
    weighted,
)


class Curvature(NamedTuple):
    """The Cholesky factor [[blocks⁻¹, 0], [crossᵀ, dense]], with the coefficients last."""

    blocks: Float[Array, "levels effects effects"]
    cross: Float[Array, "levels effects rest"]
    dense: Float[Array, "rest rest"]

    def half_log_determinant(self) -> Float[Array, ""]:
        """½ log |H|."""
        diagonals = jnp.diagonal(self.blocks, axis1=1, axis2=2), jnp.diagonal(self.dense)
        return jnp.log(diagonals[1]).sum() - jnp.log(diagonals[0]).sum()

    def covariance(self, coefficients: int) -> Float[Array, "predictors predictors"]:
        """The coefficients' part of H⁻¹."""
        corner = self.dense[-coefficients:, -coefficients:]
        return cho_solve((corner, True), jnp.eye(coefficients))

    def solve(self, gradient: Effects) -> Effects:
        """H⁻¹ gradient."""
        larger, smaller = _by_size(gradient.participants.size, gradient.wugs.size)
        large, small = getattr(gradient, larger), getattr(gradient, smaller)
        halfway = self.blocks @ large[..., None]
        rest = jnp.append(small, gradient.coefficients) - (self.cross * halfway).sum((0, 1))
        rest = cho_solve((self.dense, True), rest)
        halfway -= (self.cross @ rest)[..., None]
        return Effects(
            rest[small.size :],
            **{
                larger: (self.blocks.mT @ halfway)[..., 0],
                smaller: rest[: small.size].reshape(small.shape),
            },
        )


def _by_size(participants: int, wugs: int) -> tuple[str, str]:
    return ("participants", "wugs") if participants > wugs else ("wugs", "participants")


def curvature(data: Observations, effects: Effects, spreads: Array) -> Curvature:
    """The factorised Hessian with respect to the effects, at given spreads."""
    names = _by_size(data.participants.spread.size, data.wugs.spread.size)
    large, small = (getattr(data, name) for name in names)
    of_large, of_small, fixed = (
        weighted(data, effects, spreads, columns)
        for columns in (large.loadings, small.loadings, data.predictors)
    )
    (many, width), (few, depth) = large.spread.shape, small.spread.shape
    size, predictors = few * depth, fixed.shape[-1]

    pairs = products(of_large, of_small, large.level * few + small.level, many * few)
    pairs = pairs.reshape(many, few, width, depth).swapaxes(1, 2).reshape(many, width, size)
    cross = jnp.concatenate([pairs, products(of_large, fixed, large.level, many)], axis=2)
    blocks = inverse_roots(precisions(large, of_large, spreads))
    cross = blocks @ cross

    diagonal = jnp.eye(few)[:, None, :, None] * precisions(small, of_small, spreads)[:, :, None]
    edge = products(of_small, fixed, small.level, few).reshape(size, predictors)
    corner = jnp.einsum("noi,noj->ij", fixed, fixed) + jnp.eye(predictors) / COEFFICIENT_SCALE**2
    dense = jnp.block([[diagonal.reshape(size, size), edge], [edge.T, corner]])
    flat = cross.reshape(many * width, size + predictors)
    return Curvature(blocks, cross, jnp.linalg.cholesky(dense - flat.T @ flat))
