"""Turns an event into a document: its plain text, its language, and who spoke or signed."""

import heapq
from collections.abc import Iterable
from dataclasses import replace

from jobs.cleaning import markup, motions, speeches
from jobs.cleaning.characters import one_line, storable, storable_json
from jobs.cleaning.language import language_of
from jobs.cleaning.people import signers_of, speech_of
from jobs.cleaning.word import without_residue
from jobs.cleaning.wrapping import unwrapped
from schemas.errors import BadInputError
from schemas.events import Event
from schemas.kinds import Kind
from schemas.papers import Paper
from schemas.results import Document, fingerprint

RECIPE = fingerprint("cleaning", 1)
MAX_CHARACTERS = 2_000_000
LANGUAGE_SAMPLES = 6


def clean(event: Event) -> Document:
    speech = speech_of(event.metadata) if event.kind == Kind.SPEECH else None
    signers = signers_of(event.metadata) if event.kind == Kind.MOTION else []
    people = [(speech.speaker, speech.party)] if speech else signers
    speakers = _distinct(name for name, _ in people)
    text = _text(event, speakers)
    parties = _distinct(party for _, party in people)
    return replace(_document(event, text, text), speech=speech, speakers=speakers, parties=parties)


def tender_document(event: Event, paper: Paper) -> Document:
    """A title page says little of the language, so that is told from the longest clauses."""
    if not paper.clauses:
        raise BadInputError(paper.gaps[0].reason if paper.gaps else "the text is empty after cleaning")
    longest = heapq.nlargest(LANGUAGE_SAMPLES, (clause.text for clause in paper.clauses), key=len)
    return _document(event, paper.text, " ".join(text[:100] for text in longest))


def _document(event: Event, text: str, sample: str) -> Document:
    return Document(
        id=event.document_id,
        kind=event.kind,
        title=one_line(event.title or (event.file.name if event.file else "")) or None,
        text=text,
        language=language_of(event.language, sample),
        published_at=event.published_at,
        url=storable(event.url or "") or None,
        metadata=storable_json(event.metadata),
    )


def _text(event: Event, speakers: tuple[str, ...]) -> str:
    text = "\n\n".join(_paragraphs(event, speakers)) if event.html else storable(event.text or "").strip()
    if not text.strip("\ufeff\u200b\xad \n"):
        raise BadInputError("the text is empty after cleaning")
    if len(text) > MAX_CHARACTERS:
        raise BadInputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}: split it")
    return text


def _paragraphs(event: Event, speakers: tuple[str, ...]) -> list[str]:
    headings = _headings(event)
    blocks = without_residue(markup.blocks(event.html or ""), headings)
    if event.kind == Kind.MOTION:
        blocks = motions.without_frame(blocks, speakers)
    paragraphs = [block.text for block in blocks]
    if event.source == "riksdagen":
        paragraphs = [paragraph for text in paragraphs for paragraph in unwrapped(text)]
    return speeches.spoken(paragraphs, headings) if event.kind == Kind.SPEECH else paragraphs


def _headings(event: Event) -> list[str]:
    """What may stand in the margin. A resumed debate keeps its first heading there."""
    given = (event.title, event.metadata.get("debate"), event.metadata.get("subheading"))
    own = (heading.partition("(forts")[0] for heading in given if isinstance(heading, str))
    return [*own, *speeches.INTERPELLATIONS]


def _distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
