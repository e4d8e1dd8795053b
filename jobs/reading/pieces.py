"""A block's text cut into what become its clauses: a run-in heading, sentences, and items written in line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs.reading.markers import counted, split_marker
from jobs.reading.sentences import find_sentences
from jobs.reading.words import WORD, WORDS, could_be_title, ends_with
from jobs.sentences import spans_between, trimmed
from schemas.results import Span

MAX_CLAUSE_LENGTH = 1400  # letters and digits
SERIES = {
    counted(1, form): [counted(n, form) for n in range(1, 100)] for form in ("lowerLetter", "lowerRoman", "decimal")
}
LABEL = re.compile(r"(?<=[\s:;])\(?([a-zA-Z]|[ivx]{2,6}|\d\d?)\)\s+(?=\S)")
AFTER_SEMICOLON = re.compile(r";\s*(?:[\w/]{2,6}\s+)?$")
PAUSES = [
    re.compile(pause) for pause in (r";\s", r"[:.]\s|,\s(?=provided|except|and|or|och|og|men)", r",\s", r"\s", ".")
]


class Piece(NamedTuple):
    """`marker` is one that stands inside the block, just before the span. `inline` items share a sentence."""

    span: Span
    marker: str | None = None
    is_title: bool = False
    inline: bool = False


def cut(text: str, is_marked: bool) -> Iterator[Piece]:
    sentences = find_sentences(text)
    for position, sentence in enumerate(sentences):
        follows_marker = is_marked and position == 0
        marker, words = (None, sentence.of(text)) if follows_marker else split_marker(sentence.of(text))
        span = Span(sentence.end - len(words), sentence.end)
        if (marker or follows_marker) and sentence is not sentences[-1] and is_run_in_title(words):
            yield Piece(span, marker, is_title=True)
            continue
        for piece in _enumerated(text, Piece(span, marker)):
            first, *rest = _short_enough(text, piece.span)
            yield piece._replace(span=first)
            yield from (Piece(part, inline=piece.inline) for part in rest)


def is_run_in_title(words: str) -> bool:
    if not could_be_title(words.removesuffix(".")):
        return False
    return all(word[0].isupper() or len(word) < 3 or word in WORDS["joiners"] for word in WORD.findall(words))


def _enumerated(text: str, whole: Piece) -> Iterator[Piece]:
    """Items stand alone after a colon or between semicolons. Elsewhere they are parts of one thought."""
    labels = _series(text, whole.span)
    if not labels or not (_is_list(text, labels) or _is_too_long(text, whole.span)):
        yield whole
        return
    ends = [*(label.start() for label in labels), whole.span.end]
    if opening := trimmed(text, whole.span.start, ends[0]):
        yield whole._replace(span=opening)
    for label, end in zip(labels, ends[1:], strict=True):
        if span := trimmed(text, label.end(), end):
            yield Piece(span, label[0].strip(), inline=len(labels) > 1)


def _series(text: str, span: Span) -> list[re.Match[str]]:
    """The first labels that count upwards, such as (a), (b) and (c)."""
    found: list[re.Match[str]] = []
    series: list[str] = []
    for label in LABEL.finditer(text, *span):
        name, before = label[1].lower(), _before(text, label)
        if ends_with("references", before):
            continue
        is_better_start = len(found) == 1 and before.endswith(":") and not _opens_list(text, found[0])
        if name in SERIES and (not found or is_better_start):
            found, series = [label], SERIES[name]
        elif len(found) < len(series) and name == series[len(found)]:
            found.append(label)
    return found if len(found) > 1 or (found and _opens_list(text, found[0])) else []


def _is_list(text: str, labels: list[re.Match[str]]) -> bool:
    return _opens_list(text, labels[0]) or bool(AFTER_SEMICOLON.search(_before(text, labels[1]) + " "))


def _opens_list(text: str, label: re.Match[str]) -> bool:
    return _before(text, label).endswith(":")


def _before(text: str, label: re.Match[str]) -> str:
    return text[max(0, label.start() - 60) : label.start()].rstrip()


def _is_too_long(text: str, span: Span) -> bool:
    return span.end - span.start > MAX_CLAUSE_LENGTH and sum(map(str.isalnum, span.of(text))) > MAX_CLAUSE_LENGTH


def _short_enough(text: str, span: Span) -> list[Span]:
    """Cuts at the strongest pause in the second half of what one clause can hold."""
    if not _is_too_long(text, span):
        return [span]
    cuts = [span.start]
    while span.end - cuts[-1] > MAX_CLAUSE_LENGTH:
        window = cuts[-1] + MAX_CLAUSE_LENGTH // 2, cuts[-1] + MAX_CLAUSE_LENGTH
        strongest = next(pause for pause in PAUSES if pause.search(text, *window))
        cuts.append(max(found.end() for found in strongest.finditer(text, *window)))
    return spans_between(text, [*cuts, span.end])
