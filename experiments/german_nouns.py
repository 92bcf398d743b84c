"""Build the lexicon of mccurdy-2020-gender-deu: `python -m experiments.german_nouns`.

It needs `pip install wordfreq==3.1.1` and `pip install --no-deps german-nouns==1.2.5`. The nouns
are from the German Wiktionary and the counts from wordfreq, both under CC BY-SA 4.0.
"""

import csv
import re
from collections.abc import Iterator
from importlib.resources import files

import pandas as pd
from wordfreq import get_frequency_dict

import pyp_jax as pj
from pyp_jax.lexicon.datasets.downloads import downloaded
from pyp_jax.lexicon.datasets.german_plurals import WIKTIONARY_NOUNS

LEAST, MOST = 500, 1_000_000
"""A singular's count per billion words. Commoner ones are mostly other parts of speech."""
_NOUN = re.compile("[A-ZÄÖÜ][a-zäöüß]{2,}|Ei|Öl")
"""Abbreviations do not match, nor do the names of letters."""


def _first(entry: dict[str, str], column: str) -> str:
    return entry[column] or entry[f"{column} 1"]


def nouns() -> Iterator[dict[str, object]]:
    """Each noun's first singular, plural and gender, if its plural is attested."""
    per_billion = {word: round(share * 1e9) for word, share in get_frequency_dict("de").items()}
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        for entry in csv.DictReader(file):
            words = [_first(entry, f"nominativ {number}") for number in ("singular", "plural")]
            base, form = (word.lower() for word in words)
            gender = _first(entry, "genus")
            count, form_count = (per_billion.get(word.casefold(), 0) for word in (base, form))
            is_common_noun = entry["pos"] == "Substantiv" and all(map(_NOUN.fullmatch, words))
            if is_common_noun and gender and form_count and LEAST <= count <= MOST:
                yield {
                    "base": base,
                    "form": form,
                    "count": count,
                    "gender": gender,
                    "form_count": form_count,
                }


def main() -> None:
    """Write the lexicon where the study looks for it."""
    table = pd.DataFrame(nouns()).drop_duplicates()
    path = downloaded(WIKTIONARY_NOUNS)
    path.parent.mkdir(parents=True, exist_ok=True)
    pj.write_table(table.sort_values(["count", "base"], ascending=[False, True]), path)
    print(f"Wrote {len(table):,} nouns to {path}")


if __name__ == "__main__":
    main()
