"""The assistant role: a model says what a message asks for, and the server keeps the parts that it can check."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator

from answers.agent.cast import Cast
from answers.builtin.wording import whole, wording_for
from answers.chat import recap
from answers.chat.modes import BUILT_IN
from answers.chat.scene import Scene, latest_list
from answers.chat.searches import MOST_QUERIES, QUERIES, Texts
from jobs.llm.checked import Form
from jobs.llm.shapes import array_of, as_list, object_of
from schemas.assistant import Mode
from schemas.chat import LONGEST_NAME, Act, Intent, Remark

PATIENCE_SECONDS = 45
FIRST_DAY = date(1900, 1, 1)
LONGEST_QUESTION, MOST_LISTED = 300, 5
USUAL_MODES = {Act.ASK: "brief", Act.NEWS: "digest", Act.TALK: "chatty"}

Choice = Literal["ask", "news", "more", "rework", "talk"]  # no model's word erases, or recalls
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


class Reading(BaseModel):
    act: Choice
    mode: Text = ""
    question: Text = ""
    topic: Text = ""
    since: Text = ""
    until: Text = ""
    items: Annotated[list[int], BeforeValidator(as_list)] = []
    queries: Texts = []
    lookup: bool = False
    name: Text = ""
    likes: Texts = []


@dataclass(frozen=True)
class Plan:
    """`question` and `queries` are a model's words. They steer the search, and are neither evidence nor shown.

    Only what the rules too take for small talk `may_cite_nothing`, or a model could excuse itself from citing.
    """

    intent: Intent
    may_cite_nothing: bool
    question: str = ""
    queries: list[str] = field(default_factory=list)
    needs_lookup: bool = False
    is_trimmed: bool = False


async def plan_for(scene: Scene, modes: dict[str, Mode], cast: Cast) -> Plan:
    """`scene` has the rules' intent, which stands if the model fails."""
    player, veil = cast.players["assistant"], cast.veil
    with player.log.forgiving():
        offered = "\n".join(f"  - {name}: {mode.about}" for name, mode in modes.items())
        instructions = player.prompts.fill("chat_assistant", modes=offered, **recap.today(scene.now))
        brief = await asyncio.to_thread(lambda: recap.brief_on(scene, veil, instructions, *recap.list_of(scene, veil)))
        if reading := await player.consult(brief, _form(modes), PATIENCE_SECONDS):
            return _checked(Reading(**veil.reveal_value(reading.model_dump())), scene, modes, brief.is_cut)
    return Plan(scene.intent, scene.intent.act is Act.TALK)


def _form(modes: dict[str, Mode]) -> Form[Reading]:
    text = {"type": "string"}
    schema = object_of(
        act=text | {"enum": list(get_args(Choice))},
        mode=text | {"enum": list(modes)},
        **dict.fromkeys(("question", "topic", "since", "until"), text),
        items=array_of({"type": "integer"}, 0, MOST_LISTED),
        queries=QUERIES,
        lookup={"type": "boolean"},
        name=text,
        likes=array_of(text, 0, MOST_LISTED),
    )
    return Form(Reading, schema, Reading(act="ask", mode="brief", question="...", queries=["..."]).model_dump())


def _checked(reading: Reading, scene: Scene, modes: dict[str, Mode], is_trimmed: bool) -> Plan:
    """A reading that is at odds with what the rules are sure of, or has nothing of the conversation, is dropped."""
    ruled, act = scene.intent, Act(reading.act)
    lacks_antecedent = act in (Act.MORE, Act.REWORK) and not scene.history
    if (act is not ruled.act and _is_certain(ruled)) or lacks_antecedent or not _is_on_subject(reading, scene):
        return Plan(ruled, ruled.act is Act.TALK, is_trimmed=is_trimmed)
    changes = {"act": act, "mode": _mode(reading, ruled, modes)} | _details(reading, scene)
    question, queries = reading.question[:LONGEST_QUESTION], reading.queries[:MOST_QUERIES]
    is_talk = act is ruled.act is Act.TALK
    return Plan(ruled.model_copy(update=changes), is_talk, question, queries, reading.lookup, is_trimmed)


def _is_certain(ruled: Intent) -> bool:
    """A question, or talk of no known kind, is what the rules fall back on."""
    if ruled.act is Act.TALK:
        return bool(ruled.remark is not Remark.OTHER or ruled.name or ruled.likes or ruled.dislikes)
    return ruled.act is not Act.ASK


def _is_on_subject(reading: Reading, scene: Scene) -> bool:
    """A small model may copy the example, or fill the form with anything."""
    heard = _heard(scene) + "".join(exchange.turn.answer.casefold() for exchange in scene.history[-1:])
    words = wording_for(scene.intent.language).telling(" ".join([reading.question, *reading.queries])[:1000])
    return any(word.casefold() in heard for word in words if len(word.encode()) > 2)


def _mode(reading: Reading, ruled: Intent, modes: dict[str, Mode]) -> str:
    """One that the reader's words have chosen stands, and more on an item is never less than detailed."""
    if ruled.mode != USUAL_MODES.get(ruled.act, "detailed"):
        return ruled.mode
    if reading.mode in modes and (reading.mode not in BUILT_IN or reading.act != "more"):
        return reading.mode
    return USUAL_MODES.get(Act(reading.act), "detailed")


def _details(reading: Reading, scene: Scene) -> dict[str, object]:
    """Only what the rules have left open. A topic, name or like must be in the reader's own words."""
    ruled, found = scene.intent, dict[str, object]()
    if reading.act == "news":
        found = {"topic": reading.topic if reading.topic.casefold() in _heard(scene) else ""}
        found |= {} if ruled.since or ruled.until else _days(reading, scene.now.date())
    elif reading.act == "talk":
        name, *likes = (one if _stands_in(scene.message, one) else None for one in (reading.name, *reading.likes))
        found = {"name": name, "likes": [] if ruled.dislikes else list(filter(None, likes))[:MOST_LISTED]}
    elif reading.act != "ask":
        found = {"items": [item.number for item in latest_list(scene.history) if item.number in reading.items]}
    return {field: value for field, value in found.items() if value and not getattr(ruled, field)}


def _days(reading: Reading, today: date) -> dict[str, date]:
    with suppress(ValueError):
        since, until = date.fromisoformat(reading.since), min(date.fromisoformat(reading.until or reading.since), today)
        if FIRST_DAY <= since <= until:
            return {"since": since, "until": until}
    return {}


def _heard(scene: Scene) -> str:
    return "\n".join([*(exchange.message for exchange in scene.history[-3:]), scene.message]).casefold()


def _stands_in(message: str, words: str) -> bool:
    return 1 < len(words) <= LONGEST_NAME and bool(whole(re.escape(words)).search(message))
