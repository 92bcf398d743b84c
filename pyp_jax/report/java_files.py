"""The Java learner's output files, with its columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from pyp_jax.learners.mgl import MinimalGeneralization, MinimalGeneralizationModel
from pyp_jax.learners.rules.best_rule import strengths
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import read_wug
from pyp_jax.mgl.confidence import lower_limit
from pyp_jax.mgl.impugnment import least_upper_limits
from pyp_jax.mgl.strengths import Score
from pyp_jax.mgl.wug_test import Outputs
from pyp_jax.mgl.wug_time import invent
from pyp_jax.morphology.analysis import analyse
from pyp_jax.morphology.inflecting import inflect
from pyp_jax.morphology.repairs import settling
from pyp_jax.morphology.text import Text
from pyp_jax.report.java_rules import Printer, rounded
from pyp_jax.runtime.errors import InputError

SCORE_FILES: dict[str, Score] = {
    "c75": "confidence75",
    "c90": "confidence90",
    "raw": "reliability",
    "hit": "type_frequency",
    "wbl": "length_weighted",
    "frq": "token_frequency",
    "rfrq": "token_confidence",
    "wbf": "token_weighted",
}
_KINDS = "suffix", "prefix", "infix"
_LEVELS = (75, 90, 95)
_CONTEXT = "form1||form2||A||B|Change||Pres|Pfeat|P||Q|Qfeat|Qres"
_SUM_HEADER = f"form|pattern|{_CONTEXT}|scope|hits|reliability|confidence|related forms|exceptions"
_RULES_HEADER = (
    "No.|A|->|B||C||D|Left side feats|Right side feats|Scope|Hits|Reliability|Confidence|Examples"
    "|Exceptions"
)
_SCORE_HEADER = (
    f"form|pattern|label|{_CONTEXT}|doppelganger|scope|hits|token hits|rfrq|confidence|wbf|wbl"
    "|lower75|lower90|lower95|upper75|upper90|upper95|rule|related forms|exceptions|impugning rule"
)


def _text(header: str, lines: Sequence[str]) -> str:
    return "\n".join([header.replace("|", "\t"), *lines, ""])


class JavaFiles:
    """The text of each file, for a learner, its input forms and its test forms.

    Attributes:
        refusals: Why each wug that cannot be scored is not.
    """

    def __init__(
        self, learner: MinimalGeneralization, lexicon: Lexicon, wugs: Sequence[str]
    ) -> None:
        (analysis,) = analyse(lexicon, learner.options(lexicon)).values()
        model = MinimalGeneralizationModel(learner, analysis, 0, {})
        self._model, self._wugs, (self._book,) = model, wugs, model.books
        self._grammar, self._printer = self._book.grammar, Printer(self._book)
        self.refusals, words = [], {}
        for index, wug in enumerate(wugs):
            try:
                words[index] = read_wug(wug, model.lexicon)[0]
            except InputError as error:
                self.refusals.append(str(error))
        self._indices = list(words)
        sounds = analysis.sounds.with_words(words.values())
        self._coded = Text(list(map(sounds.code.encode, words.values())), sounds)

    def _chosen(self, score: Score) -> Outputs:
        outputs = self._book.choose(self._coded, strengths(self._book, score))
        return Outputs(*(column[outputs.rule[:, 0] >= 0] for column in outputs))

    def _lines(
        self, parts: Sequence[tuple[Outputs, str, dict[int, str]]], label: str = ""
    ) -> list[str]:
        """Rows by wug and change, given some outputs, their mark, and their rules' fields."""
        rows = defaultdict(list)
        for (wugs, changes, positions, rules), mark, fields in parts:
            known, phonology = self._grammar.training.changes, self._grammar.training.phonology
            with settling(self._coded.sounds):
                forms = inflect(known, self._coded, wugs, changes, positions, phonology)
            for wug, change, form, rule in zip(
                wugs.tolist(), changes.tolist(), forms, rules[:, 0].tolist(), strict=True
            ):
                rows[self._indices[wug]].append(
                    (change + 1, mark, self._printer.write(form), fields[rule])
                )
        lines = []
        for number, wug in enumerate(self._wugs, 1):
            tag = f"{label}{number}\t" if label else ""
            lines += [
                f"{number}\t{pattern}{mark}\t{tag}{wug}\t->\t{form}\tby\t{fields}"
                for pattern, mark, form, fields in sorted(rows[number - 1])
            ] or [f"{number}\t0\t{tag}{wug}\t->"]
        return lines

    def summary(self) -> str:
        """The .sum file: each wug's best rule for each change."""
        grammar, outputs = self._grammar, self._chosen("confidence")
        sources: list[tuple] = [(outputs, grammar.rules, grammar.scores, grammar.tally, "", repr)]
        if self._model.learner.wug_time:
            sources.append((*invent(grammar, self._coded, outputs), "W", rounded))
        parts = []
        for chosen, rules, scores, tally, mark, style in sources:
            numbers = np.unique(chosen.rule)
            columns = (c.tolist() for c in (*rules.take(numbers), *(s[numbers, 0] for s in scores)))
            fields = [
                f"{self._printer.in_summary(self._book.rule_at(*context))}\t{scope:.0f}\t{hits:.0f}\t"
                f"{hits / scope}\t{_confidence(value, style)}\t{words}\t\t\t"
                for *context, hits, scope, value, words in zip(
                    *columns, self._printer.words(tally, numbers, ", "), strict=True
                )
            ]
            parts.append((chosen, mark, dict(zip(numbers.tolist(), fields, strict=True))))
        return _text(_SUM_HEADER, self._lines(parts))

    def rules(self) -> str:
        """The .rules file: every rule that has a hit, by change, the best first."""
        hits, scope, confidence = (values[:, 0] for values in self._grammar.scores)
        numbers = np.lexsort((-scope, -confidence, self._grammar.rules.change))
        numbers = numbers[hits[numbers] > 0]
        words = self._printer.words(self._grammar.tally, numbers, ", ")
        columns = (
            column.tolist()
            for column in (numbers, hits[numbers], scope[numbers], confidence[numbers])
        )
        lines = [
            f"{number}\t{self._printer.in_rules(rule)}\t{n:.0f}\t{k:.0f}\t{rounded(k / n)}\t"
            f"{_confidence(value, rounded)}\t{listed}"
            for number, k, n, value, rule, listed in zip(
                *columns, self._book.rules(numbers), words, strict=True
            )
        ]
        return _text(_RULES_HEADER, lines)

    def overview(self) -> str:
        """The .out file: the phonological rules, then every change."""
        lines = [""]
        if self._model.learner.phonology:
            repairs = (f"\t{target} -> {result}" for target, result in self._model.repairs)
            lines = ["Phonological rules discovered: ", *repairs, ""]
        lines.append("Morphological changes:")
        for old, new, place in (change.focus for change in self._model.analysis.changes):
            lines.append(
                f"\t[{self._printer.write(old)}] -> [{self._printer.write(new)}]\t"
                f"{_KINDS[place.landmark]}"
            )
        return "\n".join([*lines, "", ""])

    @cached_property
    def _by_score(self) -> dict[str, Outputs]:
        return {suffix: self._chosen(score) for suffix, score in SCORE_FILES.items()}

    def _score_fields(self) -> dict[int, str]:
        grammar, numbers = (
            self._grammar,
            np.unique(np.vstack([o.rule for o in self._by_score.values()])),
        )
        hits, scope, confidence = (values[numbers, 0] for values in grammar.scores)
        value = {
            s: strengths(self._book, SCORE_FILES[s]).values[numbers, 0]
            for s in ("frq", "rfrq", "wbf", "wbl")
        }
        uppers, impugners = least_upper_limits(
            grammar.training,
            grammar.rules,
            *grammar.scores[:2],
            numbers,
            (*_LEVELS, grammar.levels.impugnment or 75),
        )
        figures = np.column_stack(
            [
                *(value["rfrq"], confidence, value["wbf"], value["wbl"]),
                *(lower_limit(hits, scope, level) for level in _LEVELS),
                np.where(np.isfinite(uppers[:, :-1]), uppers[:, :-1], 100),
            ]
        )
        words = self._printer.words(grammar.tally, numbers, ",")
        return {
            number: "\t".join(
                [
                    self._printer.in_summary(rule),
                    "D" * bool(grammar.copied[number]),
                    f"{scope[i]:.0f}\t{hits[i]:.0f}\t{value['frq'][i]:.0f}",
                    *map(rounded, figures[i].tolist()),
                    f"{number}\t{words[i]}\t{impugners[i, -1] if impugners[i, -1] >= 0 else ''}",
                ]
            )
            for i, (number, rule) in enumerate(
                zip(numbers.tolist(), self._book.rules(numbers), strict=True)
            )
        }

    def texts(self, scores: bool = True) -> Iterator[tuple[str, str]]:
        """Each file's suffix and text in turn: sum, rules, out, and if asked the other scores."""
        yield from {"sum": self.summary(), "rules": self.rules(), "out": self.overview()}.items()
        if scores:
            fields = self._score_fields()
            for suffix, outputs in self._by_score.items():
                yield suffix, _text(_SCORE_HEADER, self._lines([(outputs, "", fields)], suffix))


def _confidence(value: float, style: Callable[[float], str]) -> str:
    return "(known word)" if value == -1 else style(value)
