"""`pyp-jax studies`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Format
from pyp_jax.cli.output import show
from pyp_jax.runtime.progress import log


def studies(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[STUDY]...", help="[default: the benchmark's]", show_default=False),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            file_okay=False,
            help="Write their lexicons, and the forms that a model must score.",
        ),
    ] = None,
    style: Format = "table",
) -> None:
    """List the benchmark's studies, or write what you need to enter a model of your own."""
    from pyp_jax.lexicon.datasets import JUDGEMENTS
    from pyp_jax.people.benchmark import STUDIES
    from pyp_jax.runtime.errors import unknown

    chosen = list(dict.fromkeys(names or STUDIES))
    for name in chosen:
        if name not in JUDGEMENTS:
            raise unknown("study", name, JUDGEMENTS)
    if output:
        pj.write_studies(output, chosen)
        log.info(
            "Wrote %s. Add a column named score to forms.tsv, and give it to --scores.", output
        )
    else:
        rows = [{"study": name, **JUDGEMENTS[name]._asdict()} for name in chosen]
        show(rows, style, ["study", "pattern", "task", "credit"])
