"""`mgl` beside published figures, and held-out accuracy: `python -m experiments.published`."""

import pyp_jax as pj
from experiments.pages import decimal, estimate, publish

# Pearson's r within regular and within irregular forms.
PUBLISHED = {
    "albright-hayes-2003": ("Albright and Hayes's rules", 0.744, 0.571),
    "sigmorphon-2021-eng": ("mingen", 0.37, 0.34),
    "sigmorphon-2021-deu": ("mingen", 0.74, 0.43),
    "sigmorphon-2021-nld": ("mingen", 0.01, 0.36),
}
CLASSES = ("regular", "irregular")
LEXICONS = (*list(PUBLISHED)[1:], "german-plurals")
QUICK_MODELS = ("mgl", "tolerance", "ending")


def _beside_published(study: str) -> list[dict[str, str]]:
    """A row for `mgl`, and one for the published model."""
    model = pj.MinimalGeneralization(replicates=0).fit(pj.read_lexicon(study))
    summary = pj.evaluate(model, study).summary
    ours = summary.query("metric == 'pearson' and model == 'mgl'").set_index("class")
    name, *figures = PUBLISHED[study]
    return [
        {"study": study, "model": "`mgl`"} | {c: estimate(ours.loc[c]) for c in CLASSES},
        {"study": "", "model": name} | dict(zip(CLASSES, map(decimal, figures), strict=True)),
    ]


def _held_out(lexicon: str) -> dict[str, str]:
    """Each quick model's accuracy under cross-validation."""
    table = pj.held_out([pj.learner(name) for name in QUICK_MODELS], pj.read_lexicon(lexicon))
    overall = table.query("group == 'all' and versus == ''").set_index("model")["value"]
    return {"lexicon": lexicon} | {f"`{name}`": decimal(overall[name], 3) for name in QUICK_MODELS}


def main() -> None:
    """Publish both tables."""
    pj.configure()
    publish("results.md", "ratings", [row for s in PUBLISHED for row in _beside_published(s)])
    publish("results.md", "held-out", map(_held_out, LEXICONS))


if __name__ == "__main__":
    main()
