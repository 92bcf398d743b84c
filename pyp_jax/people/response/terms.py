"""From scored judgements to the arrays of the response model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float, Int
from scipy.linalg import helmert

from pyp_jax.people.items import Scored, item_classes, items_of, shares_of, with_lapses
from pyp_jax.people.response.model import SPREAD_SCALE, Factor, Observations
from pyp_jax.people.response.options import OTHER
from pyp_jax.people.trials import ranks
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

LEAST_WUGS = 5
MAX_FORMS, MAX_EFFECTS, MAX_PAIRS = 50, 4000, 100_000_000
_MOST_CLASSES, _LEAST_IN_CLASS = 12, 3
Columns = Float[np.ndarray, "observations options columns"]


class Terms(NamedTuple):
    """Answers, with all that may explain them.

    Attributes:
        values: Standardised ratings, or counts.
        item: Each option's row in `classes`, `forms` and `scores`; -1 where there is none.
        participant: Of each observation; -1 if unknown.
        group: Of each observation; empty if unknown.
        wug: Of each observation.
        wugs: Each wug as typed.
        classes: Each item's.
        forms: Each item's place among the forms of its wug.
        scores: For each item, each model's predictor: centred within classes, then standardised.
        units: The standard deviation that each predictor had; NaN if it had none.
        location: The mean of the ratings; 0 for choices.
        scale: Their standard deviation; 1 for choices.
    """

    values: Float[np.ndarray, "observations options"]
    item: Int[np.ndarray, "observations options"]
    participant: Int[np.ndarray, " observations"]
    group: np.ndarray
    wug: Int[np.ndarray, " observations"]
    wugs: list[str]
    classes: pd.Categorical
    forms: Int[np.ndarray, " items"]
    scores: pd.DataFrame
    units: pd.Series
    location: float
    scale: float

    @property
    def rated(self) -> bool:
        """Whether the values are ratings."""
        return self.values.shape[1] == 1

    def only(self, model: str) -> "Terms":
        """With one model's scores, which makes a smaller fit."""
        return self._replace(scores=self.scores[[model]], units=self.units[[model]])

    @property
    def intercepts(self) -> list[str]:
        """The classes that have one. In a choice, the first is what the others are set against."""
        return list(
            self.classes.categories[0 if self.rated or len(self.classes.categories) == 1 else 1 :]
        )


def fitted_classes(items: pd.DataFrame, rated: bool) -> pd.Categorical:
    """The classes of items with a `query`, `wug` and `form`, with the rare ones pooled."""
    labels = items["class"]
    if not rated and labels.groupby(items["query"]).nunique().max() == 1:
        # These classes are of wugs, and a choice needs classes of options.
        labels = (labels + " option " + (ranks(items) + 1).astype(str)).str.strip()
    sizes = labels.value_counts().sort_index().nlargest(_MOST_CLASSES)
    labels = labels.where(labels.isin(sizes.index[sizes >= _LEAST_IN_CLASS]), OTHER)
    return pd.Categorical(labels, item_classes(labels.to_frame("class")))


def standardised(
    expected: pd.DataFrame, classes: pd.Categorical, query: np.ndarray | None
) -> tuple[pd.DataFrame, pd.Series]:
    """Models' predictors without what classes explain, in units of their deviation; and the units.

    For ratings there is no `query`, and a predictor is the score. For choices it is the log of
    the option's share, and a unit is the deviation of the log odds between two options.
    """
    members = pd.get_dummies(classes, dtype=float).set_axis(expected.index)
    freedom = float(len(expected))
    if query is not None:
        expected = expected.apply(
            lambda c: np.log(with_lapses(shares_of(c.to_numpy(), query), query))
        )
        expected, members = (t - t.groupby(query).transform("mean") for t in (expected, members))
        freedom = (len(query) - len(set(query))) / 2
    rest = expected - members.to_numpy() @ np.linalg.lstsq(members, expected, rcond=1e-9)[0]
    units = np.sqrt((rest**2).sum() / freedom)
    units = units.where(units > 1e-9 * expected.abs().max())
    return (rest / units).fillna(0), units


