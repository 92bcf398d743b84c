import json
import re

import pytest

import pyp_jax as pj


def test_the_main_job(cli, command, caplog, tmp_path):
    first = cli("wug", "splink", "--format", "json")
    scores = {row["form"]: row["score"] for row in json.loads(first.stdout)}
    assert {"splɪŋkt", "splʌŋk", "splæŋk"} <= scores.keys()
    assert not {"splɪŋkd", "splɪŋkəd", "splɪnd"} & scores.keys()
    assert sum(scores.values()) == pytest.approx(1)
    assert "/splɪŋk/" in first.stderr
    assert "Fine-tuning" in first.stderr
    assert "NOT converged" not in first.stderr

    again = cli("wug", "splink", "--format", "json", LC_ALL="C", PYTHONUTF8="0")
    assert again.stdout == first.stdout
    assert "Fine-tuning" not in again.stderr

    changed = cli("wug", "splink", "--format", "json", "--set", "concentration=50")
    assert changed.stdout != first.stdout
    assert "Fine-tuning" not in changed.stderr

    cli("fit", "-o", tmp_path / "model.nc")
    saved = "--from", tmp_path / "model.nc"
    assert command("wug", "splink", *saved, "--format", "json") == first.stdout
    classes = command("wug", "/splɪŋk/", *saved, "--classes", "--format", "tsv")
    assert len(classes.splitlines()) == 1 + 8
    checked = command("diagnose", tmp_path / "model.nc")
    assert "has converged" in caplog.text
    assert {"r_hat", "ess_bulk", "mcse", "discount"} <= set(checked.split())
    assert (tmp_path / "model-diagnostics.png").read_bytes().startswith(b"\x89PNG")


def test_an_edited_lexicon_is_not_answered_from_the_cache(cli, verbs, write):
    def ask(text):
        return cli(
            "wug", "splɪŋ", "--model", "pyp-frequency", "--lexicon", write("v.csv", text)
        ).stdout

    text = verbs.read_text("utf-8")
    assert ask(text) != ask(text.replace("sæŋ,14", "sæŋ,1400"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wug"], "Give a wug"),
        (["wug", ""], "empty"),
        (["wug", "spl1nk"], "'1'"),
        (["wug", "splink", "--model", "mlg"], "Did you mean 'mgl'"),
        (["wug", "splink", "--set", "chains"], "KEY=VALUE"),
        (["wug", "splink", "--lexicon", "absent.csv"], "absent.csv"),
        (["wug", "splink", "--tokens", "0"], "whole number"),
        (["wug", "splink", "--from", "m.nc", "--tokens", "5"], "--tokens cannot be used"),
        (["diagnose", "absent.nc"], "no such file"),
    ],
)
def test_bad_input_gets_one_message(command, capsys, arguments, message):
    with pytest.raises(pj.InputError, match=re.escape(message)):
        command(*arguments)
    assert not capsys.readouterr().out


TASK = "Input forms:\npa pat 3\nta tat 2\nka kat 1\npi pu 1\nTest forms:\nap\nxa\naa\n"
FEATURES = "ASCII Seg. syllabic\n\t\tsyl\n112 p 0\n116 t 0\n107 k 0\n97 a 1\n105 i 1\n117 u 1\n"


def test_mgl_writes_the_java_files_and_reports_an_unknown_wug(command, caplog, write, tmp_path):
    write("task.fea", FEATURES)
    command("mgl", write("task.in", TASK), "-o", tmp_path / "out", "--every", "2", "--no-features")
    assert "Not scored" not in caplog.text
    command("mgl", tmp_path / "task.in", "-o", tmp_path / "out")
    assert "'xa' has 'x'" in caplog.text
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"task.sum", "task.rules", "task.out", "task.c90", "task.wbf", "task(2).sum"} <= names
    assert "2\t0\txa\t->\n" in (tmp_path / "out/task.sum").read_text("utf-8")


def test_mgl_lists_every_training_segment_without_features(cli, write, tmp_path):
    write("task.fea", FEATURES)
    path = write("task.in", TASK.replace("ta tat", "za zat").replace("pi pu", "pi po"))
    lines = cli("mgl", path, "-o", tmp_path / "out", status=2).stderr.splitlines()
    assert lines[1:] == ["  'z' in za (line 3)", "  'o' in po (line 5)"]
    assert not (tmp_path / "out").exists()


def test_evaluate_compares_models_and_exports(command, caplog, verbs, write, tmp_path):
    ratings = write(
        "ratings.csv", "wug,form,rating\nsplɪŋ,splæŋ,4\nsplɪŋ,splɪŋd,5\nblɔk,bluk,1\nblɔk,blɔkt,7\n"
    )
    models = ["--lexicon", verbs, "--model", "mgl", "--model", "ending", "--set", "confidence=90"]
    printed = command("evaluate", ratings, *models, "--export", tmp_path / "trials.csv")
    assert "mgl − ending" in printed
    assert "No model derives 1 of the 4 answers" in caplog.text
    assert (
        (tmp_path / "trials.csv")
        .read_text("utf-8-sig")
        .startswith("wug,form,rating,mgl,ending,class\n")
    )
    rows = json.loads(command("evaluate", *models, "--format", "json"))
    assert [(row["metric"], row["n"]) for row in rows] == [("accuracy", 18)] * 3
    command("report", "blɔk", *models, "--judgements", ratings, "-o", tmp_path / "report.html")
    assert "blɔkt" in (tmp_path / "report.html").read_text("utf-8")
