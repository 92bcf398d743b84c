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
from numpyro.diagnostics import split_gelman_rubin

import pyp_jax as pj
from experiments import paper_figures, paper_runs, tutorial
from experiments.pages import DOCS, publish
from experiments.paper_measures import GROUPS, TYPES, by_type, figure, irregular, item_fit, margin
from experiments.paper_runs import LEXICONS, SIZES

Finding = tuple[str, bool]
REGULAR, ENDS = {"class": "Regular"}, (SIZES[0], SIZES[-1])


def _verdict(finding: Finding) -> str:
    return f"**{'Holds' if finding[1] else 'Fails'}:** {finding[0]}"


def _discount(results: xr.Dataset) -> Finding:
    """It holds if both are within .05 of the paper's."""
    ends = [results["discount"].sel(tokens=tokens) for tokens in ENDS]
    near = all(
        abs(own.mean() - paper) <= 0.05 for own, paper in zip(ends, (0.90, 0.45), strict=True)
    )
    return " and ".join(figure(own, 3) for own in ends), near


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
    own = traces[traces["sweep"].between(first, last)]
    return float(
        split_gelman_rubin(own.pivot(index="chain", columns="sweep", values="discount").to_numpy())
    )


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


def _preference(table: pd.DataFrame, per_symbol: bool = False) -> dict[str, xr.DataArray]:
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


def _discrimination(table: pd.DataFrame) -> Finding:
    """It holds if each model prefers its own class, and the Vowel Change model more so."""
    regular, vowel = _preference(table).values()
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


def _form_probability(results: xr.Dataset) -> Finding:
    """Both in log units, from the smallest sample to the largest."""
    form, prior = (
        results["log_base"].sel(REGULAR).mean("nonce"),
        results["class_prior"].sel(REGULAR),
    )
    form, odds = (
        v.sel(tokens=ENDS[1]) - v.sel(tokens=ENDS[0]) for v in (form, np.log(prior / (1 - prior)))
    )
    text = f"log P(f | Regular) moves {figure(form)}, the log odds of P(Regular) {figure(odds)}"
    return text, bool(-odds.mean() / 2 < form.mean() < 0)


def _claims(
    full: xr.Dataset, frequency: xr.Dataset, traces: pd.DataFrame, forms: pd.DataFrame
) -> Iterator[dict]:
    claims = [
        ("1", "a is about .90 at 100 tokens and .45 at 1M: frequency only", _discount, frequency),
        ("1", "the same, full model", _discount, full),
        (
            "2",
            "the sampler converges in about 30 sweeps (ours: 100 to 1M tokens)",
            _convergence,
            traces,
        ),
        ("3", "P(c) follows types, not tokens; Regular grows", _follows_types, full),
        ("4", "own class over the other: Regular 1.5, Vowel Change 2.9", _discrimination, forms),
        ("5", "P(irregular) is I > IR > R at every size", _ordering, full),
        ("6", "smaller samples are more irregular, for every type", _sample_size, full),
        ("7", "P(f | Regular) falls, far less than P(c) moves", _form_probability, full),
    ]
    for number, claim, check, source in claims:
        found = {"": number, "the paper": claim}
        for name in LEXICONS:
            own = (
                source[source["lexicon"] == name]
                if isinstance(source, pd.DataFrame)
                else source.sel(lexicon=name)
            )
            found[name] = _verdict(check(own))
        yield found


def _by_size(full: xr.Dataset, traces: pd.DataFrame) -> Iterator[dict]:
    for (name, tokens), own in traces.groupby(["lexicon", "tokens"]):
        cell = full.sel(lexicon=name, tokens=tokens)
        yield {
            "lexicon": name,
            "tokens": f"{tokens:,}",
            "worst R-hat": f"{float(cell['r_hat'].max()):.3f}",
            "least ESS": f"{float(cell['ess'].min()):,.0f}",
            "`seating` R-hat, sweeps 1-30": f"{_r_hat(own, 1, 30):.2f}",
            "sweeps 31-100": f"{_r_hat(own, 31, 100):.2f}",
        }


