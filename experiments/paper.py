"""Frank, Smith & Cuskley (2020), and the rule learner's tutorial: `python -m experiments.paper`.

It rewrites the tables and figures of docs/paper.md. The runs are kept in results/paper, or in the
folder given; delete that to run them again. The tutorial needs its files in PYP_JAX_DATA.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import pyp_jax as pj
from experiments import paper_figures, paper_runs, tutorial
from experiments.pages import DOCS, publish
from experiments.paper_measures import GROUPS, TYPES, by_type, figure, irregular, item_fit, margin
from experiments.paper_runs import SIZES
from pyp_jax.lexicon.wugs import read_wug
from pyp_jax.pyp.convergence import r_hat_and_ess

Finding = tuple[str, bool]
REGULAR, ENDS = {"class": "Regular"}, (SIZES[0], SIZES[-1])


def _verdict(finding: Finding) -> str:
    return f"**{'Holds' if finding[1] else 'Fails'}:** {finding[0]}"


def _discount(results: xr.Dataset) -> Finding:
    """It holds if both are within .05 of the paper's."""
    ends = [results["discount"].sel(tokens=tokens) for tokens in ENDS]
    near = all(
        abs(end.mean() - paper) <= 0.05 for end, paper in zip(ends, (0.90, 0.45), strict=True)
    )
    return " and ".join(figure(end, 3) for end in ends), near


def _arrival(traces: pd.DataFrame) -> dict[int, float]:
    """By size, the sweep by which every chain has been inside the posterior's 95% interval."""
    inside = traces[(traces["discount"] - traces["mean"]).abs() < 1.96 * traces["sd"]]
    first = (
        inside.groupby(["tokens", "chain"])["sweep"]
        .min()
        .unstack()
        .reindex(index=SIZES, columns=[0, 1])
    )
    return first.fillna(np.inf).max(axis=1).to_dict()


def _r_hat(traces: pd.DataFrame, first: int, last: int) -> float:
    kept = traces[traces["sweep"].between(first, last)]
    draws = kept.pivot(index="chain", columns="sweep", values="discount").to_numpy()
    return r_hat_and_ess(draws[..., None])[0]


def _convergence(traces: pd.DataFrame) -> Finding:
    """It holds if chains arrive by sweep 30, and then agree by the lenient bound of 1.1."""
    sweeps = _arrival(traces).values()
    r_hat = _r_hat(traces[traces["tokens"] == ENDS[1]], 31, 100)
    arrivals = ", ".join("over 100" if n > 100 else f"{n:.0f}" for n in sweeps)
    text = f"arrives by sweep {arrivals}; at 1M, R-hat after sweep 30 is {r_hat:.2f}"
    return text, max(sweeps) <= 30 and r_hat <= 1.1


def _follows_types(results: xr.Dataset) -> Finding:
    prior = results["class_prior"]
    types, tokens = (
        abs(prior - results[k]).sum("class") / 2 for k in ("type_share", "token_share")
    )
    regular = prior.sel(REGULAR)
    holds = (types.mean("seed") < tokens.mean("seed")).all() and (
        regular.mean("seed").diff("tokens") > 0
    ).all()
    near, far = (figure(distance.mean("tokens"), 3) for distance in (types, tokens))
    growth = " to ".join(figure(regular.sel(tokens=size)) for size in ENDS)
    return f"distance {near} from types, {far} from tokens; Regular {growth}", bool(holds)


def _preference(table: pd.DataFrame, per_symbol: bool) -> dict[str, xr.DataArray]:
    """For each model and seed, the mean log probability of own less other forms."""
    scores = table["log_base"] / (table["length"] + 1 if per_symbol else 1)
    means = scores.groupby([table[k] for k in ("trained", "tested", "seed")]).mean().to_xarray()
    first, second = means["trained"].to_numpy()
    return {
        a: means.sel(trained=a, tested=a) - means.sel(trained=a, tested=b)
        for a, b in ((first, second), (second, first))
    }


