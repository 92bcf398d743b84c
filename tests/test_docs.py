import re
import shlex
from pathlib import Path

import pytest

from pyp_jax.learners.registry import MODELS, learner_class

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, tmp_path, monkeypatch):
    text, names = page.read_text("utf-8"), {}
    for target in re.findall(r"\]\((?!http|pyp_jax|LICENSE|CITATION)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("pyp_jax.runtime.settings.configure", lambda: None)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python" and "SLURM" not in code:
            exec(code, names)
        elif language == "sh" and page.stem == "tutorial":
            printed = cli(*shlex.split(code)[1:]).stdout
        elif language == "text" and page.stem == "tutorial":
            # The numbers follow from the items, which any change to a model's scores may alter.
            assert printed.split("\n")[0].split() == code.split("\n")[0].split()


def test_every_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name in MODELS:
        assert [
            s for s in learner_class(name).setting_names() if not re.search(rf"`(--)?{s}\b", manual)
        ] == []
