"""One self-contained HTML page, from sections of headings, remarks, figures and tables."""

import base64
import io
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from pyp_jax import __version__
from pyp_jax.report.style import save_figure, styled
from pyp_jax.runtime.files import write_text
from pyp_jax.runtime.numbers import shown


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


def write_page(
    path: str | os.PathLike[str],
    title: str,
    sections: Mapping[str, Iterator[Block]],
    figure_folder: str | os.PathLike[str] | None = None,
) -> None:
    """Write the sections that are not empty, and each figure as a PDF if there is a folder."""
    filled = {name: blocks for name, own in sections.items() if (blocks := list(own))}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pyp_jax.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"embedded": _embedded, "shown": shown, "slug": _slug}
    template = environment.get_template("page.html")
    write_text(path, template.render(title=title, sections=filled, version=__version__))
    for name, blocks in filled.items() if figure_folder else ():
        for block in blocks:
            if block.figure is not None:
                save_figure(
                    block.figure,
                    Path(figure_folder or "", f"{_slug(f'{name} {block.heading}')}.pdf"),
                )
