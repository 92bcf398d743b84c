"""A lexicon's analysis: each word's change, what the changes depend on, and their phonology."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.alignment import align_edges
from pyp_jax.morphology.change import Change, Pair
from pyp_jax.morphology.classes import find_classes
from pyp_jax.morphology.conditioning import decisive_questions
from pyp_jax.morphology.discovery import discover_at_joins
from pyp_jax.morphology.halves import FRONT, MAIN, WHOLE, Half, half_of, halves_needed
from pyp_jax.morphology.implied import bare_affixes, crossings
from pyp_jax.morphology.places import ANYWHERE, END, START
from pyp_jax.morphology.questions import Question
from pyp_jax.morphology.repairs import Phonology, discover
from pyp_jax.morphology.sequences import HeardSequences
from pyp_jax.morphology.simplest import literal_pair, simplest_pairs
from pyp_jax.morphology.sounds import Sounds
from pyp_jax.morphology.text import Text
from pyp_jax.morphology.variation import word_numbers, word_shares
from pyp_jax.runtime.progress import log

_LONELY_SHARE, _LEAST_LONELY = 0.3, 10
_SEVERAL = 3


class Options(NamedTuple):
    """How to analyse a lexicon. The learners' settings of the same names explain them."""

    alignment: Literal["parts", "literal", "edges"] = "parts"
    tiers: bool = True
    repairs: Literal["boundary", "anywhere", "none"] = "boundary"
    features: bool = True


