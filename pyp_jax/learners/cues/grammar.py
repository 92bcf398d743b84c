"""The regression for one half of a lexicon's changes: its cues, its training and its harmonies."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.cues.columns import Attribute
from pyp_jax.learners.cues.gaps import Gaps, find_gaps, gap_keys
from pyp_jax.learners.cues.options import Options, Weights
from pyp_jax.learners.cues.slots import Slots, site_slots, word_slots
from pyp_jax.learners.cues.traits import trait_table
from pyp_jax.learners.cues.views import Sightings, View, keys_of
from pyp_jax.learners.cues.words import Words
from pyp_jax.lexicon.attributes import has_diphthongs
from pyp_jax.morphology.halves import FRONT, Half
from pyp_jax.morphology.places import ANYWHERE, START
from pyp_jax.morphology.questions import Question
from pyp_jax.runtime.cache import Arrays, json_array

_WORDS_FOR_EACH_RARE_CUE = 2500  # In a larger lexicon, a cue of one word would get no weight.
_LEAST_FOR_SITES = 2
_GAP_SLOTS = "edge1", "answers"


class Choices(NamedTuple):
    """Some words, with the changes that each could take.

    Attributes:
        words: With their attributes.
        word: Of each option, ascending.
        change: Of each option.
        position: Of its focus.
        violations: Each option's, by the name of the constraint.
    """

    words: Words
    word: Int[np.ndarray, " options"]
    change: Int[np.ndarray, " options"]
    position: Int[np.ndarray, " options"]
    violations: Mapping[str, Float[np.ndarray, " options"]] = {}


class Lesson(NamedTuple):
    """What a regression is fitted to.

    Attributes:
        choices: The lexicon's.
        counts: How often each option was chosen.
        tempering: What the counts are multiplied by. That is the same, for the mode, as
            multiplying the prior's variance by it.
    """

    choices: Choices
    counts: Float[np.ndarray, " options"]
    tempering: float


class Reader:
    """Finds the cues of words and of their options.

    Attributes:
        half: Its changes have no conditions.
        questions: What they depend on.
        attributes: The user's.
        word_views: What is seen of words.
        option_views: What is seen of options.
        gap_slots: Those whose values can have gaps.
        from_start: Whether most words change at their start.
    """

    def __init__(
        self,
        half: Half,
        questions: Sequence[Question],
        attributes: Sequence[Attribute],
        word_views: Sequence[View],
        option_views: Sequence[View],
    ) -> None:
        self.half, self.questions, self.attributes = half, questions, attributes
        self.word_views, self.option_views = word_views, option_views
        self.gap_slots = [name for name in _GAP_SLOTS if any(name in v.slots for v in word_views)]
        self.gap_slots += [each.slot for each in attributes if not each.is_quantity]
        places = [change.focus.place for change in half.changes]
        is_prefix = np.array([place == START for place in places])
        self.from_start = bool(half.which == FRONT or is_prefix[half.change].mean() > 0.5)
        self.widths = np.array([len(change.focus.old) for change in half.changes])
        is_free = np.array([place == ANYWHERE for place in places])
        self._has_sites = is_free & (np.bincount(half.change) >= _LEAST_FOR_SITES)
        self._hiatus = has_diphthongs(half.sounds.features)

    def slots(self, words: Words) -> tuple[Slots, dict[str, Float[np.ndarray, " words"]]]:
        """The slots of some words, and how much they have of each attribute."""
        slots, amounts = word_slots(words.text, self.from_start, self._hiatus, self.questions), {}
        for attribute, values in zip(self.attributes, words.values, strict=True):
            slots[attribute.slot], amounts[attribute.slot] = attribute.encode(values)
        return slots, amounts

    def of_words(self, words: Words) -> Sightings:
        """The cues of some words."""
        return Sightings(self.word_views, *self.slots(words), len(words.text), words.text.sounds)

    def gap_keys(self, choices: Choices) -> Int[np.ndarray, "slots options"]:
        """Where each option could fall into a gap. A user's constraints replace these."""
        names = [] if choices.violations else self.gap_slots
        return gap_keys(names, self.slots(choices.words)[0], choices.word, choices.change)

    def of_options(self, choices: Choices) -> tuple[Sightings, Int[np.ndarray, " described"]]:
        """The cues of those options that have any, and which they are."""
        text, word, change, position = choices.words.text, *choices[1:4]
        if choices.violations:
            described = np.arange(len(word))
            slots = dict.fromkeys(choices.violations, 0 * described)
        else:
            described = np.flatnonzero(self._has_sites[change])
            word, change, position = word[described], change[described], position[described]
            slots = site_slots(text, word, position, self.widths[change]) | {"change": change}
        amounts = {name: -counts for name, counts in choices.violations.items()}
        return Sightings(self.option_views, slots, amounts, len(described), text.sounds), described


