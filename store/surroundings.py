"""What belongs with a document: its place in a debate, its story, its keywords or its pack."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from schemas.results import Span
from schemas.search import Shown
from schemas.stories import Source
from store.database import Connection, named_sql
from store.keywords import keywords_of

queries = named_sql("surroundings")

SOURCES = TypeAdapter(list[Source])
NEAREST_SPEECHES = 200


class Speaker(NamedTuple):
    """`number` counts the speeches of the debate, from 1."""

    number: int
    document_id: str
    speaker: str | None
    party: str | None
    is_reply: bool | None


@dataclass(frozen=True)
class Surroundings:
    """`sentences` says where the summary's words stand, and `story` has the story's other articles."""

    sentences: list[Span]
    speakers: list[Speaker]
    story: list[Source]
    keywords: list[str]
    pack: str | None


def surroundings(connection: Connection, document: Shown) -> Surroundings:
    id = document.id
    sentences = queries.summary_sentences(connection, id=id, method=document.method) or []
    speakers = queries.speakers(connection, debate=document.debate_id, id=id, reach=NEAREST_SPEECHES)
    sources = SOURCES.validate_python(queries.story_of(connection, id=id) or [])
    return Surroundings(
        sentences=[Span(*span) for span in sentences],
        speakers=[Speaker(*row) for row in speakers],
        story=[source for source in sources if source.document_id != id],
        keywords=keywords_of(connection, id),
        pack=queries.pack(connection, id=id),
    )


def languages(connection: Connection, ids: list[str]) -> dict[str, str]:
    return dict(queries.languages(connection, ids=ids))
