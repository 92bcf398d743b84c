"""Effective samples of the discount a second, against the paper's sampler in C++."""

import subprocess
import time

import numpy as np
from numpyro.diagnostics import effective_sample_size

import pyp_jax as pj
from benchmarks.harness import finish, row, seconds, start
from pyp_jax.learners.pitman_yor.vocabulary import Vocabulary
from pyp_jax.pyp.corpus import Corpus, Prior
from pyp_jax.pyp.mcmc import GibbsKernel, sample_posterior

SEATING = "the compiled seating.cpp, which takes WARMUP DRAWS and reads 'class count' lines"


def english_corpus(tokens: int) -> Corpus:
    """A sample of the built-in verbs, for the frequency-only model as the baseline has it."""
    lexicon = pj.read_lexicon("english").sample(tokens)
    _, classes, _, counts = Vocabulary.of(lexicon, np.array(lexicon.columns["class"]))
    return Corpus(counts, classes, np.full(len(counts), -np.log(len(counts))))


def baseline(program: str, corpus: Corpus, draws: int) -> tuple[float, float]:
    """The C++ sampler's effective samples a second after warm-up, and its mean."""
    lines = "".join(f"{c} {n}\n" for c, n in zip(corpus.classes, corpus.counts, strict=True))
    output = subprocess.run(
        [program, "200", str(draws)], input=lines, capture_output=True, text=True, check=True
    )
    elapsed, *trace = map(float, output.stdout.split())
    return float(effective_sample_size(np.array([trace]))) / elapsed, float(np.mean(trace))


def ours(corpus: Corpus) -> tuple[float, float, float]:
    """Effective samples a second, the mean, and the seconds of set-up and compilation."""
    set_up = seconds(lambda: sample_posterior(corpus, Prior(), 0, num_warmup=0, num_samples=1))
    planning = seconds(lambda: GibbsKernel().prepare(corpus, Prior()))
    began = time.perf_counter()
    draws = sample_posterior(corpus, Prior(), 0, num_samples=5000).discount
    sampling = time.perf_counter() - began - planning
    return float(effective_sample_size(draws)) / sampling, draws.mean(), set_up


def main() -> None:
    """Run the benchmark."""
    options, rows = start(__doc__, seating=SEATING), []
    if not options.seating:
        print("The baseline is skipped: give --seating.")
    for tokens, target, draws in ((10**4, 20, 30_000), (10**6, 500, 1500)):
        corpus = english_corpus(tokens)
        rate, mean, set_up = ours(corpus)
        what, figure = f"ESS a second, {tokens:,} tokens", f"{rate:,.0f} (mean {mean:.3f})"
        if options.seating:
            slow, other = baseline(options.seating, corpus, draws)
            rows.append(
                row(what, figure, f"{slow:,.1f} (mean {other:.3f})", rate / slow, at_least=target)
            )
        else:
            rows.append(row(what, figure))
        planning = seconds(lambda corpus=corpus: GibbsKernel().prepare(corpus, Prior()))
        rows.append(
            row("its set-up, apart", f"{planning:.2f} s, and {set_up - planning:.1f} s compiling")
        )
    counts = corpus.counts.copy()
    counts[counts.argmax()] = 10**9
    rows.append(
        row(
            "ESS a second, with one word seen 10^9 times",
            f"{ours(corpus._replace(counts=counts))[0]:,.0f}",
        )
    )
    finish("sampler", rows, options)


if __name__ == "__main__":
    main()
