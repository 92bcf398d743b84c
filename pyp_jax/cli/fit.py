"""`pyp-jax fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pyp_jax.cli.options import Training, trains
from pyp_jax.runtime.progress import log


@trains
def fit(
    training: Training,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL.nc", dir_okay=False, help="Where to save it.")
    ],
) -> None:
    """Train a model and save it, for wug --from and diagnose."""
    training.fit().save(output)
    log.info("Saved %s", output)
