import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import pyp_jax as pj
from pyp_jax.learners.baselines.phonotactics import Phonotactics
from pyp_jax.learners.hybrid import shipped
from pyp_jax.lexicon.wugs import read_wug
from pyp_jax.morphology.candidates import propose

WUGS = [
    f"/{onset}{rhyme}/"
    for onset in ("spl", "bɹ", "z", "kw")
    for rhyme in ("ɪŋ", "ɪŋk", "it", "aɪnd", "oʊ", "ɛt", "æf", "ip")
]


@pytest.fixture(scope="module")
def model():
    return pj.Hybrid().fit(pj.read_lexicon("english").sample(20_000))


def planted(model):
    """Weights that care for rules more than cues, and every candidate's log odds under them."""
    weights = model.arrays["weights"].copy()
    names = model.arrays["sources"].tolist()
    weights[[names.index("confidence"), names.index("cues")]] = 0.7, 0.1
    table = propose(model.analysis, [read_wug(wug, model.lexicon)[0] for wug in WUGS])
    opinions, sources = model.consult(table)
    rows = [
        (WUGS[table.wug[row]], f"/{table.wugs.sounds.write(table.forms[row])}/", log_odds)
        for row, log_odds in enumerate(sources @ weights)
        if opinions.listed()[row]
    ]
    return weights, pd.DataFrame(rows, columns=["wug", "form", "log_odds"])


def test_refitting_to_ratings_recovers_planted_weights(model, tmp_path):
    weights, table = planted(model)
    noise = np.random.default_rng(0).normal(0, 0.02, len(table))
    result = pj.refit(model, table.assign(rating=(expit(table.pop("log_odds")) + noise).clip(0, 1)))
    summary = result.summary
    assert (abs(summary["weight"] - weights) < summary["high"] - summary["low"]).all()
    assert summary["share"].sum() == pytest.approx(1)
    assert summary.set_index("source")["share"].idxmax() == "confidence"
    result.model.save(tmp_path / "model.nc")
    assert pj.load(tmp_path / "model.nc").predict("splink").equals(result.model.predict("splink"))
    assert not result.model.predict("splink").equals(model.predict("splink"))


def test_refitting_to_productions_fits_them_better(model):
    table = planted(model)[1]
    odds = expit(table.pop("log_odds")) ** 3
    table["count"] = (100 * odds / odds.groupby(table["wug"]).transform("sum")).round()
    models = {"after": pj.refit(model, table).model, "before": model}
    gain = pj.evaluate(models, table).summary.query(
        "metric == 'log_likelihood' and versus == 'before'"
    )
    assert gain["low"].item() > 0
    some = table[table["wug"].isin(WUGS[:9])]
    assert pj.evaluate(models, some, 1).models == ["after (not a test)", "before"]


def test_a_given_form_is_scored_if_a_known_change_derives_it(model):
    assert {"kwɛd", "boʊz"} <= set(model.predict(["queed", "bize"])["form"])
    assert not {"splɔŋk", "splɪŋkd", "splɪŋkəd"} & set(model.predict("splink")["form"])
    forms = ["/splɪŋkt/", "/splɪŋkd/", "/wɛnt/"]
    usual, unlisted, unrelated = model.predict(pd.DataFrame({"wug": "splink", "form": forms}))[
        "score"
    ]
    assert usual > unlisted > unrelated == 0


def test_a_change_is_not_listed_at_sites_that_no_engine_believes_in():
    stems = [a + v + b for a in "ptkbdɡmns" for v in "eao" for b in ("nt", "l", "st")]
    pairs = [(stem + "ar", stem.replace("e", "ie") + "o") for stem in stems]
    model = pj.Hybrid().fit(pj.read_lexicon(pd.DataFrame(pairs, columns=["base", "form"])))
    listed = model.predict("plentar")["form"].tolist()
    assert listed[0] == "pliento"
    assert "iplento" not in listed


def test_evaluation_never_uses_weights_that_saw_the_data(model):
    blind = pj.Hybrid(leave_out="cuskley-2015").fit(model.lexicon)
    assert not np.allclose(blind.arrays["weights"], shipped()["none"]["weights"])
    items = pj.evaluate({"shipped": model, "blind": blind}, "cuskley-2015", 10).items
    assert items["shipped"].equals(items["blind"])


def test_weights_that_saw_the_data_are_never_passed_off_as_a_test(model, caplog, tmp_path):
    table = planted(model)[1].rename(columns={"log_odds": "rating"})
    pj.evaluate(model, table, 10)
    assert "NOT A TEST" not in caplog.text
    pj.refit(model, table).model.save(tmp_path / "model.nc")
    for judgements in (table, "cuskley-2015"):
        caplog.clear()
        pj.evaluate(pj.load(tmp_path / "model.nc"), judgements, 10)
        assert "NOT A TEST" in caplog.text


def test_only_a_hybrid_is_refitted(model):
    with pytest.raises(pj.InputError, match="Only hybrid"):
        pj.refit(pj.Ending().fit(model.lexicon), "cuskley-2015")


def test_phonotactic_chances_sum_to_one():
    model = Phonotactics(["abc", "abd", "bca", "d"])
    for history in ("", "a", "ab", "dd"):
        # Each known symbol, the end, and the one share that is kept for anything else.
        chances = [model.log_chances([history + more])[len(history)] for more in [*"abcdz", ""]]
        assert np.exp(chances).sum() == pytest.approx(1)
