"""Non-local rules on invented harmony and on English: `python -m experiments.nonlocal_rules`."""

import pyp_jax as pj
from experiments.harmony import LANGUAGES, accuracy, words
from experiments.pages import decimal, publish

LEARNERS = {
    "mgl": pj.MinimalGeneralization(),
    "mgl, no tiers": pj.MinimalGeneralization(tiers=False),
    "mgl-nonlocal, no tiers": pj.NonLocalGeneralization(tiers=False, replicates=0),
    "the same by gla": pj.NonLocalGeneralization(tiers=False, weighting="gla", replicates=0),
}
SEEDS = range(100, 110)
NEAR, FAR = (0, 1, 2), (3, 4, 5)
# s, one or two more consonants, the vowel, ŋ and perhaps k.
BYBEE_MODER = r"ˈɪ → ˈʌ at the last vowel / (?:# )?s \([^)]+\) (?:C|\{j, l, w, ɹ\}) _ ŋ \(k\)"


def _harmony(language: str, noise: float) -> dict[str, str]:
    scores: dict[str, list[float]] = {name: [] for name in LEARNERS}
    for seed in SEEDS:
        lexicon = pj.read_lexicon(words(LANGUAGES[language], 300, NEAR, seed, noise))
        test = words(LANGUAGES[language], 300, FAR, seed)
        for name, learner in LEARNERS.items():
            predictions = learner.fit(lexicon, seed).predict(test["base"].tolist(), explain=False)
            scores[name].append(accuracy(predictions, test))
    return {"language": language, "noise": f"{noise:.0%}"} | {
        name: f"{decimal(sum(own) / len(own), 3)} ({decimal(min(own), 3)})"
        for name, own in scores.items()
    }


def main() -> None:
    """Publish the tables."""
    pj.configure()
    publish(
        "nonlocal.md",
        "harmony",
        (_harmony(name, noise) for noise in (0, 0.05) for name in LANGUAGES),
    )
    rules = (
        pj.NonLocalGeneralization(replicates=0).fit(pj.read_lexicon("albright-hayes-2003")).rules()
    )
    print(f"{len(rules)} rules are found, and {rules['weight'].count()} kept.")
    own = rules[rules["change"] == "ˈɪ → ˈʌ at the last vowel"]
    shown = own[own["rule"].str.match(BYBEE_MODER) | (own["weight"] > 1)]
    publish(
        "nonlocal.md",
        "english",
        (
            {
                "rule": f"`{rule.rule}`",
                "hits/scope": f"{rule.hits}/{rule.scope}",
                "weight": f"{rule.weight:.1f}".replace("nan", "pruned"),
            }
            for rule in shown.itertuples()
        ),
    )


if __name__ == "__main__":
    main()
