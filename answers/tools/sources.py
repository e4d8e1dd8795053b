"""The words that an id cites."""

from typing import ClassVar

from pydantic import Field

from answers.resources import Resources
from answers.tools.arguments import Arguments
from answers.tools.citations import LONGEST_STRETCH, quoted, stretch
from answers.tools.documents import named_by
from answers.tools.results import Result, read_on
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import NotFoundError
from schemas.kinds import Kind
from schemas.search import Shown
from schemas.sources import Source
from store.research import page_at

CONTEXT = 400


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
        document, citation = named_by(connection, grant, asked.id)
        start, end = (citation.start, citation.end) if citation else (0, len(document.text))
        page = page_at(connection, document.id, start) if document.kind == Kind.TENDER else None
    if citation and not citation.holds_in(document.text):
        raise NotFoundError(
            f"{document.id} does not have the words that this id stands for: the id is miscopied, or the document has "
            "been edited. Search again, or call fetch_documents, for a new id."
        )
    source = Source(**quoted(document, start, end, LONGEST_STRETCH))
    shown = start + len(source.text)
    note = read_on(shown) if shown < end else None
    return Original(note=note, source=source, page=page, before=_before(document, start), after=_after(document, shown))


def _before(document: Shown, end: int) -> Source | None:
    start = max(end - CONTEXT, document.text.find(" ", end - CONTEXT, end) + 1) if end > CONTEXT else 0
    return Source(**stretch(document.id, start, document.text[start:end], CONTEXT)) if start < end else None


def _after(document: Shown, start: int) -> Source | None:
    return Source(**stretch(document.id, start, words, CONTEXT)) if (words := document.text[start:]) else None


LOOK_UP_SOURCE = Tool(
    "look_up_source",
    "Check a citation. Gives the original's exact words for an id from another tool, with speaker, date, title and "
    "link, and the words just before and after.",
    SourceAsked,
    Original,
    look_up_source,
)
