"""McCurdy and colleagues: German plurals of the 24 nonce nouns of Marcus et al. (1995)."""

import re
from collections import defaultdict

from pyp_jax.lexicon.datasets.downloads import Pin, downloaded
from pyp_jax.lexicon.datasets.records import (
    Dataset,
    PublishedStudy,
    Record,
    as_records,
    as_table,
)
from pyp_jax.lexicon.datasets.tidy import Answers, numbered, tidy_study, with_shares
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.reading import Table, read_table

_WUG_DATA = "kmccurdy/german-wug-data/24115e5052ba9c9121616267f7cc28b0bf5dd85a"
_TASK_2022 = "sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6/part2"
_STUDIES = {
    number: Pin(f"german-plurals/study{number}_data.csv", f"{_WUG_DATA}/study{number}_data", sha256)
    for number, sha256 in {
        1: "74c6b1b16f6fbbe233bb95a20c47de253f30f6741278cb4421e997b46bd5b17e",
        2: "36c80efb71f4a6a70ae8774f07a811ecbdb799e53af6c77cebd58a6235a57758",
        3: "515127bcbbd7675ad6c238d9b83f98edf6ef900baa1bebd89e2e4f580d09c965",
    }.items()
}
_NOUNS = {
    file: Pin(f"german-plurals/{file}", _TASK_2022, sha256)
    for file, sha256 in {
        "deu_600.train": "87be77c27c3c5dd3f43f375c69d30be10ccddec4aca194a5b01e630979ad10bd",
        "deu.dev": "60ec7bce882c8f60fcf617e807f2c2278b9aca1e79f81a36cc4b502cc8394578",
        "deu.gold": "79a9fa40723b40e561c0b737c3c35383ba77f41e3c62dfc5f04a0583642da7cb",
    }.items()
}
WIKTIONARY_NOUNS = "studies/mccurdy-2020-gender-deu/lexicon.tsv"
"""Where, among the data files, `experiments.german_nouns` puts the lexicon that it builds."""

_SUFFIXES = {"en": "-(e)n", "e": "-e", "er": "-er", "s": "-s"}
_GENDERS = {"der": "m", "die": "f", "das": "n"}
_UMLAUTS = {"au": "äu", "a": "ä", "o": "ö", "u": "ü"}
_NOT_A_PLURAL = ("Q121", "ja")  # A question of study 3 that is filed under vag.


def _nouns() -> Table:
    """In lower case, as the nonce nouns are."""
    rows = (
        {"base": base.lower(), "form": form.lower(), "cell": tag}
        for file in _NOUNS.values()
        for base, form, tag in file.rows()
    )
    return as_table("german-plurals", rows)


def _plurals() -> Table:
    """Every production, and each form that was only rated with a count of 0."""
    rows, rated = [], set()
    for r in _STUDIES[1].records():
        item = r["Q_Lemma"], r["Q_PL_Form"], _SUFFIXES.get(r["Q_PL_Suffix"], "other")
        if r["Q_Task"] == "production":
            rows.append((item, 1, r["S_Participant_ID"]))
        elif r["Q_Task"] == "rating":
            rated.add(item)
    rows += [(item, 0, "") for item in sorted(rated - {item for item, _, _ in rows})]
    records = (
        {"wug": wug, "form": form, "class": label, "count": count, "participant": participant}
        for (wug, form, label), count, participant in rows
    )
    return as_table("german-plurals", records)


def _wiktionary_nouns() -> list[dict[str, str]]:
    if not (path := downloaded(WIKTIONARY_NOUNS)).is_file():
        raise InputError(
            "The lexicon of mccurdy-2020-gender-deu is built from Wiktionary and wordfreq. In a "
            "copy of pyp-jax's repository, run once: python -m experiments.german_nouns"
        )
    return as_records(read_table(path))


def _usual_plurals(wug: str) -> dict[str, str]:
    """The class of each plural that German has a pattern for."""
    plurals = {wug + suffix: f"-{suffix}" for suffix in ("e", "en", "er", "s")} | {wug: "zero"}
    fronted = re.sub("au|a|o|u", lambda vowel: _UMLAUTS[vowel[0]], wug, count=1)
    if fronted != wug:
        plurals |= {f"{fronted}e": "umlaut-e", f"{fronted}er": "umlaut-er", fronted: "umlaut"}
    return plurals


def _as_meant(response: str) -> str:
    """In lower case, without an article, and with ae, oe and ue as umlauts."""
    word = re.sub(r"^(der|die|das)\s+", "", response.strip().lower())
    return re.sub("([aou])e", lambda vowel: _UMLAUTS[vowel[1]], word)


def _plurals_with_gender() -> Answers:
    trials = numbered(
        [
            {"participant": r["S_Participant_ID"], "wug": r["Q_Lemma"]}
            | {"form": _as_meant(r["Q_Response"]), "value": 1}
            | {"gender": _GENDERS[r["Q_Gender"]], "study": number}
            for number in (2, 3)
            for r in _STUDIES[number].records()
            if r["Q_Task"] == "production" and (r["Q_ID"], r["Q_PL_Form"]) != _NOT_A_PLURAL
        ]
    )
    given = defaultdict(list)
    for trial in trials:
        given[str(trial["wug"]), str(trial["gender"])].append(str(trial["form"]))
    items: list[Record] = [
        {"wug": wug, "form": form, "class": label, "gender": gender}
        for (wug, gender), forms in sorted(given.items())
        for form, label in (dict.fromkeys(forms, "other") | _usual_plurals(wug)).items()
    ]
    return with_shares(items, trials, ["gender"])


WITHOUT_GENDER = PublishedStudy(
    name="german-plurals",
    pattern="German plurals",
    credit="McCurdy, Goldwater & Lopez (2020)",
    task="production",
    load=_plurals,
    words=Dataset("german-plurals", _nouns, "Kodner & Khalifa, SIGMORPHON 2022"),
    by_class=True,
)
WITH_GENDER = tidy_study(
    name="mccurdy-2020-gender-deu",
    pattern="German plurals, with gender given",
    credit="McCurdy, Lopez & Goldwater (2020); nouns from Wiktionary, counts from wordfreq",
    task="production",
    lexicon=_wiktionary_nouns,
    answers=_plurals_with_gender,
    condition=("gender",),
)._replace(family=WITHOUT_GENDER.name, by_class=True)
