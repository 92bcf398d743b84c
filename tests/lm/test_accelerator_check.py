import subprocess
import sys
from pathlib import Path

ABSENT = [
    "typer",
    "platformdirs",
    "h5netcdf",
    "matplotlib",
    "arviz",
    "loky",
    "pooch",
    "jinja2",
]


def test_the_check_runs_on_virtual_devices_with_the_numerical_libraries_alone():
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({ABSENT}));"
        "sys.argv[1:] = ['--check-only'];"
        "found = runpy.run_module('benchmarks.accelerator', run_name='__main__');"
        "learner = found['pj'].PitmanYor(units=8, finetune_epochs=1, pretrain_epochs=1);"
        "print(learner.fit(found['pj'].read_lexicon().sample(100)).converged)"
    )
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("CpuDevice") == 4
    assert result.stdout.endswith("True\n")
