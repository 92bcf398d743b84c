"""Models of how people inflect new words.

Names are imported on first use, so importing the package is instant and changes no setting.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyp_jax.evaluation.diagnostics import diagnose as diagnose
    from pyp_jax.learners.mgl import MinimalGeneralization as MinimalGeneralization
    from pyp_jax.learners.pitman_yor import PitmanYor as PitmanYor
    from pyp_jax.learners.pitman_yor import PitmanYorFrequency as PitmanYorFrequency
    from pyp_jax.learners.registry import learner as learner
    from pyp_jax.learners.storage import load as load
    from pyp_jax.lexicon.lexicon import Lexicon as Lexicon
    from pyp_jax.lexicon.reading import read_lexicon as read_lexicon
    from pyp_jax.lexicon.wugs import read_wugs as read_wugs
    from pyp_jax.runtime.errors import InputError as InputError
    from pyp_jax.runtime.settings import configure as configure

__version__ = "0.1.0"

_HOMES = {
    "InputError": "runtime.errors",
    "Lexicon": "lexicon.lexicon",
    "MinimalGeneralization": "learners.mgl",
    "PitmanYor": "learners.pitman_yor",
    "PitmanYorFrequency": "learners.pitman_yor",
    "configure": "runtime.settings",
    "diagnose": "evaluation.diagnostics",
    "learner": "learners.registry",
    "load": "learners.storage",
    "read_lexicon": "lexicon.reading",
    "read_wugs": "lexicon.wugs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
