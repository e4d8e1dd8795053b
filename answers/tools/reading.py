"""Tools that give the words of originals: whole documents, a debate, or the stretch that an id cites."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from answers import library
from answers.resources import Resources
from answers.tools.arguments import Arguments, Offset, at_most
from answers.tools.citations import LONGEST_STRETCH, Citation, credit, quoted, stretch
from answers.tools.results import Result, Source, clipped, fitting, label, paging
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.debates import Debate, Turn
from schemas.errors import BadInputError, NotFoundError
from schemas.kinds import Kind
from schemas.search import Shown
from store.database import Connection
from store.research import page_at, speeches_before

MOST_DOCUMENTS = 10
MOST_SPEECHES = 30
SHARED_CHARACTERS = 12_000
LONGEST_TURN = 3000
LONGEST_SUMMARY = 500
CONTEXT = 400
BETWEEN_IDS = re.compile(rf"[,;\s](?=(?:{'|'.join(Kind)}):)")


class Part(Source):
    """A document's text, or a part of it."""

    length: int = Field(description="How many characters the whole document has.")
    rest: str | None = Field(None, description="How to read on, where the text is cut.")
    summary_not_citable: str | None = Field(None, description="Given where the text is cut. Never quote or cite it.")


class Document(Part):
    debate_id: str | None = None


class Documents(Result):
    documents: list[Document]


def _apart(typed: list[object]) -> list[str]:
    """Several ids in one string. A file's name can hold commas and spaces, so only a kind starts a new one."""
    return [id for ids in typed for part in BETWEEN_IDS.split(str(ids)) if (id := part.strip(",; \n"))]


class DocumentsAsked(Arguments):
    other_names: ClassVar = dict.fromkeys(("id", "document_id", "document_ids"), "ids")

    ids: Annotated[list[str], BeforeValidator(_apart)] = Field(description=f"Up to {MOST_DOCUMENTS} document_id.")
    offset: Offset = 0


