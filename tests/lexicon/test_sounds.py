import unicodedata

import pandas as pd
import pytest

import pyp_jax as pj
from pyp_jax.phonology.automatic import describe
from pyp_jax.phonology.features import Features

PAIRS = [("t͡ʃiːɡ", "t͡ʃiːɡd"), ("baɪ", "baɪd"), ("ⁿdãl", "ⁿdãld")]
SEGMENTS = (("tʃ", "iː", "ɡ"), ("b", "aɪ"), ("ⁿd", "a\u0303", "l"))


def read(pairs, **options):
    return pj.read_lexicon(pd.DataFrame(pairs, columns=["base", "form"]), **options)


def spaced(text):
    for segment in ("t͡ʃ", "iː", "aɪ", "ⁿd", "ã"):
        text = text.replace(segment, f" {segment} ")
    return " ".join(text.replace("ɡd", "ɡ d").replace("ld", "l d").split())


@pytest.mark.parametrize(
    "retype",
    [
        str,
        spaced,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("ɡ", "g").replace("ː", ":"),
        lambda text: text.replace("\u0361", "\u035c"),
        lambda text: text.replace("\u0361", ""),
        lambda text: text.replace("t͡ʃ", "ʧ"),
        lambda text: f"/{text}./",
    ],
)
def test_ways_of_typing_ipa(retype):
    assert read([tuple(map(retype, pair)) for pair in PAIRS]).bases == SEGMENTS


def best(lexicon, wug):
    return pj.Ending().fit(lexicon).predict(wug)["form"][0]


def test_forms_are_written_as_the_lexicon_is_and_keep_the_wug_s_marks():
    assert best(read([("p a g", "p a g t͡s"), ("t a:", "t a: t͡s")]), "ɡaː") == "ɡ aː t͡s"
    assert best(read([("ˈpa.ta", "ˈpa.tan"), ("ˈki", "ˈkin")]), "ti.ˈka") == "ti.ˈkan"
    assert best(read([("p a", "p a n"), ("k i", "k i n")]), "k ia") == "k i a n"


def test_tones_are_kept_and_have_features():
    lexicon = read([("má", "màa"), ("pa˥", "pa˩")])
    rows = lexicon.features.rows
    assert len({rows[s] for s in ("a", "a\u0301", "a\u0300", "˥", "˩")}) == 5


def test_umlauts_are_front_and_no_mark_is_lost():
    features = read([("kʲäküö", "kauo")]).features
    assert len(set(features.rows.values())) == len(features.rows) == 8
    back = {s: row[features.names.index("back")] for s, row in features.rows.items()}
    assert [back[vowel + mark] for mark in ("", "\u0308") for vowel in "aou"] == [1, 1, 1, 0, 0, 0]


LETTERS = (
    "pbtdʈɖcɟkɡqɢʔmɱnɳɲŋɴʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟʘǀǃǂǁɓɗʄɠʛʍwɥʜʢʡɕʑɺɧɫ"
    "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿ"
)


def test_distinct_sounds_have_distinct_features():
    marks = ["", *"ːʰʷʲˠˤ\u0303\u0329\u0324\u032a"]
    clusters = [
        "kʼ",
        "n̥",
        "b̥",
        "ɔ˞",
        "ts",
        "tʃ",
        "tɕ",
        "dz",
        "dʒ",
        "pf",
        "kp",
        "ⁿd",
        "nj",
        "aɪ",
        "ai",
        "aj",
        "ɔɪ",
        "ɔʏ",
    ]
    segments = [letter + mark for letter in LETTERS for mark in marks] + clusters
    by_row = {}
    for segment, row in Features.from_ipa(segments).rows.items():
        by_row.setdefault(row, []).append(segment)
    assert [tied for tied in by_row.values() if len(tied) > 1] == [["lˠ", "ɫˠ"]]


def test_glottals_are_not_dorsal_and_low_central_vowels_are_back():
    assert [s for s in "hɦʔħkɡxŋqt" if describe(s)["dors"] == 1] == list("kɡxŋq")
    assert [describe(s)["back"] for s in "aɐɑeæ"] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("te_o", "t e̞"),
        ("ta_T", "t a̋"),
        ("at_}", "a t̚"),
        ("ta_1", "t a ¹"),
        ("J\\_<a_+", "ʄ a̟"),
        ("t-Sat_Sa", "t ʃ a tʃ a"),
    ],
)
def test_x_sampa_diacritics(text, segments):
    lexicon = read([(text, text + "s")], alphabet="x-sampa")
    assert lexicon.bases[0] == tuple(segments.split())
    assert best(lexicon, text) == text + "s"