def _choices(
    table: pd.DataFrame, rows: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Each participant and query, with its counts and its items."""
    slot = table.groupby("query").cumcount()
    rows = rows[rows["value"] > 0]
    if (rows["value"] % 1 != 0).any():
        raise InputError("A model of single answers needs whole counts, and these are shares.")
    by_visit = rows.groupby(["participant", "group", "query"])
    visits = by_visit.size().reset_index()
    counts = np.zeros((len(visits), slot.max() + 1))
    np.add.at(counts, (by_visit.ngroup(), slot[rows["item"]]), rows["value"])
    items = np.full((table["query"].max() + 1, counts.shape[1]), -1)
    items[table["query"], slot] = np.arange(len(table))
    return visits, counts, items[visits["query"]]


def terms_of(scored: Scored) -> Terms:
    """Lay out the answers."""
    name, rated = scored.trials.judgements.name, scored.rated
    table, expected, rows = items_of(scored, scored.trials.rows)
    if not rated and (lone := ~table["query"].duplicated(keep=False)).any():
        log.warning("%s: set aside %d wugs that have only one option.", name, lone.sum())
        table, expected, rows = items_of(scored, rows[~lone[rows["item"]].to_numpy()])
    # One wug may be several queries, if it was offered with different sets of forms.
    wug = pd.Series([scored.trials.queries[query] for query in table["query"]], dtype=object)
    table = table.assign(number=pd.factorize(wug)[0])
    if (wugs := table["number"].nunique()) < LEAST_WUGS:
        raise InputError(f"{name} has {wugs} usable wugs. This needs at least {LEAST_WUGS}.")
    forms = table.groupby("number")["form"].transform(lambda forms: pd.factorize(forms)[0])
    if forms.max() >= MAX_FORMS:
        raise InputError(f"A wug in {name} has more than the limit of {MAX_FORMS} forms.")

    if rated:
        visits, location, scale = rows, rows["value"].mean(), rows["value"].std()
        if not scale > 0:
            raise InputError(f"Every rating in {name} is the same.")
        values, item = (rows[["value"]].to_numpy() - location) / scale, rows[["item"]].to_numpy()
    else:
        (visits, values, item), location, scale = _choices(table, rows), 0.0, 1.0
    # Labs often number each group's participants from 1.
    people = visits[visits["participant"] != ""].groupby(["group", "participant"]).ngroup()
    classes = fitted_classes(table, rated)
    scores, units = standardised(expected, classes, None if rated else table["query"].to_numpy())
    return Terms(
        values,
        item,
        people.reindex(visits.index, fill_value=-1).to_numpy(),
        visits["group"].to_numpy(),
        table["number"].to_numpy()[item[:, 0]],
        table.groupby("number")["wug"].first().tolist(),
        classes,
        forms.to_numpy(int),
        scores,
        units,
        location,
        scale,
    )


def _contrasts(labels: np.ndarray) -> np.ndarray:
    """Loadings under which any two labels' effects differ by one effect's standard deviation."""
    return helmert(labels.max() + 1).T[labels] / np.sqrt(2)


def _for_each_group(columns: Columns, members: np.ndarray) -> Columns:
    return (members[:, None, :, None] * columns[:, :, None, :]).reshape(*columns.shape[:2], -1)


def _factor(
    level: np.ndarray, parts: dict[str, Columns], names: list[str], empty: Columns
) -> Factor:
    spread = [names.index(name) for name, part in parts.items() for _ in range(part.shape[-1])]
    loadings = np.concatenate([empty, *parts.values()], -1) * (level >= 0)[:, None, None]
    levels = level.max() + 1 if spread else 1
    return Factor(
        np.clip(level, 0, levels - 1), loadings, np.tile(np.array(spread, int), (levels, 1))
    )


def observations(
    terms: Terms,
    models: Sequence[str],
    groups: Sequence[str] = (),
    habits: np.ndarray | None = None,
) -> tuple[Observations, list[str]]:
    """The arrays for one fit, and the names of its spreads.

    The predictors are the `intercepts` and then every model's scores. Those of a model that is
    left out are 0, so that several fits share one compiled program.

    Args:
        terms: The answers.
        models: Those to use.
        groups: If given, all that there are. Each has its own predictors, one after another.
        habits: If given, these stand for the participants' effects.
    """
    scores = (terms.scores * terms.scores.columns.isin(models)).to_numpy()[terms.item]
    ones, empty = np.ones((*terms.item.shape, 1)), scores[..., :0]
    members = pd.get_dummies(terms.classes, dtype=float)[terms.intercepts].to_numpy()
    predictors = np.concatenate([members[terms.item], scores], -1)

    people = {"participant": ones} if terms.rated else {}
    people["participant × class"] = _contrasts(terms.classes.codes.astype(int))[terms.item]
    people |= {f"participant × {name}": scores[..., [i]] for i, name in enumerate(terms.scores)}
    if habits is not None or terms.participant.max() < 1:
        people = {}
    forms = np.eye(terms.forms.max() + 1)[terms.forms] if terms.rated else _contrasts(terms.forms)
    wugs = {"item": forms[terms.item]}
    if terms.rated and terms.forms.any():
        wugs["wug"] = ones
    if groups:
        group = pd.Index(groups).get_indexer(terms.group)
        predictors = _for_each_group(predictors, np.eye(len(groups))[group])
        wugs["item × group"] = _for_each_group(wugs["item"], _contrasts(group))

    names = [name for name, part in (people | wugs).items() if part.size] + ["noise"] * terms.rated
    factors = (
        _factor(terms.participant, people, names, empty),
        _factor(terms.wug, wugs, names, empty),
    )
    fewer, more = sorted(factor.spread.size for factor in factors)
    if fewer > MAX_EFFECTS or fewer * more > MAX_PAIRS:
        raise InputError(
            f"The participants and wugs have {fewer:,} and {more:,} effects. The limits are "
            f"{MAX_EFFECTS:,} for the fewer, and {MAX_PAIRS:,} for the product. Use fewer models."
        )
    offset = np.zeros(terms.item.shape) if habits is None else habits
    scales = np.full(len(names), SPREAD_SCALE)
    return Observations(terms.values, terms.item >= 0, offset, predictors, *factors, scales), names
