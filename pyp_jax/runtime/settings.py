"""The one public function that changes global settings."""

import os
import warnings

from pyp_jax.runtime.arithmetic import set_options
from pyp_jax.runtime.cache import cache_folder, keep_stages


def configure() -> None:
    """Keep fitted stages and compiled programs between runs, as the command line does.

    Call it before the first fit. Nothing else in the package changes a global JAX option of your
    process. If `JAX_COMPILATION_CACHE_DIR` is set, compiled programs are kept there.
    """
    keep_stages(cache_folder() / "stages")
    options = {
        "jax_compilation_cache_dir": str(cache_folder() / "programs"),
        "jax_persistent_cache_min_compile_time_secs": 0,
    }
    set_options({name: value for name, value in options.items() if name.upper() not in os.environ})
    # JAX compiles afresh when an entry is unusable, so there is nothing for users to do.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
