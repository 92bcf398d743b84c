"""Judgements in standard columns, each tied to the option that it is about."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyp_jax.lexicon.english import readings
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug
from pyp_jax.people.judgements import OTHER_FORMS, Judgements
from pyp_jax.people.scoring import reading, regular_pairs
from pyp_jax.people.wording import change_of, loose, plain
from pyp_jax.runtime.progress import log

_MOST_RIVAL_REGULARS = 0.25
_READINGS = 300  # That are shown, of spelled English words.


class Trials(NamedTuple):
    """A set of judgements, ready for any model.

    A *query* is a wug with its cell and attributes and, in a forced choice, the set of forms that
    was offered. An *option* is one form of a query.

    Attributes:
        judgements: As read.
        rows: `participant`, `group`, `value`, `trial`, `query` and `option`, for each usable row.
            The index is the row's place in the judgements.
        options: `query`, `wug`, `form`, `class`, `reading` (the form as models read it), and
            `rank` among the query's options, which does not depend on what was answered.
        queries: Each one's wug.
    """

    judgements: Judgements
    rows: pd.DataFrame
    options: pd.DataFrame
    queries: list[Wug]

    def forms(self) -> list[Wug]:
        """Each option, as a model is asked about it."""
        pairs = zip(self.options["query"], self.options["form"], strict=True)
        return [self.queries[query]._replace(form=form) for query, form in pairs]

    @property
    def is_open(self) -> bool:
        """Whether the table lists just the forms that people happened to give.

        The list then betrays the answers, so a model's shares must be of all its forms.
        """
        sizes = self.options["query"].value_counts()
        if self.judgements.task == "rating" or (self.rows["value"] == 0).any():
            return False
        return sizes.min() == 1 or (self.judgements.task == "production" and sizes.nunique() > 1)


def _standard(words: Iterable[tuple[str, str]], lexicon: Lexicon | None) -> list[str]:
    """One way of typing each word, given with its wug.

    Texts that differ in spaces or capitals are one word if the lexicon reads them alike. Texts
    that differ in anything else, such as a stress mark that models ignore, stay apart.
    """
    words = list(words)
    chosen: dict[tuple[str, str, str], str] = {}
    standard = {}
    for text, wug in sorted(set(words)):
        key = loose(wug), loose(text), reading(text, wug, lexicon) or plain(text)
        standard[text, wug] = chosen.setdefault(key, text)
    return [standard[word] for word in words]


def default_classes(pairs: Sequence[tuple[str, str]], lexicon: Lexicon | None) -> list[str]:
    """Regular and irregular, where the lexicon has one dominant pattern; else each form's change.

    The changes are also used if regular variants compete, as in a test of vowel harmony.
    """
    regular = regular_pairs(pairs, lexicon) if lexicon is not None else set()
    rivals = [count > 1 for count in Counter(wug for wug, _ in regular).values()]
    if regular and np.mean(rivals) <= _MOST_RIVAL_REGULARS:
        return ["regular" if pair in regular else "irregular" for pair in pairs]
    return ["other" if form == OTHER_FORMS else change_of(wug, form) for wug, form in pairs]


def ranks(options: pd.DataFrame) -> pd.Series:
    """Each option's place in its query: those of the most widely listed class and change first."""
    changes = map(change_of, options["wug"], options["form"])
    table = options.assign(change=list(changes), irregular=options["class"] != "regular")
    for name in ("class", "change"):
        table[f"{name}_rarity"] = -table.groupby(name)["query"].transform("nunique")
    order = ["irregular", "class_rarity", "class", "change_rarity", "change", "form"]
    return table.sort_values(order).groupby("query").cumcount()


def _offered(rows: pd.DataFrame, task: str) -> list[tuple[str, ...]]:
    """The forms that were offered with each row's, if the table lists them trial by trial."""
    by_trial = rows.groupby("trial")["form"]
    if task != "choice" or by_trial.size().min() < 2:
        return [()] * len(rows)
    forms: dict[int, set[str]] = {}
    for trial, form in zip(rows["trial"], rows["form"], strict=True):
        forms.setdefault(trial, set()).add(form)
    return [tuple(sorted(forms[trial])) for trial in rows["trial"]]


def trials_of(
    judgements: Judgements, lexicon: Lexicon | None, attributes: Iterable[str] = ()
) -> Trials:
    """Number the queries and options of some judgements, in an order that the rows' does not move.

    Args:
        judgements: As read.
        lexicon: For its notation, and for classes if the judgements have none.
        attributes: Columns that make one wug several queries, such as gender.
    """
    wugs = judgements.wugs(attributes)
    names = ["wug", "form", "participant", "group", "class"]
    rows = pd.DataFrame({name: judgements.column(name) for name in names}, dtype=object)
    rows = rows.assign(value=judgements.values, trial=judgements.trials or rows.index).loc[
        list(wugs)
    ]
    rows["wug"] = _standard(zip(rows["wug"], rows["wug"], strict=True), lexicon)
    rows["form"] = _standard(zip(rows["form"], rows["wug"], strict=True), lexicon)
    asked = [
        (wug._replace(text=text), offered)
        for wug, text, offered in zip(
            wugs.values(), rows["wug"], _offered(rows, judgements.task), strict=True
        )
    ]
    numbers = {query: number for number, query in enumerate(sorted(set(asked)))}
    rows["query"] = [numbers[query] for query in asked]
    by_option = rows.groupby(["query", "form"])
    rows["option"] = by_option.ngroup()
    labelled = rows.sort_values("class", ascending=False).drop_duplicates("option")
    options = labelled.sort_values("option", ignore_index=True)[["query", "wug", "form", "class"]]
    pairs = list(zip(options["wug"], options["form"], strict=True))
    if "class" not in judgements.columns:
        options["class"] = default_classes(pairs, lexicon)
    options["reading"] = [reading(form, wug, lexicon) or form for wug, form in pairs]
    if lexicon is not None and lexicon.spelled and (read := readings(pairs)):
        log.info("Read as: %s", ", ".join(read[:_READINGS]) + ", ..." * (len(read) > _READINGS))
    options["rank"] = ranks(options)
    columns = ["participant", "group", "value", "trial", "query", "option"]
    return Trials(judgements, rows[columns], options, [wug for wug, _ in numbers])
