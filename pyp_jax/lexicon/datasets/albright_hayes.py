"""Albright & Hayes (2003): ratings of English past tenses."""

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Dataset, PublishedStudy, as_table
from pyp_jax.tables.reading import Table

MINGEN = "colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78"
_NAME = "albright-hayes-2003"
_VERBS = Pin(
    f"{_NAME}/CELEXFull_ipa.tsv",
    f"{MINGEN}/albrighthayes2003",
    "3d0300b757578800fa056f2b7757e615b437b29df555d82948050b1137ebef75",
)
_WUGS = Pin(
    f"{_NAME}/Wug_ipa.tsv",
    f"{MINGEN}/albrighthayes2003",
    "d6585d97c02e854a02d3049a44b54e1692e6a38702d22609ba23ffa8fcb2becf",
)


def _verbs() -> Table:
    rows = (
        {"base": r["lemma_ipa"], "form": r["past_ipa"], "count": r["celex_freq"]}
        for r in _VERBS.records()
    )
    return as_table(_NAME, rows)


def _ratings() -> Table:
    """The 41 verbs of the paper's analysis, with ratings adjusted for phonotactics."""
    rows = (
        {
            "wug": r["lemma_ipa"],
            # The lexicon writes the vowel of -ed as ɨ, and the wugs as ə.
            "form": r["past_ipa"].replace(f"{r['lemma_ipa']} ə d", f"{r['lemma_ipa']} ɨ d"),
            "rating": r["mean_rating_phonotactic_adjusted"],
            "class": "regular" if r["past_type"] == "regular" else "irregular",
            "spelling": r["lemma"],
        }
        for r in _WUGS.records()
        if r["production_prob_phonotactic_resid"] not in ("", "NA")
    )
    return as_table(_NAME, rows)


STUDY = PublishedStudy(
    name=_NAME,
    pattern="English past tenses",
    credit="Albright & Hayes (2003)",
    task="rating",
    load=_ratings,
    words=Dataset(_NAME, _verbs, "Albright & Hayes (2003), from CELEX; IPA by Colin Wilson"),
)