def _items(full: xr.Dataset) -> Iterator[dict]:
    fits = {group: item_fit(full, group) for group in GROUPS}
    for name in LEXICONS:
        for tokens in SIZES:
            found = {"lexicon": name, "tokens": f"{tokens:,}"}
            for group, (correlation, error) in fits.items():
                best = error.sel(lexicon=name).mean("seed").idxmin("tokens") == tokens
                own = figure(error.sel(lexicon=name, tokens=tokens))
                found[f"r, {group}"] = figure(correlation.sel(lexicon=name, tokens=tokens))
                found[f"error, {group}"] = f"**{own}**" if best else own
            yield found


def _variants(sweeps: dict[str, xr.Dataset]) -> Iterator[dict]:
    like = {key: sweeps["short-fine-tuning"][key] for key in ("tokens", "seed")}
    variants = {
        "defaults": sweeps["full"].sel(lexicon="english", **like),
        "PyTorch's RMSProp": sweeps["pytorch-optimiser"],
        "5 epochs of fine-tuning": sweeps["short-fine-tuning"],
    }
    for name, own in variants.items():
        discount = figure(own["discount"].sel(tokens=ENDS[1]), 3)
        checks = {"5": _ordering, "6": _sample_size, "7": _form_probability}
        found = {f"claim {number}": _verdict(check(own)) for number, check in checks.items()}
        yield {"training": name, "a at 1M": discount, **found}


def _priors(results: xr.Dataset) -> Iterator[dict]:
    values = {
        "a": results["discount"],
        "P(Regular)": results["class_prior"].sel(REGULAR),
        "P(irregular)": irregular(results).mean("nonce"),
    }
    settings = [(b, 0.1) for b in results["concentration"].to_numpy()]
    settings += [(1.0, alpha) for alpha in results["class_smoothing"].to_numpy() if alpha != 0.1]
    for b, alpha in settings:
        own = {
            name: v.sel(concentration=b, class_smoothing=alpha).mean("seed")
            for name, v in values.items()
        }
        yield {
            "b": f"{b:g}",
            "alpha": f"{alpha:g}",
            **{k: " and ".join(f"{x:.3f}" for x in v.to_numpy()) for k, v in own.items()},
        }


def _lengths(forms: pd.DataFrame) -> Iterator[dict]:
    for name, own in forms.groupby("lexicon"):
        lengths = own.groupby("tested")["length"].mean()
        for trained, logs in _preference(own, per_symbol=True).items():
            yield {
                "lexicon": name,
                "class": trained,
                "types trained on": f"{own.loc[own['trained'] == trained, 'types'].mean():.0f}",
                "segments in its test forms": f"{lengths[trained]:.1f}",
                "own over other, per symbol": _ratio(logs),
            }


def main(folder: Path) -> None:
    """Run what has not been run, and publish everything."""
    pj.configure()
    sweeps = {name: paper_runs.sweep(name, folder) for name in paper_runs.SWEEPS}
    traces = paper_runs.kept(folder / "seating.csv", paper_runs.seating_traces)
    forms = paper_runs.kept(folder / "discrimination.csv", paper_runs.class_discrimination)
    full = sweeps["full"]
    publish("paper.md", "claims", _claims(full, sweeps["frequency"], traces, forms))
    publish("paper.md", "lengths", _lengths(forms))
    publish("paper.md", "variants", _variants(sweeps))
    publish("paper.md", "convergence", _by_size(full, traces))
    publish("paper.md", "items", _items(full))
    publish("paper.md", "priors", _priors(sweeps["priors"]))
    pj.save_figure(paper_figures.class_shares(full), DOCS / "figures/class-shares.png")
    pj.save_figure(paper_figures.irregular_answers(full), DOCS / "figures/irregular-answers.png")
    pj.save_figure(paper_figures.seating_traces(traces), DOCS / "figures/seating-traces.png")
    if (sample := Path(os.environ.get("PYP_JAX_DATA", ""), "mgl/celex200/CELEXTop200.in")).exists():
        tutorial.main(sample)
    else:
        print("The tutorial is skipped: PYP_JAX_DATA has no mgl/celex200/CELEXTop200.in.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "results/paper"))
