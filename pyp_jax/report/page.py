"""One self-contained HTML page, from sections of headings, remarks, figures and tables."""

import base64
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from pyp_jax import __version__
from pyp_jax.report.style import save_figure, styled
from pyp_jax.runtime.files import PathLike, check_output, write_text
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.numbers import shown

_LONGEST_NAME = 80


class Block(NamedTuple):
    """A part of a section: any of a heading, a remark, a figure and a table."""

    heading: str = ""
    remark: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None


@styled
def _embedded(figure: Figure) -> str:
    """As an image, in which nothing can run and no identifier can clash with another figure's."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", dpi=150, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")


def claim_figures(folder: PathLike, sections: Iterable[str]) -> None:
    """Refuse a folder where a file of the user's is named as these sections' figures would be."""
    figures = Folder(folder)
    patterns = [f"{_slug(name)}{rest}.pdf" for name in sections for rest in ("", "-*")]
    figures.claim(path.name for pattern in patterns for path in sorted(figures.path.glob(pattern)))


def _save_figures(folder: Folder, sections: Mapping[str, list[Block]]) -> None:
    figures: dict[str, Figure] = {}
    for section, blocks in sections.items():
        for block in blocks:
            if block.figure is not None:
                name = _slug(f"{section} {block.heading}")[:_LONGEST_NAME]
                # Headings that differ only in case or punctuation must not share a file.
                figures[f"{name}--{len(figures)}" if name in figures else name] = block.figure
    for name, figure in figures.items():
        with folder.writing(f"{name}.pdf") as temporary:
            save_figure(figure, temporary)


def write_page(
    path: PathLike,
    title: str,
    sections: Mapping[str, Iterator[Block]],
    figure_folder: PathLike | None = None,
) -> None:
    """Write the sections that are not empty, and each figure as a PDF if there is a folder."""
    check_output(path)
    if figure_folder:
        claim_figures(figure_folder, sections)
    filled = {name: blocks for name, lazy in sections.items() if (blocks := list(lazy))}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pyp_jax.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"embedded": _embedded, "shown": shown, "slug": _slug}
    template = environment.get_template("page.html")
    write_text(path, template.render(title=title, sections=filled, version=__version__))
    if figure_folder:
        _save_figures(Folder(figure_folder), filled)
