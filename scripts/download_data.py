"""Fill a folder with every named data set's files: `python scripts/download_data.py FOLDER`.

Set `PYP_JAX_DATA` to that folder to work offline, or to run the tests of published results.
"""

import shutil
import sys
from pathlib import Path
from types import ModuleType

from pyp_jax.lexicon import datasets
from pyp_jax.lexicon.datasets.downloads import Pin


def all_pins() -> list[Pin]:
    """The files that the data sets' modules name, singly or in a dictionary."""
    modules = [value for value in vars(datasets).values() if isinstance(value, ModuleType)]
    values = [value for module in modules for value in vars(module).values()]
    values += [pin for value in values if isinstance(value, dict) for pin in value.values()]
    return sorted({value for value in values if isinstance(value, Pin)})


def main(folder: Path) -> None:
    """Download each file from its pinned commit, check its hash, and copy it into the folder."""
    for pin in all_pins():
        source, subfolder = pin.fetch(), (folder / pin.name).parent
        subfolder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, subfolder / source.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
