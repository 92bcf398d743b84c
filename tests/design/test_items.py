import json
import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.design import screening
from pyp_jax.design.real_words import RealWords, count_neighbours
from pyp_jax.learners.registry import MODELS
from pyp_jax.lexicon.english import pronounce, pronounce_past
from pyp_jax.phonology.english_words import is_english_word

COLUMNS = ["wug", "form", "class", "condition", "mgl", "neighbours", "wordlikeness"]


@pytest.fixture(scope="module")
def mgl():
    return pj.MinimalGeneralization().fit(pj.read_lexicon("english"))


@pytest.fixture(scope="module")
def spread(mgl):
    return pj.design(36, mgl, pool=8000)


def nouns(vowels=("aou", "eiy"), consonants="ptkmnslr", count=500):
    """Harmonic nouns with a first-syllable stress, whose plural depends loosely on their end."""
    rng, rows = random.Random(0), {}
    while len(rows) < count:
        harmony = rng.choice(vowels)
        word = [rng.choice(harmony if at % 2 else consonants) for at in range(5)]
        chance = 0.1 + 0.6 * consonants.index(word[-1]) / len(consonants)
        suffix = [harmony[0], consonants[int(rng.random() < chance)]]
        rows[tuple(word)] = word + suffix
    return list(rows.items())


def table(pairs, write="".join):
    return pd.DataFrame(
        [(write(base), write(form)) for base, form in pairs], columns=["base", "form"]
    )


def assert_scores_are_the_models(items, model):
    asked = items.drop(columns=["class", "condition", "neighbours", "wordlikeness"])
    predicted = model.predict(asked.drop(columns=list(MODELS), errors="ignore"))
    both = items.merge(predicted, on=["wug", "form"])
    assert len(both) == len(items)
    np.testing.assert_allclose(both[model.learner.name], both["score"], rtol=1e-4, atol=1e-9)


def test_english_items_are_spelled_new_and_read_as_they_were_scored(spread, mgl):
    assert list(spread.columns) == COLUMNS
    assert spread["wug"].value_counts().tolist() == [2] * 36
    for wug, form in zip(spread["wug"], spread["form"], strict=True):
        assert (wug + form).isascii()
        words = [wug, form, pronounce(wug), pronounce_past(form, wug)]
        assert not any(map(is_english_word, words))
    assert_scores_are_the_models(spread, mgl)


def test_items_span_the_range_in_matched_conditions(spread):
    rivals = spread.iloc[1::2].assign(length=lambda rows: rows["wug"].map(pronounce).map(len))
    means = rivals.groupby("condition").mean(numeric_only=True)
    assert (
        means.loc["low", "mgl"] + 0.1 < means.loc["middle", "mgl"] < means.loc["high", "mgl"] - 0.1
    )
    for measure in ("length", "neighbours", "wordlikeness"):
        assert np.ptp(means[measure]) < 0.4 * rivals[measure].std()
    assert rivals["wug"].str[-3:].nunique() >= 18


def test_rivals_in_islands_beat_their_change_at_large(mgl):
    items = pj.design(24, mgl, islands=True, pool=8000)
    rivals = items.iloc[1::2]
    inside = rivals["condition"].isin(["both", "rival only"])
    assert 6 <= inside.sum() <= 18
    assert rivals.loc[inside, "mgl"].min() > 0.2 > rivals.loc[~inside, "mgl"].max()
    usual = items.iloc[::2].groupby("condition")["mgl"].mean()
    assert usual["usual only"] > usual["neither"]


@pytest.mark.parametrize("budget", [10**9, 200_000], ids=["whole", "screened"])
def test_contrasted_models_are_uncorrelated_within_classes(mgl, budget, monkeypatch):
    monkeypatch.setattr(screening, "_BUDGET", budget)
    gcm = pj.GeneralizedContext().fit(mgl.lexicon)
    items = pj.design(32, [mgl, gcm], contrast=True, pool=2500)
    assert items["condition"].value_counts().to_dict() == {"mgl": 32, "gcm": 32}
    for _, rows in items.groupby("class"):
        assert -0.4 < rows["mgl"].corr(rows["gcm"]) <= 0.1
    rivals = items.iloc[1::2].groupby("condition")[["mgl", "gcm"]].mean()
    assert rivals.idxmax().tolist() == ["mgl", "gcm"]
    assert_scores_are_the_models(items, gcm)


def test_like_sets_the_pattern_and_exclude_goes_by_sound_too(mgl):
    first = pj.design(10, mgl, like=["splink", "gleed"], pool=1500)
    for wug in first["wug"]:
        shape = "".join("V" if s[0] in "aeiouæɑɔɛɪʊʌəɝɚ" else "C" for s in pronounce(wug))
        assert shape in ("CCCVCC", "CCVC")
    assert first.equals(pj.design(10, mgl, like=["splink", "gleed"], pool=1500))
    sounds = [f"/{''.join(pronounce(wug))}/" for wug in first["wug"]]
    second = pj.design(10, mgl, like=["splink", "gleed"], exclude=sounds, pool=1500)
    assert set(first["wug"]).isdisjoint(second["wug"])


@pytest.mark.parametrize(
    ("letters", "write"),
    [
        ((("aou", "eiy"), "ptkmnslr"), "".join),
        ((("aou", "eiy"), "ptkmnslr"), lambda word: "ˈ" + " ".join(word)),
        ((("аоу", "еиы"), "пткмнслр"), "".join),
        ((("אוע", "יהח"), "פתכמנסלר"), "".join),
    ],
    ids=["plain", "spaced with stress", "Cyrillic", "Hebrew"],
)
def test_any_notation_gives_new_words_in_that_notation(letters, write):
    words = table(nouns(*letters), write)
    model = pj.MinimalGeneralization().fit(pj.read_lexicon(words))
    items = pj.design(12, model, pool=500)
    assert items["wug"].nunique() == 12
    assert {*items["wug"], *items["form"]}.isdisjoint([*words["base"], *words["form"]])
    assert set(items["wug"].str.len()) == set(words["base"].str.len())
    assert_scores_are_the_models(items, model)


