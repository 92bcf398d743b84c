"""Record digests of the named studies' wugs, by which a copy or a part of one is recognised."""

import json
from pathlib import Path

import pyp_jax as pj
from pyp_jax.lexicon.datasets import JUDGEMENTS
from pyp_jax.people.studies import wug_digests

TARGET = Path(__file__).parents[1] / "pyp_jax/data/study-digests.json"


def main() -> None:
    """Write them."""
    digests = {name: " ".join(sorted(wug_digests(pj.read_judgements(name)))) for name in JUDGEMENTS}
    TARGET.write_text(json.dumps(digests, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
