"""Each model's default `wug` command with an empty cache, per pair, beside English."""

import tempfile

import pyp_jax as pj
from benchmarks.harness import COMMAND, finish, run, seconds, start
from pyp_jax.learners.registry import MODELS

WUGS = {
    "sigmorphon-2021-eng": "splɪŋk",
    "sigmorphon-2021-deu": "ʃplɪŋkən",
    "sigmorphon-2021-nld": "splɪŋkə",
    "polish-nouns": "splinka",
}


def _milliseconds(model: str, name: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [*COMMAND, "wug", WUGS[name], "--lexicon", name, "--model", model]
        return 1000 * seconds(lambda: run(command, cache)) / len(pj.read_lexicon(name))


def main() -> None:
    """Run the benchmark."""
    options, rows = start(__doc__), []
    for model in MODELS:
        times = {name.removeprefix("sigmorphon-2021-"): _milliseconds(model, name) for name in WUGS}
        worst = max(times.values()) / times["eng"]
        verdict = f"{worst:.2f}: {'met' if worst <= 2 else '**missed**'}"
        rows.append(
            {
                "model": model,
                **{k: f"{v:.2f} ms" for k, v in times.items()},
                "worst ratio, at most 2": verdict,
            }
        )
    finish("languages", rows, options)


if __name__ == "__main__":
    main()