@dataclass(frozen=True, eq=False)
class Analysis:
    """What is known of the words of one paradigm cell, before any model weighs it.

    Attributes:
        lexicon: The cell's rows.
        options: How they were analysed.
        sounds: Their code.
        pairs: Each row's coded words and its change.
        questions: For each half of the changes, what it depends on.
        known_phonology: The phonology, if it is not to be found from these rows.
        known_classes: The classes, likewise.
        paradigm: The sequences of all the cells, if there are several and `options` asks for them.
        derived: What learners have worked out from it alone, for other learners to reuse.
    """

    lexicon: Lexicon
    options: Options
    sounds: Sounds
    pairs: Sequence[Pair]
    questions: dict[str, list[Question]]
    known_phonology: Phonology | None = None
    known_classes: Sequence[str] | None = None
    paradigm: HeardSequences | None = None
    derived: dict[object, Any] = field(default_factory=dict, init=False)

    @cached_property
    def _implied(self) -> tuple[dict[Change, Change], dict[Change, Change]]:
        if self.options.alignment == "edges":
            return {}, {}
        uses = Counter(pair.change for pair in self.pairs)
        return crossings(uses) if FRONT in self.questions else {}, bare_affixes(uses)

    @cached_property
    def _followed(self) -> dict[Change, Change]:
        crossed, bare = self._implied
        attested = sorted({pair.change for pair in self.pairs})
        return {change: change for change in attested} | bare | crossed

    @cached_property
    def is_last_resort(self) -> Bool[np.ndarray, " changes"]:
        """Whether each change is only for the words that no other fits."""
        crossed, bare = self._implied
        return np.array([change in bare and change not in crossed for change in self.changes])

    @cached_property
    def changes(self) -> list[Change]:
        """The distinct changes of the rows, followed by those that they imply."""
        return list(self._followed)

    @cached_property
    def attested_change(self) -> Int[np.ndarray, " changes"]:
        """Each change's own number or, for an implied one, that of the change that it follows."""
        numbers = {change: number for number, change in enumerate(self.changes)}
        return np.array([numbers[change] for change in self._followed.values()])

    def halves_of_changes(self, half: Half) -> Int[np.ndarray, "changes groups"]:
        """The number of each change's half, in each group of words, or -1."""
        if half not in self.derived:
            self.derived[half] = half.of_wholes(self.changes)
        return self.derived[half]

    @cached_property
    def change(self) -> Int[np.ndarray, " rows"]:
        """The number of each row's change."""
        numbers = {change: number for number, change in enumerate(self.changes)}
        return np.array([numbers[pair.change] for pair in self.pairs])

    @cached_property
    def bases(self) -> Text:
        """The coded bases."""
        return Text([pair.base for pair in self.pairs], self.sounds)

    @cached_property
    def words(self) -> Int[np.ndarray, " rows"]:
        """Each row's word. A base's variants are one word, except in the Java learner's way."""
        return word_numbers(self.lexicon, variants=self.options.alignment != "edges")

    @cached_property
    def weights(self) -> Float[np.ndarray, " rows"]:
        """Each row's share of its word."""
        return word_shares(self.words, np.array(self.lexicon.counts))

    @cached_property
    def shares(self) -> Float[np.ndarray, " changes"]:
        """Each change's share of the words."""
        return np.bincount(self.change, self.weights)[self.attested_change] / self.weights.sum()

    @cached_property
    def is_familiar(self) -> Bool[np.ndarray, " changes"]:
        """Whether each change only replaces something at a fixed place inside several words."""
        is_inside = [
            change.is_plain and change.focus.place not in (START, END, ANYWHERE)
            for change in self.changes
        ]
        replaces = np.array([change.focus.old != "" for change in self.changes])
        return (
            replaces & is_inside & (np.bincount(self.change, minlength=len(replaces)) >= _SEVERAL)
        )

    @cached_property
    def attested(self) -> set[tuple[str, str]]:
        """Each coded base with its form."""
        return {(pair.base, pair.form) for pair in self.pairs}

    @cached_property
    def commonest_first(self) -> Int[np.ndarray, " rows"]:
        """The rows by falling count, then by content."""
        return self.lexicon.commonest_first()

    def name(self, rows: Iterable[int]) -> str:
        """Some rows as users know them: `sing → sang, ring → rang`."""
        return ", ".join(dict.fromkeys(" → ".join(self.lexicon.labels[row]) for row in rows))

    def resamplings(self, samples: int, seed: int) -> Float[np.ndarray, "rows samples"]:
        """Each row's weight in each of some bootstrap samples of the words."""
        rng, size = np.random.default_rng(seed), int(self.words.max()) + 1
        drawn = [np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(samples)]
        return np.reshape(drawn, (samples, size)).T[self.words] * self.weights[:, None]

    @cached_property
    def halves(self) -> list[Half]:
        """The whole changes, or else their main halves and then their front halves."""
        return [
            Half(which, questions, self.pairs, self.bases, self.weights)
            for which, questions in self.questions.items()
        ]

    @cached_property
    def phonology(self) -> Phonology:
        """The lexicon's own repairs, or else those that its words show."""
        lexicon, code = self.lexicon, self.sounds.code
        if self.known_phonology is not None or self.options.repairs == "none":
            return self.known_phonology or Phonology()
        illegal = [code.encode(word) for word in lexicon.illegal if code.covers(word)]
        if lexicon.repairs:
            given = [(code.encode(a), code.encode(b)) for a, b in lexicon.repairs if code.covers(a)]
            return Phonology(illegal, given)
        pairs = self.halves[0].pairs
        if self.options.repairs == "anywhere":
            return Phonology(illegal, discover(pairs, illegal, self.sounds))
        bits = self.sounds.bits(self.options.features)
        return discover_at_joins(pairs, illegal, bits).for_segments(bits)

    @cached_property
    def found_classes(self) -> Sequence[str]:
        """Each row's class by its change, whether or not the lexicon has classes of its own."""
        return self.known_classes or find_classes(self.pairs, self.halves[0])

    @property
    def classes(self) -> Sequence[str]:
        """Each row's class: the lexicon's own, or else one found from its change."""
        return self.lexicon.columns.get("class") or self.found_classes

    @cached_property
    def class_of_change(self) -> list[str]:
        """The commonest class of the rows that have each change."""
        uses = Counter(zip(self.change.tolist(), self.classes, strict=True))
        usual = dict(sorted(uses, key=lambda use: (uses[use], use)))
        return [usual[number] for number in self.attested_change.tolist()]

    def take(self, rows: Sequence[int]) -> "Analysis":
        """Some of the rows, with the changes, phonology and classes that they have in the whole."""
        has_classes = "class" in self.lexicon.columns
        return replace(
            self,
            lexicon=self.lexicon.take(rows),
            pairs=[self.pairs[row] for row in rows],
            known_phonology=self.phonology,
            known_classes=None if has_classes else [self.classes[row] for row in rows],
        )


def cell_rows(lexicon: Lexicon) -> dict[str, list[int]]:
    """The rows of each paradigm cell, by its name. A lexicon without cells has one, unnamed."""
    rows = defaultdict(list)
    for row, cell in enumerate(lexicon.columns.get("cell", [""] * len(lexicon))):
        rows[cell].append(row)
    return dict(sorted(rows.items()))


def cell_lexicons(lexicon: Lexicon) -> dict[str, Lexicon]:
    """The words of each paradigm cell."""
    rows = cell_rows(lexicon)
    return {cell: lexicon.take(some) if len(rows) > 1 else lexicon for cell, some in rows.items()}


