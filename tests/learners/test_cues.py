"""`cues` against plain references, and on languages whose answers are known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

import pyp_jax as pj
from pyp_jax.learners.cues.options import probabilities
from pyp_jax.learners.cues.slots import word_slots
from pyp_jax.morphology.analysis import analyse
from pyp_jax.morphology.text import Text

STEMS = ["".join(sounds) for sounds in product("ptkbmls", "aiu", "pkmn")]
CONSTRAINTS = ["agree", "ident", "dep"]


def lexicon_of(rows, *columns):
    return pj.read_lexicon(pd.DataFrame(rows, columns=["base", "form", *columns]))


def test_slots_from_either_edge():
    lexicon = lexicon_of([("strˈapink", "strˈapinka"), ("pˈaul", "pˈaula"), ("pst", "psta")])
    analysis = analyse(lexicon)[""]
    text = Text(analysis.bases.words, analysis.sounds)

    def read(slots, *names):
        columns = [slots[name].tolist() for name in names]
        return [text.sounds.write("".join(map(chr, filter(None, row)))) for row in zip(*columns)]  # noqa: B905

    end, start = (word_slots(text, from_start, False, []) for from_start in (False, True))
    assert read(end, "rime4", "rime3", "rime2", "rime1") == ["ink", "aul", "pst"]
    assert read(end, "vowel3", "vowel2", "vowel1") == ["ai", "au", ""]
    assert read(end, "onset") == ["p", "p", ""]
    assert read(start, "edge1", "edge2", "far1") == ["stk", "pal", "pst"]
    assert end["syllables"].tolist() == [2, 1, 0]
    assert (end["stress"][0], start["stress"][0], end["coda"][0]) == (2, 1, 2)


@pytest.fixture(scope="module")
def mixed():
    """Nasal stems mostly take -u, and the rest mostly -o."""
    rng = np.random.default_rng(0)
    takes_u = [rng.random() < (0.85 if stem[-1] in "mn" else 0.15) for stem in STEMS]
    return pj.Cues().fit(
        lexicon_of([(s, s + "ou"[u]) for s, u in zip(STEMS, takes_u, strict=True)])
    )


def test_the_weights_are_the_mode_and_the_intervals_are_laplace_s(mixed):
    (grammar,) = mixed.grammars
    lesson = mixed.teacher.lesson(grammar.reader)
    options = grammar.options(lesson.choices)
    harmony = grammar.harmonies(lesson.choices, options)
    chance = probabilities(harmony, options.word)[::2]
    # With two changes this is logistic regression, on cues times the difference of the traits.
    (contrast,) = grammar.traits[0] - grammar.traits[1]
    cues = (options.words.contexts @ options.words.cues).toarray() * contrast
    counts = lesson.counts.reshape(-1, 2) * lesson.tempering
    gradient = cues.T @ (counts[:, 0] - counts.sum(1) * chance) - grammar.weights.of_words[:, 0]
    fisher = cues.T * (counts.sum(1) * chance * (1 - chance)) @ cues
    covariance = np.linalg.inv(np.eye(len(fisher)) + fisher)
    assert np.sqrt(gradient @ covariance @ gradient) < 0.1  # From the mode, in standard deviations.

    deviation = np.sqrt((cues @ covariance * cues).sum(1) * lesson.tempering)
    bases = list(map(mixed.analysis.sounds.write, lesson.choices.words.text.words))
    found = mixed.predict(pd.DataFrame({"wug": bases, "form": [f"{base}o" for base in bases]}))
    middling = (chance > 0.01) & (chance < 0.99)
    upper = expit(harmony[::2] - harmony[1::2] + 1.96 * deviation)
    assert found["high"][middling].tolist() == pytest.approx(upper[middling], abs=1e-3)


def test_why_and_the_table_name_the_cue_and_real_words(mixed):
    best = mixed.predict("fen").iloc[0]
    assert best["form"] == "fenu"
    assert "ends in n +" in best["why"]
    assert best["why"].count("nu") == 3
    table = mixed.weights(1000).set_index(["change", "cue"])
    nasal = table.loc["∅ → u / _#", "ends in [+nas]"]
    assert nasal["low"] < nasal["weight"] < nasal["high"]
    assert nasal["words"] == len(STEMS) / 2 > nasal["hits"] > 0.7 * nasal["words"]


def test_variants_get_their_shares():
    rows = [(stem, stem + suffix, n) for stem in STEMS for suffix, n in (("o", 7), ("u", 3))]
    found = pj.Cues().fit(lexicon_of(rows, "count")).predict("nam")
    assert found["score"].tolist() == pytest.approx([0.7, 0.3], abs=0.02)


def test_a_change_that_may_be_made_anywhere_finds_its_site():
    words = [
        "".join(parts)
        for parts in product(["", "lu", "lumi"], "pm", ["ita"], ["", "ku", "kumi"], "nl")
    ]
    rows = [
        (f"{a}{word}", f"{a}{word}".replace("it", "is"))
        for word in words
        for a in ("", "ta", "uto")
    ]
    assert pj.Cues().fit(lexicon_of(rows)).predict("atolitamuto")["form"][0] == "atolisamuto"


def test_a_quantity_is_a_cue():
    sizes = np.random.default_rng(0).normal(size=len(STEMS)).round(2)
    rows = [(s, s + "ou"[int(size > 0)], size) for s, size in zip(STEMS, sizes, strict=True)]
    model = pj.Cues(condition="size").fit(lexicon_of(rows, "size"))
    wugs = pd.DataFrame({"wug": "fem", "form": "femu", "size": [-2, 0.123, 2]})
    assert np.diff(model.predict(wugs)["score"]).min() > 0.1
    with pytest.raises(pj.InputError, match="size must be a number"):
        model.predict(wugs.assign(size="big"))


@pytest.fixture(scope="module")
def tableaux():
    rng = np.random.default_rng(0)
    marks = rng.integers(3, size=(30, 3, 3))
    counts = [rng.multinomial(40, np.exp(log_softmax(-m @ [2, 1, 0.3]))) for m in marks]
    rows = [
        (stem, stem + suffix, count, *marked)
        for stem, some, table in zip(STEMS, counts, marks, strict=False)
        for suffix, count, marked in zip(["ta", "da", "ida"], some, table, strict=True)
    ]
    return lexicon_of(rows, "count", *CONSTRAINTS), marks, np.array(counts)


def test_constraints_alone_are_a_maxent_grammar(tableaux, tmp_path):
    lexicon, marks, counts = tableaux

    def objective(weights):
        return weights @ weights / 200 - (counts * log_softmax(-marks @ weights, 1)).sum()

    exact = minimize(objective, np.zeros(3)).x
    chance = np.exp(log_softmax(-marks @ exact, 1))
    centred = marks - (chance[..., None] * marks).sum(1, keepdims=True)
    fisher = np.einsum("wf,wfa,wfb->ab", 40 * chance, centred, centred) + np.eye(3) / 100
    pj.Cues(constraints=CONSTRAINTS, sounds=False).fit(lexicon).save(tmp_path / "model.nc")
    model = pj.load(tmp_path / "model.nc")
    table = model.weights()
    assert table["cue"].tolist() == CONSTRAINTS
    assert table["weight"].tolist() == pytest.approx(exact, abs=0.005)
    margins = 1.96 * np.sqrt(np.diag(np.linalg.inv(fisher)))
    assert (table["high"] - table["weight"]).tolist() == pytest.approx(margins, rel=0.02)

    # Any form is a candidate, and a wug's rows need not stand together.
    rows = [("fem", "femta", "*", "", 0), ("lop", "lopta", 1, 1, 1), ("fem", "mmm", "", "**", 1)]
    found = model.predict(pd.DataFrame(rows, columns=["wug", "form", *CONSTRAINTS]))
    share = expit(exact @ [-1, 2, 1])
    assert found["score"].tolist() == pytest.approx([share, 1, 1 - share], abs=0.005)
    assert found["why"][0] == f"agree {-exact[0]:.1f}"


def test_constraints_combine_with_the_cues_of_sounds(tableaux):
    model = pj.Cues(constraints=CONSTRAINTS).fit(tableaux[0])
    wugs = pd.DataFrame(
        {"wug": "fem", "form": ["femta", "femda"], "agree": [2, 0], "ident": 0, "dep": 0}
    )
    found = model.predict(wugs)
    assert found["score"][0] < 0.2
    assert found["why"][1].startswith("no violations; like ")


def test_missing_violations_are_named(tableaux):
    with pytest.raises(pj.InputError, match="Did you mean 'agree'"):
        pj.Cues(constraints="agre").fit(tableaux[0])
    assert pj.Cues(constraints="*VTV, Ident(voice)").constraints == ("vtv", "ident_voice")
    with pytest.raises(pj.InputError, match="more than punctuation"):
        pj.Cues(constraints="Max[+voice],Max[-voice]")
    with pytest.raises(pj.InputError, match="losing forms"):
        pj.Cues(constraints="dep").fit(lexicon_of([("pa", "pata", 1), ("ku", "kuta", 0)], "dep"))
    with pytest.raises(pj.InputError, match="a row for each form"):
        pj.Cues(constraints="dep", sounds=False).fit(tableaux[0]).predict("fem")


def test_a_grammar_is_not_tested_on_people_without_its_violations(tableaux):
    model = pj.Cues(constraints=CONSTRAINTS, sounds=False).fit(tableaux[0])
    ratings = pd.DataFrame(
        {"wug": "fem", "form": ["femta", "femda", "femida"], "rating": [1, 4, 7]}
    )
    with pytest.raises(pj.InputError, match="a row for each form"):
        pj.evaluate(model, ratings, 10)


def test_the_figure_and_the_report_show_the_weights(mixed, tmp_path):
    titles = {axes.get_title("left") for axes in pj.plot_weights(mixed).axes}
    assert titles == {"∅ → o / _#", "∅ → u / _#"}
    pj.write_report(tmp_path / "report.html", [mixed], ["fen"])
    assert "most favour each common change" in (tmp_path / "report.html").read_text("utf-8")
