"""The time of `pyp-jax design`, and its new words beside Wuggy's (Keuleers & Brysbaert 2010).

Both generators learn from one half of a lexicon's bases and follow the same 100 of them. Their
words are judged by the other half, which neither has seen.
"""

import os
import random
import tempfile
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

import pyp_jax as pj
from benchmarks.harness import COMMAND, finish, run, start
from pyp_jax.design.nonce import new_words
from pyp_jax.design.real_words import RealWords
from pyp_jax.learners.baselines.phonotactics import Phonotactics
from pyp_jax.lexicon.attributes import vowels

COMMANDS = [
    "",
    "--islands",
    "--contrast mgl,gcm",
    "--lexicon sigmorphon-2021-deu --contrast mgl,gcm",
]
LEXICONS = {"English": "english", "German": "sigmorphon-2021-deu", "Dutch": "sigmorphon-2021-nld"}
PATTERNS, EACH = 100, 10
_FIRST_LETTER = 0x4E00  # Wuggy takes a printable character for each segment.


def _time_of_children() -> float:
    return os.times().children_user + os.times().children_system


def _timed(options: str) -> dict[str, str]:
    command = [*COMMAND, "design", "--items", 60, "--pool", 100_000, *options.split()]
    with tempfile.TemporaryDirectory() as cache:
        before = _time_of_children()
        run(command, cache)
        took = _time_of_children() - before
    return {"options": f"`{options}`" if options else "none", "CPU time": f"{took:.0f} s"}


def _letters(coded: str) -> str:
    return "".join(chr(_FIRST_LETTER + ord(segment)) for segment in coded)


def _syllables(word: str, nuclei: set[str], onsets: set[str]) -> str:
    """Wuggy's onset:nucleus:coda-onset:..., with the longest onsets that begin some word."""
    runs = ["".join(run) for _, run in groupby(word, nuclei.__contains__)]
    runs = [""] * (word[0] in nuclei) + runs + [""] * (word[-1] in nuclei)
    for at in range(2, len(runs) - 1, 2):
        cut = next(cut for cut in range(len(runs[at]) + 1) if runs[at][cut:] in onsets)
        runs[at] = f"{runs[at][:cut]}-{runs[at][cut:]}"
    return ":".join(runs)


def wuggy_words(lexicon: pj.Lexicon, like: Sequence[tuple[str, ...]]) -> list[str]:
    """Wuggy's default output, coded, with the lexicon as its language."""
    from wuggy import WuggyGenerator
    from wuggy.plugins.baselanguageplugin import BaseLanguagePlugin

    words = sorted({_letters(lexicon.code.encode(base)) for base in lexicon.bases})
    nuclei = set(_letters(lexicon.code.encode(sorted(vowels(lexicon.features)))))
    onsets = {"", *("".join(next(groupby(w, nuclei.__contains__))[1]) for w in words)}
    lines = [f"{w}\t{_syllables(w, nuclei, onsets)}\t1\n" for w in words if nuclei & set(w)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "words.txt")).write_text("".join(lines), "utf-8")

        class Language(BaseLanguagePlugin):
            default_data = os.path.relpath(path, Path(__file__).parent)
            default_word_lexicon = default_neighbor_lexicon = default_lookup_lexicon = default_data
            transform = BaseLanguagePlugin.copy_onc

        generator = WuggyGenerator()
        generator.load("lexicon", Language())
    found = []
    for word in like:
        # It gives up on a word after a second, and not its usual ten, which favours its speed.
        found += generator.generate_classic([_letters(lexicon.code.encode(word))], EACH, 1)
    return ["".join(chr(ord(c) - _FIRST_LETTER) for c in row["pseudoword"]) for row in found]


def our_words(lexicon: pj.Lexicon, like: Sequence[tuple[str, ...]]) -> list[str]:
    """As many as Wuggy is asked for, coded."""
    write = "/{}/".format if lexicon.spelled else str
    texts = [write(lexicon.notation.write(word)) for word in like]
    return new_words(lexicon, PATTERNS * EACH, RealWords(lexicon), texts, 0)["coded"].tolist()


def _trigrams(word: str) -> set[str]:
    return {f"\0{word}\0"[at : at + 3] for at in range(len(word))}


def _compared(language: str, name: str) -> list[dict[str, str]]:
    whole, rng = pj.read_lexicon(name), random.Random(0)
    rows = list({base: row for row, base in enumerate(whole.bases)}.values())
    rng.shuffle(rows)
    seen, unseen = whole.take(rows[::2]), whole.take(rows[1::2])
    judged_by = list(map(whole.code.encode, unseen.bases))
    judge, known = Phonotactics(judged_by), set().union(*map(_trigrams, judged_by))
    like, results = rng.sample(seen.bases, PATTERNS), []
    makers = {
        "pyp-jax": our_words,
        "Wuggy": wuggy_words,
        "real words": lambda *_: list(map(whole.code.encode, like)),
    }
    for maker, make in makers.items():
        began = time.process_time()
        words = make(seen, like)
        rate = len(words) / (time.process_time() - began)
        words = sorted(set(words) - set(judged_by))
        results.append(
            {
                "lexicon": language,
                "words from": maker,
                "mean length": f"{np.mean(list(map(len, words))):.1f}",
                "word-likeness": f"{judge.typicality(words).mean():.2f}",
                "every trigram attested": f"{np.mean([_trigrams(w) <= known for w in words]):.0%}",
                "words a second": "" if maker == "real words" else f"{rate:,.0f}",
            }
        )
    return results


def main() -> None:
    """Run the benchmark."""
    options = start(__doc__, only="commands or wuggy")
    if options.only != "wuggy":
        finish("design", list(map(_timed, COMMANDS)), options)
    if options.only != "commands":
        rows = [row for lexicon in LEXICONS.items() for row in _compared(*lexicon)]
        finish("wuggy", rows, options)


if __name__ == "__main__":
    main()
