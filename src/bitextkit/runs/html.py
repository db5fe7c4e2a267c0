"""Tables and sections of HTML. Every value is shown as text, unless it is `Markup`."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

Cells = Sequence[object]


class Markup(NamedTuple):
    """HTML that we wrote."""

    html: str


class Share(float):
    """A number that is shown as a percentage."""


def link(anchor: str, text: str) -> str:
    return f'<a href="#{anchor}">{escape(text)}</a>'


def _number(value: object) -> str:
    if isinstance(value, Share):
        return f"{value:.1%}"
    return f"{value:.2f}" if isinstance(value, float) else f"{value:,}"


def _cell(heading: str, value: object) -> str:
    """The label stands in for the heading on a narrow screen."""
    if isinstance(value, Markup):
        return f'<td data-label="{heading}">{value.html}</td>'
    if isinstance(value, str):
        return f'<td data-label="{heading}"><div class="text" dir="auto">{escape(value)}</div></td>'
    return f'<td data-label="{heading}" class="number">{_number(value)}</td>'


def table(headings: Sequence[str], rows: Sequence[Cells]) -> Iterator[str]:
    kinds = ["" if isinstance(value, str | Markup) else ' class="number"' for value in rows[0]]
    cells = "".join(f'<th scope="col"{kind}>{heading}</th>' for kind, heading in zip(kinds, headings, strict=True))
    yield f'<table class="list">\n<thead><tr>{cells}</tr></thead>'
    for row in rows:
        yield f"<tr>{''.join(map(_cell, headings, row))}</tr>"
    yield "</table>"


def section(
    title: str, headings: Sequence[str], rows: Iterable[Cells], *, anchor: str = "", note: str = ""
) -> Iterator[str]:
    """Yield a table under its title, or nothing if there are no rows."""
    rows = list(rows)
    if not rows:
        return
    yield f'<section id="{anchor}"><h2>{title}</h2>' if anchor else f"<section><h2>{title}</h2>"
    if note:
        yield f'<p class="faint">{note}</p>'
    yield from table(headings, rows)
    yield "</section>"


def folded(summary: str, headings: Sequence[str], rows: Sequence[Cells], *, anchor: str = "") -> Iterator[str]:
    """Yield a table that opens on a click, or when a link leads to its `anchor`."""
    yield f'<details id="{anchor}">' if anchor else "<details>"
    yield f"<summary>{summary}</summary>"
    yield from table(headings, rows)
    yield "</details>"
