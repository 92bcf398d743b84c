import hashlib
import http.server
import threading
from collections import Counter
from functools import partial

import pytest

import pyp_jax as pj
from pyp_jax.lexicon.datasets import downloads
from pyp_jax.morphology.analysis import classes_of
from pyp_jax.tables.reading import read_text
from scripts import download_data


def test_the_built_in_lexicon():
    lexicon = pj.read_lexicon("english")
    sizes = Counter(lexicon.columns["class"])
    assert (len(sizes), sizes["Regular"], len(lexicon)) == (8, 5172, 5400)
    assert len(set(lexicon.features.rows.values())) == len(lexicon.features.rows)
    sample = lexicon.sample(1000, seed=3)
    assert sample.tokens == 1000
    assert sample.summary() != lexicon.sample(1000, seed=4).summary()
    reordered = lexicon.take(range(len(lexicon))[::-1]).sample(1000, seed=3)
    assert reordered.take(range(len(sample))[::-1]) == sample


def test_cuskley_s_rates_are_built_in():
    judgements = pj.read_judgements("cuskley-2015")
    answers = Counter()
    for group, label, count in zip(
        *map(judgements.column, ("group", "class")), judgements.values, strict=True
    ):
        answers[group, label] += count
    for group, rate in (("native", 0.241), ("non-native", 0.407)):
        assert answers[group, "irregular"] / (
            answers[group, "irregular"] + answers[group, "regular"]
        ) == pytest.approx(rate, abs=0.01)


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("albright-hayes-2003", 4253),
        ("sigmorphon-2021-nld", 7823),
        ("german-plurals", 1700),
        ("polish-nouns", 13_881),
    ],
)
def test_named_lexicons_are_whole(data, name, pairs):
    assert len(pj.read_lexicon(name)) == pairs


@pytest.mark.parametrize("name", ["childes-english", "english-bnc"])
def test_recounted_english_keeps_its_own_forms(data, name):
    lexicon = pj.read_lexicon(name)
    assert {("say", "said"), ("find", "found")} <= set(lexicon.labels)
    assert lexicon.spelled


def test_pins_match_the_files(data):
    pins = [pin for pin in download_data.all_pins() if downloads.provided(pin.name)]
    assert len(pins) >= 19
    for pin in pins:
        contents = read_text(pin.fetch(), "latin-1").encode("latin-1")
        assert hashlib.sha256(contents).hexdigest() == pin.sha256, pin.name


def test_a_folder_is_filled_for_working_offline(tmp_path, monkeypatch, write):
    source = write("x.tsv", "right")
    monkeypatch.setattr(downloads.Pin, "fetch", lambda pin: source)
    monkeypatch.setattr(download_data, "all_pins", lambda: [downloads.Pin("a/x.tsv", "", "")])
    download_data.main(tmp_path / "data")
    monkeypatch.setenv("PYP_JAX_DATA", str(tmp_path / "data"))
    assert downloads.provided("a/x.tsv").read_text() == "right"


@pytest.mark.parametrize(
    ("name", "largest"),
    [
        ("albright-hayes-2003", "∅ → d ~ ɨ d ~ t / _#"),
        ("sigmorphon-2021-nld", "ə → d ə ~ t ə / _#"),
    ],
)
def test_variants_of_the_regular_suffix_are_one_class(data, name, largest):
    assert Counter(classes_of(pj.read_lexicon(name))).most_common(1)[0][0] == largest


def test_a_download_is_checked_and_kept(tmp_path, monkeypatch):
    (tmp_path / "site/commit").mkdir(parents=True)
    (tmp_path / "site/commit/x.tsv").write_bytes(b"right")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    good = hashlib.sha256(b"right").hexdigest()
    right, wrong = (
        downloads.Pin("a/x.tsv", "commit", good),
        downloads.Pin("b/x.tsv", "commit", "0" * 64),
    )
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("PYP_JAX_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert right.fetch().read_bytes() == b"right"
    with pytest.raises(pj.InputError, match="checksum"):
        wrong.fetch()
    server.shutdown()
    server.server_close()
    assert right.fetch().read_bytes() == b"right"
    with pytest.raises(pj.InputError, match="PYP_JAX_DATA"):
        wrong.fetch()
