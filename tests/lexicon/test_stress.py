"""Stress belongs to a vowel however it is typed, and comes back as the lexicon types it."""

import json
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.lexicon.wugs import Wug, read_form, read_wug, transcriptions


def read(*pairs, **options):
    return pj.read_lexicon(pd.DataFrame(pairs, columns=["base", "form"]), **options)


def written(lexicon, wug, segments):
    return lexicon.notation.write(segments.split(), read_wug(wug, lexicon)[1])


STYLES = [
    ("ˈplanto", "planˈtoma", {}),
    ("plˈanto", "plantˈoma", {}),
    ("ˈplan.to", "plan.ˈto.ma", {}),
    ("ˈplan.to", "planˈto.ma", {}),
    ("plˈan.to", "plan.tˈo.ma", {}),
    ("ˈp l a n t o", "p l a n ˈt o m a", {}),
    ("p l ˈa n t o", "p l a n t ˈo m a", {}),
    ("ˈ p l a n . t o", "p l a n . ˈ t o . m a", {}),
    ("ˈp l a n. t o", "p l a n. ˈt o. m a", {}),
    ("p.l.ˈa.n.t.o", "p.l.a.n.t.ˈo.m.a", {}),
    ('"planto', 'plan"toma', {"alphabet": "x-sampa"}),
    ("plánto", "plantóma", {"keep_stress": True}),
]


@pytest.mark.parametrize(("base", "form", "options"), STYLES)
def test_every_style_gives_the_same_segments_and_is_written_back(base, form, options):
    lexicon = read((base, form), **options)
    assert lexicon.bases == (("p", "l", "ˈa", "n", "t", "o"),)
    assert lexicon.forms == (("p", "l", "a", "n", "t", "ˈo", "m", "a"),)
    assert written(lexicon, base.replace("l", "r"), "p r a n t ˈo m a") == form.replace("l", "r")
    assert pj.Lexicon.from_json(lexicon.to_json()) == lexicon
    assert read((base, form), **options | {"keep_stress": False}).bases == (tuple("planto"),)


def test_arpabet_digits_are_stress():
    pair = ("P ER1 M IH2 T", "P ER2 M IH1 T")
    lexicon = read(pair, alphabet="arpabet")
    assert lexicon.bases + lexicon.forms == (
        ("p", "ˈɝ", "m", "ˌɪ", "t"),
        ("p", "ˌɝ", "m", "ˈɪ", "t"),
    )
    assert written(lexicon, "T AE1 P IY0", "t æ p ˈi") == "T AE0 P IY1"
    plain = read(pair, alphabet="arpabet", keep_stress=False)
    assert plain.bases == plain.forms
    assert "Stress is set aside" in " ".join(plain.notes)


RUSSIAN = [("стол", "стола́"), ("заво́д", "заво́да"), ("край", "кра́я")]


def test_the_acute_is_stress_in_dictionaries_but_not_where_it_may_be_length_or_tone():
    assert read(*RUSSIAN).forms[0] == ("с", "т", "о", "л", "ˈа")
    assert (
        pj.Ending().fit(read(*RUSSIAN, keep_stress=False)).predict("залот")["form"][0] == "залота"
    )
    assert read(("ház", "háznak"), ("fal", "falnak")).bases[0] == ("h", "a\u0301", "z")
    tonal = read(("bálá", "báláná"), ("kà", "kàná"), keep_stress=False)
    assert tonal.bases[0][1] == "a\u0301"
    assert "No stress was found" in " ".join(tonal.notes)


@pytest.mark.parametrize("table", [None, "segment,syl,hi\nt,-,0\nV,+,-\ni,+,+\nˈ,-,-\n"])
def test_a_stressed_vowel_has_its_plain_features_and_stress(write, table):
    vowel = "V" if table else "a"
    lexicon = read((f"ˈt{vowel}ti", f"ˌt{vowel}ˈti"), features=table and write("f.csv", table))
    rows = lexicon.features.rows
    assert lexicon.features.names[-2:] == ("stress", "secondary_stress")
    assert [rows[mark + vowel] for mark in ("", "ˈ", "ˌ")] == [
        (*rows[vowel][:-2], *stress) for stress in [(0, 0), (1, 0), (1, 1)]
    ]
    assert "ˈ" not in rows


