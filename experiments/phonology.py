"""The phonology that is induced in several languages: `python -m experiments.phonology`."""

import os
from dataclasses import replace
from pathlib import Path

import pyp_jax as pj
from experiments.pages import publish

NAMES = "english", "sigmorphon-2021-deu", "sigmorphon-2021-nld", "german-plurals"


def _row(name: str, lexicon: pj.Lexicon) -> dict[str, str]:
    model = pj.MinimalGeneralization(repairs="pooled").fit(lexicon)
    widest = model.rules(0).nlargest(1, "hits").iloc[0]
    repairs = (" → ".join(side.replace(" ", "") for side in repair) for repair in model.repairs)
    return {
        "lexicon": name,
        "repairs, in order": ", ".join(repairs) or "none",
        "the pooled rule with most hits": "`{rule}`, {hits:.0f}/{scope:.0f}".format_map(widest),
    }


def main() -> None:
    """Publish the table."""
    lexicons = {name: pj.read_lexicon(name) for name in NAMES}
    if (sample := Path(os.environ.get("PYP_JAX_DATA", ""), "mgl/celex200/CELEXTop200.in")).exists():
        lexicons["Albright's tutorial, without its list"] = replace(
            pj.read_lexicon(sample), illegal=()
        )
    publish("phonology.md", "repairs", (_row(*item) for item in lexicons.items()))


if __name__ == "__main__":
    main()
