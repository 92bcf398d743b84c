"""Predicting with `pyp`, against PyTorch running nothing but eight class LSTMs."""

import time
from collections.abc import Callable

import numpy as np

import pyp_jax as pj
from benchmarks.harness import finish, row, start

_BATCH = 512


def _rate(job: Callable[[], object], words: int) -> float:
    began = time.process_time()
    job()
    return words / (time.process_time() - began)


def main() -> None:
    """Run the benchmark."""
    options = start(__doc__, wugs="how many (default 100,000)")
    import torch

    from benchmarks.torch_lstm import Network

    torch.set_num_threads(1)
    english, rng, found = pj.read_lexicon("english"), np.random.default_rng(0), set[tuple]()
    while len(found) < int(options.wugs or 100_000):  # One verb's start and another's end.
        first, second = (english.bases[index] for index in rng.integers(len(english), size=2))
        found.add(first[: rng.integers(2, 5)] + second[-3:])
    words = [word for _, word in sorted(zip(rng.random(len(found)), sorted(found), strict=True))]
    wugs, networks = [f"/{' '.join(word)}/" for word in words], [Network(english) for _ in range(8)]
    batches = [batch for group in networks[0].by_length(words) for batch in group.split(_BATCH)]
    with torch.no_grad():
        slow = _rate(lambda: [net(batch) for net in networks for batch in batches], len(words))
    # How long a network was trained makes no difference to the cost of running it.
    single = pj.PitmanYor(ensemble="none", pretrain_epochs=1, finetune_epochs=1).fit(english)
    default = pj.PitmanYor().fit(english)
    for model in (single, default):
        model.predict(wugs[:10])
    one = _rate(lambda: single.predict(wugs, explain=False), len(wugs))
    bare = _rate(lambda: default.predict(wugs, explain=False), len(wugs))
    full = _rate(lambda: default.predict(wugs), len(wugs))
    rows = [
        row(
            "wugs a second, one network a class",
            f"{one:,.0f}",
            f"{slow:,.0f}",
            one / slow,
            at_least=1.5,
        ),
        row("the default ensemble", f"{bare:,.0f}", f"{slow:,.0f}", bare / slow),
        row(
            "with intervals and reasons, against without",
            f"{full:,.0f}",
            f"{bare:,.0f}",
            bare / full,
            at_most=3,
        ),
    ]
    finish("scoring", rows, options)


if __name__ == "__main__":
    main()
