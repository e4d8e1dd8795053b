"""Which lines of a plain text belong together, where some are wrapped and some are only page numbers or rules."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jobs.reading.markers import is_bullet, split_marker
from jobs.reading.words import continues, could_be_title, cuts_a_figure, ends_with, is_open
from jobs.sentences import trimmed
from schemas.results import Span

LINE = re.compile(r"[^\n]+")
UNDERLINE = re.compile(r"[^\S\n]*+\n[ |:]*+[-=]{3}")
BARE_MARKER = re.compile(r"\d\d?(?:\.\d\d?)+\.?|\d\d?\.|\(?\w{1,3}\)|[•▪●·]")
WRAPPED_WIDTHS = range(30, 161)
NEARLY = 0.8  # of the width: lines were often wrapped in a proportional font


class Line(NamedTuple):
    """A line, or the lines of one paragraph. A table's row has `cells`."""

    span: Span
    text: str
    indent: int
    is_underlined: bool
    cells: list[str]


def find_paragraphs(text: str, body: str) -> Iterator[Line]:
    """`body` is the text without its furniture."""
    lines = list(_lines(text, body))
    width = _wrapping_width(lines)
    if not lines:
        return
    first = lines[0]
    for before, line in pairwise(lines):
        if not _goes_on(first, before, line, text[before.span.end : line.span.start], width):
            yield before._replace(span=Span(first.span.start, before.span.end), indent=first.indent)
            first = line
    yield lines[-1]._replace(span=Span(first.span.start, lines[-1].span.end), indent=first.indent)


def _lines(text: str, body: str) -> Iterator[Line]:
    for found in LINE.finditer(body):
        if span := trimmed(body, *found.span()):
            words = span.of(body)
            yield Line(span, words, span.start - found.start(), bool(UNDERLINE.match(text, span.end)), _cells(words))


def _cells(line: str) -> list[str]:
    if line.startswith("|") or " | " in line:
        return [cell.strip() for cell in line.strip("|").split("|")]
    return [cell.strip() for cell in line.split("\t")] if "\t" in split_marker(line)[1] and line.count("\t") > 1 else []


def _wrapping_width(lines: list[Line]) -> int | None:
    """The usual length of the lines that break off in the middle of a sentence, if many do."""
    broken = sorted(
        len(before.text)
        for before, line in pairwise(lines)
        if line.text[0].islower() and is_open(before.text) and not split_marker(line.text)[0]
    )
    width = broken[len(broken) // 2] if broken else 0
    longer = sum(len(line.text) * NEARLY > width + 10 for line in lines)
    is_prose = sum(line.text.count(".") for line in lines) * 10 > len(broken)
    return width if width in WRAPPED_WIDTHS and is_prose and max(longer * 2, len(lines) // 10) <= len(broken) else None


def _goes_on(first: Line, before: Line, line: Line, between: str, width: int | None) -> bool:
    if before.cells or line.cells or before.text.startswith("#") or line.text.startswith("#"):
        return False
    if before is first and BARE_MARKER.fullmatch(before.text):
        return not split_marker(line.text)[0]
    is_adjacent = between.count("\n") == 1
    is_full = width is not None and len(before.text) + len(line.text.split(maxsplit=1)[0]) >= width * NEARLY
    if is_adjacent and cuts_a_figure(before.text, line.text):
        return True
    if marker := split_marker(line.text)[0]:
        return is_adjacent and is_full and not is_bullet(marker) and _breaks_off(before.text)
    if before is first and before.text.isupper() and not line.text.isupper() and could_be_title(before.text):
        return False
    if is_adjacent and is_full:
        return is_open(before.text) or not could_be_title(line.text)
    if between.strip() and is_open(before.text) and not could_be_title(split_marker(before.text)[1]):
        return not before.is_underlined and not could_be_title(line.text)
    is_hanging = is_adjacent and line.indent > first.indent and bool(split_marker(first.text)[0])
    return (is_hanging and is_open(before.text)) or continues(first.text, before.text, line.text)


def _breaks_off(line: str) -> bool:
    """Before what only looks like a marker, as in "thirty / (30) days" and "in Section / 7.3. The"."""
    is_item_end = line.endswith((" and", " or", " och", " og", " eller", " samt"))
    return ends_with("references", line) or (line[-1].islower() and not is_item_end and not split_marker(line)[0])
