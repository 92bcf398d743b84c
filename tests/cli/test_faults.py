"""Each fault gives the right result or one clear message, with nothing lost or half-written."""

import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pyp_jax as pj
from pyp_jax.learners.registry import MODELS

HOSTILE = "base,form,class\n<script>,<script>-ed,=SUM(A1)\n=SUM(A1),=SUM(A1)-ed,=SUM(A1)\n-ka,-ka-ed,-ed\n"


@pytest.fixture
def start(tmp_path):
    def start(*arguments, limits=(), stdout=subprocess.PIPE):
        limited = "".join(f"resource.setrlimit({name}, ({most}, {most}));" for name, most in limits)
        # A shell's background jobs inherit a deafness to Ctrl-C.
        code = "import resource, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        code += f"{limited} from pyp_jax.cli.main import main; main()"
        return subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ
            | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "JAX_NUM_CPU_DEVICES": "1"},
            start_new_session=True,
        )

    return start


def ending(process):
    """The status, and the last line of the messages."""
    messages = process.communicate(timeout=120)[1]
    assert "Traceback" not in messages, messages
    assert "Exception ignored" not in messages, messages
    return process.returncode, (messages.splitlines() or [""])[-1]


@pytest.mark.parametrize("name", MODELS)
def test_a_single_class_and_zero_counts(name, write):
    learner = pj.learner(name, {"units": 16} if name == "pyp" else {})
    lexicon = pj.read_lexicon(write("one.csv", "base,form,count\npa,pat,2\nta,tat,0\nka,kat,1\n"))
    assert learner.fit(lexicon).predict("ta")["form"].tolist() == ["tat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("base,form\n", "no pairs"),
        ("base,form,count\npa,pat,-1\n", "line 2: the count -1"),
        ("base,form,count\npa,pat,0\n", "no words with a count above zero"),
    ],
)
def test_lexicons_with_nothing_to_learn(write, text, message):
    with pytest.raises(pj.InputError, match=message):
        pj.PitmanYor().fit(pj.read_lexicon(write("lexicon.csv", text)))


LARGE = {
    "too long": lambda: f"base,form\n{'pa' * 5_000_000},pat\n",
    "1,000,000 rows": lambda: "base,form\n" + "pa,pat\n" * 5_000_000,
    "5,000 segments": lambda: (
        "base,form\n" + "".join(f"{chr(0x4E00 + n)},{chr(0x4E00 + n)}t\n" for n in range(6000))
    ),
    "limit is 3,000": lambda: "base,form,class\n" + "".join(f"pa,pat,c{n}\n" for n in range(4000)),
}


@pytest.mark.parametrize("limit", LARGE)
def test_input_past_a_limit_is_refused_in_little_memory(start, write, limit):
    process = start(
        "wug",
        "pa",
        "--lexicon",
        write("large.csv", LARGE[limit]()),
        limits=[(resource.RLIMIT_DATA, 10**9)],
    )
    status, message = ending(process)
    assert status == 2
    assert limit in message


def test_a_grid_or_a_posterior_past_its_limit_is_refused(verbs):
    with pytest.raises(pj.InputError, match="limit is 100,000"):
        pj.sweep({"grid": {"seed": range(10**12), "tokens": [1, 2]}})
    with pytest.raises(pj.InputError, match="Use fewer"):
        pj.PitmanYor(chains=256, draws=10**6).fit(pj.read_lexicon(verbs))


def test_a_full_disk_keeps_the_old_file(start, verbs, write, tmp_path):
    kept = write("model.nc", "old")
    options = "--lexicon", verbs, "--model", "ending"
    status, message = ending(
        start("fit", *options, "-o", kept, limits=[(resource.RLIMIT_FSIZE, 1000)])
    )
    assert status == 2
    assert str(kept) in message
    assert [(path.name, path.read_text()) for path in tmp_path.glob("*model*")] == [
        ("model.nc", "old")
    ]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        status, message = ending(start("wug", "blɔk", *options, stdout=full))
    assert status == 2
    assert "No space left" in message


def test_a_cache_that_is_shared_damaged_or_unwritable_changes_nothing(
    cli, verbs, write, tmp_path, monkeypatch
):
    monkeypatch.delenv("JAX_COMPILATION_CACHE_DIR")
    monkeypatch.delenv("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", raising=False)

    def ask(cache):
        options = "--lexicon", verbs, "--model", "mgl-nonlocal", "--format", "tsv"
        return cli("wug", "splɪŋ", *options, XDG_CACHE_HOME=str(cache)).stdout

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(ask, [tmp_path / "cache"] * 2)
    entries = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert {path.parent.name for path in entries} == {"stages", "programs"}
    for path in entries:
        path.write_bytes(path.read_bytes()[:-40])
    assert first == second == ask(tmp_path / "cache") == ask(write("a-file", ""))


@pytest.mark.parametrize("command", ["fit", "sweep"])
def test_ctrl_c_stops_quietly_and_writes_nothing_by_halves(start, write, tmp_path, command):
    if command == "fit":
        process, sign = start("fit", "-o", tmp_path / "out/model.nc"), "Pre-training"
    else:
        spec = write(
            "spec.toml", f'model = "ending"\nwugs = ["splink"]\n[grid]\nseed = {list(range(100))}'
        )
        process, sign = start("sweep", spec, "-o", tmp_path / "out"), "runs are done"
    next(line for line in process.stderr if sign in line)
    os.killpg(process.pid, signal.SIGINT)
    assert ending(process) == (130, "Interrupted.")
    assert all(json.loads(path.read_text("utf-8")) for path in tmp_path.glob("out/**/*.*"))


def test_a_closed_pipe_ends_the_command_quietly(start, verbs, write):
    wugs = write("wugs.txt", "".join(f"b{'ɔ' * (n % 50)}{'k' * (n // 50)}\n" for n in range(2000)))
    process = start(
        "wug", "--wugs", wugs, "--lexicon", verbs, "--model", "ending", "--format", "tsv"
    )
    assert process.stdout.readline().startswith("wug")
    process.stdout.close()
    messages = process.stderr.read()
    process.wait()
    assert "Error" not in messages


def test_an_ascii_locale_reads_and_prints_ipa(cli, verbs, tmp_path):
    lexicon = tmp_path / "ɹ.csv"
    lexicon.write_bytes(verbs.read_bytes())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    cli(
        "fit",
        "--lexicon",
        lexicon,
        "--model",
        "mgl",
        "--illegal",
        "ŋt",
        "-o",
        tmp_path / "m.nc",
        **ascii_only,
    )
    assert pj.load(tmp_path / "m.nc").lexicon.illegal == (("ŋ", "t"),)
    assert "blɔkt" in cli("wug", "blɔk", "--from", tmp_path / "m.nc", **ascii_only).stdout


def test_words_stay_text_in_the_report(write, tmp_path):
    lexicon = pj.read_lexicon(write("l.csv", HOSTILE))
    models = [pj.learner(name).fit(lexicon) for name in ("mgl", "mgl-nonlocal", "hybrid")]
    pj.write_report(tmp_path / "report.html", models, ["<script>", "=SUM(A1)"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;-ed" in page
