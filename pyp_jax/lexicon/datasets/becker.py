"""Becker and colleagues: whether a stem's last consonant voices, in Turkish and in English."""

from collections import defaultdict

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Record
from pyp_jax.lexicon.datasets.tidy import Answers, tidy_study
from pyp_jax.phonology.alphabets import ARPABET

SUBLEXICAL = "kuzum99/sublexical/aa1a4ee827f3f6771089864ecbb7c146b9b44241/examples"
_TURKISH_NOUNS = Pin(
    "becker-2011-tur/training.txt",
    f"{SUBLEXICAL}/turkish",
    "821832d45313ab6abefccc77131472b3805158bd95ec040b95ad1ae69ae8e40c",
)
_TURKISH_WUGS = Pin(
    "becker-2011-tur/testing.txt",
    f"{SUBLEXICAL}/turkish",
    "5d68642021a73a7bfa18bcc3f0b694b7b902f7b225baa6564d89a455e214a164",
)
_ENGLISH_NOUNS = Pin(
    "becker-2012-eng/train.txt",
    f"{SUBLEXICAL}/english_plural",
    "01fa94cb0345885eb3df2256740101cc67a61efcdea06caa3ebcc651ba29ec68",
)
_ENGLISH_WUGS = Pin(
    "becker-2012-eng/test.txt",
    f"{SUBLEXICAL}/english_plural",
    "2cd19c89d6f2acadcba6687ae330f942655bb2490229dcf0c9e050e2e2532235",
)
_VOICED = {"p": "b", "t": "d", "ʧ": "ʤ", "k": "ɡ", "f": "v", "θ": "ð"}
_TURKISH_VOWELS = "aeiouyøɯ"
_TURKISH_SPEAKERS = 24
_STRESS = {"1": "ˈ", "2": "ˌ"}


def _turkish_nouns() -> list[Record]:
    """A noun that varies has two forms that count half each. The suffix is always written i."""
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for base, form, weight in _TURKISH_NOUNS.rows():
        weights[base, form] += float(weight)
    return [{"base": base, "form": form, "count": n} for (base, form), n in weights.items()]


def _turkish_choices() -> Answers:
    """The source gives the share of alternating choices. After a vowel, k alternates with zero."""
    items: list[Record] = []
    for wug, share in _TURKISH_WUGS.rows():
        *stem, last = wug.split()
        voiced = [] if last == "k" and stem[-1] in _TURKISH_VOWELS else [_VOICED[last]]
        items += [
            {"wug": wug, "form": form, "class": label, "value": value, "n": _TURKISH_SPEAKERS}
            for form, label, value in (
                (" ".join([*stem, *voiced, "i"]), "alternating", float(share)),
                (f"{wug} i", "faithful", 1 - float(share)),
            )
        ]
    return Answers(items)


def _from_arpabet(word: str) -> str:
    segments = (_STRESS.get(symbol[-1], "") + ARPABET[symbol] for symbol in word.split())
    return " ".join(segments).replace("ɝ", "ɚ")


def _english_nouns() -> list[Record]:
    """The two plurals of a noun in f or θ share its count of 1."""
    rows = dict.fromkeys(map(tuple, _ENGLISH_NOUNS.rows()))
    return [
        {"base": _from_arpabet(base), "form": _from_arpabet(form), "count": (*weight, 1)[0]}
        for base, form, *weight in rows
    ]


def _english_ratings() -> Answers:
    """Each wug has one rating, from 1 for its voiceless plural to 7 for its voiced one."""
    items: list[Record] = []
    for word, final, shape, *_, rating in (row for row in _ENGLISH_WUGS.rows() if len(row) > 1):
        wug = _from_arpabet(word)
        items.append(
            {"wug": wug, "form": f"{wug[:-1]}{_VOICED[final]} z", "class": "voiced"}
            | {"value": rating, "shape": shape, "final": final}
        )
    return Answers(items)


TURKISH = tidy_study(
    name="becker-2011-tur",
    pattern="Turkish voicing in the possessive",
    credit="Becker, Ketrez & Nevins (2011)",
    task="choice",
    lexicon=_turkish_nouns,
    answers=_turkish_choices,
)
ENGLISH = tidy_study(
    name="becker-2012-eng",
    pattern="English plurals such as leaves",
    credit="Becker, Nevins & Levine (2012)",
    task="rating",
    lexicon=_english_nouns,
    answers=_english_ratings,
)
