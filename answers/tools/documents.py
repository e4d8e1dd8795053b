"""The texts of documents, in parts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from answers import library
from answers.clipping import clipped
from answers.resources import Resources
from answers.tools.arguments import Arguments, Offset
from answers.tools.citations import LONGEST_STRETCH, Citation, quoted
from answers.tools.results import Result, blurb, fitting, label, read_on
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import BadInputError, NotFoundError
from schemas.kinds import Kind
from schemas.search import Shown
from schemas.sources import Source
from store.database import Connection

MOST_DOCUMENTS = 10
SHARED_CHARACTERS = 12_000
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
                yield _part(named_by(connection, grant, id)[0], asked.offset, share)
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
    tell_of_rest(part, offset, None if offset else document.summary)
    return part


def tell_of_rest(part: Part, offset: int, summary: str | None) -> None:
    if (end := offset + len(part.text)) < part.length:
        part.rest = read_on(end)
        part.summary_not_citable = blurb(summary)


def named_by(connection: Connection, grant: Grant, id: str) -> tuple[Shown, Citation | None]:
    """A document's own id can end as a citation does, so that reading is tried too."""
    id = id[1:-1] if id.startswith("[") and id.endswith("]") else id
    if not (citation := Citation.read(id)):
        return _document(connection, grant, id), None
    try:
        return _document(connection, grant, citation.document_id), citation
    except NotFoundError:
        with suppress(NotFoundError):
            return _document(connection, grant, id), None
        raise


def _document(connection: Connection, grant: Grant, id: str) -> Shown:
    """Why one is missing is for the operator: the reason for a failure can name files and servers."""
    try:
        return library.document(connection, grant, id)
    except NotFoundError:
        if grant.sees_everything:
            raise
        raise NotFoundError(f"No document has the id {id}. Copy a document_id whole, with its kind.") from None


FETCH_DOCUMENTS = Tool(
    "fetch_documents",
    "Read documents by their document_id, such as speech:HA0921-70. Gives the original text, with an id to cite. "
    "A long text comes in parts: to read on, ask for that document alone, with the offset that the result names.",
    DocumentsAsked,
    Documents,
    fetch_documents,
)
