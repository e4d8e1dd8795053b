"""A conversation: what a message asks for, the turn that answers it, and what is remembered of the reader."""

from datetime import date, datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from schemas.answers import Answer

KEPT_DAYS = 7
LONGEST_MESSAGE = 100_000  # characters. A long one is trimmed to the length of a question
LONGEST_NAME = 60


class Act(StrEnum):
    ASK = "ask"  # a question about anything in the store
    NEWS = "news"  # the stories of some days
    MORE = "more"  # on items of an earlier answer
    REWORK = "rework"  # the last answer in another form
    TALK = "talk"
    RECALL = "recall"  # what is kept about the reader
    FORGET = "forget"


class Remark(StrEnum):
    """The kinds of small talk that are known by rule."""

    GREETING = "greeting"
    THANKS = "thanks"
    FAREWELL = "farewell"
    WELLBEING = "wellbeing"
    IDENTITY = "identity"
    HELP = "help"
    OTHER = "other"


class Intent(BaseModel):
    """A message, understood in the light of the conversation."""

    act: Act
    mode: str
    language: str
    question: str = Field(description="The message as it would be put to someone who had not heard the rest.")
    topic: str = Field("", description="What the news, the small talk or the forgetting is about.")
    since: date | None = None
    until: date | None = Field(None, description="The last day, which is included.")
    count: int | None = Field(None, description="How many stories are asked for.")
    goes_on: bool = Field(False, description="The stories after those that have been listed.")
    items: list[int] = Field([], description="Numbers in the latest list. One may be past its end.")
    form: str = Field("", description="What a rework should be: script, list, shorter, or the reader's own words.")
    remark: Remark = Remark.OTHER
    name: str | None = Field(None, description="The name that the reader gives.")
    likes: list[str] = []
    dislikes: list[str] = []


class Item(BaseModel):
    """An entry of a numbered list in an answer, which a later message can point at."""

    number: int
    title: str
    document_ids: list[str] = Field(description="The one that the entry quotes comes first.")
    story_id: int | None = None


class Turn(Answer):
    mode: str = Field(description="brief, detailed, digest, chatty, or a mode of your own.")
    language: str
    items: list[Item] = Field([], description="The entries of its numbered list.")
    chat: UUID = Field(description="Send it with the next message.")
    person: str | None = Field(None, description="Who the reader is taken to be.")


class Exchange(BaseModel):
    message: str
    intent: Intent
    turn: Turn
    said_at: datetime


class Interest(BaseModel):
    topic: str
    weight: float = Field(description="It fades with time, and is negative for what the reader wants less of.")
    learnt_from: Literal["said", "asked", "read", "searched"]


class Memory(BaseModel):
    """All that is kept about one reader. `said` is their latest messages in any chat, the oldest first."""

    name: str | None = None
    is_returning: bool = False
    interests: list[Interest] = []
    said: list[str] = []


class Message(BaseModel, extra="forbid"):
    message: str = Field(max_length=LONGEST_MESSAGE, pattern=r"\S")
    chat: UUID | None = Field(None, description="That of the last turn. With none, or one that is gone, a chat starts.")
    person: str | None = Field(None, max_length=LONGEST_NAME, description="The reader's name, if it is known.")
    persona: str | None = Field(None, max_length=LONGEST_NAME, description="One of the settings' characters.")
    timezone: str | None = Field(None, max_length=LONGEST_NAME, description="The reader's. Unset, the server's.")
    own_model: str | None = Field(
        None, min_length=1, max_length=200, description="The name of a model that the caller will call itself."
    )
