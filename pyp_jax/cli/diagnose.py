"""`pyp-jax diagnose`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format
from pyp_jax.cli.output import show
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.progress import log


def diagnose(
    saved: Annotated[Path, Argument(metavar="MODEL.nc", help="A pyp or pyp-frequency model.")],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FIGURE",
            dir_okay=False,
            help="A .png, .pdf or .svg file. [default: MODEL-diagnostics.png]",
        ),
    ] = None,
    style: Format = "table",
) -> None:
    """Check a saved model's sampler: R-hat, ESS, MCSE, traces, ranks and the frequency spectrum."""
    from pyp_jax.report.style import figure_format

    pj.configure()
    figure = output or saved.with_name(f"{saved.stem}-diagnostics.png")
    figure_format(figure)
    model = pj.load(saved)
    parts = model.named_parts()
    numbered = [figure.with_stem(f"{figure.stem}-{index}") for index in range(len(parts))]
    paths, folder = numbered if len(parts) > 1 else [figure], Folder(figure.parent)
    folder.claim(path.name for path in paths if path != output)
    rows = []
    for path, (name, part) in zip(paths, parts.items(), strict=True):
        result = pj.diagnose(part)
        label = {"part": name} if len(parts) > 1 else {}
        with nullcontext(path) if path == output else folder.writing(path.name) as target:
            pj.save_figure(pj.plot_diagnostics(result), target)
        rows += [label | row for row in result.summary.to_dict("records")]
        log.info("%s\nTraces, ranks and the frequency spectrum are in %s", result.verdict, path)
    show(rows, style)
