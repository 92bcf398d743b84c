import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyp_jax.mgl.backend import Backend
from pyp_jax.mgl.confidence import student_table
from pyp_jax.mgl.grammar import Grammar
from pyp_jax.mgl.natural_classes import ANYTHING, END, NaturalClasses
from pyp_jax.mgl.training import Training
from pyp_jax.mgl.wug_test import best_rules
from pyp_jax.morphology.alignment import align_edges
from pyp_jax.morphology.inflecting import inflect
from pyp_jax.morphology.places import START
from pyp_jax.morphology.repairs import Phonology, UnsettledError, discover
from pyp_jax.morphology.simplest import literal_pair
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation
from pyp_jax.runtime import arrays
from tests.mgl.reference import Reference

A, B, C, D, E = SEGMENTS = "\1\2\3\4\5"
PROCESSES = [
    lambda word: word + A,
    lambda word: word + B,
    lambda word: word + C + A,
    lambda word: D + word,
    lambda word: E + word,
    lambda word: word,
    lambda word: word[:1] + E + word[1:],
    lambda word: word.replace(A, B, 1),
    lambda word: word[::-1].replace(A, C, 1)[::-1],
    lambda word: word[::-1].replace(A, C, 1)[::-1] + E,
]
words = st.text(SEGMENTS, min_size=1, max_size=5)
on_both = pytest.mark.parametrize("backend", ["numpy", "jax"])


@st.composite
def languages(draw, multi_part=True):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    width = int(rng.integers(0, 4))
    rows = {s: tuple(rng.integers(-1, 3, width).tolist()) for s in SEGMENTS}
    processes = [PROCESSES[i] for i in rng.choice(len(PROCESSES), rng.integers(1, 5))]
    bases = [
        "".join(rng.choice(list(SEGMENTS), rng.integers(1, 6))) for _ in range(rng.integers(1, 22))
    ]
    typed = [(base, processes[rng.integers(len(processes))](base)) for base in bases]
    features = Features.from_rows("xyz"[:width], rows)
    pairs = [align_edges(*pair) for pair in typed]
    if multi_part and rng.integers(2):
        parted = [literal_pair(*pair, sounds_of(features)) for pair in typed]
        pairs = [pair for pair in parted if pair.change.edits[0].place != START] or pairs
    return pairs, features


def sounds_of(features):
    return Sounds(features, Notation("characters"))


def grammar_of(pairs, features, backend, phonology=None):
    classes = NaturalClasses(features.bits(), backend=Backend(backend))
    training = Training(pairs, sounds_of(features), classes, phonology)
    return Grammar(training, doppelgangers=True)


def spelled_out(grammar, features, scores=None, column=0):
    """The rules in force, in the reference's form."""
    training, found = grammar.training, {}
    literals = (
        [text[::-1] for text in training.tries.left.literals()],
        training.tries.right.literals(),
    )

    def side(texts, node, code):
        if code in (ANYTHING, END):
            return texts[node], None, code == ANYTHING
        ranges = {
            k: (a, b) for k, a, b in features.ranges(training.classes.feature_bits(code >> 1))
        }
        return texts[node], tuple(map(ranges.get, range(len(features.names)))), not code & 1

    values = (array[:, column] for array in scores or grammar.scores)
    for change, *nodes, left, right, hits, scope, confidence in zip(
        *grammar.rules, *values, strict=True
    ):
        if hits:
            rule = training.changes[change], *map(side, literals, nodes, (left, right))
            found[rule] = hits, scope, confidence
    return found


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for rule, values in expected.items():
        assert found[rule] == pytest.approx(values, abs=1e-12), rule


def outputs(grammar, wugs, features, scores=None, column=0):
    hits, scope, confidence = scores or grammar.scores
    text = Text(wugs, sounds_of(features))
    wug, change, position, rule = best_rules(
        grammar, text, features.bits(), hits > 0, [confidence, scope]
    )
    forms = inflect(grammar.training.changes, text, wug, change, position)
    return {
        (w, grammar.training.changes[c]): (form, round(confidence[r, column], 12))
        for w, c, r, form in zip(wug, change, rule[:, column], forms, strict=True)
        if r >= 0
    }


