"""Fit the hybrid's shipped weights: to all the studies, and without each in turn."""

import json
from pathlib import Path

import pyp_jax as pj
from pyp_jax.learners.sources import SHIPPED_SOURCES
from pyp_jax.people.acceptability import Judged
from pyp_jax.people.benchmark import STUDIES
from pyp_jax.people.population import fit_population
from pyp_jax.people.refit import judged_by
from pyp_jax.people.studies import Study, identity

TARGET = Path(__file__).parents[1] / "pyp_jax/data/hybrid-weights.json"


def _judged(study: Study) -> Judged:
    assert study.lexicon is not None
    model = pj.Hybrid(condition=study.condition).fit(study.lexicon)
    return judged_by(model, study.judgements, SHIPPED_SOURCES)


def main() -> None:
    """Write a summary of each posterior. Studies of the same wugs are left out together."""
    pj.configure()
    studies = [pj.read_study(name) for name in (*STUDIES, "cuskley-2015")]
    families = [identity(study.judgements) for study in studies]
    left_out = ["none", *dict.fromkeys(families)]
    selections = [[family != name for family in families] for name in left_out]
    fits, lines = fit_population(list(map(_judged, studies)), selections), []
    for name, fit in zip(left_out, fits, strict=True):
        print(f"Without {name}: {fit['weights'].round(2)}, {fit['decisiveness'].round(2)}")
        rounded = {key: array.round(7).tolist() for key, array in fit.items()}
        lines.append(f"{json.dumps(name)}: {json.dumps({'sources': SHIPPED_SOURCES} | rounded)}")
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
