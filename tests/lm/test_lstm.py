import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from pyp_jax.lm import stacking, training
from pyp_jax.lm.gradient import blank_tape, gradient
from pyp_jax.lm.network import PADDING, initial_params, log_probability, pad, run, sample_words
from pyp_jax.lm.stacking import run_jobs
from pyp_jax.lm.training import RMSProp, Trainer, epoch

SYMBOLS, FEATURES, UNITS = 5, 3, 8
WORDS = [(1, 2, 3), (4,), (2, 2, 1, 4, 3, 1), (), (3, 1)]


@pytest.fixture(scope="module")
def network():
    rng = np.random.default_rng(0)
    params = initial_params(SYMBOLS, FEATURES, UNITS, rng)
    params["readout_bias"] = rng.normal(size=SYMBOLS).astype(np.float32)
    return params, rng.normal(size=(SYMBOLS, FEATURES)).astype(np.float32)


def reference(params, features, word):
    """Flax's own cell, one word and one step at a time. The start symbol is an extra input."""
    recurrent, inputs, (bias,) = jnp.split(params["kernel"], [UNITS, UNITS + FEATURES])
    inputs = jnp.vstack([inputs, params["start"] - bias])
    cell = {}
    for gate, i, h, b in zip(
        "ifgo", *(jnp.split(x, 4, -1) for x in (inputs, recurrent, bias)), strict=True
    ):
        cell |= {f"i{gate}": {"kernel": i}, f"h{gate}": {"kernel": h, "bias": b}}
    carry, vector, total = (jnp.zeros(UNITS),) * 2, jnp.eye(FEATURES + 1)[-1], 0.0
    for symbol in (*word, 0):
        carry, output = nn.LSTMCell(UNITS).apply({"params": cell}, carry, vector)
        total += jax.nn.log_softmax(output @ params["readout"] + params["readout_bias"])[symbol]
        vector = jnp.append(features[symbol], 0)
    return total


def reference_gradient(params, features):
    return jax.grad(lambda p: -sum(reference(p, features, word) for word in WORDS) / len(WORDS))(
        params
    )


def test_probabilities_match_flax_s_cell(network):
    expected = [reference(*network, word) for word in WORDS]
    np.testing.assert_allclose(log_probability(*network, pad(WORDS)), expected, rtol=1e-5)


def test_gradient_matches_autodiff_even_on_a_used_tape(network):
    params, features = jax.device_put(network)
    batch = epoch(pad(WORDS), 8, np.random.default_rng(0))[0]
    tape = jax.tree.map(lambda part: part + jnp.nan, blank_tape(params, *batch.shape))
    found, _ = jax.jit(gradient)(params, features, batch, 9, tape)
    for name, expected in reference_gradient(params, features).items():
        np.testing.assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


def test_long_words_share_lengths_without_reading_an_earlier_batch(network):
    params, features = jax.device_put(network)
    batch = epoch(pad(WORDS, longest=30), 8, np.random.default_rng(0))[0]
    tape = jax.tree.map(lambda part: part + 5, blank_tape(params, *batch.shape))
    found, _ = jax.jit(gradient)(params, features, batch, 9, tape)
    np.testing.assert_allclose(
        found["kernel"], reference_gradient(params, features)["kernel"], atol=1e-5
    )


def alone(job):
    return run_jobs([job], devices=[])[0]


@pytest.mark.parametrize("brief", [False, True])
def test_training_is_plain_rmsprop(network, brief):
    params, features = network
    trainer = Trainer(features, RMSProp(0.01), 8, brief=brief)
    found = alone(trainer.train(params, pad(WORDS), [1, 3], np.random.default_rng(0)))[-1]
    optimiser = optax.rmsprop(0.01, 0.9, 1e-7)
    state = optimiser.init(params)
    for _ in range(3):
        updates, state = optimiser.update(reference_gradient(params, features), state)
        params = optax.apply_updates(params, updates)
    for name in params:
        np.testing.assert_allclose(found[name], params[name], atol=1e-4, err_msg=name)


def test_one_program_serves_every_size_and_setting(network, monkeypatch):
    traces = []
    monkeypatch.setattr(training, "gradient", lambda *a: traces.append(1) or gradient(*a))
    rng = np.random.default_rng(0)
    for copies, epochs, rate in [(1, 1, 0.1), (40, 30, 0.001)]:
        alone(
            Trainer(network[1], RMSProp(rate), 3).train(
                network[0], pad(WORDS * copies), [epochs], rng
            )
        )
    assert len(traces) == 1


def mixed_jobs(network):
    """Of different lengths, settings and shapes, so that lanes fall idle and are filled again."""
    params, features = network
    jobs = [
        Trainer(features, RMSProp(0.001 * n), 4).train(
            params, pad(WORDS[n % 3 :] * n), [3 * n], np.random.default_rng(n)
        )
        for n in range(11)
        if n
    ]
    stopping = Trainer(features, RMSProp(0.05), 8).train_until_best
    return [
        *jobs,
        stopping(params, pad([(1, 2)]), pad([(3, 4, 3)]), 50, 3, np.random.default_rng(0)),
    ]


@pytest.mark.parametrize("memory", [2**31, 1])
def test_stacks_sharded_over_devices_match_training_alone(network, monkeypatch, memory):
    assert jax.local_device_count() == 4
    seen = []
    monkeypatch.setattr(stacking, "_HOST_MEMORY", memory)
    monkeypatch.setattr(
        stacking,
        "descend_stack",
        lambda work, steps: seen.append(work.batches) or training.descend_stack(work, steps),
    )
    stacked = run_jobs(mixed_jobs(network))
    assert {(len(batches), len(batches.sharding.device_set)) for batches in seen} == {
        (16 if memory > 1 else 4, 4)
    }
    for found, job in zip(stacked, mixed_jobs(network), strict=True):
        for own, expected in zip(*map(jax.tree.leaves, (found, alone(job))), strict=True):
            np.testing.assert_allclose(own, expected, atol=1e-4)


def test_nothing_on_the_device_needs_float64(network):
    work = next(Trainer(network[1]).train(network[0], pad(WORDS), [1], np.random.default_rng(0)))
    with jax.enable_x64(True):
        programs = [
            training._compiled(False).lower(work, np.ones(len(work.batches), np.int32)),
            run.lower(*network, pad(WORDS).T),
        ]
    assert not any("xf64" in program.as_text() for program in programs)


def test_an_epoch_has_every_word_once():
    words = pad(WORDS * 7)
    rows = epoch(words, 4, np.random.default_rng(0)).transpose(0, 2, 1).reshape(-1, words.shape[1])
    assert sorted(rows[rows[:, 0] != PADDING].tolist()) == sorted(words.tolist())


def test_early_stopping_keeps_the_best_epoch(network):
    params, features = network
    trainer, words, other = Trainer(features, RMSProp(0.05), 8), pad([(1, 2)]), pad([(3, 4, 3)])
    stopped = alone(
        trainer.train_until_best(params, words, other, 200, 3, np.random.default_rng(0))
    )
    scores = [
        log_probability(
            alone(trainer.train(params, words, [n], np.random.default_rng(0)))[0], features, other
        )
        for n in (1, 2, 3, 200)
    ]
    assert log_probability(stopped, features, other) >= max(scores) - 1e-4


def test_samples_follow_the_probabilities(network):
    drawn = sample_words(*network, 6400, 6, np.random.default_rng(0))
    for word in [(), (1,), (3,)]:
        chance = np.exp(log_probability(*network, pad([word])))[0]
        assert abs(drawn.count(word) - 6400 * chance) < 4.5 * np.sqrt(6400 * chance)
