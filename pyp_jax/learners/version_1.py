"""Bringing a model from format version 1, which had no analysis and fewer settings."""

import json
from typing import Any

import numpy as np

from pyp_jax.learners.learner import Learner
from pyp_jax.learners.partitions import arrays_of, joined_arrays
from pyp_jax.learners.pitman_yor.version_1 import UNSTATED, with_flax_weights
from pyp_jax.learners.registry import learner
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.change import Change
from pyp_jax.morphology.edits import Replace
from pyp_jax.morphology.places import END, Landmark, Place
from pyp_jax.runtime.cache import Arrays, json_array
from pyp_jax.runtime.progress import log

_UNSTATED: dict[str, dict[str, Any]] = {
    "mgl": {"repairs": "anywhere", "weighting": "none"},
    "ending": {"phonology": False},
    "tolerance": {"phonology": False},
    "gcm": {"phonology": False, "exponent": 1, "token_weight": 0},
    "pyp": UNSTATED | {"broad_rules": 0},
    "pyp-frequency": {"broad_rules": 0},
}
"""What each model did before it had a setting."""

_HYBRID_ENGINES: dict[str, dict[str, Any]] = {
    "mgl": {"repairs": "pooled", "replicates": 0},
    "mgl-nonlocal": {"weighting": "maxent", "replicates": 0},
    "ending": {"phonology": False, "replicates": 0},
    "gcm": {"phonology": False, "sensitivity": 0.4, "gap_cost": 0.6, "replicates": 0},
}
_HYBRID_SOURCES = "baseline rule rival nonlocal ending analogy class output stem".split()  # noqa: SIM905
_HYBRID_STUDIES = (
    "albright-hayes-2003",
    "sigmorphon-2021-eng",
    "sigmorphon-2021-deu",
    "sigmorphon-2021-nld",
    "cuskley-2015",
)


def settings(name: str, stored: dict[str, Any], lexicon: Lexicon) -> dict[str, Any]:
    """The settings under which a model does what it did."""
    found = _UNSTATED.get(name, {}) | stored | {"tiers": False}
    is_java = name.startswith("mgl") and lexicon.notation.alphabet == "characters"
    alignment = stored.get("alignment", "auto")
    if alignment == "parts" or (alignment == "auto" and not is_java):
        found["alignment"] = "literal"
    if found.get("repairs") == "boundary":
        found["repairs"] = "pooled"
    return found


def _change(old: str, new: str, kind: int, old_ending: str, new_ending: str) -> Change:
    ending = [Replace(old_ending, new_ending, END)] if old_ending or new_ending else []
    return Change((Replace(old, new, Place(Landmark(kind))), *ending))


def _weighted_rules(saved: Learner, analysis: Analysis, stored: Arrays, seed: int) -> Arrays:
    """The same rules, with their changes numbered as the analysis numbers them."""
    if arrays_of(stored, 1) or len(analysis.halves) > 1:
        log.warning(
            "Prefixes are now analysed differently, so this model's rules are learned again."
        )
        return saved.learn(analysis, seed, {})
    if not (rules := arrays_of(stored, 0)):
        return {}
    changes = [_change(*fields) for fields in json.loads(rules.pop("changes").tobytes())]
    numbers = np.array([analysis.halves[0].numbers.get(change, -1) for change in changes])
    if (numbers[rules["change"]] < 0).any():
        log.warning("Some changes are now analysed differently, so the rules are learned again.")
        return saved.learn(analysis, seed, {})
    return joined_arrays([rules | {"change": numbers[rules["change"]]}])


def _hybrid(saved: Any, analysis: Analysis, stored: Arrays, seed: int) -> Arrays:
    engine = learner("mgl-nonlocal", _HYBRID_ENGINES["mgl-nonlocal"])
    rules = _weighted_rules(engine, analysis, arrays_of(stored, 0), seed)
    return (
        joined_arrays([rules if name == engine.name else {} for name in _HYBRID_ENGINES])
        | {name: stored[name] for name in ("weights", "covariance", "decisiveness")}
        | {"engines": json_array(_HYBRID_ENGINES), "sources": np.array(_HYBRID_SOURCES)}
        | {"seen": np.array([name for name in _HYBRID_STUDIES if name != saved.leave_out])}
    )


def arrays(saved: Learner, analysis: Analysis, stored: Arrays, seed: int) -> Arrays:
    """What one part of a model learned, as this release holds it."""
    if saved.name == "hybrid":
        return _hybrid(saved, analysis, stored, seed)
    if getattr(saved, "weighting", "none") != "none":
        return _weighted_rules(saved, analysis, stored, seed)
    return with_flax_weights(stored)
