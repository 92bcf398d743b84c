"""Check this machine's devices against its CPU, then time the paper's grid on them.

It needs only JAX, jaxtyping, NumPyro, arviz-stats, Flax, optax, xarray and pandas. If PyTorch is
there and sees a GPU, cuDNN's LSTMs are timed too.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import jax
import numpy as np

import pyp_jax as pj
from benchmarks.harness import row, seconds
from experiments.pages import markdown
from experiments.paper_runs import PAPER, SEEDS, SIZES
from pyp_jax.learners.learner import Fit, prepare_many
from pyp_jax.learners.pitman_yor.lstms import network_inputs, padded_words
from pyp_jax.lm.network import FormModel
from pyp_jax.lm.scoring import Scorer
from pyp_jax.lm.training import Course, train
from pyp_jax.lm.words import initial_params

_TOLERANCE = 0.05  # In log probability. GPUs multiply with ten bits of mantissa by default.


def largest_difference(lexicon: pj.Lexicon) -> float:
    """Between networks trained stacked on all devices, and one by one on the CPU."""
    inputs = network_inputs(lexicon)
    words = padded_words(lexicon.bases[:256], lexicon)

    def scores(devices: list) -> np.ndarray:
        model = FormModel(len(inputs), 128)
        courses = [
            Course(
                model=model,
                params=initial_params(model, inputs, size),
                features=inputs,
                words=words[: 32 * size],
                epochs=3,
            )
            for size in range(1, 9)
        ]
        return Scorer(model, train(courses, devices=devices), inputs).log_probability(words)

    stacked = scores(jax.local_devices())
    with jax.default_device(jax.devices("cpu")[0]):
        return float(np.abs(stacked - scores([])).max())


def main() -> None:
    """Run the check, and the benchmark unless the check fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check-only", action="store_true")
    options, lexicon = parser.parse_args(), pj.read_lexicon()
    difference = largest_difference(lexicon)
    print(
        f"On {jax.local_devices()}, log probabilities differ from the CPU's by at most "
        f"{difference:.1e}."
    )
    if not difference <= _TOLERANCE:
        sys.exit(f"That is over the tolerance of {_TOLERANCE}.")
    if options.check_only:
        return
    jax.clear_caches()
    words = [(lexicon.sample(tokens, seed), seed) for tokens in SIZES[::-1] for seed in SEEDS]
    learner = pj.learner("pyp", PAPER)
    fits, prepared = [Fit(learner, *heard) for heard in words], []
    training = seconds(lambda: prepared.extend(prepare_many(fits)))
    with ThreadPoolExecutor() as threads:
        whole = training + seconds(lambda: list(threads.map(Fit.finish, fits, prepared)))
    rows = [
        row("the paper's grid, with compilation", f"{whole:.0f} s", "60 s", whole / 60, at_most=1)
    ]
    if find_spec("torch") and __import__("torch").cuda.is_available():
        from benchmarks.torch_lstm import train_learner

        slow = len(SEEDS) * seconds(
            lambda: [train_learner(heard, "cuda") for heard, seed in words if not seed]
        )
        rows.append(
            row(
                "its LSTMs, against cuDNN's one by one",
                f"{training:.0f} s",
                f"{slow:.0f} s",
                slow / training,
                at_least=5,
            )
        )
    else:
        rows.append(row("its LSTMs (no PyTorch with a GPU to compare)", f"{training:.0f} s"))
    print(markdown(rows))


if __name__ == "__main__":
    main()
