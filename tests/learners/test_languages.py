"""Invented languages, each with one thing that English lacks."""

from collections import Counter
from itertools import product

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS
from pyp_jax.morphology.analysis import classes_of

STEMS = ["".join(sounds) for sounds in product("ptkbmls", "aiu", "pkmn")]
UMLAUT = str.maketrans("au", "äü")
LANGUAGES = {
    "circumfix": lambda stem: (f"{stem}en", f"ge{stem}t"),
    "umlaut plus suffix": lambda stem: (stem, stem.translate(UMLAUT) + "er"),
    "stem change plus suffix": lambda stem: (f"{stem}ek", f"{stem}kami"),
    "prefix": lambda stem: (stem, f"wo{stem}"),
}


def lexicon_of(rows, *attributes):
    return pj.read_lexicon(pd.DataFrame(rows, columns=["base", "form", *attributes]))


def fit(name, lexicon, **settings):
    return pj.learner(name, settings | ({"units": 16} if name == "pyp" else {})).fit(lexicon)


@pytest.mark.parametrize("name", [name for name in MODELS if name != "pyp-frequency"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_changes_with_several_parts_reach_new_stems(name, language):
    inflect = LANGUAGES[language]
    model = fit(name, lexicon_of([inflect(stem) for stem in STEMS if stem != "lam"]))
    wug, form = inflect("lam")
    assert model.predict(wug)["form"][0] == form


def test_edge_alignment_swallows_the_stem_as_the_java_learner_does():
    lexicon = lexicon_of([LANGUAGES["circumfix"](stem) for stem in STEMS[1:]])
    assert fit("mgl", lexicon, alignment="edges").predict("papen")["form"].tolist() == [""]


def test_variants_by_vowel_harmony_merge_and_rivals_do_not():
    harmonic = [(stem, stem + ("ler" if "i" in stem else "lar")) for stem in STEMS]
    assert set(classes_of(lexicon_of(harmonic))) == {"∅ → lar ~ ler / _#"}
    rivals = [
        (stem, stem + ("ler" if index % 5 == 0 else "lar")) for index, stem in enumerate(STEMS)
    ]
    assert sorted(Counter(classes_of(lexicon_of(rivals))).values()) == [17, 67]


@pytest.mark.parametrize("name", MODELS)
def test_gender_conditions_any_model(name, tmp_path):
    rows = [
        (s, s + ("o" if i % 3 else "es"), "m" if i % 3 else "F") for i, s in enumerate(STEMS[1:])
    ]
    fit(name, lexicon_of(rows, "Gender"), condition="gender").save(tmp_path / "model.nc")
    wugs = pd.DataFrame({"wug": "pap", "gender": ["M", "f", ""]})
    found = pj.load(tmp_path / "model.nc").predict(wugs)
    assert found[["gender", "form"]].head(2).to_numpy().tolist() == [["M", "papo"], ["f", "papes"]]
    assert len(found) > 2


def test_derived_attributes():
    rows = [(a + s, a + s + ("ta" if a else "ni")) for s in STEMS[1:] for a in ("", "su")]
    found = fit("mgl", lexicon_of(rows), condition="syllables").predict(["pap", "lupap"])
    assert found["form"].tolist() == ["papni", "lupapta"]
    rows = [(f"{s}st", f"{s}st{s[1]}") for s in STEMS[1:]]
    assert fit("ending", lexicon_of(rows), condition="last_vowel").predict("kulst")[
        "form"
    ].tolist() == ["kulstu"]
    with pytest.raises(pj.InputError, match="Did you mean 'syllables'"):
        fit("mgl", lexicon_of(rows), condition="sylables")


def test_the_lstms_pretrain_on_a_word_list(verbs, write):
    words = write("words.txt", "ʃʊɡɚ\nʒɑnɹə\nθɪŋ\n")
    with_list, without = (
        fit("pyp", pj.read_lexicon(verbs, words=source)) for source in (words, None)
    )
    assert "ʒ" in with_list.lexicon.features.rows
    assert not with_list.predict_classes("splɪŋ").equals(without.predict_classes("splɪŋ"))
