"""Quantities derived from the paper's sweeps, and Cuskley's verbs beside them."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

import pyp_jax as pj

TYPES = ("I", "IR", "R")
GROUPS = ("native", "non-native")


def people() -> pd.DataFrame:
    """For each verb, its type and each group's rate of irregular answers."""
    judgements = pj.read_judgements("cuskley-2015")
    table = pd.DataFrame(judgements.rows, columns=judgements.header).assign(count=judgements.values)
    counts = table.pivot(index=["wug", "type", "group"], columns="class", values="count")
    rates = counts["irregular"] / counts.sum(axis=1)
    return rates.unstack("group").reset_index("type")


def irregular(results: xr.Dataset) -> xr.DataArray:
    """P(irregular) of each verb: all classes but Regular, as in the paper."""
    regular = results["class_probability"].sel({"class": "Regular"}, drop=True)
    return (1 - regular).sel(nonce=people().index.to_list())


def by_type(results: xr.Dataset) -> xr.DataArray:
    """The mean P(irregular) of each type of verb."""
    types = xr.DataArray(people()["type"].to_list(), dims="nonce", name="type")
    return irregular(results).groupby(types).mean()


def item_fit(results: xr.Dataset, group: str) -> tuple[xr.DataArray, xr.DataArray]:
    """Over the 15 verbs: Pearson's r and the root mean square error against a group's rates."""
    model, human = irregular(results), xr.DataArray(people()[group].to_list(), dims="nonce")
    return xr.corr(model, human, "nonce"), np.sqrt(((model - human) ** 2).mean("nonce"))


def margin(values: xr.DataArray) -> xr.DataArray:
    """Half the 95% t interval of the mean over seeds."""
    seeds = values.sizes["seed"]
    return values.std("seed", ddof=1) / np.sqrt(seeds) * stats.t.ppf(0.975, seeds - 1)


def figure(values: xr.DataArray, digits: int = 2) -> str:
    """The mean over seeds, plus or minus its margin."""
    return f"{float(values.mean()):z.{digits}f} ± {float(margin(values)):.{digits}f}"
