"""A quick stand-in for `compare`'s test of slopes, for studies where everyone answers every item.

The items' means are regressed on classes and models by generalised least squares. A slope's
variance is that of the regression, plus that of the participants' true slopes over their number.
"""

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy import sparse
from scipy.special import stdtr

from pyp_jax.design.noise import Noise
from pyp_jax.design.stimuli import Stimuli
from pyp_jax.people.items import shares_of
from pyp_jax.runtime.errors import InputError

_NEGLIGIBLE = 1e-9


def _basis(columns: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span."""
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, sizes > _NEGLIGIBLE * sizes[0]]


class SlopeTest:
    """The test for some stimuli and a number of participants. Call it on each study's answers."""

    def __init__(self, stimuli: Stimuli, participants: int, effect: float, noise: Noise) -> None:
        query = stimuli.query.to_numpy()
        same_wug, items = query == query[:, None], np.eye(len(query))
        unexplained = noise.item**2 * (1 - effect**2)
        if stimuli.rated:
            self.baseline, response = np.zeros(len(query)), items
            covariance = (unexplained + noise.rating**2 / participants) * items
            covariance += noise.wug**2 * same_wug
        else:
            # Shares are taken to move in proportion to strengths, as they do near the baseline.
            self.baseline = shares_of(np.exp(noise.lead * stimuli.leading), query)
            response = self.baseline * (items - same_wug * self.baseline[:, None])
            covariance = unexplained / 2 * response @ response + response / participants
        variances, directions = np.linalg.eigh(covariance)
        kept = variances > _NEGLIGIBLE * variances.max()
        whitening = (directions[:, kept] / np.sqrt(variances[kept])).T

        design = response @ np.column_stack([pd.get_dummies(stimuli.classes), stimuli.scores])
        whitened = whitening @ design
        explained = _basis(whitened)
        inverse = np.linalg.pinv(whitened, _NEGLIGIBLE)[-stimuli.scores.shape[1] :]
        self.weights, self.unit_variances = inverse @ whitening, (inverse**2).sum(1)
        self.residuals = whitening - explained @ (explained.T @ whitening)
        self.freedom = len(whitened) - explained.shape[1]
        self.span = _basis(design)
        self.wugs = sparse.csr_array((np.ones(len(query)), (np.arange(len(query)), query)))
        if self.freedom < 2:
            raise InputError("There are too few items for so many classes and models.")

    def __call__(
        self, answers: Float[np.ndarray, "participants items"]
    ) -> tuple[Float[np.ndarray, " models"], Float[np.ndarray, " models"]]:
        """Each model's t, beside any other model, and its two-sided p."""
        means, people = answers.mean(0) - self.baseline, len(answers)
        of_items = self.unit_variances * np.sum((self.residuals @ means) ** 2) / self.freedom
        # Participants' estimated slopes would scatter even if their true slopes were alike.
        scatter = (answers @ self.weights.T).var(0, ddof=1)
        rest = answers - answers @ self.span @ self.span.T
        by_chance = np.array([((rest * w) @ self.wugs).var(0, ddof=1).sum() for w in self.weights])
        by_chance *= 1 + self.span.shape[1] / self.freedom
        of_people = np.maximum(scatter - by_chance, 0) / people
        variance = np.maximum(of_items + of_people, _NEGLIGIBLE**2)
        doubt = of_items**2 / self.freedom + of_people**2 / (people - 1)
        t = self.weights @ means / np.sqrt(variance)
        return t, 2 * stdtr(variance**2 / np.maximum(doubt, _NEGLIGIBLE**4), -np.abs(t))
