"""A chat's turn as the service takes it: through the queue, and with the reader's own model if they bring one."""

import asyncio
from contextlib import AbstractContextManager
from dataclasses import replace

from answers.builtin.wording import language_of
from answers.chat.memory import Reader
from answers.chat.relay import Relay, RelayedModel
from answers.chat.turn import respond
from answers.notes import note
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import LONGEST_QUESTION
from schemas.chat import Message, Turn
from serving.chat.queue import ChatQueue, Ticket
from serving.waiting import Emit
from store.pool import Pool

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
        own = RelayedModel(self.relay, reader, lambda id, request: emit("call", id=id, request=request))
        model = own if message.own_model else None
        return await respond(self.resources, grant, reader, message, lambda words: emit("note", note=words), model)

    async def whole(self, ticket: Ticket, grant: Grant, reader: Reader, message: Message) -> Turn:
        has_waited = bool(ticket.place)
        turn = await self.streamed(ticket, grant, reader, message, lambda event, **data: None)
        return turn.model_copy(update={"notes": [note("waited", turn.language), *turn.notes]}) if has_waited else turn


async def _queue_up(ticket: Ticket, message: Message, emit: Emit) -> None:
    if ticket.place:
        language = await asyncio.to_thread(language_of, message.message[:LONGEST_QUESTION])
        async for place in ticket.places():
            emit("queued", place=place, note=note("queued", language, place))
