"""Hofmann, Weissweiler, Mortensen, Schütze & Pierrehumbert (2025): English -ity and -ness."""

import json
import re

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Record
from pyp_jax.lexicon.datasets.tidy import Answers, tidy_study, with_shares
from pyp_jax.tables.reading import read_text

_SOURCE = "valentinhofmann/llms-adjective-nominalization/73960557a379d7b635062fbe445a05691560f362"
_ADJECTIVES = {
    ending: Pin(f"hofmann-2025-eng/{ending}.in", f"{_SOURCE}/src/gcm/exemplars", sha256)
    for ending, sha256 in {
        "able": "3dc1acf8196e8bdaf502e3de04e22e21ea0f8024f3cfe1b6bcfb3176b725f1f5",
        "ish": "b481c72c4a171ab2bf9cadb922b7e6e74951adda447fb8f0f980ad0d45c9127b",
        "ive": "9d5b6071613421470f245f1aa8a3d117c7e94ac16cbe1f70d15fc9a985825d9a",
        "ous": "c7cf35f2d91a6f6f4ab268348ee0c2fe89f4ca4073279a128de88ef0adba24cc",
    }.items()
}
_WUGS = Pin(
    "hofmann-2025-eng/nonce.txt",
    f"{_SOURCE}/src/gcm",
    "0f4d3bd8f6d5dc2f5fd736ab8104d92b256cb93e2cb17995cc1df0e075b51f27",
)
_SURVEY = Pin(
    "hofmann-2025-eng/survey_responses.json",
    f"{_SOURCE}/data",
    "13156a7ef4a7b8ee0a477ba0528cdb99bb53682880081c7b8ab08cc110061fc8",
)
_SOUNDS = {"ej": "eɪ", "aj": "aɪ", "aw": "aʊ", "ow": "oʊ", "oj": "ɔɪ", "ɔj": "ɔɪ"}
_SOUNDS |= {"a": "ɑ", "r": "ɹ", "g": "ɡ", "ʤ": "dʒ", "ʧ": "tʃ"}
_SEGMENT = re.compile("|".join(_SOUNDS) + "|.")
_SUFFIXES = {"ity": "ɪ t i", "ness": "n ə s"}


def _in_ipa(word: str) -> str:
    return " ".join(_SOUNDS.get(segment, segment) for segment in _SEGMENT.findall(word))


def _adjectives() -> list[Record]:
    """As in the source, a noun is its adjective and a suffix, with no other change."""
    return [
        {"base": _in_ipa(base), "form": _in_ipa(form), "count": count, "class": f"-{suffix}"}
        | {"adj_class": ending, "base_orth": spelled_base, "form_orth": spelled_form}
        for ending, file in _ADJECTIVES.items()
        for base, form, count, spelled_base, spelled_form, suffix in (
            row for row in file.rows() if len(row) > 1
        )
    ]


def _choices() -> Answers:
    sounds = {spelling: _in_ipa(word) for spelling, word in _WUGS.rows()}
    items: list[Record] = []
    trials: list[Record] = []
    for spelling, answers in json.loads(read_text(_SURVEY.fetch())).items():
        wug, ending = sounds[spelling], next(filter(spelling.endswith, _ADJECTIVES))
        options = {
            suffix: {"wug": wug, "form": f"{wug} {segments}", "wug_orth": spelling}
            for suffix, segments in _SUFFIXES.items()
        }
        items += [
            option | {"class": f"-{suffix}", "adj_class": ending}
            for suffix, option in options.items()
        ]
        trials += [
            {"participant": int(person) + 1, **options[suffix], "value": 1}
            for person, suffix in answers.items()
            if suffix
        ]
    return with_shares(items, trials)


STUDY = tidy_study(
    name="hofmann-2025-eng",
    pattern="English -ity and -ness",
    credit="Hofmann, Weissweiler, Mortensen, Schütze & Pierrehumbert (2025)",
    task="choice",
    lexicon=_adjectives,
    answers=_choices,
)
