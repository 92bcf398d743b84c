import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyp_jax.lm import descent, scoring, stacking
from pyp_jax.lm.descent import Progress, RMSProp, loss
from pyp_jax.lm.network import FormModel
from pyp_jax.lm.scoring import Scorer, build_trie, log_probability
from pyp_jax.lm.stacking import Stretch
from pyp_jax.lm.training import Course, epoch, train, train_until_best
from pyp_jax.lm.words import initial_params, pad, sample_words

SYMBOLS, UNITS = 5, 8
FEATURES = np.random.default_rng(0).normal(size=(SYMBOLS, 3)).astype(np.float32)
WORDS = [(1, 2, 3), (4,), (2, 2, 1, 4, 3, 1), (), (1, 2)]
WEIGHTS = np.array([1, 0.5, 2, 1, 0.25], np.float32)
MODEL = FormModel(SYMBOLS, UNITS)


def random_params(model=MODEL, seed=0):
    rng, params = np.random.default_rng(seed), initial_params(model, FEATURES, seed)
    return jax.tree.map(lambda w: w + rng.normal(0, 0.1, w.shape).astype(np.float32), params)


def course(words=WORDS, **options):
    options = {"epochs": 3, "batch_size": 8, "optimiser": RMSProp(0.01)} | options
    return Course(
        model=MODEL, params=random_params(), features=FEATURES, words=pad(words), **options
    )


def assert_close(found, expected, atol):
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=atol), found, expected)


def flax_cell(layer):
    """A layer's weights for `nn.LSTMCell`, which takes the start of a word as one more input."""
    recurrent, inputs = jnp.split(layer["gates"]["kernel"], [UNITS])
    bias, cell = layer["gates"]["bias"], {}
    inputs = jnp.vstack([inputs, layer["start"] - bias])
    parts = (jnp.split(x, 4, -1) for x in (inputs, recurrent, bias))
    for gate, i, h, b in zip("ifgo", *parts, strict=True):
        cell |= {f"i{gate}": {"kernel": i}, f"h{gate}": {"kernel": h, "bias": b}}
    return {"params": cell}, jnp.eye(len(inputs))[-1]


def reference(params, word):
    """Flax's cell, one word and one step at a time."""
    cell, total = nn.LSTMCell(UNITS), 0.0
    layers = [flax_cell(params[f"layer_{n}"]) for n in range(len(params) - 1)]
    carries = [cell.apply(w, (jnp.zeros(UNITS),) * 2, start)[0] for w, start in layers]
    for symbol in (*word, 0):
        logits = carries[-1][1] @ params["readout"]["kernel"] + params["readout"]["bias"]
        total += jax.nn.log_softmax(logits)[symbol]
        vector = FEATURES[symbol]
        for n, (weights, _) in enumerate(layers):
            carries[n], vector = cell.apply(weights, carries[n], jnp.append(vector, 0))
    return total


@jax.jit
@jax.grad
def reference_gradient(params):
    return -(WEIGHTS * jnp.array([reference(params, word) for word in WORDS])).mean()


@pytest.mark.parametrize("layers", [1, 2])
def test_probabilities_and_gradients_match_flax_s_cell(layers):
    model = FormModel(SYMBOLS, UNITS, layers)
    params, batch = random_params(model), pad(WORDS).T
    expected = np.array([reference(params, word) for word in WORDS])
    assert_close(model.apply({"params": params}, FEATURES, batch), expected, 1e-5)
    assert_close(log_probability(model, params, FEATURES, pad(WORDS)), expected, 1e-5)
    found = jax.jit(jax.grad(loss, 1), static_argnums=0)(model, params, FEATURES, batch, WEIGHTS)
    assert_close(found, reference_gradient(params), 1e-5)


def test_flax_initialises_the_network():
    params = MODEL.init(jax.random.key(0), FEATURES, pad(WORDS).T)["params"]
    assert params["layer_0"]["gates"]["kernel"].std() > 0.1


@pytest.mark.parametrize("stacked", [False, True])
@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(1, 3), max_size=6), min_size=1, max_size=40), st.randoms())
def test_shared_beginnings_change_no_score(stacked, words, random):
    groups = [[random_params(seed=2 * group + member) for member in (0, 1)] for group in (0, 1, 2)]
    wanted = np.array([[random.random() < 0.7 for _ in groups] for _ in words])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "stacking_devices", lambda: jax.devices() if stacked else [])
        for name, value in {"_ALONE": (16, 4), "_STACKED": (16, 4)}.items():
            patch.setattr(scoring, name, value)
        patch.setattr(scoring, "_MOST_STACKED_UNITS", 4 * UNITS)
        found = Scorer(MODEL, groups, FEATURES).log_probability(pad(words), wanted)
    batch = pad([*words, *[()] * (40 - len(words))]).T
    plain = np.array([[plainly(params, batch)[: len(words)] for params in g] for g in groups])
    assert_close(found, np.where(wanted, plain.transpose(1, 2, 0), -np.inf), 1e-4)


@jax.jit
def plainly(params, batch):
    return MODEL.apply({"params": params}, FEATURES, batch)


