"""Hits, documents and rows, laid out for a person to read."""

import json
import re
from itertools import pairwise
from typing import Any

import typer
from rich.cells import cell_len

from ops.cli.output import harmless
from schemas.search import Hit, Shown

WIDEST_PADDING = 60
LINE_BREAK = re.compile(r"[\t\r\n]+")


def print_hits(hits: list[Hit], first_place: int = 1) -> None:
    """Colours are left out where standard output is no terminal."""
    for place, hit in enumerate(hits, first_place):
        lines = [
            typer.style(_joined(hit.document_id, hit.date, _who(hit.speaker, hit.party)), bold=True),
            _marked(hit.title or "", hit.title_matches, 0),
            _marked(hit.text, hit.matches, hit.start_offset),
            hit.url and typer.style(harmless(hit.url), dim=True),
        ]
        typer.echo(f"{place:>2}. " + "\n    ".join(LINE_BREAK.sub(" ", line) for line in lines if line) + "\n")


def document_page(document: Shown) -> str:
    about = _joined(document.id, document.published_on, _who(document.speaker, document.party))
    sections = {
        f"Summary ({document.method})": document.summary,
        "Arguments": "\n".join(map(_argument, document.arguments)),
        "Tags": ", ".join(document.tags),
        "Text": document.text,
    }
    heading = "\n".join(filter(None, (document.title, about, document.url)))
    return "\n\n".join([heading, *(f"{name}\n{body}" for name, body in sections.items() if body)])


def table(columns: list[str], rows: list[list[object]]) -> str:
    """No value is cut: a long one pushes the rest of its line to the right."""
    lines = [columns, *(list(map(_cell, row)) for row in rows)]
    widths = [min(WIDEST_PADDING, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)) for line in lines
    )
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def _argument(argument: dict[str, Any]) -> str:
    """A model's statement stands above the words that it points at."""
    words = [argument["statement"], f"  > {argument['text']}"] if "statement" in argument else [argument["text"]]
    return f"- {argument['kind']}: " + "\n".join(LINE_BREAK.sub(" ", line) for line in words)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return LINE_BREAK.sub(" ", value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _marked(text: str, matches: list[tuple[int, int]], offset: int) -> str:
    edges = [0, *(edge - offset for match in matches for edge in match), len(text)]
    pieces = [harmless(text[start:end]) for start, end in pairwise(edges)]
    pieces[1::2] = [typer.style(piece, fg="yellow", bold=True) for piece in pieces[1::2]]
    return "".join(pieces)


def _who(speaker: str | None, party: str | None) -> str:
    return " ".join(filter(None, (speaker, party and f"({party})")))


def _joined(*facts: object) -> str:
    return harmless(" · ".join(map(str, filter(None, facts))))
