"""The rule learner against the 2012 Java program, with phonology, doppelgängers and impugnment."""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

import pyp_jax as pj
from benchmarks.harness import COMMAND, finish, row, run, seconds, start

JAVA = ["java", "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-cp"]


def _tenfold(source: Path, folder: str) -> Path:
    """Each verb, and nine more that have the start of another verb put before it."""
    lexicon, rng = pj.read_lexicon(source), np.random.default_rng(0)
    starts = [base[:4].replace("ˈ", "") for base, _ in lexicon.labels]
    lines = [
        f"{start}{base}\t{start}{form}"
        for base, form in lexicon.labels
        for start in ["", *(starts[i] for i in rng.integers(len(starts), size=9))]
    ]
    path = Path(folder, "tenfold.in")
    illegal = map("".join, lexicon.illegal)
    path.write_text("\n".join(["Input forms:", *lines, "Test forms:", "splˈɪŋ"]), "utf-8")
    path.with_suffix(".ill").write_text("\n".join(illegal), "utf-8")
    shutil.copy(source.with_suffix(".fea"), path.with_suffix(".fea"))
    return path


def _fit(lexicon: pj.Lexicon, repeats: int = 7, **settings: str) -> float:
    return seconds(lambda: pj.MinimalGeneralization(**settings).fit(lexicon), repeats)


def main() -> None:
    """Run the benchmark."""
    options = start(
        __doc__, java="a class path with the Java learner and a class Headless that runs it"
    )
    if not options.java or "PYP_JAX_DATA" not in os.environ:
        print(
            "Skipped: give --java, and set PYP_JAX_DATA to a folder with the reference "
            "runs in mgl/."
        )
        return
    with tempfile.TemporaryDirectory() as folder:
        for path in Path(os.environ["PYP_JAX_DATA"]).glob("mgl/celex*/CELEX*"):
            shutil.copyfile(path, Path(folder, path.name))
        full, small = Path(folder, "CELEXFull.in"), Path(folder, "CELEXTop200.in")

        def java(path: Path, repeats: int) -> float:
            return seconds(
                lambda: run([*JAVA, options.java, "Headless", path.with_suffix(""), "fpdir"]),
                repeats,
            )

        def command(path: Path, repeats: int) -> float:
            return seconds(
                lambda: run([*COMMAND, "mgl", path, "-o", Path(folder, "out")], folder), repeats
            )

        first, whole, short = command(full, 1), command(full, 5), command(small, 5)
        slow, slow_short = java(full, 1), java(small, 5)
        lexicon, larger = pj.read_lexicon(full), _tenfold(full, folder)
        fit = _fit(lexicon, repairs="anywhere")
        tenfold = _fit(pj.read_lexicon(larger), 3, repairs="anywhere")
        memory = run([*COMMAND, "mgl", larger, "-o", Path(folder, "out")], folder)
        non_local = [*COMMAND, "wug", "splˈɪŋ", "--lexicon", full, "--model", "mgl-nonlocal"]
        far = seconds(lambda: run(non_local, folder))
    model = pj.MinimalGeneralization(repairs="anywhere").fit(lexicon)
    batch = seconds(lambda: model.predict_weighted("splˈɪŋ", model.bootstrap_weights(100)), 3)
    dutch = pj.read_lexicon("sigmorphon-2021-nld")
    rows = [
        row(
            "4,253 verbs: a fit in a warm process",
            f"{fit:.3f} s",
            f"{slow:.1f} s",
            slow / fit,
            at_least=200,
        ),
        row(
            "4,253 verbs: the whole command",
            f"{whole:.2f} s",
            f"{slow:.1f} s",
            slow / whole,
            at_least=20,
        ),
        row(
            "4,253 verbs: a first run", f"{first:.2f} s", f"{slow:.1f} s", slow / first, at_least=5
        ),
        row(
            "200 verbs: the whole command",
            f"{short:.2f} s",
            f"{slow_short:.2f} s",
            slow_short / short,
            at_least=1,
        ),
        row(
            "4,253 verbs: a first `wug` with non-local rules",
            f"{far:.1f} s",
            f"{slow:.1f} s",
            slow / far,
            at_least=1,
        ),
        row("100 bootstrap replicates", f"{batch:.2f} s", "one fit", batch / fit, at_most=10),
        row("42,530 verbs: a fit", f"{tenfold:.2f} s", "4,253 verbs", tenfold / fit, at_most=15),
        row(
            "42,530 verbs: the command's peak memory",
            f"{memory:,.0f} MB",
            "2,000 MB",
            memory / 2000,
            at_most=1,
        ),
        row(
            "4,253 verbs, automatic features and induced phonology: a fit",
            f"{_fit(pj.read_lexicon('albright-hayes-2003')):.3f} s",
        ),
        row(
            "7,823 Dutch verbs, automatic features and induced phonology: a fit",
            f"{_fit(dutch, 3, alignment='edges'):.3f} s",
        ),
    ]
    finish("rules", rows, options)


if __name__ == "__main__":
    main()
