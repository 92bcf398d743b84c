"""The names of paradigm cells: UniMorph's tags, Paralex's cells, and features in columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pyp_jax.runtime.errors import unknown
from pyp_jax.tables.layout import Layout

_GENDERS = re.compile(r"(MASC|FEM|NEUT)(\+(MASC|FEM|NEUT))*", re.IGNORECASE)
_POSSESSOR = re.compile(r"(PSS)?[1-4](S|D|P|SG|DU|PL)?|PSS|POSS", re.IGNORECASE)
_OUTER_FEATURE = re.compile(r"(?:[^;(]|\([^)]*\)*)+")
_DIMENSIONS = ({"1", "2", "3", "4"}, {"sg", "du", "pl"})
_MOST_PERSONS = 6
_MOST_LISTED = 12
_CATEGORIES = (
    *("person", "number", "case", "tense", "mood", "voice", "aspect", "polarity"),
    *("definiteness", "degree", "possessor", "state", "gender"),
)


def _outer_features(tag: str) -> list[str]:
    return [part.strip() for part in _OUTER_FEATURE.findall(tag) if part.strip()]


def without_gender(tag: str) -> tuple[str, str]:
    """A tag's cell, and the gender of its noun. A possessor's gender is part of the cell.

    >>> without_gender("N;FEM;PL"), without_gender("N;SG;PSS3S;FEM"), without_gender("ADJ;FEM")
    (('N;PL', 'FEM'), ('N;SG;PSS3S;FEM', ''), ('ADJ;FEM', ''))
    """
    features = _outer_features(tag)
    genders = sorted(feature.upper() for feature in features if _GENDERS.fullmatch(feature))
    is_noun = any(feature.upper() in ("N", "PROPN") for feature in features)
    if not genders or not is_noun or any(map(_POSSESSOR.fullmatch, features)):
        return tag, ""
    return ";".join(f for f in features if not _GENDERS.fullmatch(f)), "+".join(genders)


@lru_cache(maxsize=100_000)
def features_of(cell: str) -> tuple[str, ...]:
    """A cell's features in order. One in brackets counts alone, and also with its heading.

    >>> features_of("N;GEN(DEF;PL)")
    ('n', 'gen', 'def', 'gen:def', 'pl', 'gen:pl')
    """
    features: list[str] = []
    headings: list[str] = []
    last = ""
    for token in re.findall(r"[()]|[^;,.|\s()]+", cell.casefold()):
        if token == "(":
            headings.append(last)
        elif token == ")":
            headings = headings[:-1]
        else:
            last = token
            features += [token, ":".join([*headings, token])] if headings else [token]
    return tuple(features)


def matching_cells(wanted: str, cells: Sequence[str]) -> list[str]:
    """The cell so named; or those with just its features, in any order; or all that have them."""
    features = features_of(wanted)
    return (
        [cell for cell in cells if cell == wanted]
        or [cell for cell in cells if features_of(cell) == features]
        or [cell for cell in cells if sorted(features_of(cell)) == sorted(features)]
        or [cell for cell in cells if features and set(features_of(cell)) >= set(features)]
    )


def find_cells(wanted: str, cells: Sequence[str]) -> list[str]:
    """`matching_cells`, without a noun's gender. To find none is an error."""
    if found := matching_cells(without_gender(wanted)[0], cells):
        return found
    features = set(features_of(wanted))
    nearest = sorted(cells, key=lambda cell: -len(features.intersection(features_of(cell))))
    more = [f"and {len(cells) - _MOST_LISTED} more"] if len(cells) > _MOST_LISTED else []
    raise unknown("cell", wanted, [*nearest[:_MOST_LISTED], *more])


def _spelling_key(cell: str) -> tuple[str, ...]:
    """Order tells cells apart in gen.du, and in a tag with two persons or two numbers."""
    features = features_of(cell)
    repeats = any(sum(f.casefold() in d for f in _outer_features(cell)) > 1 for d in _DIMENSIONS)
    return tuple(sorted(features)) if ";" in cell and not repeats else features


def standard_cells(rows: Iterable[tuple[str, str, str]]) -> dict[str, str]:
    """The commonest spelling of each cell, given each row's cell, base and form.

    N;NOM;PL, N;PL;NOM and n;nom;pl; are one cell, unless they give some base different forms.
    """
    forms: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    sizes: Counter[str] = Counter()
    for cell, base, form in rows:
        forms[cell][base].add(form)
        sizes[cell] += 1
    standard: dict[str, str] = {}
    commonest: dict[tuple[str, ...], str] = {}
    for cell in sorted(sizes, key=lambda cell: (-sizes[cell], len(cell), cell)):
        usual = commonest.setdefault(_spelling_key(cell), cell)
        shared = forms[cell].keys() & forms[usual].keys()
        contrasts = sum(forms[cell][base].isdisjoint(forms[usual][base]) for base in shared)
        standard[cell] = cell if 2 * contrasts > len(shared) else usual
    return standard


def varying_columns(layout: Layout) -> list[str]:
    """The attributes that vary among the rows of most bases, and so may describe their forms."""
    words = [row.get(layout.roles["base"]) for row in layout.rows]
    repeated = sum(count > 1 for count in Counter(words).values())
    if 4 * repeated <= len(set(words)):
        return []
    found = []
    for name, column in layout.others.items():
        values = [row.get(column) for row in layout.rows]
        kinds = Counter(word for word, _ in set(zip(words, values, strict=True)))
        is_serial = len(set(values)) > _MOST_PERSONS and layout.has_numbers(column)
        if 2 * sum(count > 1 for count in kinds.values()) > repeated and not is_serial:
            found.append(name)
    return found


def with_spread_cell(layout: Layout) -> Layout:
    """Make the cell from columns such as person and number, if they vary within bases."""
    if layout.spread or "cell" in (*layout.roles, *layout.declined):
        return layout
    if not layout.others.keys() & (set(_CATEGORIES) - {"gender"}):
        return layout
    names = [name for name in varying_columns(layout) if name in _CATEGORIES]
    if not set(names) - {"gender"}:
        return layout
    spread = tuple(layout.others[name] for name in names)
    layout.notes.append(f"The cell is made of: {', '.join(map(layout.heading, spread))}.")
    return layout._replace(spread=spread)
