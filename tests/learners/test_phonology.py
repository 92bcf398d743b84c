from itertools import product

import pandas as pd
import pytest

import pyp_jax as pj


@pytest.fixture(scope="module")
def english():
    return pj.MinimalGeneralization(replicates=0).fit(pj.read_lexicon("english"))


def best(model, wug):
    return model.predict(wug)["form"][0]


def test_illegal_sequences_are_induced_and_the_best_supported_repair_wins(english):
    repairs = dict(english.repairs)
    assert {repairs[s] for s in ("kd", "pd", "td", "dd")} == {"kt", "pt", "təd", "dəd"}
    assert "bd" not in repairs


def test_repairs_keep_to_the_boundary_unless_the_java_way_is_asked_for(english):
    assert best(english, "/ʌpdeɪt/") == "ʌpdeɪtəd"
    lexicon = pj.read_lexicon("english", illegal="pd,kd,td,dd").sample(3000)
    assert best(pj.MinimalGeneralization().fit(lexicon), "/ʌpdeɪt/") == "ʌpdeɪtəd"
    assert best(pj.MinimalGeneralization(repairs="anywhere").fit(lexicon), "/ʌpdeɪt/") == "ʌpteɪtəd"


def test_repairs_spread_to_new_segments_by_their_features(english):
    assert english.predict("/bɑx/")["form"].tolist() == ["bɑxt"]
    assert best(english, "/bɑɣ/") == "bɑɣd"


def fitted(rows, **options):
    return pj.MinimalGeneralization().fit(pj.read_lexicon(pd.DataFrame(rows), **options))


STEMS = ["".join(sounds) for sounds in product("tbmlsn", "aiu")]


@pytest.mark.parametrize("illegal", [None, "kd"])
def test_a_narrow_repair_is_ordered_before_the_wide_one_that_would_bleed_it(illegal):
    rows = [(s + end, f"{s}{end}da") for s in STEMS for end in ("", "l", "n", "s")]
    rows += [(f"{s}k", f"{s}gda") for s in STEMS] + [(f"{s}sk", f"{s}sda") for s in STEMS[:5]]
    model = fitted(rows, illegal=illegal)
    assert [repair for repair in model.repairs if "k" in repair[0]] == [("skd", "sd"), ("kd", "gd")]
    assert (best(model, "fok"), best(model, "fosk")) == ("fogda", "fosda")


def test_a_prefix_is_repaired_too():
    rows = [
        (first + s, ("im" if first in "pb" else "in") + first + s)
        for s in STEMS
        for first in "pbtds"
    ]
    assert {("np", "mp"), ("nb", "mb")} <= set(fitted(rows).repairs)


def test_rival_classes_are_not_taken_for_phonology():
    stems = [s + end for s in STEMS for end in "kpln"]
    assert fitted([(s, s + ("ta" if i % 3 else "da")) for i, s in enumerate(stems)]).repairs == []
