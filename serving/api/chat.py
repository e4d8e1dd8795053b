"""A conversation: its turns, the replies of the reader's own model, and what is kept about the reader."""

from collections.abc import AsyncIterator
from functools import partial
from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from answers.chat import memory
from answers.chat.memory import Reader
from answers.chat.relay import Relayed
from schemas.chat import LONGEST_NAME, Memory, Message, Turn
from schemas.errors import BadInputError
from serving.access.browsers import browser_key, keep_key
from serving.access.callers import client_of
from serving.chat.queue import Ticket
from serving.chat.service import Chats
from serving.needs import Granted, Shared
from serving.waiting import EVENTS, as_events, giving, unless_hung_up, wants_events

router = APIRouter(prefix="/chat", tags=["chat"])

NEEDS_A_STREAM = f"own_model: its calls are sent as events. Ask with `Accept: {EVENTS}`."
LONGEST_TOPIC = 200


class Said(BaseModel):
    message: str
    turn: Turn


class History(BaseModel):
    exchanges: list[Said]


async def _chats(request: Request) -> Chats:
    chats: Chats = request.app.state.chats
    return chats


async def _browser(request: Request, grant: Granted) -> str | None:
    return browser_key(request) if grant.is_public else None


Service = Annotated[Chats, Depends(_chats)]
Browser = Annotated[str | None, Depends(_browser)]


async def _reader(grant: Granted, browser: Browser) -> Reader:
    """Memory is the reader's own, so whoever may read may also erase it."""
    grant.require_reading()
    return memory.reader_of(grant, browser)


Reading = Annotated[Reader, Depends(_reader)]
Person = Annotated[str | None, Query(max_length=LONGEST_NAME, description="Unset, whoever `chat` is with.")]


async def _ticket(message: Message, chats: Service, grant: Granted, request: Request) -> AsyncIterator[Ticket]:
    """It lasts until the last of the response is sent."""
    client = client_of(request, chats.resources.settings.trusted_proxies) if grant.is_public else None
    with chats.ticket(message, client) as ticket:
        yield ticket


@router.post("", summary="Chat", response_model=Turn, responses=giving(EVENTS))
async def take_turn(
    message: Message,
    chats: Service,
    grant: Granted,
    reader: Reading,
    browser: Browser,
    ticket: Annotated[Ticket, Depends(_ticket)],
    request: Request,
) -> Response:
    """With `Accept: text/event-stream`: `queued`, `note` and `call` events, and then one `turn` or `error`.

    Hanging up ends the work.
    """
    if wants_events(request):
        response = as_events(partial(chats.streamed, ticket, grant, reader, message), "turn", grant)
    elif message.own_model:
        raise BadInputError(NEEDS_A_STREAM)
    else:
        response = await unless_hung_up(request, chats.whole(ticket, grant, reader, message))
    if browser:
        keep_key(request, response, browser)
    return response


@router.post("/replies/{id}", status_code=HTTPStatus.NO_CONTENT)
async def hand_back_reply(id: str, relayed: Relayed, chats: Service, reader: Reading) -> None:
    """What your own provider answered to the request of a `call` event."""
    chats.relay.hand_back(id, reader, relayed)


@router.get("/history")
def chat_history(chat: UUID, shared: Shared, reader: Reading) -> History:
    """The latest ones, the oldest first. A chat that is gone, or is another's, has no exchanges."""
    exchanges = memory.open_chat(shared.pool, reader, chat, None).history
    return History(exchanges=[Said(message=exchange.message, turn=exchange.turn) for exchange in exchanges])


@router.get("/memory")
def see_memory(shared: Shared, reader: Reading, person: Person = None, chat: UUID | None = None) -> Memory:
    """All that is kept about a person. A public caller gets what is kept for their browser."""
    return memory.see(shared.pool, reader, person, chat)


@router.delete("/memory", status_code=HTTPStatus.NO_CONTENT)
def erase_memory(
    shared: Shared,
    reader: Reading,
    person: Person = None,
    chat: UUID | None = None,
    topic: Annotated[str | None, Query(max_length=LONGEST_TOPIC, pattern=r"\S")] = None,
) -> None:
    """One interest, or with no `topic` the person and all their chats."""
    memory.forget(shared.pool, reader, person, chat, topic)