@on_both
@settings(max_examples=250)
@given(languages(), st.lists(words, min_size=1, max_size=5))
def test_rules_and_wug_outputs_match_the_reference(backend, language, wugs):
    pairs, features = language
    grammar = grammar_of(pairs, features, backend)
    reference = Reference(pairs, features, Phonology(), False)
    expected = reference.scores()
    assert_same(spelled_out(grammar, features), expected)
    options = {}
    for rule, (_, _, confidence) in expected.items():
        for index, wug in enumerate(wugs):
            if (form := reference.output(rule, wug)) is not None:
                options.setdefault((index, rule[0]), []).append((form, round(confidence, 12)))
    found = outputs(grammar, wugs, features)
    assert found.keys() == options.keys()
    for key, (form, confidence) in found.items():
        assert (form, confidence) in options[key]
        assert confidence == max(value for _, value in options[key])


@on_both
@settings(max_examples=250)
@given(
    languages(False), st.lists(st.text(SEGMENTS, min_size=2, max_size=3), max_size=9), st.booleans()
)
def test_phonology_and_doppelgangers_match_the_reference(backend, language, illegal, given_repairs):
    pairs, features = language
    repairs = (
        [(C + A, C + B), (D + D, E + D)]
        if given_repairs
        else discover(pairs, illegal, sounds_of(features))
    )
    phonology = Phonology(illegal, repairs)
    try:
        expected = Reference(pairs, features, phonology, True).scores()
        grammar = grammar_of(pairs, features, backend, phonology)
    except UnsettledError:
        return
    assert_same(spelled_out(grammar, features), expected)


@on_both
@settings(max_examples=100)
@given(languages(), st.lists(words, min_size=1, max_size=5), st.integers(0, 99))
def test_a_weighting_is_training_on_that_sample_in_any_order(backend, language, wugs, seed):
    pairs, features = language
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 3, (len(pairs), 3))
    grammar = grammar_of(pairs, features, backend)
    scores = grammar.score(weights)
    for column, counts in enumerate(weights.T):
        rows = rng.permutation(np.repeat(np.arange(len(pairs)), counts))
        alone = grammar_of([pairs[row] for row in rows], features, backend)
        assert_same(spelled_out(grammar, features, scores, column), spelled_out(alone, features))
        assert outputs(grammar, wugs, features, scores, column) == outputs(alone, wugs, features)


@settings(max_examples=15)
@given(languages(), st.lists(words, min_size=1, max_size=5), st.sampled_from([1, 0.25]))
def test_jax_and_small_chunks_give_what_numpy_gives_to_the_last_bit(language, wugs, share):
    pairs, features = language
    weights = share * np.random.default_rng(0).integers(0, 3, (len(pairs), 70))
    plain = grammar_of(pairs, features, "numpy")
    expected = plain.score(weights)
    with pytest.MonkeyPatch.context() as patch, jax.transfer_guard("disallow"):
        patch.setattr("pyp_jax.mgl.backend._BLOCK", 700)
        patch.setattr(arrays, "CHUNK", 7)
        patch.setattr("pyp_jax.mgl.impugnment._TIER", 3)
        patch.setattr("pyp_jax.mgl.contexts.CHUNK", 7)
        for backend in ("numpy", "jax"):
            grammar = grammar_of(pairs, features, backend)
            found = grammar.score(weights)
            np.testing.assert_array_equal(found, expected)
            assert outputs(grammar, wugs, features, found) == outputs(
                plain, wugs, features, expected
            )


def test_student_values_follow_the_java_steps_at_any_level():
    assert student_table(75)[[1, 7, 8, 9, 100, 101]].tolist() == [1, 0.71, 0.71, 0.70, 0.68, 0.67]
    assert student_table(80)[[2, 16, 18, 1001]] == pytest.approx(
        [1.0607, 0.862, 0.862, 0.842], abs=1e-4
    )
