"""Polish nouns in seven cases, and children's accuracy on thirty of them."""

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Dataset, PublishedStudy, as_table
from pyp_jax.tables.reading import Table

_CREDIT = "Granlund et al. (2019) and Haman et al. (2011), in SIGMORPHON 2023"
_TASK = "sigmorphon/2023InflectionST/e7f1b325b76b41e9ead998e449b17ec1cf536a9c/part3"
_TRAINING = Pin(
    "polish-nouns/pol.trn",
    _TASK,
    "7477b012eefe3fbf7c3e1978213ffa7e1bf82037fe9f7dab38ccd7b783ddd3ae",
)
_TEST = Pin(
    "polish-nouns/pol.tst",
    _TASK,
    "ecc498ea9cd7c1c7164eb4d425bf2a8d8899053eb2c9af81e85fe3fe40315ec9",
)


def _nouns(name: str, withheld: set[str]) -> Table:
    rows = (
        {"base": base, "form": form, "count": count, "cell": case, "spelling": lemma}
        for lemma, case, _, base, form, count in _TRAINING.rows()
        if lemma not in withheld
    )
    return as_table(name, rows)


def _untested_nouns() -> Table:
    return _nouns("polish-children", {lemma for lemma, *_ in _TEST.rows()})


def _accuracy() -> Table:
    """A real form's rating is the share of children who produced it."""
    rows = (
        {"wug": base, "form": form, "rating": share, "cell": case, "class": case}
        | {"spelling": lemma, "heard": count}
        for lemma, case, _, base, form, count, share in _TEST.rows()
    )
    return as_table("polish-children", rows)


NOUNS = Dataset("polish-nouns", lambda: _nouns("polish-nouns", set()), _CREDIT)
CHILDREN = PublishedStudy(
    name="polish-children",
    pattern="Polish cases of real nouns",
    credit=_CREDIT,
    task="rating",
    load=_accuracy,
    words=Dataset("polish-children", _untested_nouns, _CREDIT),
)
