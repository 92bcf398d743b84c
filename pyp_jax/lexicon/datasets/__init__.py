"""Published data sets by name. Each module turns one source into tables that a user might bring."""

from pyp_jax.lexicon.datasets import (
    albright_2001,
    albright_hayes,
    becker,
    english,
    german_plurals,
    hayes_2009,
    hofmann_2025,
    linzen_2013,
    polish,
    sigmorphon,
)
from pyp_jax.lexicon.datasets.records import Dataset

BENCHMARK = (
    albright_hayes.STUDY,
    *sigmorphon.STUDIES,
    german_plurals.WITHOUT_GENDER,
    albright_2001.STUDY,
    becker.TURKISH,
    becker.ENGLISH,
    hayes_2009.STUDY,
    hofmann_2025.STUDY,
    linzen_2013.STUDY,
    german_plurals.WITH_GENDER,
)
"""The wug tests on which models are ranked."""

JUDGEMENTS = {study.name: study for study in (*BENCHMARK, english.CUSKLEY, polish.CHILDREN)}

LEXICONS: dict[str, Dataset] = {
    **english.LEXICONS,
    "polish-nouns": polish.NOUNS,
    **{study.lexicon: study.words for study in JUDGEMENTS.values()},
}
