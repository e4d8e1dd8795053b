"""The sentences of a document that are worth quoting, and how they are cited."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from more_itertools import split_when

from answers.tools.citations import LONGEST_STRETCH, credit, stretch
from jobs.sentences import find_sentences
from jobs.summary.report import find_report
from jobs.summary.selection import bounded
from jobs.terms.words import UNSPACED, WORD, pairs
from schemas.answers import Cited
from schemas.results import Span
from schemas.sources import Source
from store.news import Report

READ_CHARACTERS = 5000
SAID_ALREADY = 0.75  # of a sentence's words, in one that has been said
FEWEST_WORDS, STEM_LETTERS = 4, 5


class Said:
    """What the reader has been told, so that nothing is told twice."""

    def __init__(self, texts: Iterable[str | None] = ()) -> None:
        self._texts = [_words(text) for text in texts if text]

    def add(self, text: str) -> bool:
        """False, if it says nothing new. Another figure is new."""
        words = _words(text)
        if is_new := not any(_repeats(words, known) for known in self._texts):
            self._texts.append(words)
        return is_new


def fresh(report: Report, said: Said, most: int, room: int, start: int = 0) -> list[Span]:
    """The first sentences from `start` on that are news. `room` is in bytes, which say as much in any script."""
    spans: list[Span] = []
    for span in _sentences(report.text, start):
        room_after = room - len(span.of(report.text).encode())
        if len(spans) == most or (spans and room_after < 0):
            break
        if said.add(span.of(report.text)):
            spans, room = [*spans, span], room_after
    return spans


def lead(report: Report, most: int, room: int) -> list[Span]:
    """How it opens, without its title. A teaser may have no more than that."""
    return fresh(report, Said([report.title]), most, room)


def as_sources(report: Report, spans: list[Span], zone: tzinfo | None) -> list[Source]:
    """One for each run of sentences. With none, the opening stands for the title. The day is the reader's."""
    about = credit(report.title, report.speaker, report.party, report.day_in(zone), report.url)
    spans = spans or [bounded(Span(0, len(report.text.partition("\n")[0])), report.text)]
    runs = split_when(sorted(spans), lambda one, following: bool(report.text[one.end : following.start].strip()))
    whole = (Span(run[0].start, run[-1].end) for run in runs)
    return [Source(**stretch(report.document_id, s.start, s.of(report.text), LONGEST_STRETCH), **about) for s in whole]


def sentences_cited(sources: Iterable[Cited]) -> list[str]:
    texts = (passage.text for source in sources for passage in source.passages)
    return [span.of(text) for text in texts for span in find_sentences(text)]


def _sentences(text: str, start: int) -> Iterator[Span]:
    """A short line with no stop is a heading or a time stamp."""
    part = text[start : start + READ_CHARACTERS]
    found = find_report(part)
    for span in found[:-1] if len(part) == READ_CHARACTERS and len(found) > 1 else found:
        sentence = span.of(part)
        if WORD.search(sentence) and (not sentence[-1].isalnum() or len(WORD.findall(sentence)) > FEWEST_WORDS):
            yield bounded(Span(start + span.start, start + span.end), text)


def _words(text: str) -> set[str]:
    spaced = WORD.findall(UNSPACED.sub(" ", text.casefold()))
    return {*pairs(text), *(word[:STEM_LETTERS] if word.isalpha() else word for word in spaced)}


def _repeats(words: set[str], known: set[str]) -> bool:
    return len(words & known) >= SAID_ALREADY * len(words) and not any(word[0].isdigit() for word in words - known)