def _ratio(logs: xr.DataArray) -> str:
    low, mean, high = (np.exp(float(logs.mean() + k * margin(logs))) for k in (-1, 0, 1))
    style = ",.0f" if mean > 100 else ".2f"
    return f"{mean:{style}} [{low:{style}}, {high:{style}}]"


def _discrimination(table: pd.DataFrame, per_symbol: bool) -> Finding:
    """It holds if each model prefers its own class, and the Vowel Change model more so."""
    regular, vowel = _preference(table, per_symbol).values()
    return f"{_ratio(regular)} and {_ratio(vowel)}", bool(0 < regular.mean() < vowel.mean())


def _ordering(results: xr.Dataset) -> Finding:
    means = by_type(results).sel(type=list(TYPES)).mean("seed")
    sizes = int((means.diff("type") < 0).all("type").sum())
    return f"at {sizes} of {means.sizes['tokens']} sizes", sizes == means.sizes["tokens"]


def _sample_size(results: xr.Dataset) -> Finding:
    """It holds if, for each type, the trend over sizes is downward beyond its interval."""
    rates = by_type(results)
    slopes = (
        rates.assign_coords(tokens=np.log10(rates["tokens"]))
        .polyfit("tokens", 1)["polyfit_coefficients"]
        .sel(degree=1)
    )
    text = ", ".join(f"{kind} {figure(slopes.sel(type=kind), 3)}" for kind in TYPES)
    return f"change per tenfold sample: {text}", bool(
        (slopes.mean("seed") + margin(slopes) < 0).all()
    )


def _form_probability(results: xr.Dataset, per_symbol: bool) -> Finding:
    """Both in log units, from the smallest sample to the largest."""
    form, prior = results["log_base"].sel(REGULAR), results["class_prior"].sel(REGULAR)
    if per_symbol:
        english, wugs = pj.read_lexicon("english"), form["nonce"].to_numpy()
        form = form / xr.DataArray([len(read_wug(w, english)[0]) + 1 for w in wugs], dims="nonce")
    form = form.mean("nonce")
    form, odds = (
        v.sel(tokens=ENDS[1]) - v.sel(tokens=ENDS[0]) for v in (form, np.log(prior / (1 - prior)))
    )
    text = f"log P(f | Regular) moves {figure(form)}, the log odds of P(Regular) {figure(odds)}"
    return text, bool(-odds.mean() / 2 < form.mean() < 0)


def _sampler_claims(frequency: xr.Dataset, paper: xr.Dataset, traces: pd.DataFrame) -> list[dict]:
    claims = {
        "1": ("frequency only, a is about .90 at 100 tokens and .45 at 1M", _discount(frequency)),
        "2": ("the sampler converges in about 30 sweeps", _convergence(traces)),
        "3": ("P(c) follows types, not tokens; Regular grows", _follows_types(paper)),
    }
    return [
        {"": n, "the paper": text, "ours": _verdict(found)} for n, (text, found) in claims.items()
    ]


def _form_claims(models: dict[str, xr.Dataset], forms: pd.DataFrame) -> Iterator[dict]:
    for name, per_symbol in {"per symbol": True, "whole word": False}.items():
        yield {
            "probabilities": name,
            "4: own class over the other, 1.5 for Regular and 2.9 for Vowel Change": _verdict(
                _discrimination(forms, per_symbol)
            ),
            "7: P(f | Regular) falls, far less than P(c) moves": _verdict(
                _form_probability(models[name], per_symbol)
            ),
        }


def _main_claims(models: dict[str, xr.Dataset]) -> Iterator[dict]:
    for name, results in models.items():
        overall = irregular(results).mean("nonce")
        yield {
            "model": name,
            "5: I > IR > R": _verdict(_ordering(results)),
            "6: smaller samples are more irregular, for every type": _verdict(
                _sample_size(results)
            ),
            "all verbs, 100 to 1M": " to ".join(figure(overall.sel(tokens=n)) for n in ENDS),
        }


