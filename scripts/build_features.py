"""Build pyp_jax/data/ipa-features.tsv from panphon's tables.

    pip install --no-deps panphon==0.22.2 pyyaml
    python scripts/build_features.py

The table has a row for each IPA letter and affricate, and one for each diacritic (after ◌) with
just the values that it changes.
"""

import csv
import unicodedata
from importlib.metadata import distribution
from pathlib import Path

import yaml

TARGET = Path(__file__).parents[1] / "pyp_jax/data/ipa-features.tsv"
ADDED = ("dors", "central", "reduced", "tap", "epiglottal")
# Letters that panphon lacks start as a copy of the nearest.
COPIES = {"ⱱ": "ʋ", "ʜ": "ħ", "ʢ": "ʕ", "ʡ": "ħ"}
# As it stands, panphon makes glottals back, and gives these the features of other letters.
CORRECTIONS = {
    "h ɦ ʔ": "-back",
    "a ɐ ə ɘ ɜ ɞ ɨ ɵ ʉ": "+central +back",
    "ə": "+reduced",
    "ɐ": "+lo -tense",
    "ʌ": "-tense",
    "ɫ": "+hi +back",
    "ɾ ɽ ɺ ⱱ": "+tap +cons",
    "ʜ ʢ ʡ": "+epiglottal",
    "ʡ": "-cont",
    "˧": "-hireg",
}
Row = dict[str, str]


def _panphon(name: str) -> str:
    return distribution("panphon").locate_file(f"panphon/data/{name}").read_text("utf-8")


def _rows(name: str) -> dict[str, Row]:
    records = csv.DictReader(_panphon(name).splitlines())
    return {unicodedata.normalize("NFD", row.pop("ipa")): row for row in records}


def letters() -> dict[str, Row]:
    """The corrected values of each letter and affricate."""
    values, absent = _rows("ipa_all.csv"), dict.fromkeys(ADDED, "-")
    bases = [symbol for symbol in _rows("ipa_bases.csv") if symbol in values]
    rows = {symbol.replace("\u0361", ""): values[symbol] | absent for symbol in bases}
    rows |= {new: dict(rows[old]) for new, old in COPIES.items()}
    for symbols, changes in CORRECTIONS.items():
        for symbol in symbols.split():
            rows[symbol] |= {change[1:]: change[0] for change in changes.split()}
    for row in rows.values():
        is_other_place = "+" in (row["syl"], row["cor"], row["lo"])
        row["dors"] = "+" if "+" in (row["hi"], row["back"]) and not is_other_place else "-"
    return rows


def diacritics() -> dict[str, Row]:
    """The values that each diacritic changes."""
    definitions = yaml.safe_load(_panphon("diacritic_definitions.yml"))["diacritics"]
    return {"◌" + item["marker"]: item["content"] for item in definitions if item["content"]}


def main() -> None:
    """Write the table."""
    rows = letters() | diacritics()
    names = list(rows["a"])
    lines = [
        ["symbol", *names],
        *([s, *(row.get(n, "") for n in names)] for s, row in rows.items()),
    ]
    TARGET.write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
