"""A mark between rival forms splits them, and the same mark as a sound is kept."""

import pandas as pd
import pytest

import pyp_jax as pj


def labels(pairs, **options):
    frame = pd.DataFrame(pairs, columns=["base", "form"])
    return list(pj.read_lexicon(frame, **options).labels)


@pytest.mark.parametrize(
    "cell", [f"dreamed{m}dreamt" for m in ("/", ",", "; ", "|", " ~ ", " / ", "/?/")]
)
def test_rival_forms(cell):
    assert labels([("dream", cell)]) == [("dream", "dreamed"), ("dream", "dreamt")]


def test_rival_transcriptions_and_bases():
    assert labels([("/ɡo/", "/wɛnt/, /ɡod/")]) == [("ɡo", "wɛnt"), ("ɡo", "ɡod")]
    assert labels([("colour/color", "coloured/colored")]) == [
        ("colour", "coloured"),
        ("color", "colored"),
    ]


@pytest.mark.parametrize(
    "pairs",
    [
        [("bVtn,", "bVtn,d"), ("kIk", "kIkt")],
        [("|ama", "|amagu"), ("||ore", "||oregu")],
        [("ka|a", "ka|agu"), ("to|e", "to|egu"), ("ma", "ma|a"), ("ti|o", "ti|ogu")],
        [("besip", "be~besip"), ("tolil", "to~tolil")],
        [("P/E-luku", "P/E-luvut"), ("korva-, nenä- ja kurkku", "korva-, nenä- ja kurkut")],
    ],
)
def test_marks_that_are_sounds(pairs):
    assert labels(pairs) == pairs


def test_one_word_with_a_slash_among_doublets():
    pairs = [("and/or", "and/ors"), ("burn", "burnt/burned"), ("lean", "leant/leaned")]
    assert [form for _, form in labels(pairs)] == ["and/ors", "burnt", "burned", "leant", "leaned"]


def test_a_doubt_is_settled_by_the_user():
    pairs = [("tara", "tara|gu"), ("soro", "soro|gu")]
    with pytest.raises(pj.InputError, match=r"line 2: '\|' may separate .* --doublets none"):
        labels(pairs)
    assert labels(pairs, doublets="none") == pairs
    assert labels([("go", "went~goed")], doublets="~") == [("go", "went"), ("go", "goed")]


def test_an_ending_is_no_rival_form():
    with pytest.raises(pj.InputError, match="line 2: '-en' is an ending"):
        labels([("Pizza", "Pizzas/-en")])


def test_a_list_of_wugs_with_such_sounds_is_one_column(write):
    wugs = pj.read_wugs(write("wugs.tsv", "fIdl,\nbVtn,\nkIk\n"))
    assert [wug.text for wug in wugs] == ["fIdl,", "bVtn,", "kIk"]
    wugs = pj.read_wugs(write("wugs.txt", "wug\n|ana\nka|a\n||ore\n"))
    assert [wug.text for wug in wugs] == ["|ana", "ka|a", "||ore"]
