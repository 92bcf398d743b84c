import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[1] / "docs/r.md"
AGREES = "stopifnot(abs(fixef(fit)['x'] / result$summary$slope[1] - 1) < 0.05)"


def test_the_page_runs_in_r(tmp_path):
    libraries = ["Rscript", "-e", "library(reticulate); library(lme4); library(ggplot2)"]
    if not shutil.which("Rscript") or subprocess.run(libraries, capture_output=True).returncode:
        pytest.skip("Rscript with reticulate, lme4 and ggplot2 is not on the PATH")
    blocks = re.findall(r"```r\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    (tmp_path / "page.R").write_text("\n".join([*blocks, AGREES]), "utf-8")
    environment = {"RETICULATE_PYTHON": sys.executable, "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run(["Rscript", "page.R"], cwd=tmp_path, env=os.environ | environment, check=True)
    assert (tmp_path / "fit.png").exists()
    assert "mgl & " in (tmp_path / "table.tex").read_text("utf-8")
