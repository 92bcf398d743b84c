"""English as people write it, in every model's rows, in `evaluate` and in the report."""

import csv
import json
import logging

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.lexicon.english import pronounce_past

MODELS = ["mgl", "gcm", "tolerance", "ending"]


@pytest.fixture(scope="module")
def models():
    lexicon = pj.read_lexicon("english").take(range(600))
    return {name: pj.learner(name).fit(lexicon) for name in MODELS}


@pytest.mark.parametrize("name", MODELS)
def test_each_form_is_spelled_and_can_be_given_back(models, name):
    rows = models[name].predict(["splink", "plit", "gry'nt", "/blɪk/"], explain=False)
    assert list(rows)[:3] == ["wug", "form", "spelling"]
    assert {"splinked", "plitted", "gry'nted"} <= set(rows["spelling"])
    assert set(rows.loc[rows["wug"] == "/blɪk/", "spelling"]) == {""}
    # English has no way to write a long consonant.
    spelled = rows[(rows["spelling"] != "") & ~rows["form"].str.endswith("tt")]
    given = spelled[["wug", "spelling"]].rename(columns={"spelling": "form"})
    again = models[name].predict(given, explain=False)
    assert again["score"].tolist() == pytest.approx(spelled["score"].tolist())


def test_wugs_in_ipa_have_no_spelling_column(models):
    assert "spelling" not in models["mgl"].predict("/splɪŋk/")


def test_a_spelled_form_scores_as_its_sounds_do_and_its_reading_is_shown(models):
    wugs = pd.DataFrame({"wug": ["gleed", "/ɡlid/", "gleed"], "form": ["gled", "gled", "/ɡlɛd/"]})
    rows = models["mgl"].predict(wugs)
    assert rows["form"].tolist() == ["gled", "gled", "/ɡlɛd/"]
    assert rows["spelling"].tolist() == ["gled"] * 3
    assert rows["score"].nunique() == 1
    assert rows["score"][0] > 0
    assert rows["why"].str.startswith("read as /ɡlɛd/; like ").tolist() == [True, True, False]


@pytest.mark.parametrize("name", MODELS)
def test_real_verbs_have_their_real_pasts_first(models, name):
    rows = models[name].predict(["go", "have", "be", "sing", "travel", "splink"])
    is_real = rows["why"].str.startswith("the real past")
    assert rows["spelling"][is_real].tolist() == ["went", "had", "was", "were", "sang", "traveled"]
    assert is_real[~rows["wug"].duplicated()].tolist() == [True] * 5 + [False]
    is_marked = is_real | rows["why"].str.startswith("not the real past")
    assert is_marked.equals(rows["wug"] != "splink")
    assert not rows.duplicated(["wug", "form"]).any()


def test_being_real_changes_no_score(models):
    real, nonce = (models["mgl"].predict(wug).set_index("form") for wug in ("sing", "/sɪŋ/"))
    assert real["score"][nonce.index].equals(nonce["score"])


def test_the_command(command, caplog):
    caplog.set_level(logging.INFO, "pyp_jax")
    line = "--model", "ending", "--tokens", 2000, "--format", "json"
    rows = json.loads(command("wug", "plit", "go", *line))
    assert {("plɪtəd", "plitted"), ("wɛnt", "went")} <= {(r["form"], r["spelling"]) for r in rows}
    assert "go is read as /ɡoʊ/. It is a real verb, whose past is went." in caplog.text
    assert "spelling" not in json.loads(command("wug", "/plɪt/", *line))[0]


def test_spelled_judgements_and_their_report(models, caplog, tmp_path):
    caplog.set_level(logging.INFO, "pyp_jax")
    pairs = [("gleed", "gled"), ("gleed", "gleeded"), ("spling", "splung"), ("spling", "splinged")]
    spelled = pd.DataFrame(pairs, columns=["wug", "form"]).assign(rating=[6, 4, 5, 3])
    sounds = spelled.assign(form=[f"/{''.join(pronounce_past(f, w))}/" for w, f in pairs])
    first, second = (pj.evaluate(models["mgl"], table).trials for table in (spelled, sounds))
    assert first["mgl"].tolist() == second["mgl"].tolist()
    assert first["mgl"].min() > 0
    assert "gleed /ɡlid/, gled /ɡlɛd/" in caplog.text
    pj.write_report(tmp_path / "report.html", models["mgl"], ["plit"])
    assert "plitted" in (tmp_path / "report.html").read_text("utf-8")
    figure = pj.plot_predictions(models["mgl"].predict("plit"))
    assert figure.axes[0].get_yticklabels()[0].get_text() == "plitted"


@pytest.mark.parametrize("name", ["mgl", "pyp-frequency"])
def test_the_pasts_that_people_produce_are_listed(data, name):
    lines = (data / "albright-hayes-2003" / "Wug_ipa.tsv").read_text("utf-8").splitlines()
    rows = [
        r for r in csv.DictReader(lines[1:], delimiter="\t") if float(r["production_prob"]) >= 0.05
    ]
    ours = str.maketrans({"g": "ɡ", "ɚ": "ɝ", " ": None})
    produced = {
        tuple(
            f"{row[key]} ".replace("a ", "ɑ").translate(ours) for key in ("lemma_ipa", "past_ipa")
        )
        for row in rows
    }
    model = pj.learner(name).fit(pj.read_lexicon("english"))
    table = model.predict([f"/{wug}/" for wug, _ in produced], explain=False).query("score > 0")
    listed = set(zip(table["wug"].str.strip("/"), table["form"], strict=True))
    assert len(produced & listed) >= 0.95 * len(produced) > 80, produced - listed
    assert {("baɪz", "boʊz"), ("kwid", "kwɛd")} <= listed
    assert not table["form"].str.contains("[td][td]$").any()
