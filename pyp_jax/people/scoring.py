"""What each model says of each form that people judged."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from pyp_jax.learners.model import Candidate, Model
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.lexicon.wugs import Wug, form_key, read_form, read_wug
from pyp_jax.people.judgements import OTHER_FORMS, Judgements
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


def candidates_of(
    model: Model, trials: pd.DataFrame, wugs: list[Wug]
) -> dict[int, dict[str, Candidate]]:
    """For the number of each wug that is not refused, its candidates by their keys."""
    judged = trials.drop_duplicates(["query", "key"] if model.takes_offers else "query")
    queries = judged["query"].tolist()
    offers = (wugs[q]._replace(form=form) for q, form in zip(queries, judged["form"], strict=True))
    result: dict[int, dict[str, Candidate]] = {}
    for query, (_, _, found) in zip(queries, model.answers(offers, explain=False), strict=True):
        if isinstance(found, InputError):
            continue
        if len({candidate.cell for candidate in found}) > 1:
            raise InputError(
                "The lexicon has several cells. Choose one with --target-cell, or add a "
                "cell column."
            )
        ordered = sorted(found, key=lambda candidate: candidate.score)
        result.setdefault(query, {}).update(("".join(c.form), c) for c in ordered)
    return result


def score(trials: pd.DataFrame, wugs: list[Wug], model: Model) -> np.ndarray:
    """Each trial's score, its propensity, and the sum of those of all its wug's forms.

    They are NaN if the wug is refused.
    """
    listed = trials.groupby("query")["key"].agg(set).to_dict()
    values: dict[tuple[int, str], tuple[float, ...]] = {}
    for query, found in candidates_of(model, trials, wugs).items():
        own = {key: (c.score, model.propensity(c.score)) for key, c in found.items()}
        total = sum(propensity for _, propensity in own.values())
        others = [pair for key, pair in own.items() if key not in listed[query]]
        own[OTHER_FORMS] = sum(pair[0] for pair in others), sum(pair[1] for pair in others)
        values |= {(query, key): (*own.get(key, (0.0, 0.0)), total) for key in listed[query]}
    pairs = zip(trials["query"], trials["key"], strict=True)
    return np.array([values.get(pair, (np.nan,) * 3) for pair in pairs])
