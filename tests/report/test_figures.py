import pandas as pd

import pyp_jax as pj


def test_every_axis_has_numbers_and_a_label(verbs):
    two_classes = pd.read_csv(verbs).replace({"level": "ablaut"})
    model = pj.PitmanYorFrequency().fit(pj.read_lexicon(two_classes))
    rules = pj.MinimalGeneralization().fit(model.lexicon)
    wugs = ["splɪŋ", "blɪŋk", "ɡɪt", "klɪm", "fɪŋ", "plɪŋk"]
    trials = pj.simulate_trials(wugs, 4, rules)
    figures = [
        pj.plot_classes(model),
        pj.plot_diagnostics(pj.diagnose(model, 2)),
        pj.plot_islands(rules),
        pj.plot_predictions(rules.predict(wugs[:1])),
        pj.plot_fit(pj.evaluate(rules, trials, 10)),
        pj.plot_power(pj.power(wugs, [4, 8], rules, replicates=10)),
    ]
    for axes in (axes for figure in figures for axes in figure.axes):
        axes.figure.draw_without_rendering()
        assert axes.get_xlabel() and axes.get_ylabel()
        low, high = axes.get_xlim()
        ticks = [t for t in axes.get_xticklabels() if low <= t.get_position()[0] <= high]
        assert sum(bool(tick.get_text()) for tick in ticks) >= 2
