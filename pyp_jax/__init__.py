"""Models of how people inflect new words.

Names are imported on first use, so importing the package is instant and changes no setting.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyp_jax.evaluation.diagnostics import diagnose as diagnose
    from pyp_jax.evaluation.fit import Evaluation as Evaluation
    from pyp_jax.evaluation.fit import evaluate as evaluate
    from pyp_jax.evaluation.held_out import held_out as held_out
    from pyp_jax.evaluation.refit import refit as refit
    from pyp_jax.learners.classes.induction import induce_classes as induce_classes
    from pyp_jax.learners.ending import Ending as Ending
    from pyp_jax.learners.gcm import GeneralizedContext as GeneralizedContext
    from pyp_jax.learners.hybrid import Hybrid as Hybrid
    from pyp_jax.learners.mgl import MinimalGeneralization as MinimalGeneralization
    from pyp_jax.learners.mgl_nonlocal import NonLocalGeneralization as NonLocalGeneralization
    from pyp_jax.learners.pitman_yor import PitmanYor as PitmanYor
    from pyp_jax.learners.pitman_yor import PitmanYorFrequency as PitmanYorFrequency
    from pyp_jax.learners.registry import learner as learner
    from pyp_jax.learners.storage import load as load
    from pyp_jax.learners.tolerance import Tolerance as Tolerance
    from pyp_jax.lexicon.classes import classes_of as classes_of
    from pyp_jax.lexicon.judgements import read_judgements as read_judgements
    from pyp_jax.lexicon.lexicon import Lexicon as Lexicon
    from pyp_jax.lexicon.reading import read_lexicon as read_lexicon
    from pyp_jax.lexicon.spreadsheets import write_table as write_table
    from pyp_jax.lexicon.wugs import read_wugs as read_wugs
    from pyp_jax.report.diagnostics import plot_diagnostics as plot_diagnostics
    from pyp_jax.report.figures import plot_classes as plot_classes
    from pyp_jax.report.figures import plot_comparison as plot_comparison
    from pyp_jax.report.figures import plot_fit as plot_fit
    from pyp_jax.report.figures import plot_islands as plot_islands
    from pyp_jax.report.figures import plot_predictions as plot_predictions
    from pyp_jax.report.models import write_report as write_report
    from pyp_jax.report.style import save_figure as save_figure
    from pyp_jax.report.style import styled as styled
    from pyp_jax.report.sweeps import plot_sweep as plot_sweep
    from pyp_jax.report.sweeps import write_sweep_report as write_sweep_report
    from pyp_jax.runtime.errors import InputError as InputError
    from pyp_jax.runtime.settings import configure as configure
    from pyp_jax.sweep.results import load_sweep as load_sweep
    from pyp_jax.sweep.run import sweep as sweep

__version__ = "0.2.0"

_HOMES = {
    "Ending": "learners.ending",
    "Evaluation": "evaluation.fit",
    "GeneralizedContext": "learners.gcm",
    "Hybrid": "learners.hybrid",
    "InputError": "runtime.errors",
    "Lexicon": "lexicon.lexicon",
    "MinimalGeneralization": "learners.mgl",
    "NonLocalGeneralization": "learners.mgl_nonlocal",
    "PitmanYor": "learners.pitman_yor",
    "PitmanYorFrequency": "learners.pitman_yor",
    "Tolerance": "learners.tolerance",
    "classes_of": "lexicon.classes",
    "configure": "runtime.settings",
    "diagnose": "evaluation.diagnostics",
    "evaluate": "evaluation.fit",
    "held_out": "evaluation.held_out",
    "induce_classes": "learners.classes.induction",
    "learner": "learners.registry",
    "load": "learners.storage",
    "load_sweep": "sweep.results",
    "plot_classes": "report.figures",
    "plot_comparison": "report.figures",
    "plot_diagnostics": "report.diagnostics",
    "plot_fit": "report.figures",
    "plot_islands": "report.figures",
    "plot_predictions": "report.figures",
    "plot_sweep": "report.sweeps",
    "read_judgements": "lexicon.judgements",
    "read_lexicon": "lexicon.reading",
    "read_wugs": "lexicon.wugs",
    "refit": "evaluation.refit",
    "save_figure": "report.style",
    "styled": "report.style",
    "sweep": "sweep.run",
    "write_report": "report.models",
    "write_sweep_report": "report.sweeps",
    "write_table": "lexicon.spreadsheets",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
