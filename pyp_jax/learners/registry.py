"""The models by name. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyp_jax.runtime.errors import unknown

if TYPE_CHECKING:
    from pyp_jax.learners.learner import Learner

MODELS = {
    "pyp": "pitman_yor.learner:PitmanYor",
    "pyp-frequency": "pitman_yor.learner:PitmanYorFrequency",
    "mgl": "mgl:MinimalGeneralization",
    "mgl-nonlocal": "mgl_nonlocal:NonLocalGeneralization",
    "gcm": "gcm:GeneralizedContext",
    "tolerance": "tolerance:Tolerance",
    "ending": "ending:Ending",
    "cues": "cues.learner:Cues",
    "hybrid": "hybrid:Hybrid",
}


def learner_class(name: str) -> "type[Learner]":
    """The class of the model with this name."""
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    module, attribute = MODELS[name].split(":")
    return getattr(import_module(f"pyp_jax.learners.{module}"), attribute)


def learner(name: str, settings: Mapping[str, Any] | None = None) -> "Learner":
    """A learner by name. Settings may be text, as they are on the command line.

    >>> learner("pyp", {"chains": "2"}).chains
    2
    """
    cls = learner_class(name)
    values = {key.replace("-", "_"): value for key, value in (settings or {}).items()}
    for key in values.keys() - set(cls.setting_names()):
        raise unknown(f"setting of {name}:", key, cls.setting_names())
    return cls(**values)
