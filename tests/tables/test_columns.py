"""A column's role is read from the table, or else asked about."""

import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.tables.reading import read_table, stream_table


def counted(header, counts=("30", "20", "7"), separator=","):
    pairs = [("pa", "pat"), ("ki", "kit"), ("mo", "mod"), ("lu", "lud"), ("ne", "net")] * 3
    rows = [(*pair, count) for pair, count in zip(pairs, counts, strict=False)]
    return "".join(separator.join(row) + "\n" for row in [("base", "form", header), *rows])


@pytest.mark.parametrize(
    "header", ["Freq.", "token count", "CELEX frequency", "Frequency (per million)", "lemma_freq"]
)
def test_names_for_the_count(write, header):
    assert pj.read_lexicon(write("verbs.csv", counted(header))).counts == (30, 20, 7)


@pytest.mark.parametrize(
    "header", ["frequency rank", "syllable count", "Frequency (log)", "LogFreq", "letter_count"]
)
def test_other_numbers_are_not_the_count(write, header):
    assert pj.read_lexicon(write("verbs.csv", counted(header))).counts == (1, 1, 1)


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        (counted("Brown frequency"), "may or may not", "Brown frequency"),
        (counted("Brown count"), "may or may not", "Brown count"),
        (counted(""), "column 3 has numbers but no header", "3"),
        (counted(",Freq"), "'Freq' is empty, and column 3", "3"),
    ],
)
def test_numbers_that_may_be_the_count_are_asked_about(write, text, message, column):
    path = write("verbs.csv", text)
    with pytest.raises(pj.InputError, match=f"{message}.*'count={column}'"):
        pj.read_lexicon(path)
    assert pj.read_lexicon(path, columns=f"count={column}").counts == (30, 20, 7)
    assert pj.read_lexicon(path, columns="count=").counts == (1, 1, 1)


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_a_dot_that_may_mark_thousands_is_asked_about(write, separator):
    with pytest.raises(pj.InputError, match=r"line 2: '3\.517' may be 3517"):
        pj.read_lexicon(write("verbs.csv", counted("count", ["3.517", "354"], separator)))
    path = write("verbs.csv", counted("count", ["3.517", "0.354", "2"], separator))
    assert pj.read_lexicon(path).counts == (3.517, 0.354, 2)


def test_thousands_that_a_spreadsheet_took_for_fractions(tmp_path):
    counts = [3.517, 2.846, 1.619, 1.04, 890, 860, 793, 707, 354]
    frame = pd.DataFrame({"base": "pa", "form": "pat", "count": counts})
    frame.to_excel(tmp_path / "verbs.xlsx", index=False)
    with pytest.raises(pj.InputError, match="may be 3517"):
        pj.read_lexicon(tmp_path / "verbs.xlsx")
    assert pj.read_lexicon(frame).counts == tuple(counts)


def test_ratings_do_not_run_to_thousands(write):
    path = write("ratings.csv", "wug;form;rating\npa;pat;4,333\nki;kit;5\n")
    assert pj.read_judgements(path).values == [4.333, 5]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("verb,past,participle", "both 'past' and 'participle' could be the form.*form=past"),
        ("lemma,singular,plural", "both 'lemma' and 'singular' could be the base"),
        ("Lemma,Wort,Nr", "not name the form.*form=NAME. Its columns are: Lemma, Wort, Nr"),
    ],
)
def test_headers_that_leave_a_doubt(write, header, message):
    with pytest.raises(pj.InputError, match=message):
        pj.read_lexicon(write("verbs.csv", f"{header}\nsing,sang,sung\nring,rang,rung\n"))


def test_a_header_stays_one_when_columns_are_given_by_position(write):
    path = write("verbs.csv", "form,base\npat,pa\n")
    assert pj.read_lexicon(path, columns="base=2,form=1").labels == (("pa", "pat"),)


def test_an_n_that_numbers_the_rows_is_no_count(write):
    assert pj.read_lexicon(write("verbs.csv", counted("n", "123"))).counts == (1, 1, 1)
    assert pj.read_lexicon(write("verbs.csv", counted("n", "132"))).counts == (1, 3, 2)


@pytest.mark.parametrize("text", ["1,kat\n2,dog\n", "kat,m\ndog,f\nmus,f\nhus,m\n"])
def test_wugs_beside_other_things_need_a_header(write, text):
    with pytest.raises(pj.InputError, match="Add a header"):
        pj.read_wugs(write("wugs.csv", text))


def test_a_corpus_has_words_and_lemmas(write):
    path = write("latin.csv", '"","Word","Lexeme"\n"1","amo","amare"\n"2","paro","parare"\n')
    assert pj.read_lexicon(path).labels == (("amare", "amo"), ("parare", "paro"))
    with pytest.raises(pj.InputError, match=r"Did you mean 'Word'\? Choose from: Word, Lexeme\.$"):
        pj.read_lexicon(path, columns="base=Lexeme,form=Wrd")