def stored_views(arrays: Arrays) -> list[list[View]]:
    """The views of words and of options that `learn_grammar` used."""
    stored = json.loads(arrays["views"].tobytes())
    return [[View(tuple(slots), *rest) for slots, *rest in views] for views in stored]


def learn_grammar(
    reader: Reader, lesson: Lesson, offsets: Float[np.ndarray, " changes"], tolerance: float
) -> Arrays:
    """All that a `Grammar` needs. See `find_mode` for the last two arguments."""
    from pyp_jax.learners.cues.regression import find_mode

    choices, half = lesson.choices, reader.half
    words, (cues, described) = reader.of_words(choices.words), reader.of_options(choices)
    word_keys = words.common_keys(max(1, len(choices.words.text) / _WORDS_FOR_EACH_RARE_CUE))
    option_keys = cues.common_keys(0)
    options = Options(
        words.design(word_keys), choices.word, choices.change, cues.design(option_keys), described
    )
    traits = trait_table(half.changes, np.bincount(half.change, half.weights))
    counts = lesson.counts * lesson.tempering
    keys = reader.gap_keys(choices)
    gaps = find_gaps(keys, choices.word, choices.change, lesson.counts)
    weights = find_mode(
        options, traits, offsets[choices.change] - gaps.cost(keys), counts, tolerance
    )
    return {
        "views": json_array([reader.word_views, reader.option_views]),
        "word_keys": word_keys,
        "option_keys": option_keys,
        "word_weights": weights.of_words,
        "option_weights": weights.of_options,
        "traits": traits,
        "offsets": offsets,
        "gap_keys": gaps.keys,
        "gap_costs": gaps.costs,
    }


class Grammar:
    """A fitted regression. Change -1 is one that no word has, and gets nothing from any cue.

    Attributes:
        reader: Finds the cues.
        word_keys: Those of words that it knows, ascending.
        option_keys: Those of options.
        weights: Theirs, as multiples of their prior standard deviations.
        traits: Of each change.
        gaps: Those of the lexicon.
    """

    def __init__(self, reader: Reader, arrays: Arrays) -> None:
        self.reader = reader
        self.word_keys, self.option_keys = arrays["word_keys"], arrays["option_keys"]
        self.weights = Weights(arrays["word_weights"], arrays["option_weights"])
        self.traits = np.pad(arrays["traits"].astype(float), ((0, 1), (0, 0)))
        self.gaps = Gaps(arrays["gap_keys"], arrays["gap_costs"])
        self._offsets = np.append(arrays["offsets"], 0)

    def options(self, choices: Choices) -> Options:
        """Some choices, with the cues that this grammar knows."""
        words = self.reader.of_words(choices.words).design(self.word_keys)
        cues, described = self.reader.of_options(choices)
        return Options(
            words, choices.word, choices.change, cues.design(self.option_keys), described
        )

    def harmonies(self, choices: Choices, options: Options) -> Float[np.ndarray, " options"]:
        """The log of each option's probability, but for a constant of its word."""
        by_change = options.words.times(self.weights.of_words) @ self.traits.T
        harmony = by_change[options.word, options.change] + self._offsets[options.change]
        harmony[options.described] += options.cues.times(self.weights.of_options)
        return harmony - self.gaps.cost(self.reader.gap_keys(choices))

    def constraint_cues(self) -> tuple[Int[np.ndarray, " views"], Float[np.ndarray, " views"]]:
        """If the views of options are constraints: the cue of each, and its prior's scale."""
        views, zero = self.reader.option_views, np.zeros(1, int)
        keys = np.concatenate([keys_of(view.name, zero, zero) for view in views])
        return np.searchsorted(self.option_keys, keys), np.array([view.scale for view in views])

    def constraint_weights(self) -> dict[str, float]:
        """What a violation of each of those costs."""
        cues, scales = self.constraint_cues()
        names = [view.slots[0] for view in self.reader.option_views]
        return dict(zip(names, (self.weights.of_options[cues] * scales).tolist(), strict=True))
