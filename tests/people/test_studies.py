import json

import numpy as np
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.lexicon.datasets import BENCHMARK
from pyp_jax.people.studies import identity, published_wugs, wug_digests

STEMS = [a + b + c for a in "ptkbdms" for b in "aiu" for c in "nl"]


def ratings(seed, noise):
    """Scores for two classes of forms, and ratings that follow them."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"wug": STEMS}).merge(pd.DataFrame({"class": ["a", "o"]}), how="cross")
    table["wug"] += "mnst"[seed]
    table = table.assign(form=table["wug"] + table["class"], score=rng.random(len(table)))
    table["rating"] = (
        table["score"] + 3 * (table["class"] == "a") + rng.normal(0, noise, len(table))
    )
    return table


def folder(path, judgements):
    path.mkdir()
    pairs = [(stem, stem + ("a" if stem[-1] == "n" else "o")) for stem in STEMS]
    pd.DataFrame(pairs, columns=["base", "form"]).to_csv(path / "lexicon.csv", index=False)
    judgements.to_csv(path / "Judgements.csv", index=False)
    return path


def test_the_mean_is_of_each_study_s_within_class_r(tmp_path, command):
    tables = {"one": ratings(0, 0.1), "two": ratings(1, 0.5)}
    studies = [folder(tmp_path / name, t.drop(columns="score")) for name, t in tables.items()]
    scores = pd.concat(tables, names=["study"]).reset_index("study")
    scores[["study", "wug", "form", "score"]].to_csv(tmp_path / "mine.csv", index=False)
    options = ["--scores", tmp_path / "mine.csv", "--model", "gcm", "--format", "json"]
    rows = pd.DataFrame(
        json.loads(command("evaluate", *studies, *options, "--figure", tmp_path / "f.png"))
    )
    rows = rows.query("metric == 'within_class_r'").set_index(["study", "model", "versus"])
    expected = []
    for name, table in tables.items():
        values = table[["score", "rating"]]
        expected.append(
            (values - values.groupby(table["class"]).transform("mean")).corr().iloc[0, 1]
        )
        assert rows.loc[(name, "mine", ""), "value"] == pytest.approx(expected[-1])
    mean = rows.loc["mean", "mine", ""]
    assert mean["low"] < mean["value"] == pytest.approx(np.mean(expected))
    assert rows.loc[("mean", "gcm", "mine"), "high"] < 0
    assert (tmp_path / "f.png").stat().st_size


def test_scores_may_be_wide_long_or_logarithms():
    table = ratings(0, 0.1)
    forms, people = table[["wug", "form"]], table.assign(count=(9 * table["score"]).round())
    people = people[["wug", "form", "count"]]
    wide = pj.read_scores(forms.assign(plain=table["score"], logs=np.log(table["score"])))
    long = pj.read_scores(forms.assign(model="long", score=2 * table["score"]))
    items = pj.evaluate([*wide, *long], people, 1).items
    np.testing.assert_allclose(items[["logs", "long"]], items[["plain", "plain"]])
    with pytest.raises(pj.InputError, match="no scores for 1 of the wugs"):
        pj.evaluate(pj.read_scores(table[["wug", "form", "score"]][2:]), people)


def test_a_folder_without_a_lexicon_is_refused(tmp_path):
    with pytest.raises(pj.InputError, match="needs a table named lexicon"):
        pj.read_study(tmp_path)


@pytest.mark.parametrize("record", BENCHMARK, ids=lambda record: record.name)
def test_a_named_study_is_known_by_its_wugs(data, record):
    assert wug_digests(pj.read_judgements(record.name)) == published_wugs()[record.name]


def test_a_copy_of_a_named_study_is_that_study(data):
    copy = pj.read_study(data / "studies/mccurdy-2020-gender-deu")
    assert (identity(copy.judgements), copy.condition) == ("german-plurals", ("gender",))


def test_an_outsider_can_score_what_is_written_for_them(data, command, tmp_path):
    names = ["albright-2001-spa", "linzen-2013-rus"]
    assert "Linzen" in command("studies")
    command("studies", *names, "-o", tmp_path)
    forms = pd.read_csv(tmp_path / "forms.tsv", sep="\t")
    scored = []
    for name, some in forms.groupby("study"):
        model = pj.Ending(condition=pj.read_study(name).condition)
        model = model.fit(pj.read_lexicon(tmp_path / f"{name}.tsv"))
        scored.append(model.predict(some).assign(study=name))
    table = pj.benchmark([pj.Ending(), *pj.read_scores(pd.concat(scored))], names, 1).table
    np.testing.assert_allclose(table["ending"], table["scores"])


def test_part_of_a_named_study_is_recognised_but_not_a_wug_or_two():
    wugs = sorted(set(pj.read_judgements("cuskley-2015").column("wug")))

    def identity_of(some):
        table = pd.DataFrame({"wug": some, "form": some, "rating": range(len(some))})
        return identity(pj.read_judgements(table))

    assert identity_of(wugs[:6]) == "cuskley-2015"
    assert identity_of([*wugs[:2], "zorp", "flib", "vask"]).startswith("wugs-")
