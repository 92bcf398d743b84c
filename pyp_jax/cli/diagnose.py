"""`pyp-jax diagnose`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format
from pyp_jax.cli.output import show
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
    pj.configure()
    output = output or saved.with_name(f"{saved.stem}-diagnostics.png")
    model = pj.load(saved)
    parts = model.named_parts()
    rows = []
    for index, (name, part) in enumerate(parts.items()):
        result = pj.diagnose(part)
        label = {"part": name} if len(parts) > 1 else {}
        path = output.with_stem(f"{output.stem}-{index}") if label else output
        pj.save_figure(pj.plot_diagnostics(result), path)
        rows += [label | row for row in result.summary.to_dict("records")]
        log.info("%s\nTraces, ranks and the frequency spectrum are in %s", result.verdict, path)
    show(rows, style)
