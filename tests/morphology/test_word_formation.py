import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS
from pyp_jax.morphology.analysis import analyse
from pyp_jax.morphology.archive import from_json, to_json
from pyp_jax.morphology.candidates import propose
from pyp_jax.morphology.inflecting import inflect
from tests.morphology.languages import LANGUAGES, accuracy, language, long_stem, stem

ONE_OF_EACH_KIND = [
    "total reduplication with affixes",
    "CV reduplication",
    "infix before the first vowel",
    "template over any vowels",
    "two circumfixes",
    "suffix by syllable count",
    "suffix by stress",
    "stress moves to the penult",
]


def lexicon_of(rows, *more):
    return pj.read_lexicon(pd.DataFrame(rows, columns=["base", "form", *more]))


def stems(count, make=long_stem, seed=0):
    rng = random.Random(seed)
    return list(dict.fromkeys(make(rng) for _ in range(3 * count)))[:count]


@pytest.mark.parametrize("kind", LANGUAGES)
def test_rules_learn_every_kind_of_word_formation(kind):
    lexicon, test = language(kind, seed=5)
    assert accuracy(pj.MinimalGeneralization().fit(lexicon), test)[0] >= 0.95
    assert len({pair.change for pair in analyse(lexicon)[""].pairs}) <= 2


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("pyp", "mgl")])
@pytest.mark.parametrize("kind", ONE_OF_EACH_KIND)
def test_every_model_lists_the_right_form(name, kind):
    lexicon, test = language(kind, seed=5)
    quick = {"replicates": 0} if name == "mgl-nonlocal" else {}
    first, listed = accuracy(pj.learner(name, quick).fit(lexicon), test)
    assert listed == 1
    assert first >= 0.95 or name not in ("mgl-nonlocal", "hybrid")


@pytest.mark.parametrize("kind", ONE_OF_EACH_KIND)
def test_a_few_odd_rows_leave_the_analysis_of_the_rest(kind):
    table = language(kind)[0].to_frame()[["base", "form"]]
    odd = [("pilot", "went"), ("tumak", "xotumakis"), ("bakon", "bakon rest"), ("la", "la")]
    clean, noisy = (
        analyse(lexicon_of([*table.itertuples(index=False), *more]))[""] for more in ([], odd)
    )
    described = [[p.change.describe(a.sounds) for p in a.pairs[:200]] for a in (clean, noisy)]
    assert described[0] == described[1]
    assert clean.questions.keys() == noisy.questions.keys()


words = st.text("ptkaiˈ", min_size=1, max_size=7).map(lambda w: w.replace("ˈ", "ˈa") + "t")


@settings(max_examples=60)
@given(st.lists(st.tuples(words, words), min_size=1, max_size=12))
def test_a_lexicon_s_own_forms_are_candidates_and_sites_agree_with_applying(rows):
    lexicon = lexicon_of([*rows, *((base, base[:2] + base) for base, _ in rows)])
    analysis = analyse(lexicon)[""]
    table = propose(analysis, lexicon.bases)
    for row, (_, form) in enumerate(lexicon.coded_pairs()):
        assert form in [table.forms[at] for at in table.matching(row, None)]
    for change in analysis.changes:
        found, sites = change.sites(table.wugs)
        assert inflect([change], table.wugs, found, 0 * found, sites) == [
            change.apply(table.wugs.words[row], site, table.wugs.sounds)
            for row, site in zip(found, sites, strict=True)
        ]
    restored = from_json(to_json({"": analysis}), lexicon)[""]
    assert (restored.pairs, restored.changes) == (analysis.pairs, analysis.changes)


@pytest.mark.parametrize("name", ["mgl", "mgl-nonlocal", "ending", "gcm"])
def test_variants_share_their_word_by_their_counts(name):
    """Every stem has both suffixes, but those in a vowel mostly take -ta."""
    rows = [
        (base, base + suffix, 90 if (base[-1] in "aeiou") == (suffix == "ta") else 10)
        for base in stems(150)
        for suffix in ("ta", "om")
    ]
    found = pj.learner(name).fit(lexicon_of(rows, "count")).predict(["polika", "polikan"])
    score = found.set_index("form")["score"]
    assert score["polikata"] > 1.3 * score["polikaom"]
    assert score["polikanom"] > 1.3 * score["polikanta"]


