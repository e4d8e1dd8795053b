"""One turn: open the chat, understand the message, learn from it, answer it, and record the exchange.

Rules understand every message and can answer every one. Models, where there are any, improve on both.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from answers.agent.cast import Cast, OwnModel
from answers.agent.narrator import LOOKING, Narrator, own_note
from answers.asking import Inquiry
from answers.chat import memory
from answers.chat.assistant import Plan, plan_for
from answers.chat.desk import best_draft
from answers.chat.material import Material, material_for
from answers.chat.modes import BUILT_IN
from answers.chat.numbering import in_order_told, renumbered
from answers.chat.relay import RelayedModel
from answers.chat.replies import built_reply
from answers.chat.rules import understand
from answers.chat.scene import Scene
from answers.chat.writer import Writer
from answers.clipping import without_middle
from answers.news.periods import zone_named
from answers.notes import note
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import LONGEST_QUESTION, Answer, Finding
from schemas.assistant import Chatting, Persona
from schemas.chat import Act, Exchange, Intent, Item, Message, Turn
from schemas.errors import BadInputError
from schemas.models import RoleName
from store.database import storable

ROLES: tuple[RoleName, ...] = ("assistant", "writer", "desk")
BY_RULE_ALONE = (Act.RECALL, Act.FORGET)

AnswerWithItems = tuple[Answer, list[Item]]


async def respond(
    resources: Resources,
    grant: Grant,
    reader: memory.Reader,
    message: Message,
    tell: Callable[[str], None],
    own_model: RelayedModel | None = None,
) -> Turn:
    """Raises only for a grant that may not read, an unknown persona or zone, and where not even rules can answer."""
    grant.require_reading()
    own = OwnModel(storable(message.own_model), own_model) if own_model and message.own_model else None
    inquiry = Inquiry(resources, grant, without_middle(storable(message.message), LONGEST_QUESTION), own)
    turn = await asyncio.to_thread(OpenTurn, inquiry, reader, message, own_model)
    return await turn.take(tell)


class OpenTurn:
    """A turn in the making. Its scene changes once, when the message has been understood and learnt from."""

    def __init__(self, inquiry: Inquiry, reader: memory.Reader, message: Message, relayed: RelayedModel | None) -> None:
        resources, said, chatting = inquiry.resources, inquiry.question, inquiry.resources.settings.chat
        persona = _persona(chatting, message.persona)
        now = datetime.now(UTC).astimezone(zone_named(storable(message.timezone or "")))
        self._inquiry, self._modes, self._relayed = inquiry, BUILT_IN | chatting.modes, relayed
        self._chat = chat = memory.open_chat(resources.pool, reader, message.chat, message.person)
        intent = understand(said, chat.history, self._modes, now.date())
        self._notes = [note("long_message", intent.language)] if len(said) < len(storable(message.message)) else []
        mode = self._modes[intent.mode]
        self._scene = Scene(resources, inquiry.grant, said, intent, mode, persona, chat.history, chat.memory, now)
        inquiry.chat = chat.id

    async def take(self, tell: Callable[[str], None]) -> Turn:
        intent = self._scene.intent
        if intent.act in BY_RULE_ALONE:
            return await asyncio.to_thread(self._by_rule)
        if intent.act is not Act.TALK:
            tell(own_note(LOOKING, "", intent.language)[0])
        async with self._inquiry.cast(ROLES, "chat") as cast:
            written = await self._by_models(cast, tell) if cast else None
        return await asyncio.to_thread(partial(self._finish, written) if cast else self._by_rule)

    def _by_rule(self) -> Turn:
        self._learn(self._scene.intent)
        return self._finish(None)

    async def _by_models(self, cast: Cast, tell: Callable[[str], None]) -> AnswerWithItems | None:
        inquiry, player, said = self._inquiry, cast.players["writer"], None
        plan = await plan_for(self._scene, self._modes, cast)
        await asyncio.to_thread(self._learn, plan.intent)
        casting = None if inquiry.own_model else inquiry.resources.settings.casting("narrator")
        narrator = Narrator(inquiry.resources, inquiry.question, casting, plan.intent.language)
        with inquiry.attempt(player), narrator.listening(tell) as hear:
            if material := await asyncio.to_thread(material_for, self._scene, cast.toolbox):
                said = await self._written(cast, plan, material, hear)
        player.log.conclude(said[0] if said else None)
        return said

    async def _written(
        self, cast: Cast, plan: Plan, material: Material, hear: Callable[[Finding], None]
    ) -> AnswerWithItems | None:
        writer = await asyncio.to_thread(Writer, self._inquiry, self._scene, cast, plan, material, hear)
        if not (answer := await best_draft(self._scene, writer, cast, hear)):
            return None
        self._notes += material.notes
        if plan.is_trimmed or writer.brief.is_cut:
            self._notes.append(note("long_chat", plan.intent.language))
        return _with_items(answer, plan.intent.act, material.items)

    def _learn(self, intent: Intent) -> None:
        self._chat = chat = memory.learn(self._scene.resources.pool, self._chat, intent)
        mode, self._inquiry.chat = self._modes[intent.mode], chat.id
        self._scene = replace(self._scene, intent=intent, mode=mode, history=chat.history, memory=chat.memory)

    def _finish(self, written: AnswerWithItems | None) -> Turn:
        scene, chat, intent = self._scene, self._chat, self._scene.intent
        answer, items = written or built_reply(scene, self._inquiry.register)
        notes = self._notes + (answer if written else self._inquiry.excused(answer, intent.language)).notes
        if self._relayed and self._relayed.trouble:
            notes.insert(0, note(self._relayed.trouble, intent.language))
        about = {"mode": intent.mode, "language": intent.language, "chat": chat.id, "person": chat.memory.name}
        turn = Turn(**dict(answer) | about | {"notes": notes, "items": items})
        exchange = Exchange(message=scene.message, intent=intent, turn=turn, said_at=scene.now)
        memory.record(scene.resources.pool, chat, exchange)
        return turn


def _with_items(answer: Answer, act: Act, known: list[Item]) -> AnswerWithItems:
    """More on an item, and small talk, leave the latest list as it was. News may go on from an earlier list."""
    if act in (Act.MORE, Act.TALK):
        return answer, []
    first = known[0].number if act is Act.NEWS else 1
    answer, items = renumbered(answer, known, first)
    return answer, items or (in_order_told(answer, known, first) if act is Act.NEWS else [])


def _persona(chatting: Chatting, name: str | None) -> Persona:
    if name and name not in chatting.personas:
        known = ", ".join(chatting.personas)
        advice = f"Choose among {known}" if known else "Add it as [chat.personas.NAME]"
        raise BadInputError(f"persona: there is none called {storable(name)}. {advice}, or leave it out.")
    return chatting.personas[name] if name else chatting.persona
