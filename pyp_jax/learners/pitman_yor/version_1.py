"""The LSTMs of format version 1, which were one layer held in four plain arrays."""

import numpy as np

from pyp_jax.runtime.cache import Arrays

UNSTATED = {"ensemble": "none", "likelihood": "whole"}
"""What `pyp` did before it had these settings."""

_NAMES = "lstm_kernel", "lstm_start", "lstm_readout", "lstm_readout_bias"


def with_flax_weights(stored: Arrays) -> Arrays:
    """A model's arrays, with the weights of any LSTMs laid out as `FormModel` has them."""
    arrays = dict(stored)
    for part in [name.removesuffix(_NAMES[0]) for name in stored if name.endswith(_NAMES[0])]:
        classes = stored[f"{part}class_tables"].shape[-1]
        kernel, start, readout, readout_bias = (
            np.stack(np.split(weights, len(weights) // classes))
            for weights in (arrays.pop(part + name) for name in _NAMES)
        )
        arrays |= {
            f"{part}lstm.layer_0.gates.kernel": kernel[:, :, :-1],
            f"{part}lstm.layer_0.gates.bias": kernel[:, :, -1],
            f"{part}lstm.layer_0.start": start,
            f"{part}lstm.readout.kernel": readout,
            f"{part}lstm.readout.bias": readout_bias,
        }
    return arrays
