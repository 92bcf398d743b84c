"""UniMorph, SIGMORPHON and Paralex files, and cells in several columns, as they stand."""

import gzip
import json

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.lexicon.tags import find_cells

SPANISH = [
    (stem + "ar", stem + ending, tag)
    for stem in ("cant", "mir", "tom")
    for ending, tag in [("a", "V;PRS;3;SG"), ("aba", "V;PST;1;SG")]
]
WUGS = [("bolar", "bola", "V;PRS;3;SG"), ("fitar", "fitaba", "V;PST;1;SG")]


def tabbed(rows, order=None):
    return "".join("\t".join(row[i] for i in order or range(len(row))) + "\n" for row in rows)


def forms(lexicon, wugs, **settings):
    return pj.Ending(**settings).fit(lexicon).predict(wugs)["form"].tolist()


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
@pytest.mark.parametrize("wug_order", [(0, 1, 2), (0, 2, 1), (0, 2), (0, 3, 2)])
def test_tags_in_either_column(write, order, wug_order):
    lexicon = pj.read_lexicon(write("spa.trn", tabbed(SPANISH, order)))
    wugs = write("spa.dev", tabbed([(*row, "") for row in WUGS], wug_order))
    found = pj.Ending().fit(lexicon).predict(wugs)
    assert list(zip(found["wug"], found["form"], found["cell"], strict=True)) == WUGS
    assert (found["score"] > 0.5).all()


@pytest.mark.parametrize("tag", ["n;pl", "nom.pl", "pos=N,num=PL", "V.PTCP;PST", "V;NOM(3,SG)"])
def test_other_styles_of_tag(write, tag):
    path = write("wugs.tsv", f"kat\t{tag}\t_\ndog\t{tag}\tdogs\n")
    assert pj.read_wugs(path) == [
        ("kat", None, (("cell", tag),)),
        ("dog", "dogs", (("cell", tag),)),
    ]


def test_a_tag_is_never_a_form(write):
    with pytest.raises(pj.InputError, match="no column for the form"):
        pj.read_lexicon(write("spa.tst", tabbed(SPANISH, (0, 2))))
    with pytest.raises(pj.InputError, match="'V;PRS;3;SG' is a tag, not a form"):
        pj.read_lexicon(write("spa.tsv", "base\tform\n" + tabbed(SPANISH, (0, 2))))
    with pytest.raises(pj.InputError, match="'N:ADJ' is neither a count nor a UniMorph tag"):
        pj.read_lexicon(write("eng.derivations", "dust\tdusty\tN:ADJ\t-y\n"))


def test_words_that_are_also_headers(write):
    path = write("eng", tabbed([("word", "words", "N;PL"), ("form", "forms", "N;PL")]))
    assert len(pj.read_lexicon(path)) == len(pj.read_wugs(path)) == 2


NOUNS = [
    (stem + "o", stem + ending, f"N;{gender};PL")
    for stem in ("gatt", "zi", "nonn")
    for ending, gender in [("i", "MASC"), ("e", "FEM")]
]


def test_a_tag_with_a_gender_can_be_copied_from_the_file(write):
    path = write("ita", tabbed(NOUNS))
    assert forms(pj.read_lexicon(path, target_cell="N;FEM;PL"), "tanno") == ["tanne"]
    wugs = [{"wug": "tanno", "cell": f"N;{gender};PL"} for gender in ("FEM", "MASC")]
    assert forms(pj.read_lexicon(path), wugs, condition=("gender",)) == ["tanne", "tanni"]
    with pytest.raises(pj.InputError, match="Unknown gender in N;NEUT;PL"):
        pj.read_lexicon(path, target_cell="N;NEUT;PL")


@pytest.mark.parametrize("tag", ["N;SG;PSS3S;{}", "N;SG;PSS(3;SG;{})", "N;PSSD;3;SG;{}"])
def test_a_possessor_s_gender_is_part_of_the_cell(write, tag):
    endings = [("o", tag.format("MASC")), ("a", tag.format("FEM"))]
    path = write("heb", tabbed([(n, n + end, t) for n in ("sus", "dod") for end, t in endings]))
    lexicon = pj.read_lexicon(path)
    assert "gender" not in lexicon.columns
    assert forms(lexicon, {"wug": "gan", "cell": tag.format("FEM")}) == ["gana"]


