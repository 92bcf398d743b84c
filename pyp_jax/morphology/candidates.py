"""The table that every model scores: each form that a known change gives each wug."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.lexicon.wugs import Values
from pyp_jax.morphology.analysis import Analysis
from pyp_jax.morphology.change import find_sites
from pyp_jax.morphology.halves import Half, answer_groups, focus_positions
from pyp_jax.morphology.inflecting import inflect
from pyp_jax.morphology.repairs import settling
from pyp_jax.morphology.text import Text
from pyp_jax.phonology.notation import Word
from pyp_jax.phonology.stress import PRIMARY, SECONDARY
from pyp_jax.runtime.arrays import number_rows, ranges_of, run_starts


def _without_marks(text: str) -> str:
    return text.replace(PRIMARY, "").replace(SECONDARY, "")


def _keys(wug: np.ndarray, change: np.ndarray, position: np.ndarray) -> np.ndarray:
    """One number for each step, in the order of steps. No word has 256 segments."""
    return wug.astype(np.int64) << 32 | change << 8 | position


@dataclass(frozen=True)
class Steps:
    """The distinct ways in which one half of the changes applies to the wugs, sorted by wug.

    Attributes:
        half: Whose changes they are.
        wugs: Coded.
        wug: Of each step.
        change: Its number among the half's changes.
        position: Of its focus in the wug.
        of_derivation: Each derivation's step; -1 if no word that is like its wug, in the half's
            questions, has the change.
    """

    half: Half
    wugs: Text
    wug: Int[np.ndarray, " steps"]
    change: Int[np.ndarray, " steps"]
    position: Int[np.ndarray, " steps"]
    of_derivation: Int[np.ndarray, " derivations"]

    def __len__(self) -> int:
        return len(self.wug)

    @cached_property
    def _keys(self) -> Int[np.ndarray, " steps+1"]:
        return np.append(_keys(self.wug, self.change, self.position), np.iinfo(np.int64).max)

    def find(
        self,
        wug: Int[np.ndarray, " sought"],
        change: Int[np.ndarray, " sought"],
        position: Int[np.ndarray, " sought"],
    ) -> Int[np.ndarray, " sought"]:
        """The step with each wug, change and position, or -1."""
        keys = _keys(wug, change, position)
        steps = np.searchsorted(self._keys, keys)
        return np.where(self._keys[steps] == keys, steps, -1)

    @cached_property
    def sites(self) -> tuple[Int[np.ndarray, " steps"], Int[np.ndarray, " steps"]]:
        """How many sites each step's change has in its wug, and how many of them come later."""
        keys = self._keys[:-1] >> 8
        firsts, counts = ranges_of(keys, keys)
        return counts, firsts + counts - 1 - np.arange(len(keys))


class Derivations(NamedTuple):
    """The ways to reach the candidates, sorted by candidate.

    Where phonology repairs what a change gives, there are two: hop + d is hopd, which is illegal,
    and also hopt, by a repair.

    Attributes:
        candidate: What each gives.
        change: Its number among the analysis's changes.
        position: Of its focus in the wug.
        is_repaired: Whether phonology altered what the change gave.
        is_illegal: Whether phonology would have.
    """

    candidate: Int[np.ndarray, " derivations"]
    change: Int[np.ndarray, " derivations"]
    position: Int[np.ndarray, " derivations"]
    is_repaired: Bool[np.ndarray, " derivations"]
    is_illegal: Bool[np.ndarray, " derivations"]


