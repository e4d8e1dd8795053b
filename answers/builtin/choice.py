"""Chooses the sentences that answer best."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from more_itertools import unique_everseen

from answers.builtin.closeness import Meaning
from answers.builtin.leads import Lead
from answers.builtin.wording import WORD
from jobs.sentences import find_sentences
from jobs.summary.language import WORD_LISTS, Language
from schemas.kinds import Kind
from schemas.results import Span
from store.search import Found

PROMISING, ANSWERING = 0.8, 0.9  # strengths: of a passage that is read, and of a quotation that is given
NARROW_LEEWAY = 0.25
NEAR_THE_BEST, SURE = 0.8, 1.25  # what falls short of both is left out
MOST_QUOTATIONS = 4
SENTENCES_WEIGHED = 3  # in each passage, since embedding them is what takes time
LOOK_AROUND, SHORT, LONGEST = 600, 70, 700  # characters
SAME_WORDS = 0.6
FLAWS = {
    "courtesy": 0.6,
    "question": 0.5,
    "fragment": 0.4,
    "short": 0.15,
    "debate": 0.25,
    "dangling": 0.15,
    "pointing": 0.1,
}
FULL_STOP = re.compile(r"(?<!\.)[.!?。！？][\"”'’»)」]?$")


@dataclass(frozen=True)
class Quotation:
    document: Found
    span: Span
    strength: float
    flaws: float

    @property
    def words(self) -> set[str]:
        return set(WORD.findall(self.span.of(self.document.text).lower()))

    def repeats(self, other: "Quotation") -> bool:
        shared, fewest = self.words & other.words, min(len(self.words), len(other.words))
        is_same_place = self.document is other.document and self.span.overlaps(other.span)
        return is_same_place or len(shared) >= SAME_WORDS * fewest


def choose(leads: list[Lead], meaning: Meaning | None, is_narrow: bool) -> list[Quotation]:
    """The best first, and none where nothing answers. Among few documents less will do, since chance plays less."""
    leeway = NARROW_LEEWAY if is_narrow else 0
    leads = [lead for lead in leads if not _is_heading(lead.reading.document, lead.span)]
    floor = _floor(PROMISING - leeway, [lead.strength for lead in leads])
    promising = _varied([lead for lead in leads if lead.strength >= floor])[:MOST_QUOTATIONS]
    quotations = [found for lead in promising if (found := _best_in(lead, meaning))]
    floor = _floor(ANSWERING - leeway, [quotation.strength for quotation in quotations])
    chosen: list[Quotation] = []
    for quotation in sorted(quotations, key=lambda quotation: quotation.flaws / 2 - quotation.strength):
        if quotation.strength >= floor and not any(map(quotation.repeats, chosen)):
            chosen.append(quotation)
    return chosen


def voice_of(document: Found) -> str | None:
    """Its speakers, or else its outlet."""
    if document.speakers:
        return ", ".join(document.speakers)
    try:
        return (urlsplit(document.url or "").hostname or "").removeprefix("www.") or None
    except ValueError:
        return None


def _floor(least: float, strengths: list[float]) -> float:
    return max(least, min(SURE, NEAR_THE_BEST * max(strengths, default=0)))


def _varied(leads: list[Lead]) -> list[Lead]:
    """Each voice is heard once before any is heard twice, and each document too."""
    documents = list(unique_everseen(leads, key=lambda lead: lead.reading.document.document_id))
    voices = unique_everseen(documents, key=lambda lead: voice_of(found := lead.reading.document) or found.document_id)
    return list(unique_everseen([*voices, *documents, *leads], key=id))


def _best_in(lead: Lead, meaning: Meaning | None) -> Quotation | None:
    """A sentence is judged with its passage. Where the question's words do not point one out, meaning must.

    Where there is no time for that, words choose alone, and a passage in another language is quoted whole.
    """
    reading, document = lead.reading, lead.reading.document
    sentences = _sentences_around(document, lead.span)
    inside = [span for span in sentences if span.overlaps(lead.span) and not _is_heading(document, span)]
    flaws = {span: sum(FLAWS.get(cue, 0) for cue in _cues(document, span)) for span in inside}
    inside.sort(key=lambda span: flaws[span] - reading.coverage(span))
    if not (spans := inside if reading.is_foreign else inside[:SENTENCES_WEIGHED]):
        return None
    is_passage = spans == [lead.span]
    weighed = meaning.closeness_of([span.of(document.text) for span in spans]) if meaning and not is_passage else None
    closeness: Sequence[float | None] = weighed or [lead.closeness] * len(spans)
    strengths = {span: reading.strength(span, close) for span, close in zip(spans, closeness, strict=True)}
    best = max(spans, key=lambda span: strengths[span] - flaws[span])
    strength = (lead.strength + max(strengths.values())) / 2
    quoted = _with_context(document, sentences, best)
    if meaning and reading.is_foreign and not weighed and len(spans) > 1:
        quoted = Span(min(spans).start, max(spans).end)
    return Quotation(document, quoted, strength, flaws[best])


def _sentences_around(document: Found, passage: Span) -> list[Span]:
    """Whole ones, less any form of address. A passage can start or end inside a sentence."""
    text, address = document.text, cues_in(document.language).pattern("address")
    start, end = max(0, passage.start - LOOK_AROUND), min(len(text), passage.end + LOOK_AROUND)
    spans = [Span(start + span.start, start + span.end) for span in find_sentences(text[start:end])]
    whole = spans[start > 0 : len(spans) - (end < len(text))]
    said = (Span(found.end(), span.end) if (found := address.match(text, *span)) else span for span in whole)
    return [span for span in said if 0 < span.end - span.start <= LONGEST]


def _with_context(document: Found, sentences: list[Span], best: Span) -> Span:
    """The sentence before one that points back, and those after a heading, a question or a short one."""
    place, (start, end) = sentences.index(best), best
    before = sentences[place - 1] if place else None
    if before and "dangling" in _cues(document, best) and _joins(document, before, best):
        start = start if {"courtesy", "debate"} & set(_cues(document, before)) else before.start
    for last, following in zip(sentences[place : place + 3], sentences[place + 1 :], strict=False):
        is_open = {"question", "fragment", "heading"} & set(_cues(document, last))
        goes_on = is_open or (end - start < SHORT and "\n" not in document.text[end : following.start])
        if not goes_on or not _joins(document, Span(start, end), following):
            break
        end = following.end
    return Span(start, end)


def _is_heading(document: Found, span: Span) -> bool:
    """One in the record of a debate is nobody's words."""
    is_short_part = span.end - span.start < min(SHORT, len(document.text))
    return document.kind == Kind.SPEECH and is_short_part and "fragment" in _cues(document, span)


def _joins(document: Found, first: Span, second: Span) -> bool:
    return second.end - first.start <= LONGEST and not document.text[first.end : second.start].strip()


def _cues(document: Found, span: Span) -> Iterator[str]:
    """Thanks and talk of the debate itself are flaws in a speech, and may be the very answer elsewhere."""
    said, language = span.of(document.text), cues_in(document.language)
    cues = language.cues([language.word(word, False) for word in re.findall(r"\w+", said)], set())
    yield from (cue for cue in cues if document.kind == Kind.SPEECH or cue == "dangling")
    if said.endswith(("?", "？")):
        yield "question"
    elif not FULL_STOP.search(said[-3:]):
        yield "heading" if document.kind == Kind.TENDER else "fragment"
    elif len(said.encode()) < SHORT:
        yield "short"


@lru_cache
def cues_in(tag: str) -> Language:
    """The summaries' cues, without the dictionary that is slow to load."""
    lists = WORD_LISTS.get(tag[:2], {})
    return Language({name: lists.get(name, {}) for name in ("patterns", "cues")})
