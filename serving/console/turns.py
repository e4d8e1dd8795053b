"""A turn of a chat, laid out for its template."""

from urllib.parse import urlencode
from uuid import uuid4

from answers.tools.citations import Citation
from schemas.answers import Cited
from schemas.chat import Turn
from serving.console.addresses import MOST_FIELDS
from serving.console.chat_words import words_for
from serving.console.pages import document_path
from serving.console.prose import Prose
from serving.console.sheets import Sheet


class LaidOut:
    """`sources` and `sheets` are by their footnotes. An item that the text does not number is `unlisted`."""

    def __init__(self, turn: Turn) -> None:
        self.id, self.turn, self.prose = f"turn-{uuid4().hex}", turn, Prose(turn)
        self.words = words_for(turn.language)
        self.sources = {str(source.number): source for source in turn.sources}
        self.paths = {source.number: _cited_path(source) for source in turn.sources}
        self.sheets = {f"T{number}": Sheet(table.restored()) for number, table in enumerate(turn.tables, 1)}
        numbers = {entry.number for entry in self.prose.entries}
        self.listed = {item.number: item for item in turn.items}
        self.unlisted = [item for item in turn.items if item.number not in numbers]


def _cited_path(source: Cited) -> str:
    """The document's page, with the cited passages lit."""
    citations = filter(None, (Citation.read(passage.id) for passage in source.passages[:MOST_FIELDS]))
    query = urlencode([("at", f"{citation.start}-{citation.end}") for citation in citations])
    return document_path(source.document_id) + (f"?{query}#passage" if query else "")