@pytest.mark.parametrize(
    "text", ["#REF!", "#DIV/0!", "#NAME?", "#WERT!", "Err:502", "n.a.", "None"]
)
def test_error_values_are_missing(write, text):
    lexicon = pj.read_lexicon(write("nouns.csv", f"base,form\nTag,Tage\nObst,{text}\n"))
    assert lexicon.labels == (("Tag", "Tage"),)
    assert "Set aside 1 row with a missing or defective base or form (line 3)." in lexicon.notes


@pytest.mark.parametrize("container", [list, tuple, np.array, repr])
def test_lists_of_segments(container):
    words = [["kw", "a", "nt"], ["ts", "i", "ŋɡ"]]
    frame = pd.DataFrame(
        {"base": list(map(container, words)), "form": [container([*w, "a"]) for w in words]}
    )
    lexicon = pj.read_lexicon(frame)
    assert lexicon.bases == tuple(map(tuple, words))
    wugs = pd.DataFrame({"wug": [container(["ts", "a", "nt"])]})
    assert pj.Ending().fit(lexicon).predict(wugs)["form"].tolist() == ["ts a nt a"]


def test_a_path_may_be_a_string(write, monkeypatch, tmp_path):
    model = pj.Ending().fit(pj.read_lexicon(write("verbs.csv", counted("count"))))
    monkeypatch.chdir(tmp_path)
    for name in ("wugs.csv", "wugs.dev", "ka"):
        write(name, "wug\nta\n")
    asked = [model.predict(name)["wug"][0] for name in ("wugs.csv", "wugs.dev", "./ka", "ka")]
    assert asked == ["ta", "ta", "ta", "ka"]
    with pytest.raises(pj.InputError, match=r"Cannot read lost\.csv"):
        model.predict("lost.csv")
    with pytest.raises(pj.InputError, match="looks like a file"):
        model.predict(["wugs.csv"])


ROWS = [["base", "form"], ["null", "nulled"], ["007", "true"]]


def test_a_hidden_sheet_is_passed_over(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["old", "data"])
    book.active.sheet_state = "hidden"
    book.create_sheet("empty")
    sheet = book.create_sheet("verbs")
    for row in [[], *ROWS]:
        sheet.append(row)
    book.active = 2
    book.save(tmp_path / "verbs.xlsx")
    assert read_table(tmp_path / "verbs.xlsx").rows == list(enumerate(ROWS, 2))
    sheet["XFD1000000"] = "stray"
    book.save(tmp_path / "verbs.xlsx")
    with pytest.raises(pj.InputError, match="reaches cell XFD1000000"):
        read_table(tmp_path / "verbs.xlsx")


def test_opendocument(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "verbs.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="a">{"".join(rows)}</table:table>'
        )
    assert [row.cells for row in read_table(tmp_path / "verbs.ods").rows] == ROWS


def test_old_excel(request):
    lexicon = pj.read_lexicon(request.path.with_name("verbs.xls"))
    assert pj.Ending().fit(lexicon).predict("nick")["form"].tolist() == ["nicked"]


def test_json_records(write):
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    for text in (json.dumps(records), "\n".join(map(json.dumps, records))):
        assert [row.cells for row in read_table(write("verbs.json", text)).rows] == ROWS


def test_a_long_file_is_read_as_it_is_needed(tmp_path):
    (tmp_path / "wugs.csv").write_bytes(b"wug\n" + b"blick\n" * 10_000 + b"bl\xe4k\n")
    table, rest = stream_table(tmp_path / "wugs.csv")
    assert table.rows[1].cells == ["blick"]
    with pytest.raises(pj.InputError, match="line 10002: the text is not utf-8"):
        list(rest)


def test_gzipped_java_files(command, tmp_path):
    task = "Input forms:\npa\tpat\nta\ttat\nTest forms:\napa\n"
    features = "ASCII\tSeg.\tsyl\nASCII\tSeg.\tsyl\n97\ta\t1\n112\tp\t0\n116\tt\t0\n"
    for name, text in [("v.in.gz", task), ("v.fea.gz", features)]:
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
    assert pj.read_lexicon(tmp_path / "v.in.gz").features.names == ("syl",)
    command("mgl", tmp_path / "v.in.gz", "-o", tmp_path / "out", "--no-scores")
    assert (tmp_path / "out" / "v.sum").is_file()


def test_a_note_of_several_lines_in_tab_separated_text(write):
    text = 'base\tform\tnote\r\npa\tpat\t"rare,\nsee\tabove"\r\nki\tkit\t\r\n'
    assert pj.read_lexicon(write("verbs.txt", text)).labels == (("pa", "pat"), ("ki", "kit"))
