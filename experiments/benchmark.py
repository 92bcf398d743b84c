"""Every model on every study, as a table and a figure: `python -m experiments.benchmark`."""

import pyp_jax as pj
from experiments.pages import DOCS, decimal, estimate, publish
from pyp_jax.learners.registry import MODELS


def main() -> None:
    """Publish within-class r, with the intervals of the means and of the noise ceilings."""
    pj.configure()
    result = pj.benchmark([pj.learner(name) for name in MODELS])
    order = result.table.loc["mean"].sort_values(ascending=False).index
    rows = []
    for study, figures in result.headline.query("versus == ''").groupby("study", sort=False):
        by_model = figures.set_index("model").reindex(order).dropna(subset="n")
        cells = {"study": study}
        for model, row in by_model.iterrows():
            with_interval = study == "mean" or model == "noise ceiling"
            cells[model] = estimate(row) if with_interval else decimal(row["value"])
        rows.append(cells)
    publish("benchmark.md", "benchmark", rows)
    pj.save_figure(pj.plot_benchmark(result), DOCS / "figures/benchmark.png")


if __name__ == "__main__":
    main()
