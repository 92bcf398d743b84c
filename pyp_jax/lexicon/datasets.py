"""Published data sets by name, as the tables that a user might have brought."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pyp_jax.lexicon.downloads import fetch
from pyp_jax.lexicon.english import english, packaged_table
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.tables.reading import Row, Table, read_table, read_text

_SIGMORPHON = "Pimentel, Leonard, Ryskina et al., SIGMORPHON 2021 task 0, part 2"
_POLISH = "Granlund et al. (2019) and Haman et al. (2011), in SIGMORPHON 2023"
_SUFFIXES = {"en": "-(e)n", "e": "-e", "er": "-er", "s": "-s"}


class Dataset(NamedTuple):
    """How to load a data set.

    Attributes:
        load: Gives a table with the standard headers, or a lexicon.
        credit: Whom to cite.
        lexicon: For judgements, the name of the lexicon that goes with them.
        by_class: Whether a wug's forms are pooled by class before they are compared.
    """

    load: Callable[[], Table | Lexicon]
    credit: str
    lexicon: str = ""
    by_class: bool = False


def _table(name: str, header: str, rows: Iterable[Sequence[object]]) -> Table:
    cells = [header.split(), *([str(value) for value in row] for row in rows)]
    return Table(name, [Row(line, row) for line, row in enumerate(cells, 1)], ",")


def _rows(name: str) -> list[list[str]]:
    return [row.cells for row in read_table(fetch(name)).rows if not row.cells[0].startswith("#")]


def _records(name: str) -> list[dict[str, str]]:
    header, *rows = _rows(name)
    return [dict(zip(header, row, strict=False)) for row in rows]


def _celex() -> Table:
    rows = _records("albright-hayes-2003/CELEXFull_ipa.tsv")
    pairs = ((r["lemma_ipa"], r["past_ipa"], r["celex_freq"]) for r in rows)
    return _table("albright-hayes-2003", "base form count", pairs)


def _albright_hayes() -> Table:
    """The 41 verbs of the paper's analysis, with ratings adjusted for phonotactics."""
    rows = (
        (
            r["lemma_ipa"],
            # The lexicon writes the vowel of -ed as ɨ, and the wugs as ə.
            r["past_ipa"].replace(f"{r['lemma_ipa']} ə d", f"{r['lemma_ipa']} ɨ d"),
            r["mean_rating_phonotactic_adjusted"],
            "regular" if r["past_type"] == "regular" else "irregular",
            r["lemma"],
        )
        for r in _records("albright-hayes-2003/Wug_ipa.tsv")
        if r["production_prob_phonotactic_resid"] not in ("", "NA")
    )
    return _table("albright-hayes-2003", "wug form rating class spelling", rows)


def _sigmorphon(language: str) -> Table:
    rows = _records(f"sigmorphon-2021/{language}_dat_train.tsv")
    pairs = ((r["wordform1"], r["wordform2"]) for r in rows)
    return _table(f"sigmorphon-2021-{language}", "base form", pairs)


def _is_regular(language: str, wug: str, form: str) -> bool:
    if language == "deu":
        return form.endswith("t")
    if language == "nld":
        return form in (f"{wug[:-1]}d ə", f"{wug[:-1]}t ə") or (form == wug and wug[-3] in "dt")
    voiceless = wug[-1] in "pkfθsʃ"
    return form in (f"{wug} {'t' if voiceless else 'd'}", f"{wug} ɪ d")


def _sigmorphon_ratings(language: str) -> Table:
    """Each participant's ratings, less those of wugs taken for real; else the pooled one."""
    trials: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for r in _records(f"sigmorphon-2021/{language}.judgements.individual.dev"):
        if r["isreal"] != "1":
            trials.setdefault((r["lemma"], r["form"]), []).append((r["past_rating"], r["pid"]))
    rows = []
    for wug, form, _, pooled in _rows(f"sigmorphon-2021/{language}.judgements.dev"):
        label = "regular" if _is_regular(language, wug, form) else "irregular"
        # The wugs are not spaced as the lexicon is (t s for its ts), so the lexicon cuts them.
        item = wug.replace(" ", ""), form.replace(" ", "")
        rows += [(*item, *trial, label, pooled) for trial in trials.get(item, [(pooled, "")])]
    return _table(
        f"sigmorphon-2021-{language}", "wug form rating participant class published_median", rows
    )


def _german_nouns() -> Table:
    """In lower case, as the nonce nouns are."""
    files = ("deu_600.train", "deu.dev", "deu.gold")
    rows = (row for file in files for row in _rows(f"german-plurals/{file}"))
    return _table(
        "german-plurals", "base form cell", ((a.lower(), b.lower(), tag) for a, b, tag in rows)
    )


