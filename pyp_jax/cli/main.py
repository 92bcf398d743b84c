"""The `pyp-jax` program: its commands, and how errors end it."""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

from pyp_jax import __version__
from pyp_jax.cli import (
    catalogue,
    compare,
    design,
    diagnose,
    evaluate,
    fit,
    mgl,
    power,
    report,
    sweep,
    wug,
)
from pyp_jax.cli.guard import guarded
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's 700 spends much of a short run collecting.
_INTERRUPTED = 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    wug.wug,
    fit.fit,
    diagnose.diagnose,
    mgl.mgl,
    design.design,
    evaluate.evaluate,
    compare.compare,
    power.power,
    catalogue.studies,
    sweep.sweep,
    report.report,
):
    app.command()(guarded(command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pyp-jax {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Model how people inflect new words. Try: pyp-jax wug splink."""


def main() -> None:
    """Run a command. Bad input ends it with one message and status 2."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="pyp-jax")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            log.error("Interrupted.")
        raise
    except MemoryError:
        log.error("Error: there is not enough memory. Use fewer words, replicates or draws.")
        sys.exit(2)
    except InputError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except OSError as error:
        log.error(
            "Error: %s%s.", error.strerror or error, f": {error.filename}" if error.filename else ""
        )
        # Whatever could not be written must not be tried again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
