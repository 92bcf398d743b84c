"""Choosing the cells of a paradigm that serve as base and form."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from pyp_jax.lexicon.entries import Entry, share_of
from pyp_jax.lexicon.tags import find_cells, without_gender
from pyp_jax.runtime.errors import InputError, unknown
from pyp_jax.tables.layout import Layout, set_aside

_NEVER_MIXED = ("analysis_tag", "variants_tag")
_MATCHED_IF_POSSIBLE = ("overabundance_tag", "gender")


def cells_of(entries: Sequence[Entry]) -> list[str]:
    """The cells that some entries have, commonest first."""
    sizes = Counter(entry.values.get("cell") for entry in entries)
    return [cell for cell, _ in sizes.most_common() if cell]


def _of_gender(layout: Layout, entries: list[Entry], tag: str) -> list[Entry]:
    """The nouns of the gender that a tag names, if it names one."""
    gender = without_gender(tag)[1]
    genders = [entry.values.get("gender", "") for entry in entries]
    if not gender or not any(genders):
        return entries
    if gender not in map(str.upper, genders):
        raise unknown(f"gender in {tag}:", gender, sorted(set(genders) - {""}))
    fits = [value.upper() == gender for value in genders]
    if others := [entry.row for entry, fit in zip(entries, fits, strict=True) if not fit]:
        layout.notes.append(set_aside(others, f"of nouns that are not {gender}"))
    return [entry for entry, fit in zip(entries, fits, strict=True) if fit]


def _agree(source: Entry, target: Entry, name: str) -> bool:
    """Whether two rows share one of a column's tags, or either has none."""
    first, second = (entry.values.get(name, "") for entry in (source, target))
    return not first or not second or not set(first.split("|")).isdisjoint(second.split("|"))


def _bases_for(target: Entry, sources: list[Entry]) -> list[str]:
    """Those of a lexeme's source forms that are of the target's analysis, dialect and series."""
    for name in _NEVER_MIXED:
        sources = [source for source in sources if _agree(source, target, name)]
    for name in _MATCHED_IF_POSSIBLE if len(sources) > 1 else ():
        sources = [source for source in sources if _agree(source, target, name)] or sources
    return list(dict.fromkeys(source.form for source in sources))


def choose_cells(
    layout: Layout, entries: list[Entry], source: str | None, target: str | None
) -> list[Entry]:
    """Pair each lexeme's target cells with its source cell, or by default with its lemma."""
    if not entries or not (source or target):
        return entries
    if not (cells := cells_of(entries)):
        raise InputError(f"{layout.table.name} has no column of cells to choose from.")
    sources = find_cells(source, cells) if source else []
    if len(sources) > 1:
        raise InputError(f"The source cell {source!r} could be any of {', '.join(sources)}.")
    targets = set(find_cells(target, cells) if target else cells) - set(sources)
    used = targets.union(sources)
    if others := [entry.row for entry in entries if entry.values["cell"] not in used]:
        layout.notes.append(set_aside(others, "in other cells"))
    chosen = [entry for entry in entries if entry.values["cell"] in targets]
    chosen = _of_gender(layout, _of_gender(layout, chosen, target or ""), source or "")
    if not sources:
        return chosen
    by_lexeme = defaultdict(list)
    for entry in entries:
        if entry.values["cell"] in sources:
            by_lexeme[normalize("NFC", entry.base)].append(entry)
    paired = [
        (entry, _bases_for(entry, by_lexeme[normalize("NFC", entry.base)])) for entry in chosen
    ]
    if orphans := [entry.row for entry, bases in paired if not bases]:
        layout.notes.append(set_aside(orphans, f"of lexemes that have no {sources[0]} form"))
    return [
        entry._replace(base=base, frequency=share_of(entry.frequency, len(bases)))
        for entry, bases in paired
        for base in bases
    ]