def _by_size(paper: xr.Dataset, traces: pd.DataFrame) -> Iterator[dict]:
    for tokens, chains in traces.groupby("tokens"):
        runs = paper.sel(tokens=tokens)
        yield {
            "tokens": f"{tokens:,}",
            "worst R-hat": f"{float(runs['r_hat'].max()):.3f}",
            "least ESS": f"{float(runs['ess'].min()):,.0f}",
            "`seating` R-hat, sweeps 1-30": f"{_r_hat(chains, 1, 30):.2f}",
            "sweeps 31-100": f"{_r_hat(chains, 31, 100):.2f}",
        }


def _items(models: dict[str, xr.Dataset]) -> Iterator[dict]:
    for name, results in models.items():
        fits = {group: item_fit(results, group) for group in GROUPS}
        for tokens in SIZES:
            found = {"model": name, "tokens": f"{tokens:,}"}
            for group, (correlation, error) in fits.items():
                is_best = error.mean("seed").idxmin("tokens") == tokens
                text = figure(error.sel(tokens=tokens))
                found[f"r, {group}"] = figure(correlation.sel(tokens=tokens))
                found[f"error, {group}"] = f"**{text}**" if is_best else text
            yield found


def _priors(results: xr.Dataset) -> Iterator[dict]:
    values = {
        "a": results["discount"],
        "P(Regular)": results["class_prior"].sel(REGULAR),
        "P(irregular)": irregular(results).mean("nonce"),
    }
    settings = [(b, 0.1) for b in results["concentration"].to_numpy()]
    settings += [(1.0, alpha) for alpha in results["class_smoothing"].to_numpy() if alpha != 0.1]
    for b, alpha in settings:
        means = {
            name: v.sel(concentration=b, class_smoothing=alpha).mean("seed")
            for name, v in values.items()
        }
        yield {
            "b": f"{b:g}",
            "alpha": f"{alpha:g}",
            **{k: " and ".join(f"{x:.3f}" for x in v.to_numpy()) for k, v in means.items()},
        }


def main(folder: Path) -> None:
    """Run what has not been run, and publish everything."""
    pj.configure()
    sweeps = {name: paper_runs.sweep(name, folder) for name in paper_runs.SWEEPS}
    traces = paper_runs.kept(folder / "seating.csv", paper_runs.seating_traces)
    forms = paper_runs.kept(folder / "discrimination.csv", paper_runs.class_discrimination)
    paper, whole = (sweeps["paper"].sel(likelihood=name) for name in ("per-symbol", "whole"))
    shown = {"per symbol": paper, "default": sweeps["default"]}
    models = {"per symbol": paper, "whole word": whole, **shown}
    models["default with `power=0.8`"] = sweeps["fixed-power"]
    publish("paper.md", "sampler", _sampler_claims(sweeps["frequency"], paper, traces))
    publish("paper.md", "main", _main_claims(models))
    publish("paper.md", "forms", _form_claims(models, forms))
    publish("paper.md", "convergence", _by_size(paper, traces))
    publish("paper.md", "items", _items(shown))
    publish("paper.md", "priors", _priors(sweeps["priors"]))
    panels = {"The paper's model, per symbol": paper, "The default model": sweeps["default"]}
    pj.save_figure(paper_figures.class_shares(paper), DOCS / "figures/class-shares.png")
    pj.save_figure(paper_figures.irregular_answers(panels), DOCS / "figures/irregular-answers.png")
    pj.save_figure(paper_figures.seating_traces(traces), DOCS / "figures/seating-traces.png")
    if (sample := Path(os.environ.get("PYP_JAX_DATA", ""), "mgl/celex200/CELEXTop200.in")).exists():
        tutorial.main(sample)
    else:
        print("The tutorial is skipped: PYP_JAX_DATA has no mgl/celex200/CELEXTop200.in.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "results/paper"))
