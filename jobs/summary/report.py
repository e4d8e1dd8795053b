"""The sentences of an article that are the report itself: no bylines, captions, datelines or calls to share."""

import re
from collections.abc import Iterator

from jobs.sentences import find_sentences, trimmed
from schemas.results import Span
from schemas.word_files import read_toml

LISTS = read_toml(__file__, "news.toml")
FURNITURE, CREDIT, DATELINE, TAIL, CUT_SHORT = (
    re.compile("|".join(LISTS[name])) for name in ("furniture", "credit", "dateline", "tail", "cut_short")
)
LINE = re.compile(r"\S(?:.*\S)?")
LONGEST_FURNITURE, LONGEST_ENDING = 300, 100


def find_report(text: str) -> list[Span]:
    """Sentences are found anew between the cuts, since a byline with no full stop runs into the lead."""
    report, start = [], 0
    for cut in (*_cuts(text), Span(len(text), len(text))):
        if stretch := trimmed(text, start, cut.start):
            report += [Span(stretch.start + a, stretch.start + b) for a, b in find_sentences(stretch.of(text))]
        start = cut.end
    return [span for span in report if not _is_furniture(text, span)]


def _cuts(text: str) -> Iterator[Span]:
    for line in LINE.finditer(text):
        start, end = line.span()
        ending = max(start, end - LONGEST_ENDING)
        is_credit = end - start <= LONGEST_FURNITURE and CREDIT.search(text, ending, end)
        if is_credit or _is_furniture(text, Span(start, end)):
            yield Span(start, end)
            continue
        if dateline := DATELINE.match(text, start, end):
            yield Span(start, dateline.end())
            start = dateline.end()
        if tail := TAIL.search(text, max(start, ending), end):
            yield Span(tail.start(), end)


def _is_furniture(text: str, span: Span) -> bool:
    return span.end - span.start <= LONGEST_FURNITURE and FURNITURE.match(text, *span) is not None