def test_letters_without_features_get_the_stress_feature():
    rows = read(*RUSSIAN).features.rows
    assert (rows["ˈа"], rows["а"], rows["т"]) == ((1,), (0,), (-1,))


def test_words_typed_without_stress_get_the_usual_one():
    lexicon = read(("ˈpata", "ˈpatan"), ("kaˈtipo", "kaˈtipon"), ("ˈsɪŋ", "ˈsæŋ"))
    assert read_wug("tokipata", lexicon)[0][5] == "ˈa"
    assert transcriptions([Wug("toki"), Wug("toˈki"), Wug("tɪŋ")], lexicon) == {"toki": "ˈtoki"}
    assert read_form("tokin", "toˈki", lexicon) == ("t", "o", "k", "ˈi", "n")
    assert read_form("tæŋ", "tɪŋ", lexicon) == ("t", "ˈæ", "ŋ")
    assert written(lexicon, "tɪŋ", "t ˈæ ŋ") == "tæŋ"
    assert written(lexicon, "toki", "t o k ˈi") == "toˈki"
    moving = read(("ˈpata", "paˈtana"), ("ˈkipo", "kiˈpona"))
    assert read_form("tokina", "toki", moving) == ("t", "o", "k", "ˈi", "n", "a")


def test_stress_in_a_wug_is_set_aside_if_the_lexicon_has_none():
    lexicon = read(("pata", "mapata"), ("kipo", "makipo"))
    assert read_wug("ˈto.ki", lexicon)[0] == tuple("toki")
    assert pj.Ending().fit(lexicon).predict("ˈto.ki")["form"][0] == "ma.ˈto.ki"


@pytest.mark.parametrize(
    ("pair", "wug", "segments", "expected"),
    [
        (("ˈk a . s a", "ˈk a . s a s"), "ˈn u . p a", "n ˈu p a s", "ˈn u . p a s"),
        (("k.ɪ.k", "k.ɪ.k.t"), "p.ɪ.k", "p ɪ k t", "p.ɪ.k.t"),
        (("ˈkat", "ˈka.ta"), "ˈpik", "p ˈi k a", "ˈpi.ka"),
        (("ˈka.ta", "ˈkat"), "ˈpi.ka", "p ˈi k", "ˈpik"),
        (("ˈpas.ta", "ˈsta.tra"), "ˈkist", "k ˈi s t a t r a", "ˈkis.ta.tra"),
        (("ˈkrk", "ˈkrk.ta"), "ˈprk", "p ˈr k t a", "ˈprk.ta"),
    ],
)
def test_syllables_are_divided_as_the_lexicon_divides_them(pair, wug, segments, expected):
    assert written(read(pair), wug, segments) == expected


@given(st.lists(st.sampled_from(["p", "t", "r", "a", "i", "ˈa", "ˌi"]), min_size=1, max_size=8))
def test_what_is_written_reads_back(word):
    for notation in NOTATIONS:
        text = notation.write(word, notation.pieces("ˈpra.ti"))
        assert notation.read(unicodedata.normalize("NFD", text)) == tuple(word)


NOTATIONS = [read((f"ˌ{base}", form)).notation for base, form, options in STYLES if not options]


def test_a_version_1_lexicon_still_reads_stress_marks_as_segments():
    saved = json.loads(read(("ablo", "ablon")).to_json())
    saved["notation"] = {
        "alphabet": "ipa",
        "spaced": False,
        "symbols": [],
        "ignored": ".",
        "typed": {},
    }
    notation = pj.Lexicon.from_json(json.dumps(saved)).notation
    assert notation.read("aˈb.lo") == ("a", "ˈ", "b", "l", "o")
    assert notation.write("ˈablo", notation.pieces("aˈblo")) == "ˈablo"
