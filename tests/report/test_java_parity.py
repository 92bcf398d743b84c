"""Our files against the 2012 Java learner's, for every reference run."""

import gzip
import random
from collections import Counter
from functools import cache, partial
from pathlib import Path

import pytest

import pyp_jax as pj
from pyp_jax.lexicon.java import read_task
from pyp_jax.report.java_files import SCORE_FILES, JavaFiles

PLAIN = {"phonology": False, "doppelgangers": False, "impugnment": False}
OPTIONS = {"a": PLAIN, "b": {"impugnment": False}, "c": {}, "d": PLAIN | {"features": False}}
# Rules that only the Java learner has, and only we. They come of its dependence on row order.
DIFFERENCES = {
    "celex200": {"a": (1, 0), "b": (2, 5), "c": (2, 5), "d": (0, 0)},
    "celex4253": {"a": (5, 0), "c": (7, 3)},
    "toy": {"a": (1, 0), "b": (11, 2), "c": (11, 2), "d": (0, 0)},
}
RUNS = [(folder, run) for folder, runs in DIFFERENCES.items() for run in runs]


@pytest.fixture
def java(request):
    """Finds a run's folder. Only the invented language can be shipped."""

    def find(folder):
        if folder == "toy":
            return Path(__file__).parents[1] / "fixtures/java/toy"
        return request.getfixturevalue("data") / f"mgl/{folder}"

    return find


@pytest.fixture(params=["numpy", "jax"])
def ours(request):
    """Makes our files for a run, with each backend."""
    return partial(files_of, backend=request.param)


@cache
def files_of(folder, run, shuffle=False, **options):
    lexicon, wugs = read_task(next(folder.glob("*.in")))
    if shuffle:
        lexicon = lexicon.take(random.Random(0).sample(range(len(lexicon)), len(lexicon)))
    return JavaFiles(
        pj.MinimalGeneralization(repairs="anywhere", **OPTIONS[run], **options), lexicon, wugs
    )


@cache
def texts(files):
    return dict(files.texts())


def theirs(folder, name):
    path = folder / name
    raw = (
        path.read_bytes()
        if path.exists()
        else gzip.decompress(path.with_name(f"{name}.gz").read_bytes())
    )
    return raw.decode()


def rows(text):
    return [line.split("\t") for line in text.splitlines()[1:]]


def outputs(text):
    """The confidence of each wug's each form."""
    best = {}
    for row in rows(text):
        if len(row) > 4:
            best[row[2], row[4]] = max(float(row[21]), best.get((row[2], row[4]), -1))
    return best


def favourites(best):
    top = {}
    for (wug, _), value in best.items():
        top[wug] = max(value, top.get(wug, -1))
    return {key for key, value in best.items() if value > top[key[0]] - 1e-9}


@pytest.mark.parametrize(("folder", "run"), RUNS + [("celex200-wugs", run) for run in "abcd"])
def test_wug_outputs(java, ours, folder, run):
    text, reference = ours(java(folder), run).summary(), theirs(java(folder), f"{run}.sum")
    found, expected = outputs(text), outputs(reference)
    assert text.splitlines()[0] == reference.splitlines()[0]
    assert {len(row) for row in rows(text)} == {len(row) for row in rows(reference)}
    assert favourites(found) == favourites(expected)
    assert found.keys() <= expected.keys()
    for (wug, form), confidence in expected.items():
        if (wug, form) not in found:
            # Copies of copies, which the Java learner makes for some orders of the rows.
            assert run in "bc"
            assert form in (wug, "pa" + wug, "a" + wug)
            assert confidence < 0.3
        elif not (
            form.endswith("ˈof") and wug.endswith("ˈYf")
        ):  # Rife: a side closed by row order.
            assert found[wug, form] == pytest.approx(confidence, abs=1e-9), (wug, form)


@pytest.mark.parametrize(("folder", "run"), RUNS)
def test_rules_and_phonology(java, ours, folder, run):
    files = ours(java(folder), run)
    assert Counter(files.overview().split("\n")) == Counter(
        theirs(java(folder), f"{run}.out").split("\n")
    )
    text, reference = files.rules(), theirs(java(folder), f"{run}.rules")
    assert text.splitlines()[0] == reference.splitlines()[0]
    found, expected = ({tuple(row[1:10]): row[10:] for row in rows(t)} for t in (text, reference))
    assert (len(expected.keys() - found), len(found.keys() - expected)) == DIFFERENCES[folder][run]
    differing = [rule for rule in found.keys() & expected.keys() if found[rule] != expected[rule]]
    # The Java learner does not recount after a late repair, which spoils "withdrew".
    assert [rule[:3] for rule in differing] == [("ɔ", "->", "u")] * (
        (folder, run) == ("celex4253", "c")
    )


@pytest.mark.parametrize(
    ("suffix", "column"), list(zip(SCORE_FILES, (27, 28, None, 21, 26, 22, 23, 25), strict=True))
)
def test_other_scores(java, ours, suffix, column):
    text = texts(ours(java("celex200"), "c"))[suffix]
    found, expected = (
        {(r[3], r[10]): r for r in rows(t)} for t in (text, theirs(java("celex200"), f"c.{suffix}"))
    )
    assert {len(row) for row in found.values()} == {len(text.splitlines()[0].split("\t"))}
    assert expected.keys() - found.keys() == {("mˈɪp", "//0")}
    for key, row in found.items():
        other = expected[key]
        if column is None:
            assert int(row[21]) / int(row[20]) == int(other[21]) / int(other[20])
        else:
            assert row[column] == other[column]
        if row[:1] + row[3:19] == other[:1] + other[3:19]:
            assert row[20:33] + row[34:36] == other[20:33] + other[34:36]


@pytest.mark.parametrize("folder", ["celex200-wugs", "toy"])
def test_row_order_changes_only_the_lists_of_examples(java, ours, folder):
    first, second = (ours(java(folder), "c", shuffle) for shuffle in (False, True))
    assert [row[:22] for row in rows(first.summary())] == [
        row[:22] for row in rows(second.summary())
    ]
    assert [row[:14] for row in rows(first.rules())] == [row[:14] for row in rows(second.rules())]
    assert first.overview() == second.overview()


def test_wug_time_learning_finds_the_java_learner_s_rules(java, ours):
    added = {
        row[4]: (row[19], row[18], row[21])
        for row in rows(ours(java("celex200"), "c", wug_time=True).summary())
        if row[1].endswith("W")
    }
    assert added["mˈɪpəd"] == ("13", "52", "0.034")
    assert added["splˈɪŋt"] == ("8", "18", "0.367")
    assert added["splˈæŋ"] == ("2", "3", "0.396")
    assert "splˈɪŋd" not in added
