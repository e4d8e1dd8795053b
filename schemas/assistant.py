"""The settings of the chat: its modes, its characters and its limits."""

from pydantic import BaseModel, Field


class Mode(BaseModel, extra="forbid", frozen=True):
    """What the writer and the desk do with a message."""

    about: str = Field(description="When the assistant should choose it.")
    cues: list[str] = Field([], description="Words in a message that choose it when there is no model.")
    writer: str = Field(description="What the writer is told to write.")
    desk: str = Field("", description="What the desk judges a draft by. With nothing here, there is no desk.")
    items: int = Field(5, ge=1, le=30, description="The most stories or documents in an answer.")
    drafts: int = Field(2, ge=1, le=6, description="The most drafts.")
    good_enough: int = Field(4, ge=1, le=5, description="The desk's mark, out of 5, at which a draft is sent.")


class Persona(BaseModel, extra="forbid", frozen=True):
    name: str = Field("Kvarn", min_length=1, max_length=60)
    character: str = Field("A calm, well-read secretary: friendly, exact and brief.", max_length=2000)
    greeting: dict[str, str] = Field({}, description="By language. It opens a chat, also when there is no model.")


class Chatting(BaseModel, extra="forbid", frozen=True):
    persona: Persona = Field(Persona(), description="The assistant's character.")
    personas: dict[str, Persona] = Field({}, description="More characters, for the reader to choose from.")
    modes: dict[str, Mode] = Field({}, description="Modes of your own. One with a built-in mode's name replaces it.")
    at_once: int = Field(20, ge=1, le=500, description="Turns that are worked on at once. Others queue.")
