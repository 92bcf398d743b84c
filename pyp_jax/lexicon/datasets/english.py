"""The built-in English lexicon with other counts, and Cuskley et al.'s (2015) wug test."""

from dataclasses import replace

from pyp_jax.lexicon.datasets.downloads import Pin
from pyp_jax.lexicon.datasets.records import Dataset, PublishedStudy, as_table
from pyp_jax.lexicon.english import english, packaged_table
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.tables.reading import Table, read_text

_CHILDES = Pin(
    "childes-english/en_freq.txt",
    "jkodner05/ACL2023_RealityCheck/c70b84d0c42c0b9ec1e63d0da33029e29d4a316a/data/freq_lists",
    "243fb7c8d07a85e1c2c0b9a4812c39027dca2c3a0d914e04c8fac45de7479615",
)
_BNC = Pin(
    "english-tagged-frequencies/all.num.o5",
    "doranchak/zodiac-killer-ciphers/64e8da01dec711d432cc0129dcd6e8a2bf72cf88/docs/dictionaries",
    "5b6d590086e3eaefac4bd60612801d459f5d7f9a959bc8bc9ed077950bea869f",
)


def _recounted(name: str, counts: dict[int, float], lacking: int) -> Lexicon:
    rows = sorted(counts)
    notes = (f"Set aside {lacking:,} pasts that the built-in lexicon lacks.",)
    return replace(
        english().take(rows), name=name, counts=tuple(counts[r] for r in rows), notes=notes
    )


def _childes() -> Lexicon:
    """The source's spellings are often archaic, so each verb takes its commonest built-in past."""
    rows = {base: row for row, (base, _) in list(enumerate(english().labels))[::-1]}
    pasts = [(r[0], float(r[3])) for r in _CHILDES.rows() if r[2] == "V;PST"]
    counts: dict[int, float] = {}
    for lemma, count in pasts:
        if lemma in rows:
            counts[rows[lemma]] = counts.get(rows[lemma], 0) + count
    lacking = sum(lemma not in rows and lemma != "go" for lemma, _ in pasts)
    heard = _recounted("childes-english", counts, lacking)
    # The built-in lexicon leaves out go, which is the verb that children are best known for.
    return replace(
        heard,
        bases=(("ɡ", "oʊ"), *heard.bases),
        forms=(("w", "ɛ", "n", "t"), *heard.forms),
        counts=(dict(pasts)["go"], *heard.counts),
        labels=(("go", "went"), *heard.labels),
        columns={"class": ("Suppletive", *heard.columns["class"])},
    )


def _bnc() -> Lexicon:
    """Past-tense tags per million words. An undecided tag counts half."""
    rows = {form: row for row, (_, form) in list(enumerate(english().labels))[::-1]}
    counts: dict[int, float] = {}
    lacking = set()
    for line in read_text(_BNC.fetch(), "latin-1").splitlines():
        count, word, tag, _ = line.split()
        if "vvd" in (tags := tag.split("-")) and word in rows:
            counts[rows[word]] = counts.get(rows[word], 0) + int(count) / len(tags) / 100.1
        elif "vvd" in tags:
            lacking.add(word)
    return _recounted("english-bnc", counts, len(lacking))


def _cuskley() -> Table:
    """The paper gives rates by verb, and numbers of answers by type, here shared equally."""
    rows = []
    for verb, ipa, regular, kind, group, rate, answers in packaged_table("cuskley-2015.tsv"):
        irregulars = round(float(rate) * int(answers) / 5)
        regulars = round(int(answers) / 5) - irregulars
        rows += [
            {"wug": f"/{ipa}/", "form": form, "count": count, "class": label}
            | {"group": group, "spelling": verb, "type": kind}
            for form, count, label in (
                (f"/{regular}/", regulars, "regular"),
                ("*", irregulars, "irregular"),
            )
        ]
    return as_table("cuskley-2015", rows)


LEXICONS = {
    dataset.name: dataset
    for dataset in (
        Dataset("english", english, ""),
        Dataset("english-bnc", _bnc, "Adam Kilgarriff's list from the British National Corpus"),
        Dataset("childes-english", _childes, "Kodner, Payne, Khalifa & Liu (2023), from CHILDES"),
    )
}
CUSKLEY = PublishedStudy(
    name="cuskley-2015",
    pattern="English past tenses, from native and non-native speakers",
    credit="Cuskley, Colaiori, Castellano, Loreto, Pugliese & Tria (2015), experiment 2",
    task="production",
    load=_cuskley,
    words=LEXICONS["english"],
)
