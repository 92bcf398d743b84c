"""Models on several studies at once, with the mean of their within-class r."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyp_jax.lexicon.datasets import BENCHMARK
from pyp_jax.people.entrants import Entrants, entered
from pyp_jax.people.fit import HEADLINE, Evaluation, evaluate, within_class_samples
from pyp_jax.people.statistics import ALL, COLUMNS, compare, resample
from pyp_jax.people.studies import Study, fingerprint, read_study
from pyp_jax.people.trials import trials_of
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.files import PathLike
from pyp_jax.runtime.folders import Folder
from pyp_jax.runtime.progress import log, progress
from pyp_jax.tables.reading import Source
from pyp_jax.tables.writing import write_table

MEAN = "mean"
STUDIES = tuple(study.name for study in BENCHMARK)


class Benchmark(NamedTuple):
    """What `benchmark` finds.

    Attributes:
        summary: The rows of `Evaluation.summary` for each `study`, then those of the `mean`.
        evaluations: Each study's, by name.
    """

    summary: pd.DataFrame
    evaluations: dict[str, Evaluation]

    @property
    def headline(self) -> pd.DataFrame:
        """The summary's rows of within-class r, for all participants together."""
        rows = self.summary
        return rows[(rows["metric"] == HEADLINE) & (rows["group"] == ALL)]

    @property
    def table(self) -> pd.DataFrame:
        """Within-class r, with a row for each study and the mean, and a column for each model."""
        rows = self.headline[self.headline["versus"] == ""]
        table = rows.pivot(index="study", columns="model", values="value")
        return table.reindex(index=rows["study"].unique(), columns=rows["model"].unique())


def _samples(study: Study, result: Evaluation, replicates: int, seed: int) -> pd.DataFrame:
    """Each model's r in each replicate. Studies of the same wugs are resampled together."""
    items = result.items[(result.items["group"] == ALL) & result.items["counted"]]
    rng = np.random.default_rng([seed, int(fingerprint(study.judgements), 16)])
    weights = resample(items["wug"].to_numpy(), replicates, rng)
    # A model whose scores are constant has no correlation, and explains nothing.
    return pd.DataFrame(within_class_samples(items, items[result.models], weights)).fillna(0)


def benchmark(
    models: Entrants,
    studies: Sequence[Study | Source] = STUDIES,
    replicates: int = 2000,
    seed: int = 0,
) -> Benchmark:
    """Evaluate models on several studies, and average their within-class r.

    Args:
        models: As for `evaluate`. A learner is fitted to each study's own lexicon.
        studies: What `read_study` reads. By default, the twelve of the benchmark.
        replicates: Bootstrap samples of each study's wugs, the same for every model.
        seed: For those samples, and for fitting learners.
    """
    chosen = [read_study(study) for study in ([studies] if isinstance(studies, str) else studies)]
    named = entered(models, chosen)
    names = [study.name for study in chosen]
    if not chosen or len({MEAN, *names}) <= len(names):
        raise InputError(f"The studies need different names, and not {MEAN!r}: {names}.")
    evaluations, samples = {}, []
    with progress("Evaluating", len(chosen), "studies", quiet=True) as bar:
        for study in chosen:
            log.info("%s ...", study.name)
            result = evaluations[study.name] = evaluate(named, study, replicates, seed)
            samples.append(_samples(study, result, replicates, seed))
            bar.update()
    shortest = min(map(len, samples))
    means = {name: np.mean([each[name][:shortest] for each in samples], 0) for name in named}
    labels = {"group": ALL, "class": ALL, "metric": HEADLINE, "n": len(chosen)}
    tables = {name: result.summary for name, result in evaluations.items()}
    tables[MEAN] = pd.DataFrame(compare(means, labels), columns=COLUMNS)
    summary = pd.concat(tables, names=["study"]).reset_index("study").reset_index(drop=True)
    return Benchmark(summary, evaluations)


def write_studies(folder: PathLike, names: Sequence[str] = STUDIES) -> None:
    """Write what another program needs to enter the benchmark, without people's answers.

    Each study's lexicon goes in `NAME.tsv`. `forms.tsv` has the `study`, `wug`, `form` and
    attributes of all that people judged; with a `score` added, `read_scores` reads it.
    """
    target, tables, forms = Folder(folder), {}, []
    target.claim(f"{name}.tsv" for name in ("forms", *names))
    for study in map(read_study, names):
        if study.lexicon is not None:
            tables[study.name] = study.lexicon.to_frame()
        for wug in trials_of(study.judgements, study.lexicon, study.condition).forms():
            forms.append(
                {"study": study.name, "wug": wug.text, "form": wug.form} | dict(wug.values)
            )
    tables["forms"] = pd.DataFrame(forms).drop_duplicates()
    for name, table in tables.items():
        with target.writing(f"{name}.tsv") as temporary:
            write_table(table, temporary)