def fetch_documents(resources: Resources, grant: Grant, asked: DocumentsAsked) -> Documents:
    """One wrong id does not spoil the call."""
    ids, faults = list(dict.fromkeys(asked.ids)), list[BadInputError]()
    share = min(LONGEST_STRETCH, SHARED_CHARACTERS // max(1, len(ids[:MOST_DOCUMENTS])))

    def fetched(connection: Connection) -> Iterator[Document]:
        for id in ids[:MOST_DOCUMENTS]:
            try:
                yield _part(_named_by(connection, grant, id)[0], asked.offset, share)
            except BadInputError as fault:
                faults.append(fault)

    with resources.pool.connection() as connection:
        documents = fitting(fetched(connection))
    if not documents:
        raise faults[0] if faults else BadInputError("ids: give the document_id of a hit.")
    notes = [clipped(str(fault), 200) for fault in faults]
    if left := len(ids) - len(documents) - len(faults):
        notes.append(f"There was no room for the last {left} of the ids. Ask for those in another call.")
    is_cut_alone = len(ids) == 1 and documents[0].rest
    following = asked.offset + len(documents[0].text) if is_cut_alone else None
    return Documents(documents=documents, note=" ".join(notes) or None, next_offset=following)


def _part(document: Shown, offset: int, most: int) -> Document:
    length = len(document.text)
    if offset and offset >= length:
        raise BadInputError(f"offset: {document.id} has only {length} characters. Give a lower one.")
    part = Document(**quoted(document, offset, length, most), length=length, debate_id=label(document.debate_id))
    _tell_of_rest(part, offset, None if offset else document.summary)
    return part


def _tell_of_rest(part: Part, offset: int, summary: str | None) -> None:
    if (end := offset + len(part.text)) < part.length:
        part.rest = f"Cut. To read on, call fetch_documents with this document_id alone and offset={end}."
        part.summary_not_citable = summary and clipped(summary, LONGEST_SUMMARY)


def _named_by(connection: Connection, grant: Grant, id: str) -> tuple[Shown, Citation | None]:
    """A document's own id can end as a citation does, so that reading is tried too."""
    id = id[1:-1] if id.startswith("[") and id.endswith("]") else id
    if not (citation := Citation.read(id)):
        return library.document(connection, grant, id), None
    try:
        return library.document(connection, grant, citation.document_id), citation
    except NotFoundError:
        with suppress(NotFoundError):
            return library.document(connection, grant, id), None
        raise


class Speech(Part):
    is_reply: bool | None = None


class Speeches(Result):
    debate_id: str | None = None
    title: str | None = None
    total: int
    speeches: list[Speech]


class DebateAsked(Arguments):
    other_names: ClassVar = {"debate_id": "id", "document_id": "id"}

    id: str = Field(description="A debate_id, or the document_id of any speech in the debate.")
    limit: Annotated[int, at_most(MOST_SPEECHES)] = Field(MOST_SPEECHES, description="The most speeches to give.")
    offset: Offset = 0


def fetch_debate(resources: Resources, grant: Grant, asked: DebateAsked) -> Speeches:
    id = citation.document_id if (citation := Citation.read(asked.id)) else asked.id
    with resources.pool.connection() as connection:
        debate = library.debate(connection, grant, id, asked.offset, asked.limit)
        place = speeches_before(connection, id)
    speeches = fitting(_speech(debate, turn) for turn in debate.speeches)
    note, following = paging("speeches", asked.offset, len(speeches), debate.total)
    if note and place is not None and not asked.offset <= place < asked.offset + len(speeches):
        note += f" The speech that you named is at offset={place}."
    about = {"debate_id": label(debate.id), "title": label(debate.title)}
    return Speeches(note=note, next_offset=following, total=debate.total, speeches=speeches, **about)


def _speech(debate: Debate, turn: Turn) -> Speech:
    words = stretch(turn.document_id, 0, turn.text, LONGEST_TURN)
    about = credit(None, turn.speaker, turn.party, debate.date, None)
    speech = Speech(**words, **about, length=len(turn.text), is_reply=turn.is_reply)
    _tell_of_rest(speech, 0, turn.summary)
    return speech


class Original(Result):
    source: Source
    page: int | None = Field(None, description="Where it starts in a tender's file.")
    before: Source | None = Field(None, description="The words just before it.")
    after: Source | None = Field(None, description="The words just after it.")


class SourceAsked(Arguments):
    other_names: ClassVar = {"source_id": "id", "document_id": "id", "ids": "id"}

    id: str = Field(description="An id from another tool, copied exactly, or a document_id.")


def look_up_source(resources: Resources, grant: Grant, asked: SourceAsked) -> Original:
    with resources.pool.connection() as connection:
        document, citation = _named_by(connection, grant, asked.id)
        start, end = (citation.start, citation.end) if citation else (0, len(document.text))
        page = page_at(connection, document.id, start) if document.kind == Kind.TENDER else None
    if citation and not citation.holds_in(document.text):
        raise NotFoundError(
            f"{document.id} does not have the words that this id stands for: the id is miscopied, or the document has "
            "been edited. Search again, or call fetch_documents, for a new id."
        )
    source = Source(**quoted(document, start, end, LONGEST_STRETCH))
    shown = start + len(source.text)
    note = f"Cut. To read on, call fetch_documents with this document_id and offset={shown}." if shown < end else None
    return Original(note=note, source=source, page=page, before=_before(document, start), after=_after(document, shown))


def _before(document: Shown, end: int) -> Source | None:
    start = max(end - CONTEXT, document.text.find(" ", end - CONTEXT, end) + 1) if end > CONTEXT else 0
    return Source(**stretch(document.id, start, document.text[start:end], CONTEXT)) if start < end else None


def _after(document: Shown, start: int) -> Source | None:
    return Source(**stretch(document.id, start, words, CONTEXT)) if (words := document.text[start:]) else None


FETCH_DOCUMENTS = Tool(
    "fetch_documents",
    "Read documents by their document_id, such as speech:HA0921-70. Gives the original text, with an id to cite. "
    "A long text comes in parts: to read on, ask for that document alone, with the offset that the result names.",
    DocumentsAsked,
    Documents,
    fetch_documents,
)
FETCH_DEBATE = Tool(
    "fetch_debate",
    "Read a parliamentary debate: its speeches in the order of speaking, each with speaker, party and an id to cite. "
    "Use it to see who answered whom. A long debate comes in parts.",
    DebateAsked,
    Speeches,
    fetch_debate,
    lambda grant: grant.sees(Kind.SPEECH),
)
LOOK_UP_SOURCE = Tool(
    "look_up_source",
    "Check a citation. Gives the original's exact words for an id from another tool, with speaker, date, title and "
    "link, and the words just before and after.",
    SourceAsked,
    Original,
    look_up_source,
)
