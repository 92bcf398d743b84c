"""The report on some models, wugs and judgements."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from pyp_jax.learners.cues.model import GrammarModel
from pyp_jax.learners.mgl import MinimalGeneralizationModel
from pyp_jax.learners.model import Model
from pyp_jax.learners.pitman_yor.diagnostics import diagnose
from pyp_jax.learners.pitman_yor.model import PitmanYorModel
from pyp_jax.learners.rules.weighted import WeightedRulesModel
from pyp_jax.lexicon.wugs import Wug, Wugs, as_wugs, transcriptions
from pyp_jax.people.comparison import compare
from pyp_jax.people.entrants import by_name
from pyp_jax.people.fit import evaluate
from pyp_jax.people.judgements import Judgements
from pyp_jax.people.scoring import attributes_of
from pyp_jax.people.statistics import ALL
from pyp_jax.people.studies import Study, read_study
from pyp_jax.report import figures, people
from pyp_jax.report.diagnostics import plot_diagnostics
from pyp_jax.report.page import Block, write_page
from pyp_jax.report.summaries import comparison_key, paper_tables, underived_note, wide
from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.reading import Source

_WUGS, _FORMS, _ROWS, _PARTS = 500, 6, 20, 12


def _title(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _parts(models: Mapping[str, Model], kind: type) -> Iterator[tuple[str, Any]]:
    for name, model in models.items():
        for label, part in list(model.named_parts().items())[:_PARTS]:
            if isinstance(part, kind):
                yield _title(name, label), part


def _predictions(models: Mapping[str, Model], wugs: Sequence[Wug]) -> Iterator[Block]:
    if len(wugs) > _WUGS:
        yield Block(
            remark=f"These are the first {_WUGS} of {len(wugs):,}. The wug command lists all."
        )
    spelled = transcriptions(wugs[:_WUGS], next(iter(models.values())).lexicon)
    if spelled:
        yield Block(
            remark="Read as: " + ", ".join(f"{wug} /{ipa}/" for wug, ipa in spelled.items()) + "."
        )
    for name, model in models.items() if wugs else ():
        table = model.predict(wugs[:_WUGS])
        best = table.groupby([c for c in ("wug", "cell") if c in table], sort=False).head(_FORMS)
        cut = f" Only each wug's {_FORMS} best forms are listed." * (len(best) < len(table))
        yield Block(
            name,
            f"A form's score is {model.meaning}, with a 95% interval.{cut}",
            figures.plot_predictions(table),
            best,
        )


def _classes(models: Mapping[str, Model]) -> Iterator[Block]:
    for name, part in list(_parts(models, PitmanYorModel)) or _parts(
        dict([*models.items()][:1]), Model
    ):
        table = figures.class_table(part).rename(columns={"score": "P(class)"})
        cut = f"The {_ROWS} largest of {len(table):,} classes." * (len(table) > _ROWS)
        yield Block(name, cut, figures.plot_classes(part), table.head(_ROWS))


def _rules(models: Mapping[str, Model]) -> Iterator[Block]:
    columns = ["rule", "hits", "scope", "confidence", "examples", "exceptions"]
    for name, part in _parts(models, MinimalGeneralizationModel):
        rules = part.rules(3)
        widest = rules.sort_values(["scope", "hits"], ascending=False).groupby("change").head(1)
        repairs = ", ".join(f"{target} → {result}" for target, result in part.repairs)
        remark = f"The widest rule of each common change, out of {len(rules):,} rules."
        remark += f" Phonology: {repairs}." * bool(repairs)
        yield Block(name, remark, table=widest.nlargest(_ROWS, "hits")[columns])
        if len(islands := figures.best_islands(part, _ROWS)):
            remark = "Contexts where a change does better than it does at large."
            yield Block(
                f"{name}: islands of reliability",
                remark,
                figures.plot_islands(part),
                islands[columns],
            )
    for name, part in _parts(models, GrammarModel):
        remark = "The cues that most favour each common change, with 95% posterior intervals."
        yield Block(name, remark, figures.plot_weights(part), part.weights(3).head(_ROWS))
    for name, part in _parts(models, WeightedRulesModel):
        rules = part.rules()
        remark = f"The widest of {rules['weight'].count():,} rules kept, out of {len(rules):,}."
        kept = rules.dropna(subset="weight").nlargest(_ROWS, "hits")
        yield Block(name, remark, table=kept[[*columns[:4], "weight", *columns[4:]]])


def _people(models: Mapping[str, Model], study: Study) -> Iterator[Block]:
    result, judgements = evaluate(models, study), study.judgements
    remark = " ".join([f"{judgements.summary()}.", *judgements.notes, underived_note(result)])
    yield Block(remark=remark, table=wide(result.summary))
    if len(models) > 1:
        remark = "Paired over resampled wugs. An interval that spans 0 shows no clear winner."
        yield Block("Differences", remark, table=wide(result.summary, differences=True))
    for group in result.items["group"].unique()[:_PARTS]:
        label = "" if group == ALL else group
        yield Block(_title("Fit", label), figure=people.plot_comparison(result, group))
        yield Block(_title("Items", label), figure=people.plot_fit(result, group))


def _single_answers(models: Mapping[str, Model], study: Study) -> Iterator[Block]:
    try:
        result = compare(models, study)
    except InputError as error:
        yield Block(remark=f"No mixed model was fitted. {error}")
        return
    table, *by_group = paper_tables(result)
    yield Block("", comparison_key(result), people.plot_slopes(result), table)
    for table in by_group:
        yield Block("Groups", "The rows for chance are each class's level.", table=table)


def _diagnostics(models: Mapping[str, Model]) -> Iterator[Block]:
    for name, part in _parts(models, PitmanYorModel):
        result = diagnose(part)
        yield Block(name, result.verdict, plot_diagnostics(result), result.summary.head(_ROWS))


def _settings(models: Mapping[str, Model]) -> Iterator[Block]:
    rows = []
    for name, model in models.items():
        values = (
            f"{key}={','.join(v) if isinstance(v, tuple) else v}"
            for key, v in asdict(model.learner).items()
            if v != ()
        )
        rows.append(
            {
                "model": name,
                "trained on": model.lexicon.summary(),
                "seed": str(model.seed),
                "settings": ", ".join(values),
            }
        )
    cut = f" Details are shown for the first {_PARTS} cells and attribute values." * any(
        len(m.named_parts()) > _PARTS for m in models.values()
    )
    yield Block(
        remark=" ".join(next(iter(models.values())).lexicon.notes) + cut, table=pd.DataFrame(rows)
    )


def write_report(
    path: str | os.PathLike[str],
    models: Model | Sequence[Model] | Mapping[str, Model],
    wugs: Wugs = (),
    judgements: Study | Judgements | Source | None = None,
    figure_folder: str | os.PathLike[str] | None = None,
) -> None:
    """Write a page with predictions, classes, rules and islands, fit to people, and diagnostics.

    Args:
        path: The HTML file, which needs nothing else to display.
        models: Fitted to one lexicon: one, a list, or a mapping from names of your choice.
        wugs: As for `predict`. By default, those of the judgements.
        judgements: From `read_judgements`, or what it reads.
        figure_folder: Where to save every figure as a PDF too.
    """
    named, listed = by_name(models), list(as_wugs(wugs))
    judged = None if judgements is None else read_study(judgements)
    if judged and not listed:
        attributes = {name for model in named.values() for name in attributes_of(model)}
        listed = list(dict.fromkeys(judged.judgements.wugs(attributes).values()))
    sections = {
        "Predictions": _predictions(named, listed),
        "Model against people": _people(named, judged) if judged else iter(()),
        "Mixed model": _single_answers(named, judged) if judged else iter(()),
        "Classes": _classes(named),
        "Rules and islands": _rules(named),
        "Diagnostics": _diagnostics(named),
        "Data and settings": _settings(named),
    }
    write_page(
        path, f"Wug test on {next(iter(named.values())).lexicon.name}", sections, figure_folder
    )
