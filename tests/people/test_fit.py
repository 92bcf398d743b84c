import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyp_jax as pj
from pyp_jax.people.statistics import pearson, spearman

ITEMS = [
    ("splɪŋ", "splɪŋd"), ("splɪŋ", "splæŋ"), ("blɔk", "blɔkt"), ("blɔk", "bluk"),
    ("klɪm", "klɪmd"), ("klɪm", "klæm"), ("ɡɪt", "ɡɪtəd"), ("ɡɪt", "ɡɪt"),
]  # fmt: skip


@pytest.fixture(scope="module")
def models(verbs):
    return [pj.learner(name).fit(pj.read_lexicon(verbs)) for name in ("ending", "gcm")]


def table(**columns):
    return pd.DataFrame(ITEMS, columns=["wug", "form"]).assign(**columns)


def value(result, model, metric="pearson", label="all", versus="", group="all"):
    summary = result.summary.set_index(["group", "class", "metric", "model", "versus"])
    return summary.loc[(group, label, metric, model, versus)]


def test_weighted_correlations_are_those_of_the_repeated_items():
    rng = np.random.default_rng(0)
    x, y, weights = (
        rng.integers(5, size=30) * 1.0,
        rng.normal(size=30),
        rng.integers(3, size=(4, 30)),
    )
    for ours, theirs in ((pearson, stats.pearsonr), (spearman, stats.spearmanr)):
        expected = [theirs(np.repeat(x, w), np.repeat(y, w))[0] for w in weights]
        np.testing.assert_allclose(ours(x, y, weights), expected)


def test_ratings_pooled_and_within_class(models):
    ratings = np.array([5, 4.5, 6.5, 1, 6, 3, 5.5, 4])
    result = pj.evaluate(models, table(rating=ratings))
    scores = models[0].predict(table())["score"].to_numpy()
    assert value(result, "ending")["value"] == pytest.approx(stats.pearsonr(scores, ratings)[0])
    within = value(result, "ending", label="regular")
    assert (within["n"], within["value"]) == (
        4,
        pytest.approx(stats.pearsonr(scores[::2], ratings[::2])[0]),
    )
    residuals = ratings - np.polyval(np.polyfit(scores, ratings, 1), scores)
    expected = stats.norm.logpdf(residuals, scale=residuals.std()).sum()
    assert value(result, "ending", "log_likelihood")["value"] == pytest.approx(expected)
    difference = value(result, "ending", versus="gcm")
    assert difference["value"] == pytest.approx(
        value(result, "ending")["value"] - value(result, "gcm")["value"]
    )
    assert difference["low"] < difference["value"] < difference["high"]
    assert result.underived[["form", "answers"]].to_numpy().tolist() == [["bluk", 1]]


def test_a_model_differs_from_itself_by_exactly_nothing(models):
    result = pj.evaluate({"a": models[0], "b": models[0]}, table(rating=range(8)))
    assert value(result, "a", versus="b")[["value", "low", "high"]].tolist() == [0, 0, 0]


def test_productions_pooled_or_by_trial_and_choices(models):
    counts, model = np.array([6, 4, 9, 1, 7, 3, 5, 5]), models[1]
    chance = model.predict(table())["score"].to_numpy()
    by_trial = table().loc[np.repeat(range(8), counts)].assign(subject=list("abcdefghij") * 4)
    offered = chance / np.repeat(chance.reshape(4, 2).sum(1), 2)
    for source in (table(count=counts), by_trial):
        result = pj.evaluate(model, source)
        found = value(result, "gcm", "log_likelihood")["value"]
        assert found == pytest.approx(counts @ np.log(0.99 * offered + 0.01 / 2))
        assert value(result, "chance", "log_likelihood")["value"] == pytest.approx(40 * np.log(0.5))
    for source in (
        table(chosen=[1, 0] * 4),
        table(choice=np.repeat([form for _, form in ITEMS[::2]], 2)),
    ):
        found = value(pj.evaluate(model, source), "gcm", "log_likelihood")["value"]
        assert found == pytest.approx(np.log(0.99 * offered[::2] + 0.005).sum())


