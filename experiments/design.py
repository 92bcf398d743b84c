"""What contrasting items save, against random ones: `python -m experiments.design`."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

import pyp_jax as pj
from experiments.pages import decimal, publish
from pyp_jax.design.noise import CHOICES, RATINGS

LEXICONS = {
    "English": ("english", None),
    "German": ("sigmorphon-2021-deu", None),
    "Dutch": ("sigmorphon-2021-nld", None),
    "Polish": ("polish-nouns", "GEN"),
}
MODELS = ["mgl", "gcm"]
ITEMS, SETS, RANDOM_SETS, POWER, EFFECT = 40, 3, 5, 0.8, 0.5
PARTICIPANTS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128]
NOISES = {"rating": RATINGS, "choice": CHOICES}


def random_items(models: Sequence, lexicon: pj.Lexicon, seed: int) -> pd.DataFrame:
    """Random word-like wugs, each with its best form and the best of another class."""
    wugs = pj.nonce_words(3 * ITEMS, lexicon, seed=seed)["wug"].tolist()
    listed = pd.concat(model.predict(wugs, explain=False) for model in models)
    if "spelling" in listed:
        listed["form"] = listed["spelling"]
    best = listed.sort_values("score", ascending=False).drop_duplicates(["wug", "class"])
    pairs = best.drop_duplicates(["wug", "form"]).groupby("wug").head(2)
    kept = [wug for wug in wugs if (pairs["wug"] == wug).sum() == 2][:ITEMS]
    items = pairs.loc[pairs["wug"].isin(kept), ["wug", "form", "class"]]
    for name, model in zip(MODELS, models, strict=True):
        scores = model.predict(items[["wug", "form"]], explain=False)
        items = items.merge(scores[["wug", "form", "score"]].rename(columns={"score": name}))
    return items


def predictors(items: pd.DataFrame, task: str) -> pd.DataFrame:
    """The models' scores less their class's means; for choices, log odds less their pair's."""
    if task == "rating":
        return items[MODELS] - items.groupby("class")[MODELS].transform("mean")
    rows = items.sort_values(["wug", "class"])
    first, second = (rows.iloc[side::2].set_index("wug") for side in (0, 1))
    share = 0.005 + 0.99 * (first[MODELS] / (first[MODELS] + second[MODELS])).fillna(0.5)
    odds = np.log(share / (1 - share))
    return odds - odds.groupby([first["class"], second["class"]]).transform("mean")


def needed(items: pd.DataFrame, task: str, stretch: float = 1) -> float:
    """The participants who pick the true model with the wanted power; infinite if none do.

    The models' predictions vary `stretch` times as much as those that explain `EFFECT` of the
    items' variation. What they leave unexplained stays the same.
    """
    usual = NOISES[task]
    total = np.hypot(stretch * EFFECT, np.sqrt(1 - EFFECT**2))
    noise = usual._replace(item=total * usual.item, slope=usual.slope * stretch / total)
    effect = stretch * EFFECT / total
    found = pj.power(items, PARTICIPANTS, MODELS, effect=effect, pilot=noise, replicates=600)
    curve = np.maximum.accumulate(found["power"])
    return np.exp(np.interp(POWER, curve, np.log(PARTICIPANTS), right=np.inf))


def _count(values: Iterable[float]) -> str:
    middle = np.median(list(values))
    return f"{middle:.0f}" if np.isfinite(middle) else f"over {PARTICIPANTS[-1]}"


def compared(drawn: Sequence[pd.DataFrame], chosen: Sequence[pd.DataFrame], task: str) -> dict:
    """The medians over some random sets of items and some contrasting ones."""

    def r(sets: Sequence[pd.DataFrame]) -> str:
        return decimal(np.median([predictors(items, task).corr().iloc[0, 1] for items in sets]))

    def stretch(items: pd.DataFrame) -> float:
        usual = pd.concat(predictors(other, task) for other in drawn).std()
        return np.sqrt((predictors(items, task).std() / usual).prod())

    return {
        "task": task,
        "r, random": r(drawn),
        "r, contrasting": r(chosen),
        "participants, random": _count(needed(items, task) for items in drawn),
        "contrasting, same slope": _count(needed(items, task, stretch(items)) for items in chosen),
        "contrasting, same r": _count(needed(items, task) for items in chosen),
    }


def main() -> None:
    """Publish the table."""
    pj.configure()
    rows = []
    for language, (name, cell) in LEXICONS.items():
        lexicon = pj.read_lexicon(name, target_cell=cell)
        models = [pj.learner(model).fit(lexicon) for model in MODELS]
        drawn = [random_items(models, lexicon, seed) for seed in range(RANDOM_SETS)]
        chosen = [pj.design(ITEMS, models, contrast=True, seed=seed) for seed in range(SETS)]
        rows += [{"lexicon": language, **compared(drawn, chosen, task)} for task in NOISES]
    publish("design.md", "contrast", rows)


if __name__ == "__main__":
    main()