def test_a_raised_nasal_follows_its_letter_unless_it_always_precedes_a_consonant():
    assert read([("dⁿa", "dⁿata")]).bases[0] == ("dⁿ", "a")
    assert read([("saⁿ", "saⁿta")]).forms[0] == ("s", "aⁿ", "t", "a")
    assert read([("saⁿda", "saⁿdal")]).bases[0] == ("s", "a", "ⁿd", "a")


def test_a_space_between_short_words_is_kept():
    phrases = read([("go up", "god up"), ("do it", "dod it"), ("ko ta", "kod ta")])
    assert (phrases.bases[0], best(phrases, "bo up")) == (tuple("ɡo up"), "bod up")
    nouns = read([("okul", "okullar"), ("kat", "katlar")])
    assert [best(nouns, wug) for wug in ("ak at", "a k a t")] == ["ak atlar", "akatlar"]
    assert best(nouns, "a ka o") == "a ka olar"


def test_arpabet_and_x_sampa():
    arpabet = read([("W AO1 K", "W AO1 K T"), ("K IH1 S", "K IH1 S T")], alphabet="arpabet")
    sampa = read([('"wO:k', '"wO:kt'), ("r\\Is", "r\\Ist")], alphabet="x-sampa")
    assert (arpabet.bases[0], sampa.bases) == (
        ("w", "ˈɔ", "k"),
        (("w", "ˈɔː", "k"), ("ɹ", "ɪ", "s")),
    )
    assert (best(arpabet, "S IH2 K"), best(sampa, '"r\\O:k')) == ("S IH2 K T", '"r\\O:kt')
    with pytest.raises(pj.InputError, match="line 3: 'QQ' is not ARPAbet"):
        read([("K AA", "K AA T"), ("QQ AA", "QQ AA T")], alphabet="arpabet")


def test_any_script():
    russian = read([("стол", "столы"), ("зуб", "зубы"), ("край", "краи")])
    assert best(russian, "бул") == "булы"
    assert "no features" in " ".join(russian.notes)
    assert best(read([("किताब", "किताबें"), ("रात", "रातें")]), "बात") == "बातें"


FEATURES = "segment,syl,high,sonority\nsh,-,0,1\nlj,-,,3\ns,-,0,1\nN,-,+,2\nn,-,-,2\na,+,-,5\n"


@pytest.mark.parametrize("columns", [slice(None), ["syl", "note", "segment", "high", "sonority"]])
def test_own_symbols_and_features(write, columns):
    table = pd.read_csv(write("plain.csv", FEATURES), dtype=str).assign(note="checked")
    path = write("features.csv", table.loc[:, columns].to_csv(index=False))
    lexicon = read([("shaN", "shaNa"), ("ljan", "ljana")], features=path)
    assert lexicon.bases == (("sh", "a", "N"), ("lj", "a", "n"))
    assert [lexicon.features.rows[s] for s in ("sh", "lj", "N")] == [
        (0, -1, 1),
        (0, -1, 3),
        (0, 1, 2),
    ]
    assert pj.MinimalGeneralization().fit(lexicon).predict("asaN")["wug"][0] == "asaN"
    with pytest.raises(pj.InputError, match="'z', which the lexicon lacks"):
        pj.Ending().fit(lexicon).predict("zan")
    with pytest.raises(pj.InputError, match=r"'p' in pan \(line 2\)\n  'u' in panu"):
        read([("pan", "panu")], features=path)


def test_own_symbols_without_features():
    lexicon = read([("sh a N", "sh a N a"), ("lj a n", "lj a n a")])
    assert lexicon.bases == (("sh", "a", "N"), ("lj", "a", "n"))
    assert len(set(lexicon.features.rows.values())) == 5
    assert best(lexicon, "ljaN") == "lj a N a"


def test_phoible_s_features(write):
    signs = ["-,-", "+,-", '-,"+,-,+"', "-,+"]
    rows = [*zip(["t", "a", "ntn", "n"], signs, strict=True), ("t\u0320ʃ", "-,0"), ("an", "+,+")]
    rows += [(f"k{chr(0x4E00 + number)}", "-,-") for number in range(300)]
    lines = [f"{inventory},{s},FALSE,{values}" for inventory in (1, 2) for s, values in rows]
    path = write("phoible.csv", "\n".join(["InventoryID,Phoneme,Marginal,syllabic,nasal", *lines]))
    lexicon = read([("tʃa", "tʃan"), ("ta", "tan")], features=path)
    assert lexicon.forms == (("tʃ", "a", "n"), ("t", "a", "n"))
    assert lexicon.features.rows == {"a": (1, 0), "n": (0, 1), "t": (0, 0), "tʃ": (0, -1)}


def test_segments_with_the_same_features_are_named(write):
    path = write("features.csv", "segment,syl\na,+\nt,-\nk,-\n")
    assert "The features do not tell these segments apart: k=t." in (
        read([("ta", "tak")], features=path).notes
    )
