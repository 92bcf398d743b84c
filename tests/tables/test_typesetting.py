import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import pyp_jax as pj

TEXTS = ["*", "[a]", r"\input{x} & 5% $_#^~", "<b>|</b>", "[a](b) ![c][d] `e` &amp;", "--", "a\nb"]
TABLE = pd.DataFrame({"my_form": TEXTS, "score": -0.25})


def test_markdown_shows_text_as_it_stands(tmp_path):
    pj.write_table(TABLE, tmp_path / "t.md")
    tokens = MarkdownIt("commonmark").enable("table").parse((tmp_path / "t.md").read_text("utf-8"))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    shown = ["".join(part.content for part in cell) for cell in cells]
    assert shown[::2] == ["my_form", *(text.replace("\n", " ") for text in TEXTS)]
    assert shown[3] == "-0.250"


def test_latex_compiles(tmp_path):
    pj.write_table(TABLE, tmp_path / "t.tex")
    lines = (tmp_path / "t.tex").read_text("utf-8").splitlines()
    assert lines[:5:2] == [r"\begin{tabular}{lr}", r"my\_form & score \\", r"{}* & $-$0.250 \\"]
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the PATH")
    page = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    (tmp_path / "page.tex").write_text(page)
    subprocess.run(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, check=True, timeout=60)


@pytest.mark.parametrize(("style", "start"), [("latex", r"\begin{tabular}"), ("markdown", "| ")])
def test_commands_print_in_these_styles(command, verbs, write, style, start):
    ratings = write("r.csv", "wug,form,rating\nsplɪŋ,splæŋ,4\nsplɪŋ,splɪŋd,5\nblɔk,blɔkt,7\n")
    options = ["--lexicon", verbs, "--model", "ending", "--format", style]
    for arguments in (["wug", "splɪŋ"], ["evaluate"], ["evaluate", ratings]):
        tables = command(*arguments, *options).split("\n\n")
        assert all(table.startswith(start) for table in tables)