def test_new_words_keep_vowel_harmony():
    items = pj.design(40, "ending", table(nouns()), pool=1000)
    assert not items["wug"].str.contains("[aou].*[eiy]|[eiy].*[aou]").any()


@pytest.mark.parametrize("name", ["ending", "cues", "hybrid"])
def test_cells_and_attributes_are_given_with_each_wug(name):
    plural = table(nouns()).assign(cell="N;PL")
    plural["gender"] = np.where(plural["base"].str[-1].isin(list("ptkm")), "f", "m")
    genitive = plural.assign(form=plural["base"] + "s", cell="N;GEN;SG")
    model = pj.learner(name, {"condition": "gender"}).fit(
        pj.read_lexicon(pd.concat([genitive, plural]))
    )
    items = pj.design(12, model, pool=500)
    assert set(items["cell"]) == {"N;PL"}
    assert (items["gender"] == np.where(items["wug"].str[-1].isin(list("ptkm")), "f", "m")).all()
    assert_scores_are_the_models(items, model)


def test_no_wug_is_a_real_base_with_a_syllable_in_front():
    stems = ["".join(letters) for letters in product("ptkm", "aiu", "nsl")]
    bases = stems + [prefix + stem for prefix in ("re", "de") for stem in stems[::2]]
    bases += [prefix + stem for prefix in ("be", "se") for stem in ("bar", "dir", "gur", "bak")]
    forms = [base + ("ok" if base[-1] in "ns" else "im") for base in bases]
    items = pj.design(10, "ending", pd.DataFrame({"base": bases, "form": forms}))
    assert not items["wug"].str.endswith(tuple(stems)).any()


@given(st.text("abc", min_size=1, max_size=4), st.sets(st.text("abc", min_size=1, max_size=5)))
def test_neighbours_are_the_words_one_edit_away(word, real):
    real -= {word}
    edited = {
        word[:at] + new + word[at + cut :]
        for at in range(len(word) + 1)
        for cut in (0, 1)
        for new in ("", "a", "b", "c")
    }
    assert count_neighbours([word], real) == [len(real & edited)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": 0}, "Ask for 1 to"),
        ({"items": 2000}, "Only"),
        ({"items": 4, "contrast": True}, "two models"),
        ({"items": 4, "contrast": True, "islands": True}, "either"),
        ({"items": 4, "contrast": True, "models": ["mgl", "mgl"]}, "do not differ"),
        ({"items": 4, "like": ["tɔkɪnɪŋ"]}, "No word can be made like"),
    ],
)
def test_what_cannot_be_made_is_refused(verbs, options, message):
    with pytest.raises(pj.InputError, match=message):
        pj.design(lexicon=verbs, **options)


def test_the_command_feeds_power_and_avoids_words_that_a_sample_lacks(command, tmp_path, write):
    words = table(nouns(("ao", "ei"), "ptkmn"))
    words.to_csv(path := tmp_path / "nouns.csv", index=False)
    options = ["design", "--items", 16, "--lexicon", path, "--contrast", "ending,gcm"]
    rows = json.loads(command(*options, "--tokens", 200, "--format", "json"))
    assert list(rows[0]) == [*COLUMNS[:4], "ending", "gcm", *COLUMNS[5:]]
    assert {row["wug"] for row in rows}.isdisjoint(words["base"])

    used = write("used.txt", "\n".join(row["wug"] for row in rows))
    items, figure = tmp_path / "items.csv", tmp_path / "items.png"
    command(*options, "--tokens", 200, "--exclude", used, "-o", items, "--figure", figure)
    assert {row["wug"] for row in rows}.isdisjoint(pd.read_csv(items)["wug"])
    assert figure.stat().st_size
    assert "power" in command("power", items, "--replicates", 5)


def test_the_figure_shows_every_wug_on_labelled_axes(spread):
    scores, *matching = pj.plot_design(spread).axes
    assert sum(len(line.get_xdata()) for line in scores.lines) == 36
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in (scores, *matching))


def test_english_obscenities_are_not_written():
    real = RealWords(pj.read_lexicon("english"))
    assert real.written(pronounce("blicklet"), []) == ["blicklet"]
    assert real.written(pronounce("dicklet"), []) == []


def test_no_item_sounds_like_another_s_form(spread):
    heard = [(wug, pronounce_past(form, wug)) for wug, form in spread[["wug", "form"]].to_numpy()]
    heard = {*heard, *((wug, pronounce(wug)) for wug in spread["wug"])}
    assert len({sounds for _, sounds in heard}) == len(heard)


def test_nonce_words_are_as_many_as_asked_or_all_that_there_are(verbs, caplog):
    words = pj.nonce_words(200)
    assert words["wug"].nunique() == 200
    assert not words["wug"].map(is_english_word).any()
    assert words["wordlikeness"].mean() > -1
    assert 0 < len(pj.nonce_words(200, verbs)) < 200
    assert "Only" in caplog.text


def test_forms_are_legal_even_if_the_model_has_no_phonology():
    items = pj.design(24, pj.GeneralizedContext(phonology=False), pool=1000)
    assert not items["form"].str.contains("(?:[ptkfd]|[cs]h)d$|'").any()
    assert (items.groupby("wug")["class"].nunique() == 2).mean() > 0.9
