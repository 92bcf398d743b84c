"""Paralex lexicons: a table of forms, with those of lexemes and frequencies joined to it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from pyp_jax.runtime.errors import InputError
from pyp_jax.tables.layout import Layout, set_aside
from pyp_jax.tables.names import key_of
from pyp_jax.tables.numbers import is_missing
from pyp_jax.tables.reading import Row, Source, Table, has_suffix, is_path, read_json, read_table

Record = dict[str, str]
Files = dict[str, list[Path]]
"""The files of each table, by its name in the standard."""

_TABLES = ("forms", "lexemes", "frequencies")
# What a row of frequencies may be about, the most specific first.
_LINKS = (("form",), ("lexeme", "cell"), ("lexeme",))


def is_paralex(layout: Layout) -> bool:
    """Whether a table has the columns that the standard requires of its forms."""
    return {"form_id", "lexeme", "cell"} <= set(map(key_of, layout.header))


def package_files(source: Source, encoding: str | None) -> Files:
    """The files that a package.json lists, given it or its folder; none for any other source."""
    if is_path(source) and Path(source).is_dir():
        packages = sorted(Path(source).glob("*package.json"))
        source = packages[0] if len(packages) == 1 else source
    values = read_json(source, encoding) if has_suffix(source, ".json") else []
    if len(values) != 1 or not isinstance(values[0], dict) or "resources" not in values[0]:
        return {}
    files: Files = {}
    try:
        for resource in values[0]["resources"]:
            if resource["name"] in _TABLES:
                paths = resource["path"]
                names = [paths] if isinstance(paths, str) else paths
                files[resource["name"]] = [Path(source).parent / name for name in names]
    except (KeyError, TypeError):
        raise InputError(f"{source}: each resource needs a name and a path.") from None
    if not files.get("forms"):
        raise InputError(f"{source} lists no resource named forms.")
    return files


def files_beside(source: Source) -> Files:
    """The tables that are named like a table of forms: x_lexemes.csv for x_forms.csv."""
    if not is_path(source) or "forms" not in (path := Path(source)).name:
        return {}
    paths = {table: path.with_name(path.name.replace("forms", table)) for table in _TABLES}
    return {table: [path] for table, path in paths.items() if path.is_file()}


def read_parts(paths: list[Path], encoding: str | None) -> Table:
    """One table from the files that it is divided into, each with or without the header."""
    first, *others = (read_table(path, encoding) for path in paths)
    more = [row for part in others for row in part.rows if row.cells != first.rows[0].cells]
    return first._replace(rows=first.rows + more)


def _records(files: Files, table: str, encoding: str | None) -> list[Record]:
    if not files.get(table):
        return []
    header, *rows = read_parts(files[table], encoding).rows
    return [{key_of(name): row.get(i) for i, name in enumerate(header.cells)} for row in rows]


def _with_column(layout: Layout, name: str, value: Callable[[Row], str]) -> Layout:
    """Add a column, as a role if it is `count` or `class`, and otherwise as an attribute."""
    width = len(layout.header)
    rows = [Row(row.line, [*map(row.get, range(width)), value(row)]) for row in layout.rows]
    layout = layout._replace(rows=rows, header=[*layout.header, name], unnamed=())
    if name in ("count", "class"):
        return layout._replace(roles=layout.roles | {name: width})
    return layout._replace(others=layout.others | {name: width})


def _link(record: Record) -> tuple[str, ...]:
    """What a row of frequencies is about."""
    return next((link for link in _LINKS if all(map(record.get, link))), ())


def _with_frequencies(layout: Layout, records: list[Record]) -> Layout:
    """Counts from a table of frequencies: of its most specific kind, and its fullest source."""
    measured = [r for r in records if _link(r) and (r.get("value") or r.get("frequency"))]
    if not measured:
        return layout
    link = min(map(_link, measured), key=_LINKS.index)
    linked = [record for record in measured if _link(record) == link]
    source = Counter(record.get("source") for record in linked).most_common(1)[0][0]
    counts = {
        tuple(map(record.get, link)): record.get("value") or record["frequency"]
        for record in linked
        if record.get("source") == source
    }
    keys = list(map(key_of, layout.header))
    columns = [keys.index("form_id" if name == "form" else name) for name in link]
    credit = f", from {source}" if source else ""
    layout.notes.append(f"Counts are frequencies by {' and '.join(link)}{credit}.")
    return _with_column(layout, "count", lambda row: counts.get(tuple(map(row.get, columns)), ""))


def _with_lexemes(layout: Layout, records: list[Record]) -> Layout:
    """Each form with its lexeme's class and attributes."""
    lexemes = {record.get("lexeme_id"): record for record in records}
    lexeme = list(map(key_of, layout.header)).index("lexeme")

    def looked_up(name: str, blank: str) -> Callable[[Row], str]:
        return lambda row: lexemes.get(row.get(lexeme), {}).get(name) or blank

    for name in records[0] if records else ():
        role = "class" if name == "inflection_class" else name
        taken = (*layout.roles, *layout.others, *layout.declined, "lexeme_id", "frequency", "count")
        if role not in taken and any(record[name] for record in records):
            layout = _with_column(layout, role, looked_up(name, "none" if role == "class" else ""))
            if role == "class":
                layout.notes.append("Classes are the lexemes' inflection_class.")
    return layout


def joined(layout: Layout, files: Files, encoding: str | None) -> Layout:
    """A table of forms without its defective rows, and with what the other tables add."""
    if (tag := layout.others.get("defectiveness_tag")) is not None:
        if defective := [row for row in layout.rows if not is_missing(row.get(tag))]:
            layout.notes.append(set_aside(defective, "with a defectiveness_tag"))
        layout = layout._replace(rows=[row for row in layout.rows if is_missing(row.get(tag))])
    lexemes = _records(files, "lexemes", encoding)
    if "count" not in (*layout.roles, *layout.declined):
        by_lexeme = [
            {"lexeme": record.get("lexeme_id", ""), "value": record.get("frequency", "")}
            for record in lexemes
        ]
        layout = _with_frequencies(layout, _records(files, "frequencies", encoding))
        layout = layout if "count" in layout.roles else _with_frequencies(layout, by_lexeme)
    is_phonological = key_of(layout.heading(layout.roles["form"])) == "phon_form"
    table = layout.table._replace(segmented=is_phonological)
    return _with_lexemes(layout, lexemes)._replace(table=table)