def test_fronts_that_share_their_endings_are_crossed():
    rows = [
        (
            f"{particle}{base}en",
            f"{particle or 'ɡe'}{base}{'t' if i % 4 else ['e', 'o', 'us'][i % 3]}",
        )
        for i, base in enumerate(stems(120, lambda rng: stem(rng, (1,), coda=1)))
        for particle in ("", "fer")
    ]
    rows += [("ferpilen", "ferpilix"), ("fertalen", "fertalix")]
    found = pj.Ending().fit(lexicon_of(rows)).predict({"wug": "ʃolen", "form": "ɡeʃolix"})
    assert found["score"].item() > 0


def test_a_wug_that_no_stem_change_fits_takes_the_affix_alone():
    rows = [(b, b.replace("a", "e") + "ri") for b in stems(60, lambda rng: stem(rng, (1,)))]
    lexicon = lexicon_of([row for row in rows if "a" in row[0]])
    found = pj.MinimalGeneralization().fit(lexicon).predict(["flap", "flop"])
    assert found["form"].tolist() == ["flepri", "flopri"]


def test_a_broader_rule_answers_where_no_rule_fits():
    rows = [(base + "k", base + "ki") for base in stems(20, lambda rng: stem(rng, coda=0))]
    (row,) = pj.MinimalGeneralization().fit(lexicon_of(rows)).predict("bolam").itertuples()
    assert (row.form, "broad rule" in row.why) == ("bolami", True)
    assert row.score > 0.9


def test_cells_share_the_sequences_that_they_have_heard():
    """After l, the n of every suffix is lost. The cell that is asked has no stem in l."""
    bases = stems(150, lambda rng: stem(rng, coda=0))
    rows = [
        (base + end, base + end + suffix[end == "l" :], f"V;{suffix}")
        for suffix in ("nut", "nes", "nom")
        for base in bases
        for end in "lk"
    ]
    rows += [
        (b + "k", b + "k" + ("nut" if i % 3 else "ut"), "V;Q") for i, b in enumerate(bases[:30])
    ]
    wug = {"wug": bases[-1] + "l", "cell": "V;Q"}
    model = pj.Ending().fit(lexicon_of(rows, "cell"))
    assert model.predict(wug)["form"][0] == f"{bases[-1]}lut"


def test_a_paradigm_s_gender_conditions_its_forms_by_default():
    rows = [
        (base, base + suffix + case, f"N;{gender};{case}")
        for base in stems(20)
        for gender, suffix in (("MASC", "i"), ("FEM", "a"))
        for case in ("m", "s")
    ]
    lexicon, wug = lexicon_of(rows, "cell"), {"wug": "polik", "cell": "N;FEM;s"}
    assert pj.Ending().fit(lexicon).predict(wug)["form"].tolist() == ["polikas"]
    assert len(pj.Ending(condition="none").fit(lexicon).predict(wug)) == 2


def test_changes_that_never_recur_are_reported_with_examples(caplog):
    bases = stems(40)
    analyse(lexicon_of(list(zip(bases, bases[::-1], strict=True))))
    assert "recurs in no other word, such as" in caplog.text
    assert f"{bases[0]} → {bases[-1]}" in caplog.text


def test_a_lexicon_is_analysed_once_for_all_models():
    lexicon = language("circumfix")[0]
    models = [pj.learner(name).fit(lexicon) for name in ("mgl", "ending", "gcm")]
    assert len({id(model.analysis.pairs) for model in models}) == 1


def test_the_order_of_rows_does_not_change_the_analysis():
    lexicon = language("infix with reduplication")[0]
    shuffled = lexicon.take(np.random.default_rng(0).permutation(len(lexicon)))
    first, second = (Counter(analyse(words)[""].pairs) for words in (lexicon, shuffled))
    assert first == second
