"""`compare` against lme4 2.0.6, on two real studies.

The figures are from the export of each test, in R, with `x` centred within classes and `c` a
class contrast of ±0.5:

    lmer(rating ~ class + x + (1 + c + x || participant) + (1 | wug) + (1 | wug:form))
    glmer(count ~ x + (1 + x || participant) + (1 | wug), binomial)  # where is_target == 1
"""

import numpy as np
import pandas as pd
import pytest

import pyp_jax as pj


def compared(name, of_base, of_form):
    """With a plain model: how often words with the wug's edge have the form's edge too."""
    study = pj.read_study(name)
    words = study.lexicon.to_frame().replace(" ", "", regex=True)
    pairs = pd.DataFrame({role: study.judgements.column(role) for role in ("wug", "form")})
    pairs, weights = pairs.drop_duplicates(), np.log1p(words["count"])
    bases, forms = words["base"].str[of_base], words["form"].str[of_form]
    scores = []
    for wug, form in pairs.replace(" ", "", regex=True).to_numpy():
        alike = weights[bases == wug[of_base]]
        scores.append((alike[forms == form[of_form]].sum() + 0.5) / (alike.sum() + 1))
    return pj.compare(pj.read_scores(pairs.assign(score=scores)), study)


def check(result, slope, error, spreads):
    row = result.summary.iloc[0]
    assert row["slope"] == pytest.approx(slope, abs=0.15 * error)
    assert (row["high"] - row["low"]) / 2 == pytest.approx(1.96 * error, rel=0.06)
    found = result.spreads.set_index("effect")["sd"]
    assert found[list(spreads)].to_dict() == pytest.approx(spreads, rel=0.04)


def test_german_ratings(data):
    # lmer puts the spread of wugs at 0, and hardly determines that of slopes.
    spreads = {"participant": 0.961, "participant × class": 0.925, "item": 0.908, "noise": 1.823}
    check(compared("sigmorphon-2021-deu", slice(-4, None), -1), 0.7175, 0.3616, spreads)


def test_russian_choices(data):
    spreads = {"participant × class": 1.149, "item": 0.540}
    check(compared("linzen-2013-rus", slice(2), slice(2)), 1.3593, 0.1161, spreads)
