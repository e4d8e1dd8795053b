"""Passages: the pieces of a text that are embedded, each small enough for the model to read whole."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter

from more_itertools import chunked

from jobs.embedding.tokenizer import Tokenizer
from jobs.sentences import LINE_BREAK, spans_between, trimmed
from schemas.results import Span, fingerprint

RECIPE = fingerprint("passages", 1)
FEWEST_WORDS, FEWEST_CHARACTERS = 4, 40
SHORT_CLAUSES_IN_A_RUN = 100

# Where a sentence that is too long may be cut, best first. Each cut falls at the end of a match.
CUTS = tuple(map(re.compile, (r"[;:]\s|[；：]", r",\s|\s[–—-]\s|[、，]", r"\s+", r".{1,32}", r".")))
# Tokenizers read each word between these on its own, so the ids on either side of one can be joined.
WORD_GAP = re.compile(r"[ \n]")


@dataclass(frozen=True, slots=True)
class Passage:
    span: Span
    token_ids: list[int]


def split(text: str, sentences: Sequence[Span], tokenizer: Tokenizer) -> list[Passage]:
    """Whole sentences, in the fewest and most even passages. None leaves its paragraph, so an edit moves no other."""
    return [passage for paragraph in _paragraphs(text, sentences) for passage in _pack(text, paragraph, tokenizer)]


def split_by_clause(text: str, clauses: Sequence[Span], tokenizer: Tokenizer) -> Iterator[tuple[int | None, Passage]]:
    """Each clause is a passage, with its position, so that one vector serves both search and the reader of meaning.

    Clauses of a few words have little meaning alone, and share a passage that has no position.
    """
    ends = [0, *(clause.end for clause in clauses[:-1]), len(text)]
    spans = (trimmed(text, start, end) or clause for clause, (start, end) in zip(clauses, pairwise(ends), strict=True))
    owners = [position if _stands_alone(clause.of(text)) else None for position, clause in enumerate(clauses)]
    for owner, group in groupby(zip(owners, spans, strict=True), itemgetter(0)):
        for run in chunked((span for _, span in group), SHORT_CLAUSES_IN_A_RUN):
            yield from ((owner, passage) for passage in _pack(text, run, tokenizer))


def _stands_alone(clause: str) -> bool:
    return len(clause.split()) >= FEWEST_WORDS or len(clause) >= FEWEST_CHARACTERS


def _paragraphs(text: str, sentences: Sequence[Span]) -> Iterator[Sequence[Span]]:
    breaks = [i for i, (a, b) in enumerate(pairwise(sentences), 1) if LINE_BREAK.search(text, a.end, b.start)]
    return (sentences[first:last] for first, last in pairwise([0, *breaks, len(sentences)]) if first < last)


def _pack(text: str, spans: Sequence[Span], tokenizer: Tokenizer, depth: int = 0) -> list[Passage]:
    parts = [part for span in spans for part in _fit(text, span, tokenizer, depth)]
    return [passage for group in _even_groups(parts, tokenizer.window) for passage in _join(text, group, tokenizer)]


def _fit(text: str, span: Span, tokenizer: Tokenizer, depth: int) -> list[Passage]:
    ids = tokenizer.encode(span.of(text))
    if len(ids) <= tokenizer.window:
        return [Passage(span, ids)]
    cuts = [span.start, *(cut.end() for cut in CUTS[depth].finditer(text, *span)), span.end]
    return _pack(text, spans_between(text, cuts), tokenizer, depth + 1)


def _even_groups(parts: list[Passage], window: int) -> list[list[Passage]]:
    """As few groups as the window allows, with the fullest as small as it can be."""
    fewest = _groups(parts, window)
    if len(fewest) in (1, len(parts)):
        return fewest
    return _groups(parts, bisect_left(range(window), True, key=lambda room: len(_groups(parts, room)) <= len(fewest)))


def _groups(parts: list[Passage], room: int) -> list[list[Passage]]:
    groups: list[list[Passage]] = []
    left = -1
    for part in parts:
        if len(part.token_ids) > left:
            groups.append([])
            left = room
        groups[-1].append(part)
        left -= len(part.token_ids)
    return groups


def _join(text: str, parts: list[Passage], tokenizer: Tokenizer) -> list[Passage]:
    span = Span(parts[0].span.start, parts[-1].span.end)
    if all(WORD_GAP.search(text, a.span.end, b.span.start) for a, b in pairwise(parts)):
        return [Passage(span, [token for part in parts for token in part.token_ids])]
    ids = tokenizer.encode(span.of(text))
    if len(ids) <= tokenizer.window:
        return [Passage(span, ids)]
    middle = len(parts) // 2
    return _join(text, parts[:middle], tokenizer) + _join(text, parts[middle:], tokenizer)
