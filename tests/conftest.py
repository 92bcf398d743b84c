import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")
# Chains in parallel need several devices, which must be asked for before JAX starts.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")


def pytest_configure(config):
    """Test processes share their compiled programs, for this run only."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        os.environ["JAX_COMPILATION_CACHE_DIR"] = folder.name
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"


VERBS = """base,form,count,class
wɔk,wɔkt,40,regular
tɔk,tɔkt,22,regular
dʒʌmp,dʒʌmpt,5,regular
kɪs,kɪst,3,regular
lɪŋk,lɪŋkt,1,regular
pleɪ,pleɪd,30,regular
kɔl,kɔld,12,regular
hʌɡ,hʌɡd,1,regular
bæŋ,bæŋd,2,regular
ɹʌb,ɹʌbd,1,regular
wɑnt,wɑntəd,25,regular
nid,nidəd,9,regular
sɪŋ,sæŋ,14,ablaut
ɹɪŋ,ɹæŋ,6,ablaut
dɹɪŋk,dɹæŋk,8,ablaut
swɪm,swæm,2,ablaut
hɪt,hɪt,11,level
kʌt,kʌt,7,level
"""


class ResearchData(type(Path())):
    """A folder that may hold only the pinned downloads. A test that needs more is skipped."""

    def __truediv__(self, name):
        path = Path(self, name)
        if not path.exists() and not Path(f"{path}.gz").exists():
            pytest.skip(f"PYP_JAX_DATA lacks {name}")
        return path


@pytest.fixture(scope="session")
def data():
    """The folder of research data, which cannot be shipped with the project."""
    folder = os.environ.get("PYP_JAX_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PYP_JAX_DATA does not name a folder of research data")
    return ResearchData(folder)


@pytest.fixture(scope="session")
def verbs(tmp_path_factory):
    path = tmp_path_factory.mktemp("verbs") / "verbs.csv"
    path.write_text(VERBS, "utf-8")
    return path


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def command(capsys, caplog, monkeypatch):
    """Run a command in this process, which is much quicker than `cli`, and without a cache."""
    from pyp_jax.cli.main import app

    monkeypatch.setattr("pyp_jax.configure", lambda: None)
    caplog.set_level("INFO", "pyp_jax")

    def run(*arguments):
        """What it prints. Its notices are in `caplog`, and bad input raises `InputError`."""
        assert not app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """Run the real command, with a cache of its own."""
    cache = tmp_path_factory.mktemp("cache")

    def run(*arguments, status=0, **environment):
        result = subprocess.run(
            [sys.executable, "-m", "pyp_jax", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ
            | {"XDG_CACHE_HOME": str(cache), "JAX_NUM_CPU_DEVICES": "1"}
            | environment,
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
