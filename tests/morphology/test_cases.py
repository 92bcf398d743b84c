"""Small lexicons on which an answer was once wrong."""

from pathlib import Path

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS

CASES = Path(__file__).parents[1] / "fixtures/cases"
QUICK = [name for name in MODELS if name != "pyp"]  # It has the forms of pyp-frequency.


def predict(name, file, wugs, **settings):
    return pj.learner(name, settings).fit(pj.read_lexicon(CASES / file)).predict(wugs)


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize(
    ("file", "wug", "form"),
    [
        ("reduplication/redup.csv", "mipal", "mipal-mipal"),
        ("reduplication/redupcv.csv", "falil", "fafalil"),
        ("reduplication/tilde_redup.csv", "falil", "fa~falil"),
        ("template-and-infix/templ.csv", "zaŋar", "zuŋir"),
        ("template-and-infix/infix.csv", "ralit", "rumalit"),
        ("prefix-dropped/verbs.csv", "pocken", "gepockt"),
        ("three-odd-rows/clean.csv", "도착하다", "도착합니다"),
        ("three-odd-rows/verbs.csv", "도착하다", "도착합니다"),
    ],
)
def test_the_first_form(name, file, wug, form):
    assert predict(name, file, wug)["form"][0] == form


@pytest.mark.parametrize("name", QUICK)
def test_circumfixes_are_never_crossed_or_half_applied(name):
    forms = set(predict(name, "prefix-crossed/verbs.csv", "pika")["form"])
    assert forms <= {"upike", "ulipika"}
    assert len(forms) == 2 or name == "tolerance"


def test_an_accent_that_marks_stress_can_be_ignored():
    lexicon = pj.read_lexicon(CASES / "stress-accent/nouns.csv", keep_stress=False)
    (row,) = pj.MinimalGeneralization().fit(lexicon).predict("рапон").itertuples()
    assert row.form == "рапона"
    assert "10/10" in row.why


def test_a_wug_s_syllables_do_not_depend_on_its_batch():
    alone, together = (
        predict("ending", "batch-changes-answer/syl.csv", wugs, condition="syllables")
        for wugs in (["maut"], ["maut", "paɪt"])
    )
    pd.testing.assert_frame_equal(alone, together.query("wug == 'maut'"))


def test_a_wug_in_an_unknown_cell_does_not_stop_the_rest():
    found = predict("ending", "one-unknown-cell/train.tsv", CASES / "one-unknown-cell/wugs.tsv")
    assert set(found.dropna(subset="score")["wug"]) == {"bolar", "nupar"}
    assert "Unknown cell 'V;FUT;1;SG'" in found.query("wug == 'fitar'")["why"].item()


def test_a_wug_is_not_answered_from_another_cell():
    rows = pd.DataFrame({"base": ["pa", "ta"], "form": ["pat", "tat"], "cell": "V;PST"})
    model = pj.Ending().fit(pj.read_lexicon(rows))
    found = model.predict(pd.DataFrame({"wug": ["pata", "tapa"], "cell": ["v;pst", "V;FUT"]}))
    assert found["form"].tolist() == ["patat", ""]
