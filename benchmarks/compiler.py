"""What our compiler options, and our loop's own reverse pass, are each worth."""

import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import jax
import numpy as np

import pyp_jax as pj
from benchmarks.harness import finish, row, start
from benchmarks.sampler import english_corpus
from pyp_jax.learners.pitman_yor.lstms import network_inputs, padded_words
from pyp_jax.lm.descent import Progress, descend
from pyp_jax.lm.network import PADDING, FormModel
from pyp_jax.lm.stacking import UPDATES_PER_CALL, Stretch
from pyp_jax.lm.training import Course
from pyp_jax.lm.words import initial_params
from pyp_jax.pyp.corpus import Prior
from pyp_jax.pyp.mcmc import GibbsKernel, advance_chains
from pyp_jax.pyp.model import pitman_yor
from pyp_jax.runtime.devices import LIGHT_COMPILING, QUICK_COMPILING, float64

_REPEATS = 5


def _costs(program: Any, static: tuple, arguments: tuple, options: dict) -> tuple[float, float]:
    """The processor seconds to compile a program with these options alone, and to run it."""
    arguments = jax.device_put(arguments)
    lowered = jax.jit(lambda *given: program.__wrapped__(*static, *given)).lower(*arguments)
    began = time.process_time()
    compiled, times = lowered.compile(options), [time.process_time()]
    for _ in range(_REPEATS):
        jax.block_until_ready(compiled(*arguments))
        times.append(time.process_time())
    return times[0] - began, float(np.median(np.diff(times)))


def _compared(what: str, ours: tuple[float, float], plain: tuple[float, float]) -> list[dict]:
    return [
        row(f"{what}: {step}", f"{1000 * mine:,.0f} ms", f"{1000 * other:,.0f} ms", other / mine)
        for step, mine, other in zip(("compiling", "running"), ours, plain, strict=True)
    ]


def _padded_scan(step: Callable, params: Any, carry: Any, inputs: Any, _: Any) -> Any:
    return jax.lax.scan(lambda old, some: (step(params, old, some), None), carry, inputs)[0]


def main() -> None:
    """Run the benchmark."""
    options, english = start(__doc__), pj.read_lexicon("english")
    inputs, words = network_inputs(english), padded_words(english.bases, english)
    model = FormModel(len(inputs), 64)
    params = initial_params(model, inputs, 0)
    course = Course(model=model, params=params, features=inputs, words=words, epochs=1)
    progress, shape = Progress.starting_at(params), (words.shape[1], course.batch_size)
    block = Stretch(model, progress, inputs, shape, course.updates(), UPDATES_PER_CALL).block(0)
    training = descend, (model,), (progress, block, (block.batches != PADDING).any(-1).sum(-1))
    ours = _costs(*training, LIGHT_COMPILING)
    rows = _compared("128 updates, against no options", ours, _costs(*training, {}))
    with patch("pyp_jax.lm.network.scan_until", _padded_scan):
        rows += _compared("the same, against `lax.scan`", ours, _costs(*training, LIGHT_COMPILING))

    kernel = GibbsKernel()
    prior, _, plan = arguments = kernel.prepare(english_corpus(100_000), Prior())
    with float64():
        state = kernel.init(jax.random.split(jax.random.key(0), 4), 0, None, arguments, {})
        sampling = advance_chains, (pitman_yor, "tables", "vectorized", 100), (state, prior, plan)
        tuned, plain = (_costs(*sampling, some) for some in (QUICK_COMPILING, {}))
    finish("compiler", rows + _compared("400 sweeps, against no options", tuned, plain), options)


if __name__ == "__main__":
    main()
