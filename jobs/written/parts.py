"""A document as numbered sentences, in parts that fit a request. No word is left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from more_itertools import consecutive_groups

from jobs.sentences import find_sentences
from schemas.results import Span

LONGEST_SENTENCE = 1000
STRETCH = re.compile(rf"\S(?:.{{0,{LONGEST_SENTENCE - 1}}}(?<=\S)(?!\S)|\S{{0,{LONGEST_SENTENCE - 1}}})", re.DOTALL)


@dataclass(frozen=True)
class Part:
    """Each part numbers its sentences from 1, so an edit in one leaves the others' cached replies good."""

    text: str
    sentences: Sequence[Span]

    def numbered(self) -> str:
        """One line for each sentence, so that no text can pass for another sentence's number."""
        return "\n".join(f"[{n}] {' '.join(span.of(self.text).split())}" for n, span in enumerate(self.sentences, 1))

    def halves(self) -> tuple["Part", "Part"]:
        middle = len(self.sentences) // 2
        return Part(self.text, self.sentences[:middle]), Part(self.text, self.sentences[middle:])

    def stretches(self, numbers: Sequence[int]) -> list[Span]:
        """The named sentences in reading order, with neighbours joined."""
        runs = map(list, consecutive_groups(sorted(set(numbers))))
        return [Span(self.sentences[run[0] - 1].start, self.sentences[run[-1] - 1].end) for run in runs]


def split_into_parts(text: str, characters: int) -> list[Part]:
    """A part that is two thirds full ends at the next paragraph, so that later parts seldom move after an edit."""
    parts: list[list[Span]] = [[]]
    for span in _sentences(text):
        if part := parts[-1]:
            at_paragraph = "\n" in text[part[-1].end : span.start]
            rounded_off = at_paragraph and 3 * (span.start - part[0].start) > 2 * characters
            if span.end - part[0].start > characters or (rounded_off and len(text) - part[0].start > characters):
                parts.append([])
        parts[-1].append(span)
    return [Part(text, sentences) for sentences in parts]


def _sentences(text: str) -> Iterator[Span]:
    for sentence in find_sentences(text):
        yield from (Span(*stretch.span()) for stretch in STRETCH.finditer(text, *sentence))
