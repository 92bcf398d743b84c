"""Fit the hybrid's shipped weights: to all five sets of judgements, and without each in turn."""

import json
from pathlib import Path
from typing import get_args

import numpy as np

import pyp_jax as pj
from pyp_jax.learners.hybrid import DataSet
from pyp_jax.learners.sources import SOURCES
from pyp_jax.people.acceptability import Study, sample_weights, summarised
from pyp_jax.people.refit import study_of
from pyp_jax.pyp.convergence import r_hat_and_ess

TARGET = Path(__file__).parents[1] / "pyp_jax/data/hybrid-weights.json"

# Every source should raise ratings, so their weights are drawn towards a common value.
_COVARIANCE = 0.2**2 + 0.1**2 * np.eye(len(SOURCES))
_COVARIANCE[0], _COVARIANCE[:, 0], _COVARIANCE[0, 0] = 0, 0, 1
PRIOR = {
    "weights": np.zeros(len(SOURCES)),
    "covariance": _COVARIANCE,
    "decisiveness": np.array([2]),
}


def _study(name: str) -> Study:
    judgements = pj.read_judgements(name)
    model = pj.Hybrid().fit(pj.read_lexicon(judgements.lexicon))
    return study_of(model, judgements)


def main() -> None:
    """Write a summary of each posterior."""
    studies, lines = {name: _study(name) for name in get_args(DataSet)[1:]}, []
    for left_out in get_args(DataSet):
        draws = sample_weights([s for name, s in studies.items() if name != left_out], PRIOR, 0)
        r_hat, ess = r_hat_and_ess(draws["weights"])
        print(f"Without {left_out}: R-hat {r_hat:.3f}, ESS {ess:.0f}")
        rounded = {name: array.round(7).tolist() for name, array in summarised(draws).items()}
        lines.append(f"{json.dumps(left_out)}: {json.dumps(rounded)}")
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
