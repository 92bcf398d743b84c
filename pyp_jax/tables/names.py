"""What the name of a column, or a tag in it, says that the column holds."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from pyp_jax.tables.numbers import is_missing

WORD_ROLES = ("base", "wug", "word", "form")

_BASES = "lemma stem base_form present present_tense infinitive singular sg"
_FORMS = (
    "past past_tense past_form inflected inflected_form inflection plural pl participle"
    " past_participle wordform word_form orth_form candidate"
)
# Each role's other names, in tiers from the most telling to the vaguest.
_SYNONYMS = {
    "base": [_BASES, "input verb noun lexeme", "word"],
    "wug": [
        "wugs nonce nonce_word nonword non_word pseudoword",
        "base",
        _BASES,
        "input verb noun lexeme",
        "word words",
        "stimulus",
        "item",
    ],
    "word": ["words", "base lemma", "form"],
    "form": [_FORMS, "output target", "response answer"],
    "count": ["freq frequency counts tokens occurrences", "n"],
    "class": ["inflection_class verb_class conjugation declension"],
    "cell": ["tag tags msd"],
    "rating": [
        "ratings judgement judgment acceptability naturalness wellformedness",
        "likert score",
    ],
    "chosen": ["choice selected"],
    "response": ["answer", "button_pressed"],
    "participant": [
        "participant_id",
        "subject",
        "subject_id subj",
        "pid prolific_pid worker worker_id workerid",
        "speaker",
        "responseid response_id run_id",
    ],
}
# Words that leave the meaning of a name as it is: "CELEX frequency", "Rating (1-7)".
_QUALIFIERS = {
    "count": re.compile(
        r"token|word|form|lemma|lexeme|past|plural|corpus|raw|absolute|relative|total|per|million"
        r"|pm|celex|subtlex|bnc|coca|childes"
    ),
    "rating": re.compile(r"mean|average|avg|raw|past|likert|scale|point|\d+"),
}
_GLOSS = (
    "N|PROPN|V|ADJ|ADV|PRO|DET|ART|NUM|ADP|AUX|PTCP|CVB|MSDR|NFIN|[123]?(SG|DU|PL)|PRS|PST|FUT|IND"
    "|SBJV|IMP|COND|PFV|IPFV|NOM|ACC|GEN|DAT|INS|LOC|ESS|ABL|VOC|ERG|ABS|DEF|INDF|MASC|FEM|NEUT"
)
_TAG = re.compile(
    rf"({_GLOSS})([|(]\S.*)?"  # PST
    rf"|(?i:({_GLOSS}|[123])(\.({_GLOSS}|[123]))+)"  # nom.pl
    rf"|(?i:({_GLOSS}|V\.\w+); ?\w.*)"  # v;pst
    r"|[A-Z\d][A-Z\d.+]*(;[A-Z\d][A-Z\d.+/(),]*)+;*"  # LGSPEC1;V
    r"|[A-Za-z]+=\S+"  # pos=V,tense=PST
)


def key_of(name: str) -> str:
    """A name without its capitals and punctuation.

    >>> key_of("Past tense (IPA)")
    'past_tense_ipa'
    """
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", name).casefold()).strip("_")


@lru_cache(maxsize=10_000)
def rank(role: str, key: str) -> int | None:
    """How surely a name stands for a role, from 0 for the role's own name; None if it does not.

    >>> rank("count", "celex_frequency"), rank("count", "frequency_rank")
    (2, None)
    """
    tiers = [tier.split() for tier in _SYNONYMS.get(role, [])]
    if key == role:
        return 0
    names = {role, *(name for tier in tiers for name in tier)}
    if role in WORD_ROLES and key.endswith("_ipa") and key.removesuffix("_ipa") in names:
        return 1
    if (role, key) == ("form", "phon_form"):
        return 1
    if role in _QUALIFIERS and key not in names:
        name = re.sub(r"_\d+_.*", "", key) if role == "rating" else key  # Without its scale.
        words = [word for word in name.split("_") if not _QUALIFIERS[role].fullmatch(word)]
        return 2 if words and set(words) <= {role, *tiers[0]} else None
    return next((number for number, tier in enumerate(tiers, 2) if key in tier), None)


def is_tag(text: str) -> bool:
    """Whether a text is a UniMorph or SIGMORPHON tag.

    >>> [is_tag(text) for text in ("V;PST", "V.PTCP", "pos=N,num=PL", "W AO1 K", "went;goed")]
    [True, True, True, False, False]
    """
    return bool(_TAG.fullmatch(text))


def is_full_tag(text: str) -> bool:
    """Whether a text is a tag of several features, which no word or class label looks like."""
    return ";" in text and is_tag(text)


def are_tags(cells: Iterable[str]) -> bool:
    """Whether nearly all the cells that have a value are tags."""
    filled = [cell for cell in cells if not is_missing(cell)]
    return sum(map(is_tag, filled)) > 0.7 * len(filled)
