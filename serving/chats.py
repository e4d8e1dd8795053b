"""A chat's turn as the service takes it: through the queue, and with the reader's own model if they bring one."""

import asyncio
import tomllib
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from answers.builtin import language_of
from answers.chat.memory import Reader
from answers.chat.relay import OwnModel, Relay
from answers.chat.turn import respond
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import LONGEST_QUESTION
from schemas.chat import Message, Turn
from serving.chat_queue import ChatQueue, Ticket
from serving.waiting import Emit
from store.pool import Pool

PHRASES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SHARES = 4  # it takes this many public clients to fill the places
RELAYED_FOR_EACH_PLACE = 5


class Chats:
    """Turns have connections of their own, and so take none from search.

    Those that wait for a reader's own model use next to nothing, for as long as the reader likes. They queue apart.
    """

    def __init__(self, resources: Resources) -> None:
        self.resources, self.relay = replace(resources, pool=Pool(resources.settings.database_url)), Relay()
        at_once = resources.settings.chat.at_once
        share = max(1, at_once // SHARES)
        self._queue, self._relayed = ChatQueue(at_once, share), ChatQueue(at_once * RELAYED_FOR_EACH_PLACE, share)

    def ticket(self, message: Message, client: str | None) -> AbstractContextManager[Ticket]:
        return (self._relayed if message.own_model else self._queue).ticket(client)

    async def streamed(self, ticket: Ticket, grant: Grant, reader: Reader, message: Message, emit: Emit) -> Turn:
        await _queue_up(ticket, message, emit)
        own = OwnModel(self.relay, reader, lambda id, request: emit("call", id=id, request=request))
        model = own if message.own_model else None
        turn = await respond(self.resources, grant, reader, message, lambda note: emit("note", note=note), model)
        return _noted(turn, own.trouble)

    async def whole(self, ticket: Ticket, grant: Grant, reader: Reader, message: Message) -> Turn:
        waited = "waited" if ticket.place else None
        return _noted(await self.streamed(ticket, grant, reader, message, lambda event, **data: None), waited)


async def _queue_up(ticket: Ticket, message: Message, emit: Emit) -> None:
    if ticket.place:
        language = await asyncio.to_thread(language_of, message.message[:LONGEST_QUESTION])
        async for place in ticket.places():
            emit("queued", place=place, note=_phrase("queued", language).format(place))


def _noted(turn: Turn, about: str | None) -> Turn:
    return turn.model_copy(update={"notes": [_phrase(about, turn.language), *turn.notes]}) if about else turn


def _phrase(name: str, language: str) -> str:
    return PHRASES.get(language, PHRASES["en"])[name]
