"""Files as people save them give the clean file's lexicon, or a message that names the cause."""

import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyp_jax as pj

CLEAN = "base,form,count\nbäk,bäkt,1200\nnull,nulld,2.5\nnan,nand,3\n"
ROWS = [["bäk", "bäkt", 1200], ["null", "nulld", 2.5], ["nan", "nand", 3]]


def content(lexicon):
    return lexicon.to_frame()[["base", "form", "count"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("2.5", "2,5"),
        CLEAN.replace(",", ";").replace("2.5", "2,5").replace("1200", "1.200"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1200", "1 200"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("base,form,count", "Lemma,PAST,Freq."),
        CLEAN.replace("base,form,count\n", ""),
        CLEAN.replace("nan,nand,3", "nan,nand,3,a note, with a comma"),
        CLEAN.replace("null,", "base,form,count\nnull,"),
        "My verbs, 2027\nCollected by hand\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        "id,count,form,base\n1,1200,bäkt,bäk\n2,2.5,nulld,null\n3,3,nand,nan\n",
        '"base"\t"form"\t"count"\n"bäk"\t"bäkt"\t1200\n"null"\t"nulld"\t2.5\n"nan"\t"nand"\t3\n',
        '"base"\t"form"\t"count"\n"1"\t"bäk"\t"bäkt"\t1200\n"2"\t"null"\t"nulld"\t2.5\n"3"\t"nan"\t"nand"\t3\n',
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_text_variants(write, text):
    assert content(pj.read_lexicon(write("verbs.csv", text))) == ROWS


def test_utf16_xlsx_and_dataframes(write, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["Lemma", "Past", "Frequency"])
    frame.to_excel(tmp_path / "verbs.xlsx", index=False, startrow=2, startcol=1)
    sources = [write("verbs.txt", CLEAN.replace(",", "\t"), "utf-16"), tmp_path / "verbs.xlsx"]
    for source in [*sources, frame, pd.DataFrame(ROWS)]:
        assert content(pj.read_lexicon(source)) == ROWS


def test_other_encodings_must_be_named(write):
    path = write("verbs.csv", CLEAN, "cp1252")
    with pytest.raises(pj.InputError, match=r"verbs.csv, line 2: .*--encoding"):
        pj.read_lexicon(path)
    assert content(pj.read_lexicon(path, encoding="cp1252")) == ROWS


@pytest.mark.parametrize(
    "columns",
    ["base=Infinitiv,form=Partizip,count=Anzahl", "base=1,form=2,count=3", "base,form,count"],
)
def test_columns_can_be_named(write, columns):
    path = write("verbs.csv", CLEAN.replace("base,form,count", "Infinitiv,Partizip,Anzahl"))
    assert content(pj.read_lexicon(path, columns=columns)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("base,form\n", "no pairs"),
        ("walk walked\ntalk talked\n", "line 1: expected columns"),
        (
            CLEAN.replace("base,form,count", "Infinitiv,Partizip,Anzahl"),
            "line 1: .*header.*--columns",
        ),
        (CLEAN.replace("2.5", "many"), "line 3: the count 'many'"),
        (CLEAN.replace("2.5", "-1"), "line 3: the count -1"),
        ("base;form;count\npa;pat;1.200\nta;tat;7\n", "line 2: '1.200' may be 1200"),
        (CLEAN.replace("null,", '"null,'), "line 3: unbalanced quotes"),
        ("base,form,form\npa,pat,pad\n", "line 1: both 'form' and 'form'"),
        ("base,form,class\npa,pat,weak\nta,tat,\n", "line 3: the class is blank"),
        ("pa,pat,weak\nta,tat,weak\n", "line 1: 'weak' is neither"),
        (f"base,form\n{'pa' * 60},pat\n", "line 2: .* 100 segments"),
    ],
)
def test_messages_name_the_line_and_the_cause(write, text, message):
    with pytest.raises(pj.InputError, match=message):
        pj.read_lexicon(write("verbs.csv", text))


def test_doublets_repeats_and_gaps_keep_their_meaning(write):
    text = "base,form,count\ndream,dreamed/dreamt,10\nwalk,walked,2\nwalk,walked,3\nmust,#DEF#,9\nsing,,4\nhum,hummed,\n"
    lexicon = pj.read_lexicon(write("verbs.csv", text))
    assert [row[1:] for row in content(lexicon)] == [
        ["dreamed", 5],
        ["dreamt", 5],
        ["walked", 2],
        ["walked", 3],
        ["hummed", 1],
    ]
    notes = " ".join(lexicon.notes)
    assert "Set aside 2 rows with a missing or defective base or form (lines 5, 6)" in notes
    assert "1 blank counts" in notes


UNIMORPH = "".join(
    f"{w}\t{w}{end}\t{tag}\n"
    for w in ("walk", "talk", "jump")
    for end, tag in [("ed", "V;PST"), ("s", "V;3;SG;PRS"), ("ing", "V.PTCP;PRS")]
)


def test_unimorph_cells(write):
    path = write("eng", UNIMORPH)
    assert content(pj.read_lexicon(path, target_cell="pst;v"))[0] == ["walk", "walked", 1]
    assert content(pj.read_lexicon(path, source_cell="3;SG", target_cell="PST"))[0][:2] == [
        "walks",
        "walked",
    ]
    everything = pj.Ending().fit(pj.read_lexicon(path)).predict("stalk")
    assert dict(zip(everything["cell"], everything["form"], strict=True)) == {
        "V;PST": "stalked",
        "V;3;SG;PRS": "stalks",
        "V.PTCP;PRS": "stalking",
    }
    with pytest.raises(pj.InputError, match="Unknown cell 'FUT'"):
        pj.read_lexicon(path, target_cell="FUT")


def test_paralex_needs_a_source_cell(write):
    rows = [
        "1,L1,nom.sg,r o s a,rosa",
        "2,L1,gen.sg,r o s a j,rosae",
        "3,L2,nom.sg,#DEF#,#DEF#",
        "4,L2,gen.sg,w i k i s,vicis",
    ]
    path = write("forms.csv", "\n".join(["form_id,lexeme,cell,phon_form,orth_form", *rows]))
    with pytest.raises(pj.InputError, match="--source-cell"):
        pj.read_lexicon(path)
    lexicon = pj.read_lexicon(path, source_cell="nom.sg")
    assert content(lexicon) == [["r o s a", "r o s a j", 1]]
    assert "lexemes that have no nom.sg form (line 5)" in " ".join(lexicon.notes)


@pytest.mark.parametrize(
    "text",
    ["blick\nword\n", "Wug\nblick\nword\n", "My wugs, set 1\n\nwug,gloss\nblick,x\nword,y\n"],
)
def test_wug_lists(write, text):
    assert [wug.text for wug in pj.read_wugs(write("wugs.csv", text))] == ["blick", "word"]


TASK = "Input forms:\npa\tpat\t3\nta\ttat\t2\nTest forms:\nka\nIllicit sequences:\ntt\nend\n"
PREAMBLE = (
    "Learner File\nAuthors\nA, B\nMon\nTue\nNotes\nMorphological categories:\n\tPresent\tPast\n"
)


@pytest.mark.parametrize(
    "text",
    [
        PREAMBLE + TASK,
        TASK.replace("\n", "\t\t\r"),
        TASK.replace("\t", "  "),
        (PREAMBLE + TASK).replace("A, B", '"A, B"').replace("\t", ",").replace("\n", ",,\r\n"),
        TASK.replace("\t", ";").replace("\n", ";\n"),
    ],
)
def test_java_layouts(write, text):
    lexicon = pj.read_lexicon(write("task.in", text))
    assert (content(lexicon), lexicon.illegal) == (
        [["pa", "pat", 3], ["ta", "tat", 2]],
        (("t", "t"),),
    )


def test_java_reference_layouts(data):
    saved = pj.read_lexicon(data / "mgl/layouts/CELEXFull_unicode.in")
    assert content(saved) == content(pj.read_lexicon(data / "mgl/celex4253/CELEXFull.in"))
    old = pj.read_lexicon(data / "mgl/layouts/full2181.in", encoding="mac_roman")
    assert (len(old), old.counts[0]) == (2181, 5941)


@given(
    st.text('ab ,;\t\n"/1.ˈːé\u0301\u0361', max_size=40),
    st.sampled_from(["", "base,form,count\n", "wug,form,rating\n"]),
)
def test_any_text_is_read_or_refused_cleanly(tmp_path_factory, text, header):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text(header + text, "utf-8")
    for read in (pj.read_lexicon, pj.read_wugs, pj.read_judgements):
        try:
            assert read(path)
        except pj.InputError as error:
            assert "fuzzed.csv" in str(error)
