"""`pyp-jax sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import pyp_jax as pj
from pyp_jax.runtime.progress import log


def sweep(
    spec: Annotated[
        Path, Argument(metavar="SPEC.toml", help="Options and settings, and a [grid] of them.")
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            file_okay=False,
            help="For the results. Running again there resumes.",
        ),
    ],
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Processes here. [default: one per core]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use a Dask cluster instead.")
    ] = None,
    wait: Annotated[
        float, Option(metavar="MINUTES", min=0, help="How long a cluster may have no workers.")
    ] = 10,
) -> None:
    """Run a model over a grid of settings. The status is 1 if any run fails."""
    pj.configure()
    results = pj.sweep(spec, output, workers=workers, scheduler=scheduler, wait=wait)
    log.info("Wrote %s and results.csv beside it", output / "results.nc")
    if (results["error"] != "").any():
        raise Exit(1)