def test_one_cell_in_several_spellings(write):
    tags = ["N;NOM;PL", "N;NOM;PL", "N;PL;NOM", "N;NOM;PL;;;"]
    rows = [
        (w, w + "t", tag) for w, tag in zip(["talo", "koti", "kala", "sana"], tags, strict=True)
    ]
    assert set(pj.read_lexicon(write("fin", tabbed(rows))).columns["cell"]) == {"N;NOM;PL"}


@pytest.mark.parametrize(
    "cells",
    [("gen.du", "du.gen"), ("V;1;SG;3;PL", "V;3;SG;1;PL"), ("V;NOM(1);ACC(3)", "V;NOM(3);ACC(1)")],
)
def test_an_order_that_tells_cells_apart(cells):
    frame = pd.DataFrame({"base": ["pa", "ki"], "form": ["pan", "kit"], "cell": cells})
    assert pj.read_lexicon(frame).columns["cell"] == cells
    assert pj.read_lexicon(frame, target_cell=cells[1]).labels == (("ki", "kit"),)


def test_nested_features_can_be_chosen():
    cells = ["N;GEN(DEF;PL)", "N;GEN(INDF;PL)", "N;DAT(DEF;PL)"]
    assert find_cells("gen;def", cells) == find_cells("N;GEN(PL;DEF)", cells) == cells[:1]


LATIN = "".join(
    f"{stem}are,{stem}{ending},{features}\n"
    for stem in ("am", "laud")
    for ending, features in [("o", "1,sg"), ("as", "2,sg"), ("amus", "1,pl")]
)


def test_a_cell_in_several_columns(write):
    lexicon = pj.read_lexicon(write("latin.csv", "base,form,Person,Number\n" + LATIN))
    assert lexicon.columns["cell"][:3] == ("1;sg", "2;sg", "1;pl")
    assert forms(lexicon, write("wugs.csv", "wug,number,person\nplocare,pl,1\n")) == ["plocamus"]


def test_unfamiliar_columns_that_may_make_a_cell(write):
    path = write("latin.csv", "base,form,Persona,Numerus\n" + LATIN)
    assert "--columns 'cell=Persona+Numerus'" in " ".join(pj.read_lexicon(path).notes)
    lexicon = pj.read_lexicon(path, columns="cell=Persona+Numerus")
    assert forms(lexicon, {"wug": "plocare", "persona": 2, "numerus": "sg"}) == ["plocas"]


def test_a_fact_about_the_base_makes_no_cell(write):
    path = write("verbs.csv", "base,form,voice\npat,pats,no\nbad,badz,yes\nkid,kidz,yes\n")
    assert "cell" not in pj.read_lexicon(path).columns


PARALEX = """form_id,lexeme,cell,phon_form,analysis_tag,defectiveness_tag
1,"go, walk",prs,m a k,,
2,"go, walk",pst,m a k i,,
3,"go, leave",prs,t u l,,
4,"go, leave",pst,t u l i,,
5,hit/kill,prs,p æ t,phonemic,
6,hit/kill,prs,pʰ æ ʔ,phonetic,
7,hit/kill,pst,p æ t ɪ d,phonemic,
8,hit/kill,pst,pʰ æ ɾ ɪ d,phonetic,
9,must,prs,m u s,,
10,must,pst,m u s i,,defective
"""
LEXEMES = 'lexeme_id,inflection_class,frequency\n"go, walk",I,9\n"go, leave",I,5\nhit/kill,II,2\n'
PAIRS = (
    ("m a k", "m a k i"),
    ("t u l", "t u l i"),
    ("p æ t", "p æ t ɪ d"),
    ("pʰ æ ʔ", "pʰ æ ɾ ɪ d"),
)