def _german_plurals() -> Table:
    """Every production, and each form that was only rated with a count of 0."""
    records = _records("german-plurals/study1_data.csv")

    def item(r: dict[str, str]) -> tuple[str, str, str]:
        return r["Q_Lemma"], r["Q_PL_Form"], _SUFFIXES.get(r["Q_PL_Suffix"], "other")

    rows = [(*item(r), 1, r["S_Participant_ID"]) for r in records if r["Q_Task"] == "production"]
    unsaid = {item(r) for r in records if r["Q_Task"] == "rating"} - {row[:3] for row in rows}
    rows += [(*row, 0, "") for row in sorted(unsaid)]
    return _table("german-plurals", "wug form class count participant", rows)


def _polish(name: str, withheld: Callable[[], set[str]] = set) -> Table:
    nouns = withheld()
    rows = (
        (base, form, count, case, lemma)
        for lemma, case, _, base, form, count in _rows("polish-nouns/pol.trn")
        if lemma not in nouns
    )
    return _table(name, "base form count cell spelling", rows)


def _nouns_of_children() -> set[str]:
    return {lemma for lemma, *_ in _rows("polish-nouns/pol.tst")}


def _polish_children() -> Table:
    """A real form's rating is the share of children who produced it."""
    rows = (
        (base, form, share, case, case, lemma, count)
        for lemma, case, _, base, form, count, share in _rows("polish-nouns/pol.tst")
    )
    return _table("polish-children", "wug form rating cell class spelling heard", rows)


def _recounted(name: str, counts: dict[int, float], lacking: int) -> Lexicon:
    rows = sorted(counts)
    notes = (f"Set aside {lacking:,} pasts that the built-in lexicon lacks.",)
    return replace(
        english().take(rows), name=name, counts=tuple(counts[r] for r in rows), notes=notes
    )


def _childes() -> Lexicon:
    """The source's spellings are often archaic, so each verb takes its commonest built-in past."""
    rows = {base: row for row, (base, _) in list(enumerate(english().labels))[::-1]}
    pasts = [(r[0], float(r[3])) for r in _rows("childes-english/en_freq.txt") if r[2] == "V;PST"]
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
    for line in read_text(fetch("english-tagged-frequencies/all.num.o5"), "latin-1").splitlines():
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
        irregular = round(float(rate) * int(answers) / 5)
        rest = group, verb, kind
        rows.append(
            (f"/{ipa}/", f"/{regular}/", round(int(answers) / 5) - irregular, "regular", *rest)
        )
        rows.append((f"/{ipa}/", "*", irregular, "irregular", *rest))
    return _table("cuskley-2015", "wug form count class group spelling type", rows)


LEXICONS = {
    "english": Dataset(english, ""),
    "english-bnc": Dataset(_bnc, "Adam Kilgarriff's list from the British National Corpus"),
    "childes-english": Dataset(_childes, "Kodner, Payne, Khalifa & Liu (2023), from CHILDES"),
    "albright-hayes-2003": Dataset(
        _celex, "Albright & Hayes (2003), from CELEX; IPA by Colin Wilson"
    ),
    **{
        f"sigmorphon-2021-{code}": Dataset(
            partial(_sigmorphon, code), f"{_SIGMORPHON}; extract by Colin Wilson"
        )
        for code in ("eng", "deu", "nld")
    },
    "german-plurals": Dataset(_german_nouns, "Kodner & Khalifa, SIGMORPHON 2022"),
    "polish-nouns": Dataset(partial(_polish, "polish-nouns"), _POLISH),
    "polish-children": Dataset(partial(_polish, "polish-children", _nouns_of_children), _POLISH),
}

JUDGEMENTS = {
    "cuskley-2015": Dataset(
        _cuskley,
        "Cuskley, Colaiori, Castellano, Loreto, Pugliese & Tria (2015), experiment 2",
        "english",
    ),
    "albright-hayes-2003": Dataset(
        _albright_hayes, "Albright & Hayes (2003)", "albright-hayes-2003"
    ),
    **{
        f"sigmorphon-2021-{code}": Dataset(
            partial(_sigmorphon_ratings, code), _SIGMORPHON, f"sigmorphon-2021-{code}"
        )
        for code in ("eng", "deu", "nld")
    },
    "german-plurals": Dataset(
        _german_plurals, "McCurdy, Goldwater & Lopez (2020)", "german-plurals", by_class=True
    ),
    "polish-children": Dataset(_polish_children, _POLISH, "polish-children"),
}
