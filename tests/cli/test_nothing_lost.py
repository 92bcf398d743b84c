"""No command or call replaces an input, or a file of the user's in a folder that it fills."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import pyp_jax as pj
from pyp_jax.learners.learner import Learner
from pyp_jax.report.page import Block, write_page

FIXTURES = Path(__file__).parents[1] / "fixtures/version-1"
TABLE = pd.DataFrame({"wug": ["blɔk"]})
SPEC = 'model = "ending"\nlexicon = "verbs.csv"\nwugs = ["blɔk"]\n'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, verbs, write):
    monkeypatch.chdir(tmp_path)
    shutil.copy(verbs, "verbs.csv")
    shutil.copy(verbs, "verbs")
    shutil.copy(FIXTURES / "ending.nc", "model.nc")
    shutil.copy(FIXTURES / "pyp-frequency.nc", "pyp.nc")
    pd.read_csv(verbs).to_excel("verbs.xlsx", index=False)
    write("wugs.csv", "wug\nblɔk\n")
    write("ratings.csv", "wug,form,rating\nblɔk,blɔkt,7\nblɔk,bluk,2\n")
    write("task.in", "Input forms:\npa pat\nta tat\nTest forms:\nap\n")
    write("task.ill", "tt\n")
    write("spec.toml", SPEC)
    Path("soft.csv").symlink_to("verbs.csv")
    Path("hard.csv").hardlink_to("verbs.csv")
    Path("out").mkdir()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(command, monkeypatch):
    def refused(line, message):
        before = contents()
        with monkeypatch.context() as patch, pytest.raises(pj.InputError, match=message):
            patch.setattr(Learner, "fit", lambda *_: pytest.fail("Work was begun."))
            command(*line.split())
        assert contents() == before

    return refused


@pytest.mark.parametrize(
    "line",
    [
        "wug blɔk --lexicon verbs.csv -o verbs.csv",
        "wug blɔk --lexicon verbs.csv -o out/../verbs.csv",
        "wug blɔk --lexicon verbs.csv -o absent/../verbs.csv",
        "wug blɔk --lexicon verbs.csv -o soft.csv",
        "wug blɔk --lexicon soft.csv -o verbs.csv",
        "wug blɔk --lexicon verbs.csv -o hard.csv",
        "wug blɔk --lexicon verbs.xlsx -o verbs.xlsx",
        "wug --lexicon verbs.csv --wugs wugs.csv -o wugs.csv",
        "fit --lexicon verbs -o verbs",
        "fit --lexicon verbs.csv --words wugs.csv -o wugs.csv",
        "fit --lexicon verbs.csv --features wugs.csv -o wugs.csv",
        "fit --lexicon verbs.csv --illegal task.ill -o task.ill",
        "fit --lexicon task.in -o task.ill",
        "fit --lexicon verbs.csv --judgements ratings.csv -o ratings.csv",
        "evaluate ratings.csv --lexicon verbs.csv --export ratings.csv",
        "report blɔk --from model.nc -o model.nc",
    ],
)
def test_a_command_never_replaces_its_input(refused, line):
    refused(line, "would replace the input")


@pytest.mark.parametrize("source", ["verbs.csv", "verbs.xlsx"])
def test_nor_does_python(source):
    before, model = contents(), pj.Ending().fit(pj.read_lexicon(source))
    Path("link.png").symlink_to(source)
    for write in (
        lambda: model.save(source),
        lambda: pj.write_table(TABLE, Path(source).absolute()),
        lambda: pj.write_report(source, model),
        lambda: pj.save_figure(Figure(), "link.png"),
    ):
        with pytest.raises(pj.InputError, match="would replace the input"):
            write()
    assert Path(source).read_bytes() == before[Path(source)]


def test_python_may_renew_a_result_that_it_has_read_back():
    model = pj.load("model.nc")
    model.save("model.nc")
    with pytest.raises(pj.InputError, match="would replace the input"):
        pj.write_report("model.nc", model)
    for wug in ("blɔk", "splɪŋ"):
        pj.write_table(pd.DataFrame({"wug": [wug]}), "made.csv")
        assert [read.text for read in pj.read_wugs("made.csv")] == [wug]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("sweep spec.toml -o out", "out/results.csv"),
        ("sweep spec.toml -o out", "out/results.nc"),
        ("mgl task.in -o out", "out/task.c90"),
        ("mgl task.in -o . --every 1", "task(1).sum"),
        ("report blɔk --lexicon verbs.csv -o r.html --figures out", "out/predictions-pyp.pdf"),
        ("diagnose pyp.nc", "pyp-diagnostics.png"),
    ],
)
def test_a_users_file_in_an_output_folder_is_not_replaced(refused, write, line, name):
    write(name, "mine")
    refused(line, "no record of writing")


def test_a_folder_is_filled_again_until_a_file_is_edited(command, refused, write):
    for confidence in (75, 90):
        command("mgl", "task.in", "-o", "out", "--confidence", confidence)
    write("out/task.sum", "with my notes")
    refused("mgl task.in -o out", "task.sum")


def test_figures_are_renewed_and_none_takes_another_s_name(write):
    write("out/notes.pdf", "mine")
    for _ in range(2):
        blocks = [Block(heading, figure=Figure()) for heading in ("-ed", "ed")]
        write_page("page.html", "", {"Classes": iter(blocks)}, "out")
    assert len(list(Path("out").glob("classes-*.pdf"))) == 2
    assert Path("out/notes.pdf").read_text() == "mine"


def test_a_sweep_deletes_and_replaces_only_its_results(write, refused):
    Path("out/cells/shared").mkdir(parents=True)
    mine = [write(name, "mine") for name in ("out/fit.csv", "out/cells/shared/a.npz")]
    pj.sweep("spec.toml", "out", workers=1)
    pj.load_sweep("out")
    Path("out/.pyp-jax").unlink()  # As in a folder that version 0.2 wrote.
    pj.sweep("spec.toml", "out", workers=1)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    write("spec.toml", SPEC + 'judgements = "ratings.csv"')
    refused("sweep spec.toml -o out", "fit.csv")
    write("spec.toml", SPEC.replace('["blɔk"]', '"out/results.csv"'))
    refused("sweep spec.toml -o out", "would replace the input")
    refused("report --sweep out -o out/results.nc", "would replace the input")


def test_a_link_is_followed_and_the_mode_kept(write):
    target = write("out/real.csv", "old")
    target.chmod(0o640)
    Path("link.csv").symlink_to(target)
    pj.write_table(TABLE, "link.csv")
    assert Path("link.csv").is_symlink()
    assert target.read_text("utf-8-sig") == "wug\nblɔk\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_pipe_gets_the_bytes():
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe").read_bytes)
        pj.load("model.nc").save("pipe")
    assert Path("pipe").is_fifo()
    Path("copy.nc").write_bytes(received.result())
    assert pj.load("copy.nc").learner.name == "ending"


def test_standard_output_is_appended_to(write):
    log = write("log.txt", "before\n")
    line = "-m pyp_jax wug blɔk --lexicon verbs.csv --model ending -o /dev/stdout"
    with log.open("ab") as stream:
        subprocess.run([sys.executable, *line.split()], stdout=stream, check=True)
    assert log.read_text("utf-8").startswith("before\n")
    assert "blɔk\tblɔkt\t" in log.read_text("utf-8")


def test_an_impossible_output_is_refused_before_any_work(command, caplog):
    with pytest.raises(NotADirectoryError):
        command("fit", "--lexicon", "verbs.csv", "-o", "wugs.csv/model.nc")
    assert not caplog.text
