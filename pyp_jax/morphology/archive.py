"""An analysis as JSON, so that a saved model keeps the one that it was trained on."""

import json
from typing import Any

from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.morphology.analysis import Analysis, Options, cell_lexicons, shared_sequences
from pyp_jax.morphology.change import Change, Pair
from pyp_jax.morphology.edits import Copy, Replace, Restress, Template
from pyp_jax.morphology.joins import JoinPhonology
from pyp_jax.morphology.places import Landmark, Place, Span
from pyp_jax.morphology.questions import Harmony, Length, StressOn
from pyp_jax.morphology.repairs import Phonology
from pyp_jax.morphology.sequences import HeardSequences
from pyp_jax.morphology.sounds import Sounds

_KINDS = {
    kind.__name__: kind
    for kind in (Copy, Harmony, Length, Place, Replace, Restress, Span, StressOn, Template)
}


def _packed(value: Any) -> Any:
    """A value in which each named tuple has become its name and its fields."""
    if not isinstance(value, tuple | list):
        return value
    items = list(map(_packed, value))
    name = type(value).__name__
    return {name: dict(zip(value._fields, items, strict=True))} if name in _KINDS else items  # type: ignore[union-attr]


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_unpacked, value))
    if not isinstance(value, dict):
        return value
    ((name, fields),) = value.items()
    fields = {key: Landmark(v) if key == "landmark" else _unpacked(v) for key, v in fields.items()}
    return _KINDS[name](**fields)


def _findings(analysis: Analysis) -> dict[str, Any]:
    phonology, has_classes = analysis.phonology, "class" in analysis.lexicon.columns
    attested = analysis.changes[: analysis.change.max() + 1]
    return {
        "options": analysis.options._asdict(),
        "changes": [_packed([change.edits, change.stress]) for change in attested],
        "change": analysis.change.tolist(),
        "position": [pair.position for pair in analysis.pairs],
        "questions": {which: _packed(asked) for which, asked in analysis.questions.items()},
        "illegal": phonology.illegal,
        "repairs": phonology.repairs,
        "heard": sorted(phonology.heard) if isinstance(phonology, JoinPhonology) else None,
        "classes": None if has_classes else analysis.classes,
    }


def _restored(
    found: dict[str, Any], lexicon: Lexicon, sounds: Sounds, paradigm: HeardSequences | None
) -> Analysis:
    changes = [Change(*_unpacked(change)) for change in found["changes"]]
    rows = zip(lexicon.coded_pairs(), found["change"], found["position"], strict=True)
    rules = _unpacked(found["illegal"]), _unpacked(found["repairs"])
    heard = found["heard"]
    return Analysis(
        lexicon,
        Options(**found["options"]),
        sounds,
        [Pair(base, form, changes[number], position) for (base, form), number, position in rows],
        {which: list(_unpacked(asked)) for which, asked in found["questions"].items()},
        Phonology(*rules) if heard is None else JoinPhonology(*rules, frozenset(heard)),
        found["classes"],
        paradigm,
    )


def to_json(cells: dict[str, Analysis]) -> str:
    """All that was found in each cell, without the lexicon itself."""
    return json.dumps({cell: _findings(analysis) for cell, analysis in cells.items()})


def from_json(text: str, lexicon: Lexicon) -> dict[str, Analysis]:
    """Undo `to_json`."""
    found, sounds = json.loads(text), Sounds(lexicon.features, lexicon.notation)
    cells = cell_lexicons(lexicon)
    paradigm = shared_sequences(lexicon, sounds, Options(**next(iter(found.values()))["options"]))
    return {cell: _restored(found[cell], words, sounds, paradigm) for cell, words in cells.items()}
