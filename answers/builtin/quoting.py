"""An answer in the sources' own words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial

from more_itertools import map_reduce

from answers.builtin.choice import choose, voice_of
from answers.builtin.closeness import Meaning
from answers.builtin.leads import find_leads, titled
from answers.builtin.question import Known, Question, readings
from answers.builtin.wording import Wording
from answers.clipping import clipped
from answers.resources import Resources
from answers.tools.citations import credit, stretch
from jobs.sentences import find_sentences
from schemas.access import Grant
from schemas.answers import Answer, Cited, Outcome, Stretch
from schemas.errors import UnavailableError
from schemas.kinds import Kind
from schemas.results import Span
from store import search as store
from store.database import Connection
from store.packs import pack_names
from store.search import Found, Scope
from store.text_index import collection

LONGEST_TEXT = 2500
LONGEST_CREDIT = 150
AFTER_A_HEADING = re.compile(r"(?<=[^\s.!?:。”]) ?\n\n")
LIKE_A_CITATION = re.compile(r"\[(T?\d[^\[\]]{0,20})\]")


def from_passages(
    resources: Resources, grant: Grant, asked: str, wording: Wording, today: date, seen: list[str]
) -> Answer | None:
    """`seen` are documents that a model had found. They are weighed with those that the search finds."""
    kinds = grant.narrowed()
    with resources.pool.connection() as connection, store.searching(connection):
        if not collection(connection).documents or not (words := wording.telling(asked)):
            return None
        if found := titled(connection, asked, words, Scope(kinds=list(map(str, kinds)))):
            return _written([(found, _opening(found.text))], wording, [])
        meaning_of = cache(partial(_meaning, connection, resources))
        for question, given_up in readings(asked, wording, _known(connection, grant), today):
            if question.words and (scope := _scope(grant, question)) is not None:
                meaning = meaning_of(question.topic)
                leads = find_leads(connection, question, scope, meaning, seen)
                if chosen := choose(leads, meaning, is_narrow=question.is_narrow):
                    return _written([(quotation.document, quotation.span) for quotation in chosen], wording, given_up)
    return None


def _known(connection: Connection, grant: Grant) -> Known:
    speakers, parties = (store.labels(connection, field, grant.narrowed()) for field in ("speaker", "party"))
    return Known(speakers, parties, pack_names(connection) if grant.sees(Kind.TENDER) else [])


def _meaning(connection: Connection, resources: Resources, topic: str) -> Meaning | None:
    """While the model is away, words alone decide."""
    with suppress(UnavailableError):
        return Meaning.of(connection, resources, topic)
    return None


def _scope(grant: Grant, question: Question) -> Scope | None:
    """None where the question asks only for kinds that the caller may not see."""
    kinds = [kind for kind in question.kinds if grant.sees(kind)]
    if question.kinds and not kinds:
        return None
    since, until = question.days or (None, None)
    return Scope(list(map(str, kinds or grant.narrowed())), since, until, question.parties, question.speakers)


def _opening(text: str) -> Span:
    """All of a text, or as many whole sentences as there is room for."""
    first, *rest = find_sentences(text[: LONGEST_TEXT + 1])
    return Span(first.start, max(span.end for span in (first, *(span for span in rest if span.end <= LONGEST_TEXT))))


def _written(quoted: Sequence[tuple[Found, Span]], wording: Wording, given_up: list[str]) -> Answer:
    lines, sources = [wording.say("nearest" if given_up else "quotations")], []
    for number, own in enumerate(map_reduce(quoted, lambda pair: pair[0].document_id).values(), 1):
        document, spans = own[0][0], sorted(span for _, span in own)
        words = (wording.say("quotation", words=plain(span.of(document.text))) for span in spans)
        lines.append(f"{plain(_credit(document, wording))}: {' '.join(f'{said} [{number}]' for said in words)}")
        sources.append(_cited(number, document, spans))
    notes = [wording.say("loosened", condition=", ".join(given_up))] if given_up else []
    return Answer(answer="\n\n".join(lines), sources=sources, notes=notes, outcome=Outcome.SERVER_BUILT)


def _credit(document: Found, wording: Wording) -> str:
    """A speaker with the party, or else a title with the outlet, and the day."""
    name, body = voice_of(document), ", ".join(document.parties) or None
    if document.title and not document.speakers:
        name, body = document.title, name
    named = clipped(name or wording.say("untitled"), LONGEST_CREDIT) + (f" ({body})" if body else "")
    return f"{named}, {document.published_on}" if document.published_on else named


def plain(text: str) -> str:
    """On one line. A source's own footnote mark would pass for a citation."""
    return LIKE_A_CITATION.sub(r"(\1)", " ".join(AFTER_A_HEADING.sub(" / ", text).split()))


def _cited(number: int, document: Found, spans: list[Span]) -> Cited:
    speakers, parties = ", ".join(document.speakers), ", ".join(document.parties)
    about = credit(document.title, speakers, parties, document.published_on, document.url)
    stretches = (stretch(document.document_id, span.start, span.of(document.text), LONGEST_TEXT) for span in spans)
    passages = [Stretch(id=found["id"], text=found["text"]) for found in stretches]
    return Cited(number=number, document_id=document.document_id, passages=passages, **about)