def test_the_noise_ceiling_is_the_correlation_with_the_truth():
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"wug": [f"w{i}" for i in range(1000)], "score": rng.normal(size=1000)})
    items = items.assign(form=items["wug"] + "a", **{"class": ["x", "y"] * 500})
    trials = items.merge(pd.DataFrame({"participant": range(12)}), how="cross")
    leniency = 2 * rng.normal(size=12)[trials["participant"]]
    trials["rating"] = (
        trials.pop("score")
        + 5 * (trials["class"] == "x")
        + leniency
        + 3 * rng.normal(size=len(trials))
    )
    ceiling = value(
        pj.evaluate(pj.read_scores(items), trials, 300), "noise ceiling", "within_class_r"
    )
    assert ceiling["low"] < np.sqrt(1 / (1 + 9 / 12)) < ceiling["high"] < ceiling["low"] + 0.08


def test_the_export_is_the_user_s_rows_with_scores(models, write, tmp_path):
    text = "Subject;Group;Wug;Form;Rating;Note\n01;a;blɔk;blɔkt;6,5;=SUM(A1)\n01;a;жɔk;жɔkt;2;-ed\n02;b;blɔk;b l ɔ k t;;null\n02;b;ɡɪt;ɡɪt;3;\n"
    result = pj.evaluate(models, write("ratings.csv", text))
    assert list(result.trials) == [
        "Subject",
        "Group",
        "Wug",
        "Form",
        "Rating",
        "Note",
        "ending",
        "gcm",
        "class",
    ]
    assert result.trials["Subject"].tolist() == ["01", "01", "02", "02"]
    assert result.trials["ending"].fillna(-1).tolist()[:2] == [2 / 3, -1]
    assert set(result.summary["group"]) == {"all", "a", "b"}
    pj.write_table(result.trials, tmp_path / "out.csv")
    assert "6.5,'=SUM(A1)" in (tmp_path / "out.csv").read_text("utf-8")
    pj.write_table(result.trials, tmp_path / "out.xlsx")
    assert pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl")["Note"].tolist()[:2] == [
        "=SUM(A1)",
        "-ed",
    ]


def test_held_out_words_are_really_unseen():
    stems = [a + b + c for a in "ptkms" for b in "aiu" for c in "nlk"]
    regular = pj.read_lexicon(pd.DataFrame([(s, s + "a") for s in stems]))
    arbitrary = pj.read_lexicon(
        pd.DataFrame([(s, s + stems[(7 * i + 3) % 45]) for i, s in enumerate(stems)] * 2)
    )
    accuracies = [pj.held_out(pj.Ending(), lexicon)["value"][0] for lexicon in (regular, arbitrary)]
    assert accuracies == [1, 0]


@pytest.mark.parametrize(
    ("name", "label", "least"),
    [
        ("mgl", "regular", 0.744 - 0.05),
        ("mgl", "irregular", 0.571 - 0.05),
        ("gcm", "regular", 0.447 - 0.08),
        ("gcm", "irregular", 0.488 - 0.08),
        ("ending", "irregular", 0.579),
    ],
)
def test_albright_and_hayes_s_fits(data, name, label, least):
    model = pj.learner(name).fit(pj.read_lexicon(data / "albright-hayes-2003/CELEXFull_ipa.tsv"))
    assert value(pj.evaluate(model, "albright-hayes-2003"), name, label=label)["value"] >= least


@pytest.mark.parametrize("name", ["albright-hayes-2003", "sigmorphon-2021-eng"])
def test_regular_wugs_are_written_as_their_lexicon_writes_regular_verbs(data, name):
    items = pj.evaluate(pj.Ending().fit(pj.read_lexicon(name)), name, replicates=1).items
    assert (items.query("`class` == 'regular'")["ending"] > 0).all()


def test_the_dutch_noise_ceiling_is_the_published_one(data):
    result = pj.evaluate(
        pj.Ending().fit(pj.read_lexicon("sigmorphon-2021-nld")), "sigmorphon-2021-nld"
    )
    ceilings = result.summary.query("model == 'noise ceiling' and metric == 'pearson'")[
        "value"
    ].tolist()
    assert ceilings == pytest.approx([0.78, 0.50, 0.80], abs=0.02)
