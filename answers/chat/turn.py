"""One turn: open the chat, understand the message, learn from it, answer it, and record the exchange."""

import asyncio
from collections.abc import Callable
from datetime import datetime

from answers.chat import memory
from answers.chat.modes import modes_of
from answers.chat.replies import built_reply
from answers.chat.rules import understand
from answers.chat.scene import Scene
from answers.guards.register import Register
from answers.models import Completer
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import LONGEST_QUESTION
from schemas.chat import Exchange, Message, Turn
from store.database import storable


async def respond(
    resources: Resources,
    grant: Grant,
    reader: memory.Reader,
    message: Message,
    tell: Callable[[str], None],
    own_model: Completer | None = None,
) -> Turn:
    grant.require_reading()
    return await asyncio.to_thread(_by_rule, resources, grant, reader, message)


def _by_rule(resources: Resources, grant: Grant, reader: memory.Reader, message: Message) -> Turn:
    said, now = storable(message.message)[:LONGEST_QUESTION], datetime.now().astimezone()
    chat, modes = memory.open_chat(resources.pool, reader, message.chat, message.person), modes_of(resources.settings.chat)
    intent = understand(said, chat.history, modes, now.date())
    chat, persona = memory.learn(resources.pool, chat, intent), resources.settings.chat.persona
    scene = Scene(resources, grant, said, intent, modes[intent.mode], persona, chat.history, chat.memory, now)
    answer, items = built_reply(scene, Register())
    about = {"mode": intent.mode, "language": intent.language, "chat": chat.id, "person": chat.memory.name}
    turn = Turn(**dict(answer), items=items, **about)
    memory.record(resources.pool, chat, Exchange(message=said, intent=intent, turn=turn, said_at=now))
    return turn
