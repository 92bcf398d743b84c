"""The look of every figure, and saving one."""

import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from pyp_jax.runtime.errors import unknown
from pyp_jax.runtime.files import PathLike, is_stream, replacing

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444", "#999999"]
WIDTH = 7.0
"""Inches: the width of a two-column page."""

_SUFFIXES = (".pdf", ".svg", ".png")
_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "font.family": "DejaVu Sans",  # It ships with Matplotlib and covers IPA.
    "font.size": 8,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals reject Type 3 fonts.
    "svg.hashsalt": "pyp-jax",
    "text.parse_math": False,  # A dollar sign in a word is not mathematics.
    "axes.formatter.use_mathtext": False,
}

P = ParamSpec("P")
R = TypeVar("R")


def styled(function: Callable[P, R]) -> Callable[P, R]:
    """Run a function in the house style, leaving the user's own settings as they were."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            return function(*args, **kwargs)

    return run


def figure_format(path: PathLike) -> str:
    """The format that a figure's file is named for. A pipe gets PNG."""
    if (suffix := Path(path).suffix.lower()) in _SUFFIXES:
        return suffix[1:]
    if is_stream(path):
        return "png"
    raise unknown("kind of figure", suffix, _SUFFIXES)


@styled
def save_figure(figure: Figure, path: PathLike) -> None:
    """Save as PDF, SVG or PNG, by the file's suffix, with fonts embedded."""
    kind = figure_format(path)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=200)
