"""Tables as LaTeX and Markdown, in which users' text stays text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyp_jax.runtime.numbers import shown

_IN_LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "→": r"$\rightarrow$", "∅": r"$\emptyset$", "×": r"$\times$", "±": r"$\pm$"}
)
_MINUS = re.compile(r"(?<![^ \[(])-(?=\d)")
_LIGATURE = re.compile(r"([-',])(?=\1)")
# Brackets are left alone, as \[ would start a formula, and a link needs the ( or [ after them.
_IN_MARKDOWN = re.compile(r"[\\`*_<>|~&$@^]|(?<=\])[(\[{]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")


def in_latex(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(in_latex("*50% of -0.2, ∅ → d / _#"))
    {}*50\% of $-$0.2, $\emptyset$ $\rightarrow$ d / \_\#
    """
    text = _LIGATURE.sub(r"\1{}", _MINUS.sub("−", text).translate(_IN_LATEX))
    # At the start of a row, these would be taken for an option of the line before.
    return "{}" + text if text.lstrip().startswith(("[", "*")) else text


def in_markdown(text: str) -> str:
    r"""Text that Markdown shows as it stands.

    >>> print(in_markdown("*a|b* [c](d)"))
    \*a\|b\* [c]\(d)
    """
    return _IN_MARKDOWN.sub(r"\\\g<0>", text)


def typeset(columns: Sequence[Any], rows: Sequence[Mapping[Any, Any]], style: str) -> Iterator[str]:
    """The lines of a table in `latex`, with the rules of booktabs, or in `markdown`."""
    escape = in_latex if style == "latex" else in_markdown
    numeric = [any(isinstance(row.get(name), int | float) for row in rows) for name in columns]
    header, *body = (
        [escape(_CONTROL.sub(" ", shown(value))) for value in values]
        for values in (columns, *([row.get(name) for name in columns] for row in rows))
    )
    if style == "latex":
        yield r"\begin{tabular}{" + "".join("r" if right else "l" for right in numeric) + "}"
        yield from (r"\toprule", " & ".join(header) + r" \\", r"\midrule")
        yield from (" & ".join(cells) + r" \\" for cells in body)
        yield from (r"\bottomrule", r"\end{tabular}")
    else:
        rule = ["---:" if right else "---" for right in numeric]
        yield from (f"| {' | '.join(cells)} |" for cells in (header, rule, *body))
