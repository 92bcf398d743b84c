"""Written tables read back unchanged, and their text stays text in a spreadsheet."""

import csv
import sys
from codecs import BOM_UTF8

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.cli.output import show
from pyp_jax.tables.escapes import escaped, unescaped
from pyp_jax.tables.reading import read_table
from pyp_jax.tables.writing import save_rows

TEXTS = ["-mila", "=SUM(A1)", "'-ka", "'@U", "@U", "+", '"tap', '"a"', "a,b;c", "a\tb", "a\nb"]
TEXTS += ["splɪŋ", "#REF!", "_x0041_", "a\x01b"]
TABLE = pd.DataFrame({"wug": TEXTS, "-ed": -0.5})
BANTU = "base,form\n-bana,-banile\n-lima,-limile\n-soma,-somile\n"


@given(st.text("'=-+@ 1.a(|!\t"), st.booleans())
def test_an_escape_is_undone(text, in_file):
    assert unescaped(escaped(text, in_file), in_file) == text


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_table_reads_back_unchanged(tmp_path, suffix):
    pj.write_table(TABLE, path := tmp_path / f"out{suffix}")
    expected = [["wug", "-ed"], *([text, "-0.5"] for text in TEXTS)]
    assert [row.cells for row in read_table(path).rows] == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_rows_are_saved_as_they_come_but_only_whole(tmp_path, suffix):
    def rows(error=None):
        yield from (["a", 1, 0.5], ["b", None, float("nan")])
        if error:
            raise error

    save_rows(["wug", "n", "score"], rows(), path := tmp_path / f"out{suffix}")
    with pytest.raises(KeyboardInterrupt):
        save_rows(["other"], rows(KeyboardInterrupt), path)
    assert list(tmp_path.iterdir()) == [path]
    table = pd.read_csv(path) if suffix == ".csv" else pd.read_excel(path, engine="openpyxl")
    assert table.fillna(0).to_numpy().tolist() == [["a", 1, 0.5], ["b", 0, 0]]


def test_a_user_s_apostrophes_stay(write):
    for text in ("wug\n'@U\n", "\ufeffwug\r\n'@U\r\n"):
        assert read_table(write("wugs.csv", text)).rows[1].cells == ["'@U"]


def test_a_user_s_stress_marks_are_not_quotes(write):
    rows = read_table(write("verbs.tsv", '\ufeff"ta\t"taka\n"pi\t"pika\n')).rows
    assert [row.cells for row in rows] == [['"ta', '"taka'], ['"pi', '"pika']]


def test_a_spreadsheet_sees_utf_8_and_no_formula(tmp_path):
    pj.write_table(TABLE, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(BOM_UTF8)
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["wug"][:3].tolist() == ["'-mila", "'=SUM(A1)", "''-ka"]
    assert (table["'-ed"] == -0.5).all()
    pj.write_table(TABLE, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_redirected_tsv_is_the_file_that_would_be_written(tmp_path, monkeypatch):
    pj.write_table(TABLE, tmp_path / "written.tsv")
    with (tmp_path / "redirected.tsv").open("w", encoding="utf-8", newline="") as file:
        monkeypatch.setattr(sys, "stdout", file)
        show(TABLE.to_dict("records"), "tsv")
    assert (tmp_path / "redirected.tsv").read_bytes() == (tmp_path / "written.tsv").read_bytes()


def test_piped_tsv_escapes_only_calls(capsys):
    show(TABLE[:2].to_dict("records"), "tsv")
    lines = capsys.readouterr().out.splitlines()
    assert [row["wug"] for row in csv.DictReader(lines, delimiter="\t")] == ["-mila", "'=SUM(A1)"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_predictions_can_be_given_back_as_wugs(command, write, tmp_path, suffix):
    line = "wug", "--lexicon", write("bantu.csv", BANTU), "--model", "ending"
    command(*line, "-o", tmp_path / f"out{suffix}", "--", "-mila")
    assert command(*line, "--wugs", tmp_path / f"out{suffix}") == command(*line, "--", "-mila")
