"""`pyp-jax mgl`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pyp_jax as pj
from pyp_jax.cli.options import Encoding
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.progress import log


def mgl(
    file: Annotated[
        Path, Argument(metavar="FILE.in", help="Any .fea, .ill and .phon beside it are read too.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", file_okay=False, help="Where to write.")
    ],
    features: Annotated[bool, Option(help="Generalise over the .fea's features.")] = True,
    phonology: Annotated[bool, Option(help="Apply the .phon, or discover repairs.")] = True,
    doppelgangers: Annotated[bool, Option(help="Copy rules to rival changes.")] = True,
    impugnment: Annotated[bool, Option(help="Cut rules that live off narrower ones.")] = True,
    confidence: Annotated[
        float, Option(metavar="LEVEL", help="Of lower limits, in per cent.")
    ] = 75,
    impugnment_confidence: Annotated[float, Option(metavar="LEVEL", help="Of impugnment.")] = 75,
    scores: Annotated[
        bool, Option(help="Write .c75, .c90, .raw, .hit, .wbl, .frq, .rfrq and .wbf.")
    ] = True,
    wug_time: Annotated[bool, Option(help="Add rules learned from each wug to the .sum.")] = False,
    every: Annotated[
        int | None, Option(metavar="N", min=1, help="Also write NAME(N).sum after each N pairs.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Run the rule learner on the Java program's files, and write its outputs."""
    from pyp_jax.lexicon.java import read_task
    from pyp_jax.report.java_files import SCORE_FILES, JavaFiles
    from pyp_jax.tables.reading import unzipped_name

    pj.configure()
    file = file if file.exists() or file.suffix == ".in" else file.with_name(f"{file.name}.in")
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise InputError(
            f"{file} is not a .in file. For a table use: pyp-jax wug --model mgl --lexicon FILE"
        )
    lexicon, wugs = read_task(file, encoding, features)
    log.info("\n  ".join([lexicon.summary(), *lexicon.notes]))
    stem = unzipped_name(file).stem
    sizes = range(every, len(lexicon), every) if every else ()
    suffixes = ["sum", "rules", "out", *(SCORE_FILES if scores else ())]
    names = [f"{stem}.{suffix}" for suffix in suffixes]
    names += [f"{stem}({size}).sum" for size in sizes]
    folder = Folder(output)
    folder.claim(names)

    def write(name: str, text: str) -> None:
        with folder.writing(name) as temporary:
            temporary.write_bytes(text.encode())

    learner = pj.MinimalGeneralization(
        features=features,
        phonology=phonology,
        repairs="anywhere",
        doppelgangers=doppelgangers,
        impugnment=impugnment,
        confidence=confidence,
        impugnment_confidence=impugnment_confidence,
        wug_time=wug_time,
    )
    files = JavaFiles(learner, lexicon, wugs)
    for refusal in files.refusals:
        log.warning("Not scored: %s", refusal)
    for suffix, text in files.texts(scores):
        write(f"{stem}.{suffix}", text)
    for size in sizes:
        earlier = JavaFiles(learner, lexicon.take(range(size)), wugs)
        write(f"{stem}({size}).sum", earlier.summary())
    log.info("Wrote %s to %s", ", ".join(names), output)
