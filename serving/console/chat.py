"""The chat page, and its answers as fragments. The conversation itself goes through `/v1/chat`."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Header, Request
from fastapi.responses import HTMLResponse

from answers.chat import memory
from schemas.chat import KEPT_DAYS, LONGEST_MESSAGE, Turn
from schemas.errors import BadInputError
from serving.access.headers import POLICY
from serving.api.chat import Reading
from serving.console.chat_words import words_for
from serving.console.pages import page
from serving.console.turns import LaidOut
from serving.lanes import LAYING_OUT
from serving.needs import Granted, Shared

router = APIRouter(prefix="/chat")

LONGEST_ANSWER, MOST_IN_FOOTNOTES = 60_000, 1_000_000  # characters
WITH_PROVIDERS = f"{POLICY.decode()}; connect-src 'self' https: http://localhost:* http://127.0.0.1:*"


@router.get("")
def chat_page(
    request: Request, resources: Shared, grant: Granted, accept_language: Annotated[str, Header()] = ""
) -> HTMLResponse:
    """It alone may connect elsewhere, since it calls the reader's own provider."""
    grant.require_reading()
    chat = resources.settings.chat
    limits = {"kept_days": KEPT_DAYS, "longest_message": LONGEST_MESSAGE}
    personas = {"": chat.persona} | chat.personas
    response = page(request, "chat.html", personas=personas, words=words_for(accept_language), **limits)
    response.headers["Content-Security-Policy"] = WITH_PROVIDERS
    return response


@router.get("/history")
def history_fragment(request: Request, resources: Shared, reader: Reading, chat: UUID) -> HTMLResponse:
    history = memory.open_chat(resources.pool, reader, chat, None).history
    return page(request, "chat_history.html", exchanges=[(said.message, LaidOut(said.turn)) for said in history])


@router.post("/answer")
async def answer_fragment(request: Request, grant: Granted, turn: Turn) -> HTMLResponse:
    """The turn is sent back, since not every turn is kept: one that erases the memory is not."""
    grant.require_reading()
    try:
        return await LAYING_OUT.run(lambda: page(request, "chat_answer.html", shown=_laid_out(turn)))
    except ValueError as error:  # a table that is no grid, or half of a surrogate pair
        raise BadInputError("This is no turn that Kvarn has given. Send one as it came.") from error


def _laid_out(turn: Turn) -> LaidOut:
    """Each footnote repeats its source's address, so a small turn could make a vast page."""
    if len(turn.answer) <= LONGEST_ANSWER:
        shown = LaidOut(turn)
        if turn.answer.count("[") * max(map(len, shown.paths.values()), default=0) <= MOST_IN_FOOTNOTES:
            return shown
    raise BadInputError(f"answer: it has over {LONGEST_ANSWER:,} characters, or too many footnotes, to be laid out.")
