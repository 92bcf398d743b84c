"""Each command, and the Python call that does the same. Run as a module, it times such a call."""

import json
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pyp_jax as pj


class Job(NamedTuple):
    """A command on some of the files that `shapes.write` puts in a folder."""

    command: str
    model: str
    shape: str
    pairs: int
    wugs: int

    def arguments(self) -> list[str]:
        """For the command line, in that folder."""
        data = f"--lexicon lexicon.csv --model {self.model}"
        return {
            "wug": f"wug {data} --wugs wugs.csv --format tsv",
            "fit": f"fit {data} -o fitted.nc",
            "evaluate": f"evaluate ratings.csv {data}",
            "held-out": f"evaluate {data}",
            "report": f"report {data} --wugs wugs.csv -o report.html",
            "sweep": "sweep spec.toml -o swept --workers 1",
            "diagnose": "diagnose model.nc",
            "mgl": "mgl task.in -o java",
        }[self.command].split()

    def prepare(self, folder: Path) -> None:
        """Write whatever else the command reads."""
        spec = f'model = "{self.model}"\nlexicon = "lexicon.csv"\nwugs = "wugs.csv"\n'
        (folder / "spec.toml").write_text(f"{spec}[grid]\nseed = [0, 1]\n")
        if self.command == "diagnose":
            pj.learner(self.model).fit(pj.read_lexicon(folder / "lexicon.csv")).save(
                folder / "model.nc"
            )

    def call(self) -> object:
        """Do the same in Python."""
        learner, wugs = pj.learner(self.model), Path("wugs.csv")

        def fit():  # noqa: ANN202
            return learner.fit(
                pj.read_lexicon("task.in" if self.command == "mgl" else "lexicon.csv")
            )

        return {
            "wug": lambda: fit().predict(wugs),
            "fit": lambda: fit().save("fitted.nc"),
            "evaluate": lambda: pj.evaluate(fit(), "ratings.csv"),
            "held-out": lambda: pj.held_out(learner, pj.read_lexicon("lexicon.csv")),
            "report": lambda: pj.write_report("report.html", fit(), wugs),
            "sweep": lambda: pj.sweep("spec.toml", workers=1),
            "diagnose": lambda: pj.save_figure(
                pj.plot_diagnostics(pj.diagnose(pj.load("model.nc"))), "d.png"
            ),
            "mgl": lambda: fit().rules(),
            "splink": lambda: learner.fit(pj.read_lexicon("english")).predict("splink"),
        }[self.command]()


def main() -> None:
    """Write the seconds of a first call, of its compiling, and of a second call if asked."""
    began, compiling = time.perf_counter(), []
    job, repeat = Job(*json.loads(sys.argv[1])), sys.argv[2:]
    import jax.monitoring

    jax.monitoring.register_event_duration_secs_listener(
        lambda event, seconds, **_: compiling.append(
            seconds * ("/compile/" in event and "trace" not in event)
        )
    )
    imported = time.perf_counter() - began
    job.call()
    found = {"python": time.perf_counter() - began - imported, "compiling": sum(compiling)}
    if repeat:
        began = time.perf_counter()
        job.call()
        found["python again"] = time.perf_counter() - began
    Path("times.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main()
