"""Opening a saved model."""

import json
import os
from typing import TYPE_CHECKING

from pyp_jax.learners import version_1
from pyp_jax.learners.model import Model
from pyp_jax.learners.partitions import arrays_of, partition
from pyp_jax.learners.registry import learner
from pyp_jax.learners.storage import FORMAT_VERSION, opened
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import analyse
from pyp_jax.morphology.archive import from_json

if TYPE_CHECKING:
    import xarray as xr


def _text(tree: "xr.DataTree", group: str) -> str:
    return tree[f"{group}/json"].to_numpy().tobytes().decode()


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model that `Model.save` or `pyp-jax fit` wrote."""
    with opened(path, "model", FORMAT_VERSION) as tree:
        attributes, lexicon_text = tree.attrs, _text(tree, "lexicon")
        is_version_1 = attributes["format_version"] == 1
        analysis_text = "" if is_version_1 else _text(tree, "analysis")
        arrays = {str(name): array.to_numpy() for name, array in tree["state"].data_vars.items()}
    name, seed = attributes["model"], int(attributes["seed"])
    lexicon, settings = Lexicon.from_json(lexicon_text), json.loads(attributes["settings"])
    if name == "hybrid":
        settings.setdefault("separate", True)  # As they all were, before there was `cues`.
    if is_version_1:
        saved = learner(name, version_1.settings(name, settings, lexicon))
        cells = analyse(lexicon, saved.options(lexicon))
    else:
        saved, cells = learner(name, settings), from_json(analysis_text, lexicon)
    parts = list(partition(cells, saved.split_by).values())
    learned = [arrays_of(arrays, index) for index in range(len(parts))] if parts[1:] else [arrays]
    if is_version_1:
        learned = [
            version_1.arrays(saved, *part, seed) for part in zip(parts, learned, strict=True)
        ]
    model = saved.assemble(lexicon, cells, seed, learned)
    model.computed = {name: attributes[name] for name in model.computed if name in attributes}
    return model
