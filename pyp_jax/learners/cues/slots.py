"""Reading words into slots, such as the last segment or the number of syllables.

A slot holds one number for each word. For a segment that is its code, and 0 where there is none.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from pyp_jax.morphology.halves import answer_groups
from pyp_jax.morphology.places import Landmark, Place
from pyp_jax.morphology.questions import Question
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text

Slots = dict[str, Int[np.ndarray, " rows"]]

MOST_COUNTED = 3
"""Counts of syllables and of consonants stop here, so that this means "or more"."""


def _without_stress(text: Text) -> Int[np.ndarray, " places"]:
    """The segments of a text, with no stress on any vowel."""
    every = "".join(map(chr, range(len(text.sounds.code.segments) + 1)))
    return np.array(list(map(ord, text.sounds.without_stress(every))))[text.segments]


def is_vowel(sounds: Sounds, codes: np.ndarray) -> np.ndarray:
    """Whether each code is a vowel's."""
    return np.isin(codes, list(map(ord, sounds.vowels)))


def word_slots(text: Text, from_start: bool, hiatus: bool, questions: Sequence[Question]) -> Slots:
    """What words are like, seen from the edge where they change.

    Args:
        text: The words.
        from_start: Whether that edge is their start, as it is for prefixes.
        hiatus: Whether adjacent vowels are separate syllables.
        questions: What the lexicon's changes were found to depend on.

    Returns:
        `edge1` to `edge4`, the segments from that edge inwards, and `far1`, the one at the other
        edge; `vowel1` to `vowel3`; `rime1` to `rime4`, the segments up to the nearest nucleus;
        `onset`, the one beyond it; `coda`, how many consonants stand at the edge; `syllables`;
        `stress`, which vowel has it, counted from 1; and `answers` to the questions.
    """
    segments, lengths = _without_stress(text), text.lengths
    edge, inwards = (text.starts, 1) if from_start else (text.stops - 1, -1)

    def segment(depth: np.ndarray | int) -> Int[np.ndarray, " words"]:
        is_inside = (depth >= 0) & (depth < lengths)
        return segments.take(edge + inwards * depth, mode="clip") * is_inside

    is_nucleus = is_vowel(text.sounds, segments)
    places = np.flatnonzero(is_nucleus)
    first, beyond = np.searchsorted(places, text.starts), np.searchsorted(places, text.stops)
    vowels, places = beyond - first, np.append(places, 0)

    def vowel_depth(number: np.ndarray | int) -> Int[np.ndarray, " words"]:
        place = places.take(first + number if from_start else beyond - 1 - number, mode="clip")
        return np.where((number >= 0) & (number < vowels), abs(place - edge), lengths)

    coda, stressed = vowel_depth(0), text.locate(Place(Landmark.STRESS))
    before_stress = np.searchsorted(places[:-1], text.starts + stressed) - first
    stress = before_stress + 1 if from_start else vowels - before_stress
    # Unless the lexicon has segments for diphthongs, adjacent vowels are one nucleus.
    joined = np.append(False, is_nucleus[1:] & is_nucleus[:-1]) & (not hiatus)
    nuclei = (is_nucleus & ~joined).cumsum()
    rime = coda + 1 + ((vowel_depth(1) == coda + 1) & (vowels > 1) & (not hiatus))
    return {
        **{f"edge{depth + 1}": segment(depth) for depth in range(4)},
        "far1": segment(lengths - 1),
        **{f"vowel{number + 1}": segment(vowel_depth(number)) for number in range(3)},
        **{f"rime{depth + 1}": segment(depth) * (depth < rime) for depth in range(4)},
        "onset": segment(rime),
        "coda": coda.clip(max=MOST_COUNTED),
        "syllables": (nuclei[text.stops] - nuclei[text.starts - 1]).clip(max=MOST_COUNTED),
        "stress": stress.clip(max=MOST_COUNTED) * (stressed >= 0),
        "answers": answer_groups(questions, text),
    }


def site_slots(
    text: Text,
    word: Int[np.ndarray, " sites"],
    position: Int[np.ndarray, " sites"],
    width: Int[np.ndarray, " sites"],
) -> Slots:
    """What lies around stretches of words.

    That is the segment to the `left` and to the `right`, and how many vowels come `earlier` and
    `later`.
    """
    segments = _without_stress(text)
    start = text.starts[word] + position
    stop, vowels = start + width, is_vowel(text.sounds, segments).cumsum()
    return {
        "left": segments[start - 1],
        "right": segments[stop],
        "earlier": (vowels[start - 1] - vowels[text.starts[word] - 1]).clip(max=MOST_COUNTED),
        "later": (vowels[text.stops[word]] - vowels[stop - 1]).clip(max=MOST_COUNTED),
    }
