"""Putting cues into words, and finding real words that have them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from jaxtyping import Float, Int

from pyp_jax.learners.cues.gaps import gap_keys
from pyp_jax.learners.cues.grammar import Grammar
from pyp_jax.learners.cues.options import Options
from pyp_jax.learners.cues.posterior import Functions
from pyp_jax.learners.cues.slots import MOST_COUNTED, Slots
from pyp_jax.learners.cues.views import View, keys_of
from pyp_jax.learners.cues.words import Words
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.runtime.arrays import number_rows, ranges_of

_EXAMPLES, _NAMED, _LEAST_NAMED = 3, 2, 0.05
_FROM_END = {
    "edge": "ends in {}",
    "far": "starts with {}",
    "vowel": "last vowel{s} {}",
    "rime": "rime {}",
    "onset": "{} before the rime",
    "coda": "{} final consonant{s}",
    "syllables": "{} syllable{s}",
    "stress": "stress on vowel {} from the end",
}
_FROM_START = _FROM_END | {
    "edge": _FROM_END["far"],
    "far": _FROM_END["edge"],
    "vowel": "first vowel{s} {}",
    "rime": "first syllable in {}",
    "onset": "{} after the first vowel",
    "coda": "{} initial consonant{s}",
    "stress": "stress on vowel {}",
}
_COUNTED = "coda", "syllables", "stress"


def _kind(slot: str) -> str:
    return slot if slot.startswith("column ") else slot.rstrip("1234")


def _context_of(view: View) -> tuple[str, ...]:
    """The slots under which a view's effect is reported, so that kindred views count as one."""
    kinds = set(map(_kind, view.all_slots))
    if kinds == {"edge"}:
        return tuple(f"edge{depth + 1}" for depth in range(int(view.all_slots[-1][-1])))
    if kinds == {"vowel"}:
        return "vowel1", "vowel2", "vowel3"
    return ("rime1", "rime2", "rime3", "rime4") if kinds == {"coda"} else view.all_slots


class Describer:
    """Says what stands in the slots of some words."""

    def __init__(self, grammar: Grammar, words: Words) -> None:
        self._reader, self._sounds = grammar.reader, words.text.sounds
        self.slots: Slots = self._reader.slots(words)[0]
        named = zip(self._reader.attributes, words.values, strict=True)
        self._attributes = {attribute.slot: (attribute, values) for attribute, values in named}

    def _segments(self, names: Sequence[str], word: int, blurred: dict[str, str]) -> str:
        kind, write = _kind(names[0]), self._sounds.write
        codes = [int(self.slots[name][word]) for name in names]
        texts = [
            blurred.get(name) or (write(chr(code)) if code else "#")
            for name, code in zip(names, codes, strict=True)
        ]
        texts = (
            texts[: texts.index("#") + (kind in ("edge", "far", "onset"))]
            if "#" in texts
            else texts
        )
        texts = ["_"] * (int(names[0].removeprefix(kind) or 1) - 1) + texts
        ordered = texts if self._reader.from_start == (kind != "far") else texts[::-1]
        return ("…" if kind == "vowel" else " " * self._sounds.notation.spaced).join(ordered)

    def _phrase(self, names: Sequence[str], word: int, blurred: dict[str, str]) -> str:
        kind, value = _kind(names[0]), int(self.slots[names[0]][word])
        if kind in self._attributes:
            attribute, values = self._attributes[kind]
            return attribute.name if attribute.is_quantity else f"{attribute.name} {values[word]}"
        if kind == "answers":
            asked = enumerate(self._reader.questions)
            return " and ".join(q.describe(bool(value >> n & 1), self._sounds) for n, q in asked)
        phrase = (_FROM_START if self._reader.from_start else _FROM_END)[kind]
        if kind == "stress" and not value:
            return "no stress"
        if kind in _COUNTED:
            return phrase.format(f"{value}{'+' * (value == MOST_COUNTED)}", s="s" * (value != 1))
        segments = self._segments(names, word, blurred)
        return phrase.format(segments or "none", s="s" * ("…" in segments))

    def __call__(self, names: Sequence[str], word: int, blurred: dict[str, str]) -> str:
        """What a word has in some slots, as in `ends in ɪŋk`. `blurred` gives any their text."""
        phrases = [self._phrase(list(some), word, blurred) for _, some in groupby(names, _kind)]
        return " and ".join(phrases) or "any word"