@dataclass(frozen=True)
class Candidates:
    """The distinct forms of some wugs, sorted by wug.

    Attributes:
        analysis: Whose changes give them.
        wugs: Coded, in a code that extends the lexicon's.
        wug: Of each candidate.
        forms: Coded.
        derivations: At least one for each candidate.
        values: Each wug's attributes, if any were given.
    """

    analysis: Analysis
    wugs: Text
    wug: Int[np.ndarray, " candidates"]
    forms: list[str]
    derivations: Derivations
    values: Sequence[Values] = ()

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def steps(self) -> list[Steps]:
        """For each half of the changes, its part in the derivations."""
        return [self.steps_of(half) for half in self.analysis.halves]

    def steps_of(self, half: Half) -> Steps:
        """One half's part in the derivations."""
        wug, groups = self.wug[self.derivations.candidate], answer_groups(half.questions, self.wugs)
        change = self.analysis.halves_of_changes(half)[self.derivations.change, groups[wug]]
        known = np.flatnonzero(change >= 0)
        wug, change, sites = wug[known], change[known], self.derivations.position[known]
        position = focus_positions(half.changes, self.wugs, wug, change, sites)
        firsts, steps = number_rows(wug, change, position)
        of_derivation = np.full(len(self.derivations.change), -1)
        of_derivation[known] = steps
        return Steps(half, self.wugs, wug[firsts], change[firsts], position[firsts], of_derivation)

    @cached_property
    def _firsts(self) -> list[int]:
        return np.searchsorted(self.wug, np.arange(len(self.wugs) + 1)).tolist()

    def matching(self, wug: int, text: str | None) -> Sequence[int]:
        """A wug's candidates: all, or the one whose segments are a text when run together.

        If none has just that stress, it is the first that differs in stress alone.
        """
        rows = range(self._firsts[wug], self._firsts[wug + 1])
        if text is None:
            return rows
        forms = [self.wugs.sounds.run_together(self.forms[row]) for row in rows]
        if text not in forms:
            text, forms = _without_marks(text), list(map(_without_marks, forms))
        return [rows[forms.index(text)]] if text in forms else []

    def best(self, values: Float[np.ndarray, " derivations"]) -> Int[np.ndarray, " candidates"]:
        """Each candidate's derivation of the highest value."""
        order = np.lexsort((-values, self.derivations.candidate))
        return order[run_starts(self.derivations.candidate)]

    def has(self, chosen: Bool[np.ndarray, " derivations"]) -> Bool[np.ndarray, " candidates"]:
        """Whether each candidate has one of some derivations."""
        return np.bincount(self.derivations.candidate[chosen], minlength=len(self)) > 0

    @cached_property
    def plausibility(self) -> Float[np.ndarray, " candidates"]:
        """Less than 1 for a form with sequences that no cell of the paradigm has."""
        if self.analysis.paradigm is None:
            return np.ones(len(self))
        bases = [self.wugs.words[wug] for wug in self.wug.tolist()]
        return self.analysis.paradigm.plausibility(bases, self.forms)

    def are_familiar(self) -> Bool[np.ndarray, " candidates"]:
        """Whether each is given, just as it stands, by a stem change that several words show."""
        _, change, _, is_repaired, is_illegal = self.derivations
        return self.has(self.analysis.is_familiar[change] & ~is_repaired & ~is_illegal)


def propose(analysis: Analysis, words: Sequence[Word]) -> Candidates:
    """Make every change of an analysis at every site of every word."""
    sounds = analysis.sounds.with_words(words)
    wugs = Text(list(map(sounds.code.encode, words)), sounds)
    sites = find_sites(analysis.changes, wugs)
    is_resort = analysis.is_last_resort[sites.target]
    sites = sites.take(~(is_resort & np.isin(sites.row, sites.row[~is_resort])))
    wug, change, position = sites.row, sites.target, sites.start - wugs.starts[sites.row]
    forms = inflect(analysis.changes, wugs, wug, change, position)

    phonology = analysis.phonology
    if sounds is not analysis.sounds:
        phonology = phonology.for_segments(sounds.bits(analysis.options.features))
    tried = np.flatnonzero(np.array(list(map(phonology.affects, analysis.changes)))[change])
    with settling(sounds):
        mended = inflect(
            analysis.changes, wugs, wug[tried], change[tried], position[tried], phonology
        )
    # What a word of the lexicon does is never illegal for that word.
    differs = [
        form != forms[index] and (wugs.words[row], forms[index]) not in analysis.attested
        for form, index, row in zip(mended, tried.tolist(), wug[tried].tolist(), strict=True)
    ]
    illegal = tried[differs]
    forms += compress(mended, differs)
    source = np.append(np.arange(len(wug)), illegal)
    is_repaired, is_illegal = np.arange(len(source)) >= len(wug), np.zeros(len(source), bool)
    is_illegal[illegal] = True

    numbers = {form: number for number, form in enumerate(dict.fromkeys(["", *forms]))}
    form = np.fromiter(map(numbers.__getitem__, forms), int, len(forms))
    kept = np.flatnonzero(form)  # A change may not leave nothing.
    firsts, candidate = number_rows(wug[source[kept]], form[kept])
    order = np.argsort(candidate, kind="stable")
    rows, firsts = kept[order], kept[firsts]
    derivations = Derivations(
        candidate[order],
        change[source[rows]],
        position[source[rows]],
        is_repaired[rows],
        is_illegal[rows],
    )
    listed = [forms[index] for index in firsts.tolist()]
    return Candidates(analysis, wugs, wug[source[firsts]], listed, derivations)
