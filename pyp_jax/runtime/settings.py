"""The one function that changes global settings."""

import os
import sys
import warnings

from pyp_jax.runtime.cache import cache_folder, keep_stages


def configure() -> None:
    """Keep fitted stages and compiled programs between runs, as the command line does.

    Call it before the first fit. Nothing else in the package changes a global JAX option.
    """
    keep_stages(cache_folder() / "stages")
    options = {
        "jax_compilation_cache_dir": str(cache_folder() / "programs"),
        "jax_persistent_cache_min_compile_time_secs": 0,
    }
    for name, value in options.items():
        if "jax" in sys.modules:
            sys.modules["jax"].config.update(name, value)
        else:  # Many jobs never need JAX, which is slow to import.
            os.environ[name.upper()] = str(value)
    # JAX compiles afresh when an entry is unusable, so there is nothing for users to do.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
