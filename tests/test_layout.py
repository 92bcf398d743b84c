import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pyp_jax

LAYERS = [
    {"runtime"},
    {"phonology"},
    {"tables"},
    {"lexicon"},
    {"morphology"},
    {"pyp", "lm", "mgl"},
    {"learners"},
    {"people"},
    {"design"},
    {"sweeps"},
    {"report"},
    {"cli"},
]
ROOT = Path(pyp_jax.__file__).parent


def test_packages_import_only_from_rows_above():
    row = {package: index for index, layer in enumerate(LAYERS) for package in layer}
    for path in ROOT.glob("*/**/*.py"):
        own = path.relative_to(ROOT).parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pyp_jax."):
                other = node.module.split(".")[1]
                assert other == own or row[other] < row[own], f"{path} imports {node.module}"


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too."""
    imports = {}
    for path in ROOT.glob("*/**/*.py"):
        name = ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        found = [node for node in nodes if isinstance(node, ast.ImportFrom)]
        imports[name] = {node.module for node in found}
        imports[name] |= {f"{node.module}.{alias.name}" for node in found for alias in node.names}
    assert set(TopologicalSorter(imports).static_order()) >= imports.keys()


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_the_command_line_starts_without_heavy_libraries():
    loaded = run_python("import sys, pyp_jax.cli.main; print(*sys.modules)").split()
    assert not {"jax", "numpy", "pandas", "xarray", "matplotlib"} & set(loaded)


def test_public_names_resolve_and_change_no_jax_setting():
    code = (
        "import jax, pyp_jax; before = dict(jax.config.values);"
        "[getattr(pyp_jax, name) for name in pyp_jax.__all__];"
        "print([k for k, v in before.items() if jax.config.values[k] != v])"
    )
    assert run_python(code).strip() == "[]"