class Reasons:
    """Explains a grammar's choices by contexts, whose cues are taken together.

    Attributes:
        contexts: The slots of each distinct thing that the views look at.
    """

    def __init__(
        self, analysis: Analysis, grammar: Grammar, words: Words, word: Int[np.ndarray, " rows"]
    ) -> None:
        """The lexicon's `words` are given with the `word` of each of its rows."""
        self._analysis, self._grammar, self._words, self._word = analysis, grammar, words, word
        slots = grammar.reader.slots(words)[0]
        varying = {name for name, values in slots.items() if np.ptp(values)}
        varying |= {each.slot for each in grammar.reader.attributes if each.is_quantity}
        # What all words have explains nothing, so it goes with the empty context.
        seen = [_context_of(view) for view in grammar.reader.word_views]
        seen = [names if varying.intersection(names) else () for names in seen]
        self.contexts = list(dict.fromkeys([(), *seen]))
        self._merging = np.eye(len(self.contexts))[list(map(self.contexts.index, seen))]

    def _keys(self, slots: Slots, word: np.ndarray, change: np.ndarray) -> np.ndarray:
        """A number for each of some words' contexts together with a change."""
        return np.column_stack(
            [
                keys_of(" ".join(names), change, *(slots[name][word] for name in names))
                for names in self.contexts
            ]
        )

    @cached_property
    def _index(self) -> tuple[Int[np.ndarray, " entries"], Int[np.ndarray, " entries"]]:
        """The lexicon's `_keys`, ascending, and the rows that have them, commonest first."""
        reader, rows = self._grammar.reader, self._analysis.commonest_first
        rows = rows[self._analysis.weights[rows] > 0]
        slots = reader.slots(self._words)[0]
        keys = self._keys(slots, self._word[rows], reader.half.change[rows]).ravel()
        order = np.argsort(keys, kind="stable")
        return keys[order], rows[order // len(self.contexts)]

    def _effects(
        self, options: Options, word: Int[np.ndarray, " rows"], contrast: Functions
    ) -> Float[np.ndarray, "rows contexts"]:
        """What each context adds to each row's log odds."""
        table, shape = options.words.contexts, (-1, len(self._merging))
        by_context = options.words.cues @ self._grammar.weights.of_words
        effects = np.zeros((len(word), len(self._merging)))
        for view, context in enumerate(table.indices.reshape(shape)[word].T):
            effects[:, view] = (by_context[context] * contrast.traits).sum(1)
        return effects * table.data.reshape(shape)[word] @ self._merging

    def __call__(
        self,
        wugs: Words,
        options: Options,
        word: Int[np.ndarray, " rows"],
        change: Int[np.ndarray, " rows"],
        contrast: Functions,
    ) -> list[str]:
        """For some wugs' changes: like which words each is, and what counted for and against."""
        describe, (keys, holders) = Describer(self._grammar, wugs), self._index
        effects = self._effects(options, word, contrast)
        names = self._grammar.reader.gap_slots
        gaps = self._grammar.gaps.look_up(gap_keys(names, describe.slots, word, change))
        for name, costs in zip(names, gaps, strict=True):
            if (name,) in self.contexts:
                effects[:, self.contexts.index((name,))] -= costs
        starts, counts = ranges_of(self._keys(describe.slots, word, change), keys)
        effects[:, 0], rows = 0, np.arange(len(word))[:, None]
        order = np.argsort(-effects, 1, kind="stable")
        # The examples share the strongest context that any word with the change has.
        shared = order[rows[:, 0], (counts[rows, order] > 0).argmax(1)][:, None]
        spans = starts[rows, shared][:, 0], counts[rows, shared][:, 0].clip(max=_EXAMPLES)
        firsts, span = number_rows(*spans)
        examples = [
            self._analysis.name(holders[start : start + count].tolist())
            for start, count in zip(spans[0][firsts], spans[1][firsts], strict=True)
        ]

        named = order[:, [*range(min(_NAMED, len(self.contexts) - 1)), -1]]
        owner = np.broadcast_to(word[:, None], named.shape).ravel()
        seen = self._keys(describe.slots, word, 0 * word)[rows, named].ravel()
        _, firsts, phrase = np.unique(seen, return_index=True, return_inverse=True)
        phrases = [describe(self.contexts[named.flat[at]], owner[at], {}) for at in firsts]
        texts = []
        for like, numbers, amounts in zip(
            span.tolist(),
            np.reshape(phrase, (len(word), -1)).tolist(),
            effects[rows, named].tolist(),
            strict=True,
        ):
            cues = [
                f"{phrases[number]} {amount:+.1f}"
                for number, amount in dict(zip(numbers, amounts, strict=True)).items()
                if abs(amount) >= _LEAST_NAMED
            ]
            words = f"like {examples[like]}" if examples[like] else "like no word"
            texts.append(f"{words} ({', '.join(cues) or 'no cue decides'})")
        return texts
