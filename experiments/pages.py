"""Putting measured tables into the manual, each between its pair of markers."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
README = DOCS.parent / "README.md"


def markdown(rows: Iterable[Mapping[str, object]]) -> str:
    """Rows as a Markdown table."""
    rows = list(rows)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    return "\n".join(
        "| " + " | ".join(str(c).replace("|", "\\|") for c in line) + " |" for line in lines
    )


def fill(path: Path, name: str, text: str) -> None:
    """Put text between `<!-- name -->` and `<!-- end -->` in a page."""
    pattern = re.compile(rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, found = pattern.subn(lambda m: f"{m[1]}{text}\n{m[2]}", path.read_text("utf-8"))
    if not found:
        raise ValueError(f"{path} has no place for {name!r}.")
    path.write_text(page, "utf-8")


def publish(page: str, name: str, rows: Iterable[Mapping[str, object]], write: bool = True) -> None:
    """Print a table, and put it between `<!-- name -->` and `<!-- end -->` in a page of docs/."""
    table = markdown(rows)
    print(f"\n{name}\n{table}", flush=True)
    if write:
        fill(DOCS / page, name, table)


def decimal(value: float, digits: int = 2) -> str:
    """A figure between -1 and 1 without its leading zero."""
    return "undefined" if value != value else re.sub(r"^(-?)0\.", r"\1.", f"{value:z.{digits}f}")


def estimate(row: Mapping[str, float], digits: int = 2) -> str:
    """A row of an evaluation's summary: its value, and its interval if it has one."""
    value, low, high = (decimal(row[key], digits) for key in ("value", "low", "high"))
    return value if low == "undefined" else f"{value} [{low}, {high}]"
