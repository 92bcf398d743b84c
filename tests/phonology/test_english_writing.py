"""Pasts and nonce words are spelled as people would, and read back as they were meant."""

import csv
import random
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyp_jax.lexicon.english import english, pronounce, pronounce_past, real_pasts, spell
from pyp_jax.phonology.english_letters import spell_nonce, spellings
from pyp_jax.phonology.english_pasts import read_past, spell_past
from pyp_jax.phonology.english_sounds import CONSONANTS, VOWELS, regular_past
from pyp_jax.phonology.english_words import is_english_word
from pyp_jax.phonology.spelling import transcribe

PASTS = """
splink splɪŋkt splinked, splink splæŋk splank, splink splɔt splought, plit plɪtəd plitted,
plit plɪt plit, queed kwɛd qued, gleed ɡlɛd gled, bize boʊz boze, bize baɪzd bized,
drice dɹoʊs droce, drice dɹɪs driss, bredge bɹoʊdʒ broge, chake tʃʊk chook, fro fɹu frew,
sny snaɪd snied, zay zeɪd zayed, zay zɛd zed, snell snɛlt snelt, snell snoʊld snold,
fleep flɛpt flept, bleave blɛft bleft, glend ɡlɛnt glent, pream pɹɛmt preamt, pream pɹimt preemt,
blane bleɪnt blaint, kive kaɪvt kive't, snear snɝd sneard, gare ɡɔɹ gore, scrind skɹaʊnd scround,
scag skɛɡ skeg, quoke kwʌk quuck, gry'nt ɡɹaɪntəd gry'nted, gry'nt ɡɹoʊnt groant, plox plɑkst ploxed,
stur stɝd sturred, fronic fɹɑnɪkt fronicked, blossit blɔsɪtəd blossited, outsplit aʊtsplɪtəd outsplitted,
flummerize flʌmɚoʊz flummeroze, splinker splæŋkɚ splanker, Splink splʌŋk Splunk, SPLINK splɪŋkt SPLINKED,
queed kwɛdəd quedded, gare ɡɑɹ gar, go wɛnt went, go ɡoʊd goed, have hæd had, pay peɪd paid, read ɹɛd read, catch kɔt caught
"""


@pytest.mark.parametrize("case", PASTS.split(","))
def test_a_past_is_spelled_and_read_back(case):
    wug, ipa, spelling = case.split()
    assert spell(pronounce(f"/{ipa}/"), wug) == spelling
    assert pronounce_past(spelling, wug) == pronounce(f"/{ipa}/")


@pytest.mark.parametrize(
    ("wug", "spelling", "ipa"),
    [
        ("plit", "plited", "plɪtəd"),
        ("zay", "zaid", "zeɪd"),
        ("sny", "snyed", "snaɪd"),
        ("bize", "bose", "boʊz"),
        ("gleed", "glead", "ɡlɛd"),
        ("gleed", "gledd", "ɡlɛd"),
        ("splink", "splaught", "splɔt"),
        ("splink", "splanked", "splæŋkt"),
        ("swit", "swat", "swæt"),
        ("/kluz/", "close", "kloʊz"),
        ("/ɡɛz/", "gezzed", "ɡɛzd"),
        ("/ɡɛz/", "gizz", "ɡɪz"),
    ],
)
def test_other_spellings_are_read_in_the_light_of_the_wug(wug, spelling, ipa):
    assert pronounce_past(spelling, wug) == pronounce(f"/{ipa}/")


def test_real_words_are_looked_up():
    assert pronounce("pint") == pronounce("/paɪnt/") != transcribe("pint")
    assert [list(real_pasts(verb)) for verb in ("be", "Have", "tear")] == [
        ["was", "were"],
        ["had"],
        ["tore"],
    ]
    assert {"be", "do", "go", "have"}.isdisjoint(verb for verb, _ in english().labels)


@pytest.mark.parametrize(("is_regular", "least"), [(True, 0.99), (False, 0.9)])
def test_real_verbs_without_looking_them_up(is_regular, least):
    """The rules were written with the verbs of even hash in view, so these are the odd ones."""
    lexicon, attested = english(), {}
    for (verb, past), base, form in zip(lexicon.labels, lexicon.bases, lexicon.forms, strict=True):
        if zlib.crc32(verb.encode()) % 2 and (form == regular_past(base)) == is_regular:
            attested.setdefault((form, verb, base), []).append(past)
    spelled = sum(spell_past(*key) in pasts for key, pasts in attested.items())
    read = sum(read_past(pasts[0], *key[1:]) == key[0] for key, pasts in attested.items())
    print(f"Of {len(attested)}: {spelled} spelled, {read} read")
    assert min(spelled, read) >= least * len(attested)


def test_albright_and_hayes_s_pasts(data):
    lines = (data / "albright-hayes-2003" / "Wug_ipa.tsv").read_text("utf-8").splitlines()
    symbols = {"a": "ɑ", "g": "ɡ", "ɚ": "ɝ"}
    spelled = read = 0
    for row in (rows := list(csv.DictReader(lines[1:], delimiter="\t"))):
        base, form = (
            tuple(symbols.get(s, s) for s in row[name].split())
            for name in ("lemma_ipa", "past_ipa")
        )
        spelled += spell_past(form, row["lemma"], base) == row["past_orth"]
        read += read_past(row["past_orth"], row["lemma"], base) == form
    print(f"Of {len(rows)}: {spelled} spelled, {read} read")
    assert min(spelled, read) >= 0.95 * len(rows)


SOUNDS = st.lists(st.sampled_from(sorted(VOWELS | CONSONANTS)), min_size=1, max_size=8).map(tuple)
SPELLINGS = st.text("abcdegilnoqrstuy'-", min_size=1, max_size=9).filter(lambda t: t.strip("'-"))


@given(SPELLINGS, SOUNDS, SPELLINGS)
def test_anything_can_be_spelled_and_read(wug, form, past):
    assert set(spell(form, wug)) <= set("abcdefghijklmnopqrstuvwxyz'-")
    assert set(pronounce_past(past, wug)) <= VOWELS | CONSONANTS


@given(SOUNDS)
def test_every_sound_has_letters(word):
    assert all(next(spellings(word, start))[1] for start in range(len(word)))


def test_nonce_words_are_read_as_intended():
    monosyllables = [b for b in english().bases if len(VOWELS.intersection(b)) == 1]
    parts = [
        (word[:at], word[at:])
        for word in monosyllables
        for at in [next(i for i, segment in enumerate(word) if segment in VOWELS)]
        if VOWELS.isdisjoint(word[at + 1 :])
    ]
    choose = random.Random(0).choice
    words = {choose(parts)[0] + choose(parts)[1] for _ in range(1000)}
    found = {word: spell_nonce(word) for word in words if not is_english_word(word)}
    spelled = {word: text for word, text in found.items() if text}
    print(f"Of {len(found)}: {len(spelled)} spelled")
    assert len(spelled) > 0.9 * len(found)
    assert all(pronounce(text) == word for word, text in spelled.items())
    assert not any(map(is_english_word, spelled.values()))


def test_what_english_cannot_spell():
    assert spell_nonce(("x", "a")) is None
    assert spell_nonce(()) is None


@pytest.mark.parametrize(
    "word", ["went", "Scrim", "don't", "thrushes", ("k", "ɔ", "d"), ["ʃ", "u"]]
)
def test_real_words(word):
    assert is_english_word(word)


@pytest.mark.parametrize("word", ["splink", "phrog", ("s", "p", "l", "ɪ", "ŋ")])
def test_nonce_words(word):
    assert not is_english_word(word)