def shared_sequences(lexicon: Lexicon, sounds: Sounds, options: Options) -> HeardSequences | None:
    """What the cells of a lexicon share. A lone cell's rules have seen all that it could tell."""
    is_shared = options.alignment == "parts" and len(set(lexicon.columns.get("cell", ()))) > 1
    return HeardSequences(lexicon.coded_pairs(), sounds) if is_shared else None


def _find_questions(analyses: Sequence[Analysis], sounds: Sounds) -> None:
    """Fill in the questions of every cell's main or whole changes, then of the front halves."""
    for kinds in ((WHOLE, MAIN), (FRONT,)):
        chosen = [(a, which) for a in analyses for which in a.questions if which in kinds]
        if not chosen:
            continue
        changes, at_start, is_inside = [], [], []
        for analysis, which in chosen:
            halves = [half_of(change, which) for change in analysis.changes]
            numbers = {half: number for number, half in enumerate(halves)}
            changes.append(np.array([numbers[half] for half in halves])[analysis.change])
            is_inside.append(np.array([half.reshapes for half in halves])[analysis.change])
            is_prefix = np.array([half.focus.place == START for half in halves])
            at_start.append(which == FRONT or is_prefix[analysis.change].mean() > 0.5)
        cells = np.repeat(np.arange(len(chosen)), list(map(len, changes)))
        found = decisive_questions(
            Text([pair.base for analysis, _ in chosen for pair in analysis.pairs], sounds),
            cells,
            np.concatenate(changes),
            np.concatenate([analysis.weights for analysis, _ in chosen]),
            np.array(at_start)[cells],
            np.concatenate(is_inside),
        )
        for (analysis, which), questions in zip(chosen, found, strict=True):
            analysis.questions[which] = questions


def _report_lonely(lexicon: Lexicon, analyses: Sequence[Analysis]) -> None:
    """Say so if many words have a change that no other word has, in any cell."""
    uses = Counter(pair.change for analysis in analyses for pair in analysis.pairs)
    lonely = [
        " → ".join(label)
        for analysis in analyses
        for label, pair in zip(analysis.lexicon.labels, analysis.pairs, strict=True)
        if uses[pair.change] == 1
    ]
    if len(lonely) >= max(_LEAST_LONELY, _LONELY_SHARE * len(lexicon)):
        log.warning(
            "%s of %s pairs have a change that recurs in no other word, such as %s. No model can "
            "learn much from those. Unless they are irregular, check the columns and the cells.",
            *(f"{len(lonely):,}", f"{len(lexicon):,}", ", ".join(lonely[:: len(lonely) // 3][:3])),
        )


def _analyse(lexicon: Lexicon, options: Options) -> dict[str, Analysis]:
    sounds, cells = Sounds(lexicon.features, lexicon.notation), cell_lexicons(lexicon)
    words = [cell.coded_pairs() for cell in cells.values()]
    if options.alignment == "edges":
        aligned = [[align_edges(base, form) for base, form in some] for some in words]
    elif options.alignment == "literal":
        aligned = [[literal_pair(base, form, sounds) for base, form in some] for some in words]
    else:
        aligned = simplest_pairs(words, sounds)
    analyses, paradigm = [], shared_sequences(lexicon, sounds, options)
    for cell, pairs in zip(cells.values(), aligned, strict=True):
        is_whole = options.alignment == "edges"
        halves = (WHOLE,) if is_whole else halves_needed([pair.change for pair in pairs])
        analyses.append(
            Analysis(cell, options, sounds, pairs, {h: [] for h in halves}, paradigm=paradigm)
        )
    if options.alignment != "edges":
        _report_lonely(lexicon, analyses)
        if options.tiers:
            _find_questions(analyses, sounds)
    return dict(zip(cells, analyses, strict=True))


def analyse(lexicon: Lexicon, options: Options = Options()) -> dict[str, Analysis]:  # noqa: B008
    """The analysis of each cell of a lexicon. It is made once, however many models ask."""
    if options not in lexicon.analyses:
        # The changes do not depend on the other options.
        basic = Options(options.alignment, options.tiers)
        if options == basic:
            cells = _analyse(lexicon, basic)
        else:
            cells = {c: replace(a, options=options) for c, a in analyse(lexicon, basic).items()}
        lexicon.analyses[options] = cells
    return lexicon.analyses[options]


def classes_of(lexicon: Lexicon) -> tuple[str, ...]:
    """Each row's class: the lexicon's own, or else one found from its change."""
    if "class" in lexicon.columns:
        return lexicon.columns["class"]
    names: dict[int, str] = {}
    for rows, analysis in zip(cell_rows(lexicon).values(), analyse(lexicon).values(), strict=True):
        names.update(zip(rows, analysis.classes, strict=True))
    return tuple(names[row] for row in range(len(lexicon)))
