import os
import shutil
import subprocess

import pandas as pd
import pytest

import pyp_jax as pj

HOSTILE = "<script>document.title='ran'</script>"
# Added to a copy of the page, to report what the browser made of it.
PROBE = """<script>onload = () => document.body.dataset.seen = [
  document.images.length, [...document.images].every(image => image.naturalWidth > 0),
  document.scripts.length, document.documentElement.scrollWidth <= innerWidth, document.title,
].join("|")</script>"""


@pytest.fixture(scope="module")
def page(verbs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    lexicon = pj.read_lexicon(pd.read_csv(verbs).replace({"level": HOSTILE, "ablaut": "$a^$"}))
    models = [pj.learner(name).fit(lexicon) for name in ("pyp-frequency", "mgl")]
    ratings = pd.DataFrame(
        {
            "wug": ["splɪŋ", "splɪŋ", "blɔk"],
            "form": ["splɪŋd", "splæŋ", "blɔkt"],
            "rating": [5, 4, 7],
        }
    )
    pj.write_report(
        folder / "report.html", models, ["splɪŋ", "ɡɪt", HOSTILE], ratings, folder / "figures"
    )
    return folder / "report.html"


def test_the_page_is_whole_and_self_contained(page):
    text = page.read_text("utf-8")
    for section in (
        "Predictions",
        "Model against people",
        "Classes",
        "Rules and islands",
        "Diagnostics",
    ):
        assert f"<h2>{section}</h2>" in text
    assert "splæŋ" in text
    assert "<script" not in text
    assert "http:" not in text.replace("http-equiv", "")
    figures = list((page.parent / "figures").glob("*.pdf"))
    assert len(figures) == text.count("<img") == 7
    assert all(b"/Type3" not in figure.read_bytes() for figure in figures)


def test_the_page_in_a_browser(page, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is on the PATH")
    text = (
        page.read_text("utf-8")
        .replace("default-src 'none';", "")
        .replace("</body>", f"{PROBE}</body>")
    )
    (tmp_path / "probed.html").write_text(text, "utf-8")
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom"
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        browser,
        *flags.split(),
        *as_root,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "probed.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    assert 'data-seen="7|true|1|true|Wug test on the DataFrame"' in shown
