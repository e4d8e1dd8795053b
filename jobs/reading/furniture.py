"""Blanks out a plain text's page furniture: page numbers, ruled lines, and running headers and footers."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from jobs.reading.markers import split_marker
from jobs.reading.words import holds

PAGE_NUMBER = re.compile(
    r"""^[^\S\n]*+(?:
        (?:page\ )?[-–]\ ?(?:\d{1,4}|[ivx]{1,5})\ ?[-–]
      | (?:page|sida|side|sid\.)\ \d{1,4}(?:\ ?(?:of|av|af|/)\ ?\d{1,4}|\ ?\(\d{1,4}\))?
      | \d{1,4}\ ?\(\d{1,4}\)
      | <page>(?:\ +\d{1,4})?
    )[^\S\n]*+$
    | (?<=\n\n)[^\S\n]*+(?:[a-z]\ ?-\ ?)?\d{1,3}[^\S\n]*+(?=\n\n|\Z)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
RULE = re.compile(r"^[^\S\n]*+[-=_*~|:+][-=_*~|:+ ]{2,}+$|^>+(?= )", re.MULTILINE)
FILLED_LINE = re.compile(r"\S[^\n]*")
DIGITS = re.compile(r"\d+")
EDGE_LINES = 2
MIN_REPEATS = 3


def without_furniture(text: str, page_starts: Iterable[int]) -> str:
    """Furniture turns into spaces, so that offsets stay as they are."""
    breaks = [*page_starts, *(found.start() for found in PAGE_NUMBER.finditer(text))]
    text = RULE.sub(_blank, PAGE_NUMBER.sub(_blank, text))
    if len(breaks) < MIN_REPEATS:
        return text
    running = _running_lines(list(FILLED_LINE.finditer(text)), breaks)
    return FILLED_LINE.sub(lambda line: _blank(line) if line.start() in running else line[0], text)


def _running_lines(lines: list[re.Match[str]], breaks: list[int]) -> set[int]:
    """The starts of lines that recur at the edges of many pages and hardly anywhere else, and demand nothing."""
    starts, wordings = [line.start() for line in lines], [DIGITS.sub("0", line[0].strip()) for line in lines]
    nearest = {bisect_left(starts, position) for position in breaks}
    edges = {n for at in nearest for n in range(max(0, at - EDGE_LINES), min(len(lines), at + EDGE_LINES))}
    everywhere, at_edges = Counter(wordings), Counter(wordings[n] for n in edges)
    running = {
        wording
        for wording, times in at_edges.items()
        if times >= max(MIN_REPEATS, len(nearest) / 3, everywhere[wording] * 0.8) and not holds("duties", wording)
    }
    return {starts[n] for n in edges if wordings[n] in running and not split_marker(lines[n][0])[0]}


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