def test_a_beginning_is_in_a_trie_once():
    trie, _ = build_trie(pad([(1,), (1, 2), (1, 2), (1, 3, 1), (2, 3)]), 8)
    assert trie.widths[:4].tolist() == [2, 3, 1, 0]


def test_training_is_plain_rmsprop_on_weighted_words():
    params = random_params()
    found = train([course(weights=WEIGHTS)], [[1, 3]], devices=[])[0][-1]
    optimiser = optax.rmsprop(0.01, 0.9, 1e-7)
    state = optimiser.init(params)
    for _ in range(3):
        updates, state = optimiser.update(reference_gradient(params), state)
        params = optax.apply_updates(params, updates)
    assert_close(found, params, 1e-4)


def test_a_budget_ends_training_and_annealing_reaches_zero_there():
    updates = list(course(WORDS * 8, most_words=32, anneal=True).updates())
    rates = [optimiser.learning_rate for *_, optimiser in updates]
    assert rates == pytest.approx([0.01, 0.0075, 0.005, 0.0025])


def test_one_program_serves_every_size_and_setting(monkeypatch):
    traces = []
    monkeypatch.setattr(descent, "loss", lambda *a: traces.append(1) or loss(*a))
    for copies, epochs, rate in [(1, 1, 0.1), (40, 30, 0.001)]:
        options = {"epochs": epochs, "optimiser": RMSProp(rate), "batch_size": 3}
        train([course(WORDS * copies, **options)], devices=[])
    assert len(traces) == 1


@pytest.mark.parametrize("memory", [2**31, 1])
def test_stacks_sharded_over_devices_match_training_alone(monkeypatch, memory):
    assert jax.local_device_count() == 4
    seen = set()

    def watched(model, progress, blocks, lengths):
        seen.add((len(blocks.batches), len(blocks.batches.sharding.device_set)))
        return descent.descend_stack(model, progress, blocks, lengths)

    monkeypatch.setattr(stacking, "_HOST_MEMORY", memory)
    monkeypatch.setattr(stacking, "descend_stack", watched)
    courses = [
        course(WORDS[n % 3 :] * n, epochs=3 * n, optimiser=RMSProp(0.001 * n), seed=[n])
        for n in range(1, 11)
    ]
    assert_close(train(courses, devices=jax.devices()), train(courses, devices=[]), 1e-4)
    assert seen == {(16 if memory > 1 else 4, 4)}


@pytest.mark.parametrize("stacked", [False, True])
def test_nothing_crosses_to_a_device_by_accident(monkeypatch, stacked):
    devices, courses = jax.devices() if stacked else [], [course(), course()]
    monkeypatch.setattr(scoring, "stacking_devices", lambda: devices)
    with jax.transfer_guard("disallow"):
        params = train_until_best(courses, [pad(WORDS)] * 2, [1, 1], devices=devices)[0]
        assert len(sample_words(MODEL, params, FEATURES, 3, 6, np.random.default_rng(0))) == 3


def programs():
    params, plan = random_params(), course()
    progress = Progress.starting_at(params)
    block = Stretch(MODEL, progress, FEATURES, (16, 8), plan.updates(), 1).block(0)
    lengths, trie = np.ones(len(block.batches), np.int32), build_trie(pad(sorted(WORDS)), 8)[0]

    def twice(tree):
        return jax.tree.map(lambda part: np.stack([part, part]), tree)

    return [
        (descent.descend, (MODEL, progress, block, lengths)),
        (descent.descend_stack, (MODEL, twice(progress), twice(block), lengths)),
        (scoring.score_trie, (MODEL, 4, params, FEATURES, trie)),
        (scoring.score_trie_stack, (MODEL, 4, twice(params), FEATURES, trie)),
    ]


def test_every_program_lowers_for_gpus_and_tpus_without_float64():
    for program, arguments in programs():
        with jax.enable_x64(True):
            exported = jax.export.export(program, platforms=["cuda", "tpu"])(*arguments)
        assert "xf64" not in exported.mlir_module()


def test_an_epoch_has_every_word_once():
    rows = epoch(np.arange(35) % 6, 4, np.random.default_rng(0))
    assert sorted(rows.ravel()) == [-1, *range(35)]


def test_early_stopping_keeps_the_best_epoch():
    plan, other = course([(1, 2)], epochs=200, optimiser=RMSProp(0.05)), pad([(3, 4, 3)])
    (stopped,) = train_until_best([plan], [other], [3], devices=[])
    (snapshots,) = train([plan], [[1, 2, 3, 200]], devices=[])
    best, *scores = (log_probability(MODEL, p, FEATURES, other) for p in (stopped, *snapshots))
    assert best >= max(scores) - 1e-4


def test_samples_follow_the_probabilities():
    params = random_params()
    drawn = sample_words(MODEL, params, FEATURES, 6400, 6, np.random.default_rng(0))
    for word in [(), (1,), (3,)]:
        chance = np.exp(log_probability(MODEL, params, FEATURES, pad([word])))[0]
        assert abs(drawn.count(word) - 6400 * chance) < 4.5 * np.sqrt(6400 * chance)
