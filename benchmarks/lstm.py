"""LSTM training against PyTorch, and the compilation of a first fit."""

import statistics

import jax

import pyp_jax as pj
from benchmarks.harness import finish, row, seconds, start
from pyp_jax.learners.pitman_yor.lstms import network_inputs, padded_words
from pyp_jax.lm.network import FormModel
from pyp_jax.lm.training import Course, train
from pyp_jax.lm.words import initial_params

_EPOCHS = 8


def _first_fit(lexicon: pj.Lexicon) -> tuple[float, float]:
    """The seconds that a fit and a prediction spend tracing, lowering and compiling; and in all."""
    spans: list[tuple[float, float]] = []
    jax.monitoring.register_event_time_span_listener(
        lambda event, began, ended, **_: (
            spans.append((began, ended)) if "compile" in event else None
        )
    )
    jax.clear_caches()
    whole = seconds(
        lambda: pj.PitmanYor(ensemble="none", likelihood="whole").fit(lexicon).predict("splink")
    )
    total, reached = 0.0, 0.0
    for began, ended in sorted(spans):  # Spans nest, so each moment is counted once.
        total, reached = total + max(0, ended - max(began, reached)), max(reached, ended)
    return total, whole


def main() -> None:
    """Run the benchmark."""
    options, english = start(__doc__), pj.read_lexicon("english")
    import torch

    from benchmarks.torch_lstm import Network, train_learner

    torch.set_num_threads(1)
    bases = sorted(set(english.bases))
    words = padded_words(bases, english)
    inputs = network_inputs(english)
    model, network = FormModel(len(inputs), 128), Network(english)
    params = initial_params(model, inputs, 0)
    course = Course(model=model, params=params, features=inputs, words=words, epochs=_EPOCHS)
    groups, optimiser = network.by_length(bases), network.optimiser()
    jobs = (
        lambda: train([course]),
        lambda: network.run_epochs(groups, optimiser, _EPOCHS),
    )
    # They take turns, and the first turn of each is a warm-up.
    turns = [[seconds(job) for job in jobs] for _ in range(6)][1:]
    fast, slow = (_EPOCHS * len(bases) / statistics.median(own) for own in zip(*turns, strict=True))
    rows = [
        row(
            "words a second, on the English verbs",
            f"{fast:,.0f}",
            f"{slow:,.0f}",
            fast / slow,
            at_least=1.5,
        )
    ]
    for tokens in (100_000, 1000):
        lexicon = english.sample(tokens)
        (compiling, whole), training = (
            _first_fit(lexicon),
            seconds(lambda own=lexicon: train_learner(own)),
        )
        what = f"all compilation of a first fit, {tokens:,} tokens"
        rows.append(
            row(
                what,
                f"{compiling:.1f} s of {whole:.1f} s",
                f"{training:.1f} s to train",
                compiling / training,
                at_most=1,
            )
        )
    finish("lstm", rows, options)


if __name__ == "__main__":
    main()
