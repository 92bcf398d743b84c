"""Invented languages without exceptions, one for each kind of word formation."""

import random
import re

import pandas as pd

import pyp_jax as pj

C, V = "ptkbdɡmnslr", "aeiou"


def stem(rng, syllables=(1, 2, 3), onsets=tuple(C), coda=0.6):
    parts = [rng.choice(onsets) + rng.choice(V)]
    parts += [rng.choice(C) + rng.choice(V) for _ in range(rng.choice(syllables) - 1)]
    return "".join(parts) + rng.choice(C) * (rng.random() < coda)


def long_stem(rng):
    return stem(rng, (2, 3))


def cluster_stem(rng):
    return stem(rng, (2, 3), (*C, "pl", "tr", "kr", "bl", "sk"))


def root(rng):
    return "{}a{}a{}".format(*rng.sample(C, 3))


def varied_root(rng):
    return "{0}{3}{1}{4}{2}".format(*rng.sample(C, 3), *rng.choices(V, k=2))


def stress(word, number):
    at = [match.start() for match in re.finditer(f"[{V}]", word)][number]
    return f"{word[:at]}ˈ{word[at:]}"


def stressed_stem(rng):
    return stress(long_stem(rng), rng.choice([-1, -2]))


def plain(word):
    return word.replace("ˈ", "")


def vowels(word):
    return re.findall(f"[{V}]", word)


def on(make, pattern, result):
    return make, lambda word: re.sub(pattern, result, word, count=1)


LANGUAGES = {
    "total reduplication": (stem, lambda w: w + w),
    "total reduplication with a hyphen": (stem, lambda w: f"{w}-{w}"),
    "total reduplication with affixes": (stem, lambda w: f"ma{w}{w}an"),
    "CV reduplication": (stem, lambda w: w[:2] + w),
    "CV reduplication with a prefix": (long_stem, lambda w: f"naɡ{w[:2]}{w}"),
    "CV reduplication with a suffix": (long_stem, lambda w: f"{w[:2]}{w}in"),
    "CVC reduplication": (long_stem, lambda w: w[:3] + w),
    "syllable reduplication": (
        lambda rng: stem(rng, (1,)) + stem(rng, (1, 2)),
        lambda w: re.sub(f"^(.+?)(?=[{C}][{V}])", r"\1\1", w),
    ),
    "foot reduplication": (long_stem, lambda w: w[:4] + w),
    "reduplication with a fixed vowel": (stem, lambda w: f"{w[0]}e{w}"),
    "reduplication that simplifies onsets": (cluster_stem, lambda w: w[0] + vowels(w)[0] + w),
    "reduplication that shortens vowels": (
        lambda rng: re.sub(f"([{V}])", rng.choice([r"\1", r"\1ː"]), long_stem(rng), count=1),
        lambda w: w[:2] + w,
    ),
    "reduplication after a prefix": (lambda rng: "ma" + long_stem(rng), lambda w: w[:4] + w[2:]),
    "final reduplication": on(long_stem, f"([{C}][{V}][{C}]?)$", r"\1\1"),
    "echo word": (long_stem, lambda w: f"{w}vz{w[1:]}"),
    "infix after the first consonant": (cluster_stem, lambda w: f"{w[0]}um{w[1:]}"),
    "infix before the first vowel": on(cluster_stem, f"([{V}])", r"um\1"),
    "infix after the first vowel": on(cluster_stem, f"([{V}])", r"\1ka"),
    "infix before the last vowel": on(long_stem, f"([{V}][{C}]?)$", r"il\1"),
    "infix before the last consonant": on(long_stem, f"([{C}][{V}]?)$", r"ho\1"),
    "infix after the stressed vowel": on(stressed_stem, f"(ˈ[{V}])", r"\1ka"),
    "infix with reduplication": (long_stem, lambda w: f"{w[0]}um{w[1]}{w}"),
    "template": (root, lambda w: f"{w[0]}u{w[2]}i{w[4]}"),
    "template with a prefix": (root, lambda w: f"ma{w[0]}{w[2]}u{w[4]}"),
    "template over any vowels": (varied_root, lambda w: f"ʔa{w[0]}{w[2]}aː{w[4]}"),
    "template with gemination": (varied_root, lambda w: f"{w[0]}u{w[2]}{w[2]}a{w[4]}"),
    "circumfix": (stem, lambda w: f"ke{w}an"),
    "two circumfixes": (stem, lambda w: f"ɡe{w}t" if w[-1] in V else f"a{w}en"),
    "circumfixes by the first sound": (
        lambda rng: stem(rng, (2, 3), (*C, "", "", "", "", "")),
        lambda w: f"n{w}ti" if w[0] in V else f"ma{w}o",
    ),
    "suffix by syllable count": (stem, lambda w: w + ("ner" if vowels(w)[1:] else "er")),
    "suffix by parity": (
        lambda rng: stem(rng, (1, 2, 3, 4)),
        lambda w: w + ("ta" if len(vowels(w)) % 2 else "mi"),
    ),
    "suffix by stress": (
        stressed_stem,
        lambda w: w + ("su" if vowels(w.split("ˈ")[1])[1:] else "na"),
    ),
    "suffix by harmony": (long_stem, lambda w: w + ("ler" if vowels(w)[-1] in "ei" else "lar")),
    "stress moves to the penult": (
        lambda rng: stress(long_stem(rng), -2),
        lambda w: stress(plain(w) + "mi", -2),
    ),
    "stress moves to the suffix": (stressed_stem, lambda w: plain(w) + "tˈa"),
    "stress moves alone": (
        lambda rng: stress(long_stem(rng), -1),
        lambda w: stress(plain(w), 0),
    ),
    "stress stays": (stressed_stem, lambda w: w + "mi"),
}


def language(name, seed=0, size=200, new=40):
    """A lexicon, and a table of new wugs with their right forms."""
    (make, inflect), rng, bases = LANGUAGES[name], random.Random(seed), {}
    while len(bases) < size + new:
        bases[make(rng)] = None
    pairs = [(base, inflect(base)) for base in bases]
    lexicon = pj.read_lexicon(pd.DataFrame(pairs[:size], columns=["base", "form"]))
    return lexicon, pd.DataFrame(pairs[size:], columns=["wug", "form"])


def accuracy(model, test):
    """The share of wugs whose first form is right, and of those whose right form is listed."""
    found = model.predict(test["wug"].tolist(), explain=False)
    first = found.drop_duplicates("wug")
    return tuple(len(rows.merge(test)) / len(test) for rows in (first, found))
