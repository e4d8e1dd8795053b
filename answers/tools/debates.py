"""A debate, some speeches at a time."""

from typing import Annotated, ClassVar

from pydantic import Field

from answers import library
from answers.resources import Resources
from answers.tools.arguments import Arguments, Offset, at_most
from answers.tools.citations import Citation, credit, stretch
from answers.tools.documents import Part, tell_of_rest
from answers.tools.results import Result, fitting, label, paging
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.debates import Debate, Turn
from schemas.kinds import Kind
from store.research import speeches_before

MOST_SPEECHES = 30
LONGEST_TURN = 3000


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
    tell_of_rest(speech, 0, turn.summary)
    return speech


FETCH_DEBATE = Tool(
    "fetch_debate",
    "Read a parliamentary debate: its speeches in the order of speaking, each with speaker, party and an id to cite. "
    "Use it to see who answered whom. A long debate comes in parts.",
    DebateAsked,
    Speeches,
    fetch_debate,
    lambda grant: grant.sees(Kind.SPEECH),
)
