import csv
import itertools
import string
from pathlib import Path

import pytest

import pyp_jax
from pyp_jax.phonology.spelling import transcribe
from pyp_jax.runtime.errors import InputError


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("splink", "s p l ɪ ŋ k"),
        ("wug", "w ʌ ɡ"),
        ("dake", "d eɪ k"),
        ("sleen", "s l i n"),
        ("quoke", "k w oʊ k"),
        ("thring", "θ ɹ ɪ ŋ"),
        ("snodge", "s n ɑ dʒ"),
        ("knope", "n oʊ p"),
        ("phlome", "f l oʊ m"),
        ("vight", "v aɪ t"),
        ("zoach", "z oʊ tʃ"),
        ("floy", "f l ɔɪ"),
        ("jurp", "dʒ ɝ p"),
        ("yeb", "j ɛ b"),
        ("tomble", "t ɑ m b ə l"),
        ("glorpify", "ɡ l ɔ ɹ p ə f aɪ"),
        ("gled", "ɡ l ɛ d"),
        ("sked", "s k ɛ d"),
        ("gry'nt", "ɡ ɹ aɪ n t"),
        ("shy’nt", "ʃ aɪ n t"),
        ("out-splink", "aʊ t s p l ɪ ŋ k"),
        ("flummerize", "f l ʌ m ɚ aɪ z"),
    ],
)
def test_nonce_words_get_their_regular_reading(spelling, expected):
    assert transcribe(spelling) == tuple(expected.split())


def test_case_is_ignored():
    assert transcribe("SPLINK") == transcribe("Splink") == transcribe("splink")


def test_any_letters_give_segments_of_the_lexicon():
    verbs = Path(pyp_jax.__file__).parent / "data" / "english-verbs.tsv"
    rows = csv.DictReader(verbs.read_text("utf-8").splitlines(), delimiter="\t")
    inventory = {segment for row in rows for segment in row["base"].split()}
    pairs = map("".join, itertools.product(string.ascii_lowercase, repeat=2))
    for spelling in [*string.ascii_lowercase, *pairs, string.ascii_lowercase]:
        segments = transcribe(spelling)
        assert segments, spelling
        assert set(segments) <= inventory, spelling


@pytest.mark.parametrize(
    ("spelling", "offenders"),
    [
        ("splɪŋk", "'ɪ', 'ŋ'"),
        ("wug 22", "' ', '2'"),
        ("wug_it", "'_'"),
        # Lower-casing would turn this sign into a plain k.
        ("splin\N{KELVIN SIGN}", "'\N{KELVIN SIGN}'"),
    ],
)
def test_other_characters_are_named_with_the_word(spelling, offenders):
    with pytest.raises(InputError) as error:
        transcribe(spelling)
    assert repr(spelling) in str(error.value)
    assert f"not {offenders}." in str(error.value)


@pytest.mark.parametrize("spelling", ["", "'-"])
def test_empty_spelling_is_refused(spelling):
    with pytest.raises(InputError, match="empty"):
        transcribe(spelling)


def in_our_notation(ipa):
    # The file marks no stress, so it writes ɚ for the stressed vowel that is our ɝ.
    symbols = {"a": "ɑ", "g": "ɡ", "ɚ": "ɝ"}
    return tuple(symbols.get(symbol, symbol) for symbol in ipa.split())


def test_albright_hayes_wugs(data):
    lines = (data / "albright-hayes-2003" / "Wug_ipa.tsv").read_text("utf-8").splitlines()
    wugs = {row["lemma"]: row["lemma_ipa"] for row in csv.DictReader(lines[1:], delimiter="\t")}
    right = sum(
        in_our_notation(" ".join(transcribe(wug))) == in_our_notation(ipa)
        for wug, ipa in wugs.items()
    )
    assert len(wugs) == 58
    assert right >= 57
