"""What each model says of each form that people judged."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from pyp_jax.learners.model import Model
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.lexicon.judgements import OTHER_FORMS, Judgements
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug, form_key, read_form, read_wug
from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.parts import split_pairs
from pyp_jax.runtime.errors import InputError


def _key(text: str, wug: str, lexicon: Lexicon) -> str:
    """Ways of typing one form share a key. An unreadable answer is its own."""
    with suppress(InputError):
        return text if text == OTHER_FORMS else form_key(text, wug, lexicon)
    return text


def regularity(pairs: list[tuple[str, str]], lexicon: Lexicon) -> list[str]:
    """Whether each wug and form has a change of the lexicon's largest class."""
    words = {}
    for wug, form in pairs:
        with suppress(InputError):
            words[wug, form] = read_wug(wug, lexicon)[0], read_form(form, wug, lexicon)
    known = list(zip(lexicon.bases, lexicon.forms, strict=True))
    segments = {segment for pair in words.values() for word in pair for segment in word}
    encode = Code([*lexicon.features.rows, *sorted(segments - lexicon.features.rows.keys())]).encode
    changes = [
        p.change
        for p in split_pairs([(encode(a), encode(b)) for a, b in [*known, *words.values()]])[0]
    ]
    labels = classes_of(lexicon)
    largest = max(sorted(set(labels)), key=Counter(labels).__getitem__)
    votes = Counter(zip(changes, (label == largest for label in labels), strict=False))
    regular = {
        pair
        for pair, change in zip(words, changes[len(known) :], strict=True)
        if votes[change, True] > votes[change, False]
    }
    return ["regular" if pair in regular else "irregular" for pair in pairs]


def trials_of(
    judgements: Judgements, models: Mapping[str, Model]
) -> tuple[pd.DataFrame, list[Wug]]:
    """The usable rows in standard columns, and the wugs in context that their `query` numbers."""
    lexicon = next(iter(models.values())).lexicon
    names = ["wug", "form", "participant", "group", "class"]
    trials = pd.DataFrame({name: judgements.column(name) for name in names}, dtype=object)
    trials["value"] = judgements.values
    trials = trials[trials["value"].notna()]
    wugs = judgements.wugs(name for m in models.values() for name in m.learner.condition).values()
    pairs = list(zip(trials["wug"], trials["form"], strict=True))
    distinct = list(dict.fromkeys(pairs))
    keys = {(wug, form): _key(form, wug, lexicon) for wug, form in distinct}
    if "class" not in judgements.columns:
        trials["class"] = list(
            map(dict(zip(distinct, regularity(distinct, lexicon), strict=True)).get, pairs)
        )
    numbers = {wug: number for number, wug in enumerate(sorted(set(wugs)))}
    trials["query"], trials["key"] = [numbers[wug] for wug in wugs], [keys[pair] for pair in pairs]
    return trials, list(numbers)


def score(trials: pd.DataFrame, wugs: list[Wug], model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's score, and the sum over all its wug's forms; NaN if the wug is refused."""
    listed = trials.groupby("query")["key"].agg(set)
    scores: dict[tuple[int, str], float] = {}
    totals = np.full(len(wugs), np.nan)
    for query, (_, _, found) in enumerate(model.answers(wugs, explain=False)):
        if isinstance(found, InputError):
            continue
        if len({candidate.cell for candidate in found}) > 1:
            raise InputError(
                "The lexicon has several cells. Choose one with --target-cell, or add a "
                "cell column."
            )
        own = {
            "".join(candidate.form): candidate.score
            for candidate in sorted(found, key=lambda c: c.score)
        }
        totals[query] = sum(own.values())
        own[OTHER_FORMS] = sum(value for key, value in own.items() if key not in listed[query])
        scores |= {(query, key): own.get(key, 0.0) for key in listed[query]}
    found_scores = [
        scores.get(pair, np.nan) for pair in zip(trials["query"], trials["key"], strict=True)
    ]
    return np.array(found_scores), totals[trials["query"]]