def test_paralex_rows_are_paired_by_lexeme_and_analysis(write):
    lexicon = pj.read_lexicon(write("forms.csv", PARALEX), source_cell="prs")
    assert lexicon.labels == PAIRS
    assert "Set aside 1 row with a defectiveness_tag (line 11)." in lexicon.notes


def test_paralex_series_of_overabundant_forms(write):
    rows = ["1,L,sg,a k,k", "2,L,sg,a t,t", "3,L,pl,a k i,k|rare", "4,L,pl,a t i,t"]
    path = write("forms.csv", "\n".join(["form_id,lexeme,cell,phon_form,overabundance_tag", *rows]))
    assert pj.read_lexicon(path, source_cell="sg").labels == (("a k", "a k i"), ("a t", "a t i"))


def test_a_paralex_package(write, tmp_path):
    lines = PARALEX.splitlines(keepends=True)
    write("one.csv", "".join(lines[:5]))
    write("two.csv", "".join(lines[:1] + lines[5:]))
    write("x_lexemes.csv", LEXEMES)
    resources = [
        {"name": "forms", "path": ["one.csv", "two.csv"]},
        {"name": "lexemes", "path": "x_lexemes.csv"},
    ]
    package = write("x.package.json", json.dumps({"resources": resources}))
    for source in (package, tmp_path, write("x_forms.csv", PARALEX)):
        lexicon = pj.read_lexicon(source, source_cell="prs")
        assert (lexicon.labels, lexicon.counts) == (PAIRS, (9, 5, 2, 2))
        assert lexicon.columns["class"] == ("I", "I", "II", "II")
    plain = pj.read_lexicon(package, source_cell="prs", columns="count=,class=")
    assert (set(plain.counts), "class" in plain.columns) == ({1}, False)
    write("x_frequencies.csv", "freq_id,form,value,source\na,2,40,x\nb,4,30,x\nc,4,7,y\n")
    assert pj.read_lexicon(source, source_cell="prs").counts == (40, 30, 1, 1)


@pytest.mark.parametrize("name", ["ara.dev", "tgl", "finnish-train-high.gz", "turkish-dev.gz"])
def test_published_paradigms(data, name):
    path = data / "inflection" / name
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        rows = [tuple(map(str.strip, line.split("\t"))) for line in file if line.strip()]
    assert [(w.text, w.form, w.values[0][1]) for w in pj.read_wugs(path)] == rows
    assert len(pj.read_lexicon(path)) == len(rows)


def test_tags_of_one_feature_under_a_title(write):
    path = write("pol.trn", "My nouns\nkot\tDAT\tkotu\tkɔtu\t4\nkot\tGEN\tkota\tkɔta\t2\n")
    assert [wug.form for wug in pj.read_wugs(path)] == ["kotu", "kota"]
    with pytest.raises(pj.InputError, match=r"column 5 has numbers .*'count=5'"):
        pj.read_lexicon(path)
    lexicon = pj.read_lexicon(path, columns="count=5")
    assert (lexicon.counts, lexicon.columns["cell"]) == ((4, 2), ("DAT", "GEN"))


def test_judgements_name_their_cell_as_the_lexicon_does(write):
    lexicon = pj.read_lexicon(write("latin.csv", "base,form,Person,Number\n" + LATIN))
    rows = ["plocare,ploco,1,sg,male,7", "plocare,ploco,2,sg,female,1", "parare,paro,1,sg,male,6"]
    path = write("ratings.csv", "\n".join(["wug,form,person,number,voice,rating", *rows]))
    trials = pj.evaluate([pj.Ending().fit(lexicon)], path).trials
    assert (trials["ending"] > 0).tolist() == [True, False, True]


def test_a_sweep_takes_a_wug_s_gender_from_its_tag(write):
    spec = {
        "model": "ending",
        "lexicon": write("ita.tsv", tabbed(NOUNS)),
        "wugs": write("wugs.tsv", "tanno\tN;FEM;PL\ntanno\tN;MASC;PL\n"),
        "condition": "gender",
        "grid": {"seed": [0]},
    }
    results = pj.sweep(spec, workers=1)
    assert results["form"].values.tolist() == ["tanne", "tanni"]
    assert (results["score"] > 0.5).all()
