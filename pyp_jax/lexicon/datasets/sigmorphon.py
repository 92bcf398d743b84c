"""SIGMORPHON 2021, task 0, part 2: ratings of English, German and Dutch verb forms."""

from collections import defaultdict
from functools import partial

from pyp_jax.lexicon.datasets.albright_hayes import MINGEN
from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Dataset, PublishedStudy, as_table
from pyp_jax.tables.reading import Table

_CREDIT = "Pimentel, Leonard, Ryskina et al., SIGMORPHON 2021 task 0, part 2"
_TASK = "sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2"
_FILES = {
    file: Pin(f"sigmorphon-2021/{file}", f"{MINGEN}/data" if "train" in file else _TASK, sha256)
    for file, sha256 in {
        "eng_dat_train.tsv": "d45dc74ac16b904f4ed21499cb22a1c86c104eec5704f908a0c671b5e003a878",
        "deu_dat_train.tsv": "8f5c771c3d29b9629542f8ac4eae32663f47a47b6fd4f0043f16900223b0a876",
        "nld_dat_train.tsv": "dd4ce61c0b32326aa7a155771a5f8a6894eb1762e43979218530f2da282f2225",
        "eng.judgements.dev": "caea66d443509de83d81cbb53411414b58089b045146e0f08699414656ea0a7f",
        "deu.judgements.dev": "363a090a5753919f1febbbc84c973d00d73381c1bf217a6d1b91a7c7f48ecf3e",
        "nld.judgements.dev": "fc365d44b142c811509710beac57c30a31294a48c5bab96ab240d8430aed51d2",
        "eng.judgements.individual.dev": (
            "b5cd3a3a1d28b2c35395d93e248192636c3eaec67b543e7d03c860a8b046b44a"
        ),
        "deu.judgements.individual.dev": (
            "a23d5200c843a55373bc9befd7b361392f6f8f41c544652c72f03e4cd14878b3"
        ),
        "nld.judgements.individual.dev": (
            "341e05c1ae7a8b80ce74282468addc6ce85736f778aa08ea247aacfe69302a23"
        ),
    }.items()
}


def _verbs(language: str) -> Table:
    records = _FILES[f"{language}_dat_train.tsv"].records()
    rows = ({"base": r["wordform1"], "form": r["wordform2"]} for r in records)
    return as_table(f"sigmorphon-2021-{language}", rows)


def _is_regular(language: str, wug: str, form: str) -> bool:
    if language == "deu":
        return form.endswith("t")
    if language == "nld":
        return form in (f"{wug[:-1]}d ə", f"{wug[:-1]}t ə") or (form == wug and wug[-3] in "dt")
    voiceless = wug[-1] in "pkfθsʃ"
    return form in (f"{wug} {'t' if voiceless else 'd'}", f"{wug} ɪ d")


def _ratings(language: str) -> Table:
    """Each participant's ratings, less those of wugs taken for real; else the published one."""
    trials = defaultdict(list)
    for r in _FILES[f"{language}.judgements.individual.dev"].records():
        if r["isreal"] != "1":
            trials[r["lemma"], r["form"]].append((r["past_rating"], r["pid"]))
    rows = []
    for spaced_wug, spaced_form, _, median in _FILES[f"{language}.judgements.dev"].rows():
        label = "regular" if _is_regular(language, spaced_wug, spaced_form) else "irregular"
        # The wugs are not spaced as the lexicon is (t s for its ts), so the lexicon cuts them.
        wug, form = spaced_wug.replace(" ", ""), spaced_form.replace(" ", "")
        rows += [
            {"wug": wug, "form": form, "rating": rating, "participant": participant}
            | {"class": label, "published_median": median}
            for rating, participant in trials.get((wug, form), [(median, "")])
        ]
    return as_table(f"sigmorphon-2021-{language}", rows)


def _study(language: str, pattern: str) -> PublishedStudy:
    name = f"sigmorphon-2021-{language}"
    words = Dataset(name, partial(_verbs, language), f"{_CREDIT}; extract by Colin Wilson")
    ratings = partial(_ratings, language)
    return PublishedStudy(name, pattern, _CREDIT, "rating", ratings, words)


STUDIES = (
    _study("eng", "English past tenses"),
    _study("deu", "German past participles"),
    _study("nld", "Dutch past tenses"),
)
