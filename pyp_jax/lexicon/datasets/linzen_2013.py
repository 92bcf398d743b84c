"""Linzen, Kasyanenko & Gouskova (2013): Russian с or со before a cluster, written as a prefix."""

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Record
from pyp_jax.lexicon.datasets.tidy import Answers, numbered, tidy_study, with_shares

_RESULTS = "TalLinzen/russian-preps/e7e4c7ef23c6525946c9c7ef1d592ce0f6c41f0e/results"
_NOUNS = Pin(
    "linzen-2013-rus/s_yandex.csv",
    f"{_RESULTS}/corpus",
    "b436d83ac61034fc72ce9677bf6b81e2ad6a1788e6bebc4bdb201acd20dc462d",
)
_RESPONSES = Pin(
    "linzen-2013-rus/responses.csv",
    _RESULTS,
    "a4515d2f36246b56ff6bf89c4b475a103e74a899f673904d699cae4fa5180394",
)
_CYRILLIC = str.maketrans("bdfgikmnprstuvxz", "бдфгикмнпрстувхз")
_PREFIXES = {"s": "с", "so": "с о"}
# The authors' own script flips the first two and drops the last.
_MISCODED, _OUTLIER = ("xsin", "xsUm"), "xrix"
_CONTROL_ONSET = "k"


def _nouns() -> list[Record]:
    """Each word form after each variant that Yandex found it with. Compounds are left out."""
    counts: dict[tuple[str, str, str], int] = {}
    for r in _NOUNS.records():
        if "-" in r["form"]:
            continue
        base = " ".join(filter(str.isalpha, r["form"].lower()))
        stress = "initial" if r["stressed_syll"] == "1" else "later"
        counts[base, f"{_PREFIXES['s']} {base}", stress] = int(r["noep"])
        counts[base, f"{_PREFIXES['so']} {base}", stress] = int(r["ep"])
    return [
        {"base": base, "form": form, "count": count, "stress": stress}
        for (base, form, stress), count in counts.items()
        if count
    ]


def _choices() -> Answers:
    items, trials = {}, []
    for r in _RESPONSES.records():
        if r["word"] == _OUTLIER or r["cluster"] == _CONTROL_ONSET:
            continue
        wug = " ".join(r["word"].lower().replace("sh", "ш").translate(_CYRILLIC))
        chosen = "s" if (r["s_better"] == "TRUE") != (r["word"] in _MISCODED) else "so"
        stress = "initial" if r["stress"] == "initial" else "later"
        for label, prefix in _PREFIXES.items():
            item = {"wug": wug, "form": f"{prefix} {wug}"}
            items[wug, label] = item | {"class": label, "stress": stress}
            trials.append({"participant": r["subject"], **item, "value": int(label == chosen)})
    return with_shares(list(items.values()), numbered(trials))


STUDY = tidy_study(
    name="linzen-2013-rus",
    pattern="Russian с and со",
    credit="Linzen, Kasyanenko & Gouskova (2013)",
    task="choice",
    lexicon=_nouns,
    answers=_choices,
    condition=("stress",),
)
